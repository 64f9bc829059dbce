//! A [`Value`] as bytes, for data that has to travel by name and not by type.

use super::value::Value;
use super::{Adapter, State};
use crate::entity::Entity;
use crate::error::Result;

/// Lets a field of state be a [`Value`].
pub struct AsStoredValue;

/// Replays hold these, so the order of the variants is part of their format.
#[derive(State, Clone)]
#[state(name = "tickwright::Value")]
pub enum StoredValue {
    None,
    Bool(bool),
    Integer(i128),
    Huge(u128),
    Float(f64),
    Text(String),
    Entity(Entity),
    List(Vec<StoredValue>),
    Map(Vec<(String, StoredValue)>),
}

impl Adapter for AsStoredValue {
    type Foreign = Value;
    type Stored = StoredValue;

    fn store(value: &Value) -> StoredValue {
        match value {
            Value::None => StoredValue::None,
            Value::Bool(value) => StoredValue::Bool(*value),
            Value::Integer(whole) => StoredValue::Integer(*whole),
            Value::Huge(whole) => StoredValue::Huge(*whole),
            Value::Float(number) => StoredValue::Float(*number),
            Value::Text(text) => StoredValue::Text(text.clone()),
            Value::Entity(entity) => StoredValue::Entity(*entity),
            Value::List(items) => StoredValue::List(items.iter().map(Self::store).collect()),
            Value::Map(entries) => StoredValue::Map(
                entries.iter().map(|(key, value)| (key.clone(), Self::store(value))).collect(),
            ),
        }
    }

    fn restore(stored: StoredValue) -> Result<Value> {
        Ok(value_of(stored))
    }
}

fn value_of(stored: StoredValue) -> Value {
    match stored {
        StoredValue::None => Value::None,
        StoredValue::Bool(value) => Value::Bool(value),
        StoredValue::Integer(whole) => Value::Integer(whole),
        StoredValue::Huge(whole) => Value::Huge(whole),
        StoredValue::Float(number) => Value::Float(number),
        StoredValue::Text(text) => Value::Text(text),
        StoredValue::Entity(entity) => Value::Entity(entity),
        StoredValue::List(items) => Value::List(items.into_iter().map(value_of).collect()),
        StoredValue::Map(entries) => {
            Value::Map(entries.into_iter().map(|(key, value)| (key, value_of(value))).collect())
        }
    }
}

//! A [`Value`] as JSON, with nothing lost.

use std::collections::BTreeSet;
use std::fmt::{self, Write};

use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use tickwright_core::{Result, Value};

use crate::error::error;

/// The deepest that a valid state can nest, with room for what is around it.
const MAX_DEPTH: u32 = 800;
/// Most readers of JSON hold numbers as doubles, which have every whole number up to here.
const EXACT: u128 = 1 << 53;

/// A value as one line of JSON.
///
/// What JSON's numbers cannot be trusted with is written as text: whole numbers beyond 2⁵³, `"inf"`,
/// `"-inf"` and `"NaN"`. An entity is its number.
pub fn to_json(value: &Value) -> String {
    spread(value, 0)
}

/// The same, with a line for each entry of the outermost so many levels.
pub fn spread(value: &Value, levels: usize) -> String {
    let mut out = String::new();
    write(&mut out, value, 0, levels).expect("a string takes whatever is written to it");
    out
}

fn write(out: &mut String, value: &Value, depth: usize, levels: usize) -> fmt::Result {
    let mut nest = |[open, close]: [char; 2],
                    entries: &mut dyn Iterator<Item = (Option<&str>, &Value)>| {
        let indent = |out: &mut String, deep| {
            if depth < levels { write!(out, "\n{:1$}", "", 2 * deep) } else { Ok(()) }
        };
        out.push(open);
        let mut is_empty = true;
        for (key, value) in entries {
            out.extend((!std::mem::take(&mut is_empty)).then_some(','));
            indent(out, depth + 1)?;
            if let Some(key) = key {
                write!(out, "{}:{}", quoted(key), if depth < levels { " " } else { "" })?;
            }
            write(out, value, depth + 1, levels)?;
        }
        if !is_empty {
            indent(out, depth)?;
        }
        out.write_char(close)
    };
    match value {
        Value::List(items) => nest(['[', ']'], &mut items.iter().map(|item| (None, item))),
        Value::Map(entries) => {
            nest(['{', '}'], &mut entries.iter().map(|(key, value)| (Some(&**key), value)))
        }
        Value::None => out.write_str("null"),
        Value::Text(text) => out.write_str(&quoted(text)),
        Value::Entity(entity) => write(out, &entity.number().into(), depth, levels),
        Value::Bool(_) => write!(out, "{value}"),
        Value::Integer(whole) if whole.unsigned_abs() <= EXACT => write!(out, "{value}"),
        Value::Float(number) if number.is_finite() => write!(out, "{value}"),
        _ => out.write_str(&quoted(&value.to_string())),
    }
}

fn quoted(text: &str) -> String {
    serde_json::to_string(text).expect("any text can be JSON")
}

pub fn parse(text: &str) -> Result<Value> {
    let mut input = serde_json::Deserializer::from_str(text);
    input.disable_recursion_limit();
    let value = Nested(0).deserialize(&mut input).and_then(|value| input.end().map(|()| value));
    value.map_err(|cause| error!(Data, "this is not valid JSON: {cause}"))
}

/// Reads a value that is so deep inside others.
#[derive(Clone, Copy)]
struct Nested(u32);

impl<'de> DeserializeSeed<'de> for Nested {
    type Value = Value;

    fn deserialize<D: de::Deserializer<'de>>(self, input: D) -> Result<Value, D::Error> {
        match self.0 {
            MAX_DEPTH => {
                Err(de::Error::custom(format_args!("it nests more than {MAX_DEPTH} deep")))
            }
            _ => input.deserialize_any(self),
        }
    }
}

macro_rules! scalars {
    ($($visit:ident: $ty:ty),*) => {$(
        fn $visit<E>(self, value: $ty) -> Result<Value, E> {
            Ok(value.into())
        }
    )*};
}

impl<'de> Visitor<'de> for Nested {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    scalars!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64, visit_str: &str);

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::None)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        let items = std::iter::from_fn(|| items.next_element_seed(Self(self.0 + 1)).transpose());
        items.collect::<Result<_, _>>().map(Value::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Value, A::Error> {
        let mut entries: Vec<(String, Value)> = Vec::new();
        while let Some(key) = map.next_key()? {
            entries.push((key, map.next_value_seed(Self(self.0 + 1))?));
        }
        let mut seen = BTreeSet::new();
        match entries.iter().find(|(key, _)| !seen.insert(key)) {
            Some((key, _)) => Err(de::Error::custom(format_args!(
                "{key:?} is given twice in the object that ends"
            ))),
            None => Ok(Value::Map(entries)),
        }
    }
}

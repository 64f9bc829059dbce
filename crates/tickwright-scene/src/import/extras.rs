//! What an artist has written on a node, as state's own form of data.

use gltf::json::Extras;
use serde_json::Value as Json;
use tickwright_core::{Result, Value};

use crate::error::error;

pub fn value(extras: &Extras) -> Result<Value> {
    let Some(text) = extras else { return Ok(Value::None) };
    // The parser stops at a depth of 128, which bounds the recursion below.
    serde_json::from_str(text.get())
        .map(convert)
        .map_err(|cause| error!(Data, "its extras cannot be read: {cause}"))
}

fn convert(json: Json) -> Value {
    match json {
        Json::Null => Value::None,
        Json::Bool(value) => Value::Bool(value),
        Json::Number(number) => match number.as_i128() {
            Some(whole) => Value::Integer(whole),
            None => number.as_f64().into(),
        },
        Json::String(text) => Value::Text(text),
        Json::Array(items) => Value::List(items.into_iter().map(convert).collect()),
        Json::Object(mut entries) => {
            // Otherwise the order would depend on which features other crates ask of `serde_json`.
            entries.sort_keys();
            Value::map(entries.into_iter().map(|(key, json)| (key, convert(json))))
        }
    }
}

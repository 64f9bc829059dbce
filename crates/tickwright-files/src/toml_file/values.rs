//! From parsed TOML to a [`Value`].

use std::ops::Range;

use tickwright_core::Value;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

/// Where a mistake is, and what.
pub type Mistake = (Range<usize>, String);
pub type Item<'a> = Spanned<DeValue<'a>>;

/// The parser has already limited how deep this goes.
pub fn value(item: &Item<'_>) -> Result<Value, Mistake> {
    let too_large = || (item.span(), "the number is too large".to_owned());
    Ok(match item.get_ref() {
        DeValue::Boolean(value) => Value::Bool(*value),
        DeValue::String(text) => Value::Text(text.to_string()),
        DeValue::Integer(whole) => {
            let digits = whole.as_str();
            let radix = whole.radix();
            let signed = i128::from_str_radix(digits, radix).map(Value::Integer);
            let any = signed.or_else(|_| u128::from_str_radix(digits, radix).map(Value::Huge));
            any.map_err(|_| too_large())?
        }
        // No author means it. A script writes it after dividing by zero, and it spreads to all that
        // is worked out from it. An infinity can be meant, as a range or a time that has no end.
        DeValue::Float(number) if number.as_str().ends_with("nan") => {
            return Err((item.span(), "`nan` is not a number; write the one that is meant".into()));
        }
        DeValue::Float(number) => {
            let is_meant = |float: &f64| !float.is_infinite() || number.as_str().ends_with("inf");
            Value::Float(number.as_str().parse().ok().filter(is_meant).ok_or_else(too_large)?)
        }
        DeValue::Array(items) => Value::List(items.iter().map(value).collect::<Result<_, _>>()?),
        DeValue::Table(table) => Value::Map(named_values(table)?),
        DeValue::Datetime(_) => {
            return Err((item.span(), "state holds no dates; for text, add quotes".into()));
        }
    })
}

pub fn named_values(table: &DeTable<'_>) -> Result<Vec<(String, Value)>, Mistake> {
    table.iter().map(|(key, item)| Ok((key.get_ref().to_string(), value(item)?))).collect()
}

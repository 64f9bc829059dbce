//! Finding the place in some TOML that an error from the core is about.

use std::ops::Range;

use tickwright_core::{Error, ErrorKind};
use toml::de::{DeTable, DeValue};

/// Follows a path of keys and indexes as far as the text has it: a missing field is blamed on its table.
pub fn span(text: &str, path: &[String], error: &Error) -> Option<Range<usize>> {
    let root = DeValue::Table(DeTable::parse(text).ok()?.into_inner());
    let mut value = &root;
    let mut key_span = None;
    let mut span = None;
    for step in path {
        let found = match value {
            DeValue::Table(table) => {
                let entry = table.iter().find(|(key, _)| key.get_ref() == step);
                entry.map(|(key, value)| (Some(key.span()), value))
            }
            DeValue::Array(items) => {
                step.parse().ok().and_then(|index: usize| items.get(index)).map(|item| (None, item))
            }
            _ => None,
        };
        let Some((key, next)) = found else { return span };
        value = next.get_ref();
        key_span = key;
        span = Some(next.span());
    }
    // An unknown name is either a key or a text, and the message quotes it.
    let quoted = format!("`{}`;", path.last()?.escape_debug());
    let is_key = error.kind() == ErrorKind::UnknownName && error.message().contains(&quoted);
    key_span.filter(|_| is_key).or(span)
}

//! A text in a file that names something which only the caller can check.

use std::fmt::Display;
use std::ops::Range;
use std::path::Path;

use toml::de::{DeTable, DeValue};

use crate::FileError;

/// A text in a level or a data file, such as the path of a model, with its place.
#[derive(Clone, Debug)]
pub struct Mention<'a> {
    text: String,
    path: &'a Path,
    file_text: &'a str,
    span: Range<usize>,
}

impl<'a> Mention<'a> {
    pub(crate) fn new(text: &str, path: &'a Path, file_text: &'a str, span: Range<usize>) -> Self {
        Self { text: text.to_owned(), path, file_text, span }
    }

    /// The text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// An error that points at it.
    pub fn blame(&self, cause: impl Display) -> FileError {
        FileError::new(self.path, cause).at(self.file_text, self.span.clone())
    }
}

/// Each text in a TOML file that is the value of this key, at any depth.
pub fn in_toml<'a>(path: &'a Path, file_text: &'a str, key: &str) -> Vec<Mention<'a>> {
    let Ok(root) = DeTable::parse(file_text) else { return Vec::new() };
    let root = DeValue::Table(root.into_inner());
    let found = texts_under(&root, key).into_iter();
    found.map(|(text, span)| Mention::new(text, path, file_text, span)).collect()
}

/// The same for some TOML that has been parsed, in the order of its text.
pub fn texts_under<'t>(root: &'t DeValue<'_>, key: &str) -> Vec<(&'t str, Range<usize>)> {
    let mut found = Vec::new();
    let mut waiting = vec![root];
    while let Some(value) = waiting.pop() {
        match value {
            DeValue::Array(items) => waiting.extend(items.iter().map(|item| item.get_ref())),
            DeValue::Table(table) => {
                for (name, item) in table {
                    match item.get_ref().as_str() {
                        Some(text) if name.get_ref() == key => found.push((text, item.span())),
                        _ => waiting.push(item.get_ref()),
                    }
                }
            }
            _ => {}
        }
    }
    found.sort_by_key(|(_, span)| span.start);
    found
}

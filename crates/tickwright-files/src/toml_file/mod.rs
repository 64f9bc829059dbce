//! Reading TOML that people write, with errors that point at the line.

pub(crate) mod locate;
pub(crate) mod values;

use std::path::{Path, PathBuf};

use tickwright_core::{Error, Value};
use toml::de::DeTable;

use crate::{FileError, text};

/// A TOML file of a game's own, such as its settings, read as a level is: in the same encodings, and
/// with errors that show the line.
///
/// ```
/// # use tickwright_core::*;
/// # use tickwright_files::TomlFile;
/// #[derive(State, Clone, Debug)]
/// struct Settings {
///     volume: u8,
/// }
///
/// let file = TomlFile::parse("volume = 'loud'", "settings.toml")?;
/// let settings = file.value().to::<Settings>().map_err(|error| file.locate(error.path(), &error));
/// assert!(settings.unwrap_err().to_string().starts_with("settings.toml:1:10: "));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct TomlFile {
    path: PathBuf,
    /// Kept so that errors can point into it.
    text: String,
    value: Value,
}

impl TomlFile {
    /// Reads a file of at most 16 MiB.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, FileError> {
        Self::parse(&text::read_text(&path)?, path)
    }

    /// Reads a file's text. `path` names it in errors. Dates and `nan` are refused, as in a level.
    pub fn parse(text: &str, path: impl AsRef<Path>) -> Result<Self, FileError> {
        let path = path.as_ref();
        let text = text::clean(text);
        let root = DeTable::parse(&text).map_err(|error| syntax_error(path, &text, &error))?;
        let entries = values::named_values(root.get_ref())
            .map_err(|(span, cause)| FileError::new(path, cause).at(&text, span))?;
        Ok(Self { path: path.to_owned(), text, value: Value::Map(entries) })
    }

    /// What the file holds, which is always a [`Value::Map`].
    pub fn value(&self) -> &Value {
        &self.value
    }

    /// Adds the file, the line and the column to an error about the value that `keys` lead to. A list's
    /// items have their indexes as keys. A key that the file lacks is blamed on its table.
    pub fn locate(&self, keys: &[String], error: &Error) -> Error {
        let span = locate::span(&self.text, keys, error).unwrap_or_default();
        let located = FileError::new(&self.path, error.message()).at(&self.text, span);
        Error::new(error.kind(), located)
    }
}

pub fn syntax_error(path: &Path, text: &str, error: &toml::de::Error) -> FileError {
    let span = error.span().unwrap_or_default();
    // What a word processor or a web page puts in looks right, or looks like nothing.
    let line = text.lines().nth(text[..text.floor_char_boundary(span.start)].matches('\n').count());
    let hint = line.unwrap_or_default().chars().find_map(|found| match found {
        '\u{a0}' | '\u{2000}'..='\u{200b}' | '\u{202f}' | '\u{3000}' | '\u{feff}' => {
            Some(format!("; the line has U+{:04X}, which is not a plain space", u32::from(found)))
        }
        '“' | '”' | '‘' | '’' | '„' => {
            Some(format!("; the line has {found}, which is not a plain quote"))
        }
        _ => None,
    });
    let cause = error.message();
    let repeated = text.get(span.clone()).filter(|_| cause == "duplicate key");
    let hint = repeated.map(|key| format!("; `{key}` is given twice")).or(hint).unwrap_or_default();
    FileError::new(path, format_args!("this is not valid TOML: {cause}{hint}")).at(text, span)
}

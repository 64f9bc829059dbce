//! A table's rows or a constant, as a file that a designer edits. `docs/data.md` has the formats.

mod csv;

use std::ops::Range;
use std::path::{Path, PathBuf};

use tickwright_core::document::{DataSource, DataType};
use tickwright_core::{Error, Result, Value};
use toml::de::DeTable;

use self::csv::Sheet;
use crate::toml_file::values::{Mistake, named_values};
use crate::toml_file::{locate, syntax_error};
use crate::{FileError, Mention, mention, text};

/// A TOML or CSV file with a table's rows or a constant, for
/// [`Rules::table_from`](tickwright_core::Rules::table_from) and
/// [`constant_from`](tickwright_core::Rules::constant_from).
///
/// ```
/// # use tickwright_core::*;
/// # use tickwright_files::DataFile;
/// #[derive(State, Clone)]
/// struct Weapon {
///     damage: u32,
///     reload: f32,
/// }
///
/// let weapons = DataFile::new("name;damage;reload\npike;7;1,5\nbow;4;0,8\n", "weapons.csv");
/// let sim = Simulation::new("keep", TickRate::hz(60), Rules::new().table_from::<Weapon>(weapons))?;
/// assert_eq!(sim.world().table::<Weapon>()?[Row::named("pike")].reload, 1.5);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct DataFile {
    path: PathBuf,
    /// It can be read only once its type is known.
    text: String,
}

enum Format {
    Toml,
    Csv,
}

impl DataFile {
    /// A file with this text, such as from `include_str!`. `path` names it in errors, and its ending
    /// gives the format: `.toml`, `.csv` or `.tsv`.
    pub fn new(text: &str, path: impl AsRef<Path>) -> Self {
        Self { path: path.as_ref().to_owned(), text: text::clean(text) }
    }

    /// Reads a file of at most 16 MiB.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, FileError> {
        Ok(Self::new(&text::read_text(&path)?, path))
    }

    /// A file with these bytes, in any encoding that [`read`](Self::read) takes.
    pub fn from_bytes(bytes: &[u8], path: impl AsRef<Path>) -> Result<Self, FileError> {
        let path = path.as_ref();
        text::check_size(path, bytes.len())?;
        Ok(Self::new(&text::decode(path, bytes)?, path))
    }

    /// Each text in it that is the value of a field or a variant of this name. A file that cannot be
    /// read has none.
    pub fn mentions(&self, key: &str) -> Vec<Mention<'_>> {
        match self.format() {
            Ok(Format::Toml) => mention::in_toml(&self.path, &self.text, key),
            Ok(Format::Csv) => {
                let found = Sheet::parse(&self.text).map(|sheet| sheet.texts_under(key));
                let mention =
                    |(text, span): (String, _)| Mention::new(&text, &self.path, &self.text, span);
                found.unwrap_or_default().into_iter().map(mention).collect()
            }
            Err(_) => Vec::new(),
        }
    }

    pub(crate) fn read_rows(&self, row_type: DataType<'_>) -> Result<Value, FileError> {
        self.read_with(row_type, |sheet| sheet.rows(row_type))
    }

    pub(crate) fn read_constant(&self, own_type: DataType<'_>) -> Result<Value, FileError> {
        self.read_with(own_type, |sheet| sheet.constant(own_type))
    }

    /// Points at the part that `keys` lead to.
    pub(crate) fn blame(&self, keys: &[String], error: &Error) -> FileError {
        let span = match self.format() {
            Ok(Format::Csv) => Sheet::parse(&self.text).ok().and_then(|sheet| sheet.span(keys)),
            _ => locate::span(&self.text, keys, error),
        };
        let unplaced = FileError::new(&self.path, error.message());
        span.into_iter().fold(unplaced, |error, span| error.at(&self.text, span))
    }

    fn read_with(
        &self,
        data_type: DataType<'_>,
        read_sheet: impl FnOnce(Sheet) -> Result<Value, Mistake>,
    ) -> Result<Value, FileError> {
        let value = match self.format()? {
            Format::Csv => {
                let value = Sheet::parse(&self.text).and_then(read_sheet);
                value.map_err(|mistake| csv::find_title(&self.text, data_type).unwrap_or(mistake))
            }
            Format::Toml => {
                let root = DeTable::parse(&self.text);
                let root = root.map_err(|error| syntax_error(&self.path, &self.text, &error))?;
                named_values(root.get_ref()).map(Value::Map)
            }
        };
        value.map_err(|(span, cause): (Range<usize>, String)| {
            FileError::new(&self.path, cause).at(&self.text, span)
        })
    }

    fn format(&self) -> Result<Format, FileError> {
        let ending = self.path.extension().unwrap_or_default().to_ascii_lowercase();
        match ending.to_str() {
            Some("toml") => Ok(Format::Toml),
            Some("csv" | "tsv") => Ok(Format::Csv),
            _ => Err(FileError::new(&self.path, UNKNOWN_FORMAT)),
        }
    }

    /// For a file that is not read yet, which as a workbook would only be found not to be text.
    pub(crate) fn check_ending(path: &Path) -> Result<(), FileError> {
        Self::new("", path).format().map(drop)
    }
}

const UNKNOWN_FORMAT: &str =
    "a data file's name ends in `.toml`, `.csv` or `.tsv`; save a workbook's sheet as CSV";

impl DataSource for DataFile {
    fn rows(&self, row_type: DataType<'_>) -> Result<Value> {
        Ok(self.read_rows(row_type)?)
    }

    fn constant(&self, own_type: DataType<'_>) -> Result<Value> {
        Ok(self.read_constant(own_type)?)
    }

    fn locate(&self, error: &Error) -> Error {
        Error::new(error.kind(), self.blame(error.path(), error))
    }
}

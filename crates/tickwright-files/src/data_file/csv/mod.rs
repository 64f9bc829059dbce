//! A CSV file as a header and named rows, and its cells as values of the type that they are for.

mod numbers;
mod records;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use tickwright_core::Value;
use tickwright_core::document::{DataType, Expected};
use toml::de::DeValue;

use self::numbers::DecimalMarks;
use self::records::{Cell, Records};
use crate::mention;
use crate::toml_file::values::{self, Mistake};

/// The header of a column that has all of a row's value: in a constant's file, or in a table of a
/// type that has no fields.
const WHOLE_VALUE: &str = "value";
/// What the header of a column of notes starts with, and the name of a row of them.
const NOTE: char = '#';
/// The most lines of a title that is recognised as one.
const MAX_TITLE_LINES: usize = 8;
const HAS_TITLE: &str = "the first row has to name the columns; remove any title above that";
/// The most names in one header, such as the two in `cost.gold`.
const MAX_KEYS: usize = 32;
/// The most fields that one value is put together from: a table's columns, or a constant's rows.
const MAX_FIELDS: usize = 1024;

/// Every row has a name in its first cell, and as many cells as the header.
pub struct Sheet {
    delimiter: u8,
    header: Vec<Cell>,
    rows: Vec<Vec<Cell>>,
}

/// What some cells are for.
struct Field<'a> {
    /// What leads to it from a row or a constant.
    keys: Vec<&'a str>,
    expected: Expected,
}

/// Reading the layout.
impl Sheet {
    pub fn parse(text: &str) -> Result<Self, Mistake> {
        let Records { delimiter, mut rows } = records::parse(text)?;
        if rows.is_empty() {
            return Err((0..0, "the file is empty; its first row has to name the columns".into()));
        }
        // A table need not start in a spreadsheet's first column.
        let margins = rows.iter().map(|row| row.iter().take_while(|cell| cell.is_empty()).count());
        let margin = margins.min().unwrap_or(0);
        for row in &mut rows {
            row.drain(..margin);
        }
        let header = rows.remove(0);
        let mut sheet = Self { delimiter, header, rows };
        sheet.check_header_is_no_title()?;
        sheet.drop_notes()?;
        sheet.check_header()?;
        sheet.rows.iter().try_for_each(|row| sheet.check_cells(row))?;
        sheet.check_names(text)?;
        Ok(sheet)
    }

    /// One cell above wider rows is a title, whatever the file is for.
    fn check_header_is_no_title(&self) -> Result<(), Mistake> {
        let filled = |row: &[Cell]| row.iter().filter(|cell| !cell.is_empty()).count();
        let is_wider = |row: &Vec<Cell>| {
            // A title that has no delimiter in it leaves the rows below unparted.
            filled(row) > 1 || (self.header.len() == 1 && row[0].text.contains([';', '\t', '|']))
        };
        let is_alone = filled(&self.header) == 1 && !self.header[0].is_empty();
        if is_alone && self.rows.iter().any(is_wider) {
            return Err(self.header[0].mistake(HAS_TITLE));
        }
        Ok(())
    }

    /// Drops the columns of notes that come before the rows' names, and then the rows of notes.
    fn drop_notes(&mut self) -> Result<(), Mistake> {
        let Some(names) = self.header.iter().position(|header| !is_note(header)) else {
            return Err(self.header[0].mistake(HAS_TITLE));
        };
        self.header.drain(..names);
        for row in &mut self.rows {
            row.drain(..names.min(row.len()));
        }
        self.rows.retain(|row| !row.iter().all(Cell::is_empty) && !is_note(&row[0]));
        Ok(())
    }

    fn check_header(&self) -> Result<(), Mistake> {
        check_field_count(self.columns().map(|(_, header)| header))?;
        let mut seen = BTreeSet::new();
        for (_, header) in self.columns() {
            if !seen.insert(&header.text) {
                return Err(header.mistake(format!("there are two columns `{}`", header.text)));
            }
        }
        Ok(())
    }

    /// A row with a cell too many or too few would give its values to the wrong fields.
    fn check_cells(&self, row: &[Cell]) -> Result<(), Mistake> {
        let named = self.header.iter().rposition(|cell| !cell.is_empty()).map_or(0, |at| at + 1);
        let (has, wanted) = (row.len(), self.header.len());
        let has_commas = self.delimiter == b',';
        if has < named || (has > wanted && has_commas) {
            let advice =
                if has > wanted { "; a cell with a comma in it has to be in quotes" } else { "" };
            let cause = format!("the row has {has} cells, and the header has {wanted}{advice}");
            return Err(row[0].mistake(cause));
        }
        for (index, cell) in row.iter().enumerate().skip(1) {
            if !cell.is_empty() && self.header.get(index).is_none_or(Cell::is_empty) {
                let cause =
                    format!("this column has no header; for notes, start one with `{NOTE}`");
                return Err(cell.mistake(cause));
            }
        }
        Ok(())
    }

    fn check_names(&self, text: &str) -> Result<(), Mistake> {
        let mut seen = BTreeMap::new();
        for name in self.rows.iter().map(|row| &row[0]) {
            if name.is_empty() {
                return Err(name.mistake("the row has no name in its first cell"));
            }
            if let Some(first) = seen.insert(&name.text, name.span.start) {
                let line = text[..first].matches('\n').count() + 1;
                let cause = format!("the row `{}` is given twice, first on line {line}", name.text);
                return Err(name.mistake(cause));
            }
        }
        Ok(())
    }

    /// The columns that have data, each with its index.
    fn columns(&self) -> impl Iterator<Item = (usize, &Cell)> {
        let has_data = |header: &Cell| !header.is_empty() && !is_note(header);
        self.header.iter().enumerate().skip(1).filter(move |(_, header)| has_data(header))
    }
}

/// Reading the values.
impl Sheet {
    /// A map from each row's name to the fields that it fills in.
    pub fn rows(&self, row_type: DataType<'_>) -> Result<Value, Mistake> {
        let mut columns = Vec::from_iter(self.name_field(row_type)?.map(|field| (0, field)));
        for (index, header) in self.columns() {
            columns.push((index, Field::named(header, row_type)?));
        }
        let cells = self
            .rows
            .iter()
            .flat_map(|row| columns.iter().map(move |(index, field)| (field, &row[*index])));
        let marks = self.decimal_marks(cells);

        let mut rows = Vec::new();
        for row in &self.rows {
            let mut value = Value::None;
            for (index, field) in &columns {
                field.fill(&mut value, &row[*index], marks)?;
            }
            rows.push((row[0].text.clone(), or_no_fields(value)));
        }
        Ok(Value::Map(rows))
    }

    /// One value, from a row for each of its fields.
    pub fn constant(&self, own_type: DataType<'_>) -> Result<Value, Mistake> {
        let column = match self.columns().collect::<Vec<_>>()[..] {
            [(index, header)] if header.text.eq_ignore_ascii_case(WHOLE_VALUE) => index,
            _ => {
                let cause = "a constant's file has the columns `name` and `value`, and a row for \
                             each field";
                return Err(self.header[0].mistake(cause));
            }
        };
        check_field_count(self.rows.iter().map(|row| &row[0]))?;
        let mut cells = Vec::new();
        for row in &self.rows {
            cells.push((Field::named(&row[0], own_type)?, &row[column]));
        }
        let marks = self.decimal_marks(cells.iter().map(|(field, cell)| (field, *cell)));

        let mut value = Value::None;
        for (field, cell) in &cells {
            field.fill(&mut value, cell, marks)?;
        }
        Ok(or_no_fields(value))
    }

    /// The field that the first column is headed with, if any. A row's name is then its value too.
    fn name_field(&self, row_type: DataType<'_>) -> Result<Option<Field<'_>>, Mistake> {
        let header = &self.header[0];
        match Field::named(header, row_type) {
            Ok(field) if field.keys.is_empty() => Ok(None),
            Ok(field) if field.expected == Expected::Text => Ok(Some(field)),
            // A map takes any key, and so says nothing of what this column is.
            Ok(_) if row_type.expected_at(&[""]).is_err() => Err(header.mistake(format!(
                "the first column has the rows' names, so put a column `name` before `{}`",
                header.text
            ))),
            Ok(_) => Ok(None),
            Err(_) => self.check_names_header(row_type).map(|()| None),
        }
    }

    /// Any word can head the rows' names. But `Name` is surely meant to fill a field `name`, which would
    /// be left empty.
    fn check_names_header(&self, row_type: DataType<'_>) -> Result<(), Mistake> {
        let header = &self.header[0];
        let field = header.text.to_lowercase().replace([' ', '-'], "_");
        let keys: Vec<_> = field.split('.').collect();
        let has_own_column = self.columns().any(|(_, other)| other.text == field);
        if has_own_column || row_type.expected_at(&keys).is_err() {
            return Ok(());
        }
        Err(header.mistake(format!("unknown field `{}`; did you mean `{field}`?", header.text)))
    }

    fn decimal_marks<'a>(
        &self,
        cells: impl Iterator<Item = (&'a Field<'a>, &'a Cell)>,
    ) -> DecimalMarks {
        let is_number =
            |field: &Field<'_>| matches!(field.expected, Expected::Integer | Expected::Float);
        let numbers = cells.filter(|(field, _)| is_number(field));
        DecimalMarks::of(numbers.map(|(_, cell)| cell.text.as_str()), self.delimiter)
    }
}

/// Finding places.
impl Sheet {
    /// The cell that some keys lead into: a row's name and then fields, or a constant's fields.
    pub fn span(&self, keys: &[String]) -> Option<Range<usize>> {
        let by_name = self.rows.iter().find(|row| keys.first() == Some(&row[0].text));
        let row = by_name.or_else(|| self.rows.iter().find(|row| overlaps(&row[0], keys)))?;
        let leads_there = |header: &Cell| {
            overlaps(header, &keys[1..]) || header.text.eq_ignore_ascii_case(WHOLE_VALUE)
        };
        let mut filled = self.columns().filter(|(index, _)| !row[*index].is_empty());
        let column = filled.find(|(_, header)| leads_there(header)).map_or(0, |(index, _)| index);
        Some(row[column].span.clone())
    }

    /// Each text that is the value of this key, with its cell.
    pub fn texts_under(&self, key: &str) -> Vec<(String, Range<usize>)> {
        let ends_in_key = |name: &Cell| name.text.rsplit('.').next() == Some(key);
        let mut found = Vec::new();
        for row in &self.rows {
            for (index, header) in self.columns() {
                let Cell { text, span } = &row[index];
                let is_whole = header.text.eq_ignore_ascii_case(WHOLE_VALUE);
                if is_toml(text) {
                    let Ok(value) = DeValue::parse(text) else { continue };
                    let inside = mention::texts_under(value.get_ref(), key).into_iter();
                    found.extend(inside.map(|(text, _)| (text.to_owned(), span.clone())));
                } else if !text.is_empty() && ends_in_key(if is_whole { &row[0] } else { header }) {
                    found.push((text.clone(), span.clone()));
                }
            }
        }
        found
    }
}

impl<'a> Field<'a> {
    fn named(name: &'a Cell, within: DataType<'_>) -> Result<Self, Mistake> {
        let mut keys: Vec<_> = name.text.split('.').map(str::trim).collect();
        if keys.len() > MAX_KEYS {
            return Err(name.mistake(format!("a name can have at most {MAX_KEYS} parts")));
        }
        if name.text == WHOLE_VALUE && within.expected_at(&keys).is_err() {
            keys.clear();
        }
        let expected = within.expected_at(&keys).map_err(|error| name.mistake(error.message()))?;
        Ok(Self { keys, expected })
    }

    /// Puts a cell's value in its place within `whole`, where `None` is what has yet to be filled.
    fn fill(&self, whole: &mut Value, cell: &Cell, marks: DecimalMarks) -> Result<(), Mistake> {
        if cell.is_empty() {
            return Ok(());
        }
        let value = self.read(&cell.text, marks).map_err(|cause| cell.mistake(cause))?;
        match place_in(whole, &self.keys) {
            Some(place @ Value::None) => *place = value,
            _ => return Err(cell.mistake("another cell gives this too; leave one of them empty")),
        }
        Ok(())
    }

    fn read(&self, text: &str, marks: DecimalMarks) -> Result<Value, String> {
        match self.expected {
            Expected::Bool => boolean(text),
            Expected::Integer => numbers::integer(text),
            Expected::Float => numbers::float(text, marks),
            Expected::Text => Ok(text.into()),
            _ if is_toml(text) => toml_value(text),
            Expected::Variant => Ok(text.into()),
            _ => {
                Err("expected a list or a table as in TOML, such as `[1, 2]` or `{ x = 1 }`".into())
            }
        }
    }
}

fn is_note(cell: &Cell) -> bool {
    cell.text.starts_with(NOTE)
}

/// The title that is why a file cannot be read, if it has one: a first line that names no field, soon
/// before one that does. Each is parted by itself, since a title says nothing of the file's delimiter.
pub fn find_title(text: &str, data_type: DataType<'_>) -> Option<Mistake> {
    let names_a_field = |line: Range<usize>| {
        let Ok(Records { rows, .. }) = records::parse(&text[line]) else { return false };
        // The first cell of a row is its name, which can be any word.
        let mut headers = rows.iter().flatten().skip(1).take(MAX_FIELDS);
        headers.any(|header| !header.is_empty() && Field::named(header, data_type).is_ok())
    };
    let mut lines = records::filled_lines(text);
    let first = lines.next()?;
    let is_title = !names_a_field(first.clone()) && lines.take(MAX_TITLE_LINES).any(names_a_field);
    is_title.then(|| (first, HAS_TITLE.into()))
}

fn check_field_count<'a>(mut names: impl Iterator<Item = &'a Cell>) -> Result<(), Mistake> {
    match names.nth(MAX_FIELDS) {
        Some(name) => Err(name.mistake(format!("a CSV file can have at most {MAX_FIELDS} fields"))),
        None => Ok(()),
    }
}

/// Makes the maps on the way. There is no place inside what is already something else.
fn place_in<'v>(whole: &'v mut Value, keys: &[&str]) -> Option<&'v mut Value> {
    let Some((key, rest)) = keys.split_first() else { return Some(whole) };
    if *whole == Value::None {
        *whole = Value::Map(Vec::new());
    }
    let Value::Map(entries) = whole else { return None };
    let index = entries.iter().position(|(known, _)| known == key).unwrap_or(entries.len());
    if index == entries.len() {
        entries.push(((*key).to_owned(), Value::None));
    }
    place_in(&mut entries[index].1, rest)
}

fn or_no_fields(value: Value) -> Value {
    if value == Value::None { Value::Map(Vec::new()) } else { value }
}

/// Whether a dotted name and some keys agree as far as both go.
fn overlaps(name: &Cell, keys: &[String]) -> bool {
    !keys.is_empty() && name.text.split('.').zip(keys).all(|(part, key)| part.trim() == key)
}

fn boolean(text: &str) -> Result<Value, String> {
    match &*text.to_ascii_lowercase() {
        "true" | "yes" | "1" => Ok(Value::Bool(true)),
        "false" | "no" | "0" => Ok(Value::Bool(false)),
        _ => Err(format!("expected TRUE or FALSE, yes or no, or 1 or 0, found {text:?}")),
    }
}

fn is_toml(text: &str) -> bool {
    text.starts_with(['[', '{'])
}

fn toml_value(text: &str) -> Result<Value, String> {
    numbers::check_commas(text)?;
    let parsed = DeValue::parse(text);
    let parsed =
        parsed.map_err(|error| format!("the cell is not valid TOML: {}", error.message()))?;
    values::value(&parsed).map_err(|(_, cause)| cause)
}

//! Parting a CSV file into rows of cells, each with its place.

use std::ops::Range;

use csv_core::{ReadFieldResult, ReaderBuilder};

use crate::toml_file::values::Mistake;

/// A header's names have none of these, so the first that it has is what parts them.
const DELIMITERS: [char; 4] = [',', ';', '\t', '|'];

pub struct Cell {
    /// Without its quotes, and the spaces at its ends.
    pub text: String,
    pub span: Range<usize>,
}

pub struct Records {
    pub delimiter: u8,
    /// The rows that have anything in them.
    pub rows: Vec<Vec<Cell>>,
}

impl Cell {
    pub fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    pub fn mistake(&self, cause: impl Into<String>) -> Mistake {
        (self.span.clone(), cause.into())
    }
}

/// Every line of `text` ends with `\n` alone.
pub fn parse(text: &str) -> Result<Records, Mistake> {
    let (delimiter, mut at) = find_delimiter(text);
    let mut reader = ReaderBuilder::new().delimiter(delimiter).build();
    // No cell is longer than the file, so there is always room.
    let mut buffer = vec![0; text.len() + 1];
    let mut filled = 0;
    let mut start = at;
    let mut rows = Vec::new();
    let mut row = Vec::new();
    loop {
        let (outcome, read, written) =
            reader.read_field(&text.as_bytes()[at..], &mut buffer[filled..]);
        at += read;
        filled += written;
        let is_last_of_row = match outcome {
            ReadFieldResult::Field { record_end } => record_end,
            // The next call has no input, which tells the reader that the file has ended.
            ReadFieldResult::InputEmpty => continue,
            ReadFieldResult::End | ReadFieldResult::OutputFull => break,
        };
        // The reader has passed over any blank lines before a row, and the cell's terminator.
        if row.is_empty() {
            start = at - text[start..at].trim_start_matches('\n').len();
        }
        let end = if read > 0 { at - 1 } else { at };
        row.push(cell(text, start..end.max(start), &String::from_utf8_lossy(&buffer[..filled]))?);
        filled = 0;
        start = at;
        if is_last_of_row {
            let whole = std::mem::take(&mut row);
            if !whole.iter().all(Cell::is_empty) {
                rows.push(whole);
            }
        }
    }
    Ok(Records { delimiter, rows })
}

/// The reader makes what it can of any quotes, and so would take the rest of the file for one cell.
fn cell(file: &str, span: Range<usize>, text: &str) -> Result<Cell, Mistake> {
    let written = file[span.clone()].trim_end();
    if written.trim_start().starts_with('"') {
        let inside = written.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        if inside.is_none_or(|inside| inside.replace("\"\"", "").contains('"')) {
            let cause = "a quoted cell has to start and end with its quotes, with no space before \
                         them, and a quote inside it is doubled";
            return Err((span, cause.into()));
        }
    }
    Ok(Cell { text: text.trim().to_owned(), span })
}

/// The delimiter, and where the rows start.
fn find_delimiter(text: &str) -> (u8, usize) {
    if let Some(stated) = stated_delimiter(text) {
        return stated;
    }
    let header = filled_lines(text).next().map_or(text, |line| &text[line]);
    let mut outside_quotes = header.split('"').step_by(2).flat_map(str::chars);
    let delimiter = outside_quotes.find(|found| DELIMITERS.contains(found));
    (delimiter.map_or(b',', |delimiter| delimiter as u8), 0)
}

/// The delimiter of a `sep=;` line, as Excel reads and writes, and where that line ends.
fn stated_delimiter(text: &str) -> Option<(u8, usize)> {
    let first_line = text.split_inclusive('\n').next()?;
    let delimiter = first_line.trim_start_matches('"').strip_prefix("sep=")?.bytes().next()?;
    let is_usable = delimiter.is_ascii_punctuation() || delimiter == b'\t';
    is_usable.then_some((delimiter, first_line.len()))
}

/// Where each line is that has more than empty cells, after any `sep=;` line.
pub fn filled_lines(text: &str) -> impl Iterator<Item = Range<usize>> {
    let is_filler =
        |found: char| found.is_whitespace() || found == '"' || DELIMITERS.contains(&found);
    let mut start = stated_delimiter(text).map_or(0, |(_, end)| end);
    text[start..].split('\n').filter_map(move |line| {
        let span = start..start + line.len();
        start = span.end + 1;
        (!line.chars().all(is_filler)).then_some(span)
    })
}

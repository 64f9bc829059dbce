//! A grid as a level has it: rows of characters with a legend, or rows of values.

use std::collections::BTreeMap;
use std::ops::Range;

use tickwright_core::GridData;
use tickwright_core::math::UVec2;
use toml::de::DeValue;

use super::read::{entries, expected, required, table};
use crate::toml_file::values::{Item, Mistake, value};

#[derive(Clone, Debug)]
pub struct WrittenGrid {
    pub data: GridData,
    /// The character for each item of the palette. Rows of values have none.
    pub legend: Vec<String>,
}

/// One row of characters.
struct Line<'a> {
    text: &'a str,
    span: Range<usize>,
    /// Whether the span has just that text. With an escape in it, it is that of the whole string.
    is_exact: bool,
}

/// `file` is the text that the item is in.
pub fn read(name: &str, item: &Item<'_>, file: &str) -> Result<WrittenGrid, Mistake> {
    let [rows, legend] = entries(table(item)?, ["rows", "legend"])?;
    let rows = required(rows, "rows", item)?;
    let mut grid = WrittenGrid { data: GridData::new(name), legend: Vec::new() };
    match legend {
        Some(legend) => grid.read_characters(&lines(rows, file)?, legend)?,
        None => grid.read_values(rows)?,
    }
    Ok(grid)
}

impl WrittenGrid {
    fn read_characters(&mut self, lines: &[Line<'_>], legend: &Item<'_>) -> Result<(), Mistake> {
        let mut places = BTreeMap::new();
        for (key, item) in table(legend)? {
            let Ok(character) = key.get_ref().parse::<char>() else {
                return Err((key.span(), "a key in a legend is one character".into()));
            };
            places.insert(character, self.legend.len() as u32);
            self.legend.push(character.into());
            self.data.palette.push(value(item)?);
        }
        for line in lines {
            for (at, character) in line.text.char_indices() {
                let Some(place) = places.get(&character) else {
                    return Err((line.span_of(at, character), self.unknown(character)));
                };
                self.data.cells.push(*place);
            }
            self.end_row(line.text.chars().count(), line.span.clone())?;
        }
        Ok(())
    }

    fn read_values(&mut self, rows: &Item<'_>) -> Result<(), Mistake> {
        const WANTED: &str = "a list of values for each row, or a `legend` for rows of characters";
        for row in rows.get_ref().as_array().ok_or_else(|| expected(WANTED, rows))?.iter() {
            let cells = row.get_ref().as_array().ok_or_else(|| expected(WANTED, row))?;
            for cell in cells.iter() {
                self.data.cells.push(self.data.palette.len() as u32);
                self.data.palette.push(value(cell)?);
            }
            self.end_row(cells.len(), row.span())?;
        }
        Ok(())
    }

    /// The limit on a file's size keeps the width and the height within a `u32`.
    fn end_row(&mut self, width: usize, span: Range<usize>) -> Result<(), Mistake> {
        let UVec2 { x: first_width, y: rows } = self.data.size;
        if rows > 0 && width as u32 != first_width {
            return Err((
                span,
                format!("this row has {width} cells, and the first has {first_width}"),
            ));
        }
        self.data.size = UVec2::new(width as u32, rows + 1);
        Ok(())
    }

    fn unknown(&self, character: char) -> String {
        if character.is_whitespace() {
            return format!("the legend lacks {character:?}; spaces around a row are cells too");
        }
        // Any character is one slip from any other, so the nearest would be no help.
        let known: Vec<_> = self.legend.iter().take(20).map(|key| format!("`{key}`")).collect();
        let known = if known.is_empty() { "nothing".into() } else { known.join(", ") };
        format!("the legend lacks `{character}`; it has {known}")
    }
}

impl Line<'_> {
    fn span_of(&self, at: usize, character: char) -> Range<usize> {
        if !self.is_exact {
            return self.span.clone();
        }
        let start = self.span.start + at;
        start..start + character.len_utf8()
    }
}

/// The rows of one text with a line for each, or of a list of texts.
fn lines<'a>(rows: &'a Item<'_>, file: &str) -> Result<Vec<Line<'a>>, Mistake> {
    let texts = match rows.get_ref() {
        DeValue::Array(items) => &items[..],
        _ => std::slice::from_ref(rows),
    };
    let mut lines = Vec::new();
    for item in texts {
        let text = item.get_ref().as_str();
        let text = text.ok_or_else(|| expected("rows of characters, in quotes", item))?;
        let mut start = start_of(text, item.span(), file);
        for line in text.strip_suffix('\n').unwrap_or(text).split('\n') {
            let span = start.map_or(item.span(), |start| start..start + line.len());
            lines.push(Line { text: line, span, is_exact: start.is_some() });
            start = start.map(|start| start + line.len() + 1);
        }
    }
    Ok(lines)
}

/// Where a string's text starts in the file, unless it has escapes.
fn start_of(text: &str, span: Range<usize>, file: &str) -> Option<usize> {
    let written = file.get(span.clone())?;
    let quotes = if written.starts_with("\"\"\"") || written.starts_with("'''") { 3 } else { 1 };
    let inside = written.get(..written.len() - quotes)?;
    inside.strip_suffix(text).map(|before| span.start + before.len())
}

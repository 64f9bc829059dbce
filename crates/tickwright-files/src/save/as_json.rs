//! A save as JSON. Neither way is all of it ever held as a `Value`.

use std::io::{self, Write};

use tickwright_core::document::{Sink, Tree, from_tree};
use tickwright_core::{Error, Result, Snapshot, Value};

use super::Save;
use crate::chunk::Format;
use crate::error::{cannot, error};
use crate::json::{Json, Writer};
use crate::text::DecodedText;

/// The most bytes in a save as JSON.
pub const MAX_BYTES: usize = 512 << 20;
/// What it calls itself.
const FORMAT: &str = "tickwright save";
/// The save, its state, and that one's tables have a line for each entry. So each entity has one.
const SPREAD_LEVELS: usize = 3;

pub fn write(save: &Save, out: impl Write) -> Result {
    let mut out = Limited { out, size: 0 };
    let mut json = Writer::new(&mut out, SPREAD_LEVELS);
    json.open_map()?;
    json.entry("format", &FORMAT.into())?;
    json.entry("version", &Save::VERSION.into())?;
    json.entry("header", &Value::of(&save.stored_header())?)?;
    json.key("state")?;
    save.snapshot.write_document(&mut json)?;
    json.close()?;
    out.out.write_all(b"\n").map_err(cannot("write the save"))?;
    check_size(out.size + 1)
}

pub fn read(text: &str) -> Result<Save> {
    let foreign = || error!(Data, "this is JSON, but not a Tickwright save");
    // Looking for the words first spares parsing a large file of another sort.
    if !text.contains(FORMAT) {
        return Err(foreign());
    }
    let entries: Vec<_> = Json::check(text)?.entries().collect();
    let part = |key: &str| {
        let found = entries.iter().find(|(own, _)| own == key);
        found.map(|(_, part)| *part).ok_or_else(|| error!(Data, "`{key}` is missing"))
    };
    if !part("format").and_then(from_tree::<String>).is_ok_and(|format| format == FORMAT) {
        return Err(foreign());
    }
    let within = |key: &'static str| {
        move |error: Error| Error::new(error.kind(), format_args!("in `{key}`, {error}"))
    };
    let version = from_tree(part("version")?).map_err(within("version"))?;
    Format::Save.check_version(version)?;
    let header = from_tree(part("header")?).map_err(within("header"))?;
    let snapshot = Snapshot::read_document(part("state")?).map_err(within("state"))?;
    Ok(Save::of_parts(version, header, snapshot))
}

/// Whether the first thing in it is a brace.
pub fn is_json(start: &[u8]) -> bool {
    DecodedText::of(start).text.trim_start().starts_with('{')
}

pub fn check_size(size: usize) -> Result {
    if size > MAX_BYTES {
        return Err(error!(Limit, "a save as JSON has at most {} MiB", MAX_BYTES >> 20));
    }
    Ok(())
}

/// Fails as soon as more has been written than could be read.
struct Limited<W> {
    out: W,
    size: usize,
}

impl<W: Write> Write for Limited<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        check_size(self.size + bytes.len()).map_err(io::Error::other)?;
        let written = self.out.write(bytes)?;
        self.size += written;
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

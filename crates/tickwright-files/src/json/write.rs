//! Writing JSON as its parts come.

use std::io::{self, Write};

use tickwright_core::document::Sink;
use tickwright_core::{Result, Value};

use crate::error::{cannot, error};

/// Most readers of JSON hold numbers as doubles, which have every whole number up to here.
const EXACT: u128 = 1 << 53;

pub struct Writer<W> {
    out: W,
    /// So many of the outermost levels have a line for each of their parts.
    spread_levels: usize,
    /// The lists and objects that have been begun, innermost last.
    open: Vec<Open>,
    /// Whether the next value follows its key.
    is_after_key: bool,
}

struct Open {
    closer: &'static [u8],
    is_empty: bool,
}

impl<W: Write> Writer<W> {
    pub fn new(out: W, spread_levels: usize) -> Self {
        Self { out, spread_levels, open: Vec::new(), is_after_key: false }
    }

    fn is_spread(&self) -> bool {
        self.open.len() <= self.spread_levels
    }

    fn new_line(&mut self) -> io::Result<()> {
        write!(self.out, "\n{:1$}", "", 2 * self.open.len())
    }

    /// Writes what comes between a key or a value and the one before.
    fn separate(&mut self) -> io::Result<()> {
        if std::mem::take(&mut self.is_after_key) {
            return Ok(());
        }
        let Some(innermost) = self.open.last_mut() else { return Ok(()) };
        if !std::mem::take(&mut innermost.is_empty) {
            self.out.write_all(b",")?;
        }
        if self.is_spread() { self.new_line() } else { Ok(()) }
    }

    fn quote(&mut self, text: &str) -> io::Result<()> {
        Ok(serde_json::to_writer(&mut self.out, text)?)
    }

    fn write_scalar(&mut self, value: &Value) -> io::Result<()> {
        match value {
            Value::None => self.out.write_all(b"null"),
            Value::Text(text) => self.quote(text),
            Value::Entity(entity) => self.write_scalar(&entity.number().into()),
            Value::Bool(_) => write!(self.out, "{value}"),
            Value::Integer(whole) if whole.unsigned_abs() <= EXACT => write!(self.out, "{value}"),
            Value::Float(number) if number.is_finite() => write!(self.out, "{value}"),
            _ => write!(self.out, "\"{value}\""),
        }
    }

    fn write_key(&mut self, key: &str) -> io::Result<()> {
        self.separate()?;
        self.quote(key)?;
        self.is_after_key = true;
        self.out.write_all(if self.is_spread() { b": " } else { b":" })
    }

    fn write_opener(&mut self, opener: &[u8], closer: &'static [u8]) -> io::Result<()> {
        self.separate()?;
        self.open.push(Open { closer, is_empty: true });
        self.out.write_all(opener)
    }

    fn write_closer(&mut self) -> io::Result<()> {
        let was_spread = self.is_spread();
        let Some(Open { closer, is_empty }) = self.open.pop() else {
            return Err(io::Error::other(error!(Argument, "no list or map is open to be closed")));
        };
        if was_spread && !is_empty {
            self.new_line()?;
        }
        self.out.write_all(closer)
    }
}

impl<W: Write> Sink for Writer<W> {
    fn scalar(&mut self, value: Value) -> Result {
        written(self.separate().and_then(|()| self.write_scalar(&value)))
    }

    fn open_list(&mut self) -> Result {
        written(self.write_opener(b"[", b"]"))
    }

    fn open_map(&mut self) -> Result {
        written(self.write_opener(b"{", b"}"))
    }

    fn key(&mut self, key: &str) -> Result {
        written(self.write_key(key))
    }

    fn close(&mut self) -> Result {
        written(self.write_closer())
    }
}

/// An output may fail with an error of ours, such as that of a limit.
fn written(outcome: io::Result<()>) -> Result {
    outcome.map_err(|cause| cause.downcast().unwrap_or_else(cannot("write the save")))
}

/// All the JSON that `write` writes.
pub fn to_text(write: impl FnOnce(&mut dyn Write) -> Result) -> Result<String> {
    let mut text = Text(Vec::new());
    write(&mut text)?;
    Ok(String::from_utf8(text.0).expect("JSON is text"))
}

/// It grows by an eighth at a time. Doubling could leave it with twice the memory that it needs.
struct Text(Vec<u8>);

impl Write for Text {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.0.capacity() - self.0.len() < bytes.len() {
            self.0.reserve_exact(bytes.len() + self.0.len() / 8 + 256);
        }
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

//! Data in the form of a [`Value`], read and written a part at a time. A `Value` takes ten to twenty
//! times the memory of its text, so a whole world must never have to be one.

use std::borrow::Cow;

use super::value::Value;
use crate::error::{Error, Result, error};

/// Whether data has parts, and how they are told apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// It has none.
    Scalar,
    /// By their order.
    List,
    /// By their names.
    Map,
}

/// Data to read: a `&Value`, or a part of a file that is parsed as it is asked for.
pub trait Tree<'a>: Copy {
    /// Which of the other methods has anything to give.
    fn form(self) -> Form;
    /// The value, if it has no parts.
    fn scalar(self) -> Option<Cow<'a, Value>>;
    /// A list's items. Anything else has none.
    fn items(self) -> impl Iterator<Item = Self>;
    /// A map's entries. Anything else has none.
    fn entries(self) -> impl Iterator<Item = (Cow<'a, str>, Self)>;
}

impl<'a> Tree<'a> for &'a Value {
    fn form(self) -> Form {
        match self {
            Value::List(_) => Form::List,
            Value::Map(_) => Form::Map,
            _ => Form::Scalar,
        }
    }

    fn scalar(self) -> Option<Cow<'a, Value>> {
        (self.form() == Form::Scalar).then_some(Cow::Borrowed(self))
    }

    fn items(self) -> impl Iterator<Item = Self> {
        let items = if let Value::List(items) = self { &items[..] } else { &[] };
        items.iter()
    }

    fn entries(self) -> impl Iterator<Item = (Cow<'a, str>, Self)> {
        let entries = if let Value::Map(entries) = self { &entries[..] } else { &[] };
        entries.iter().map(|(key, value)| (Cow::Borrowed(key.as_str()), value))
    }
}

/// A few words for an error's "found …".
pub(super) fn summary<'a>(data: impl Tree<'a>) -> String {
    match data.scalar().as_deref() {
        None if data.form() == Form::Map => "a table".into(),
        None => format!("a list of {}", data.items().count()),
        Some(Value::None) => "nothing".into(),
        Some(Value::Text(text)) if text.chars().count() > 40 => "a long text".into(),
        Some(text @ Value::Text(_)) => format!("the text {text}"),
        Some(scalar) => scalar.to_string(),
    }
}

pub(crate) fn mismatch<'a>(expected: &str, found: impl Tree<'a>) -> Error {
    error!(Data, "expected {expected}, found {}", summary(found))
}

/// Takes data in the order of its text.
pub trait Sink {
    /// A value that has no parts.
    fn scalar(&mut self, value: Value) -> Result;
    /// Begins a list. What comes before the matching [`close`](Self::close) is its items.
    fn open_list(&mut self) -> Result;
    /// Begins a map, in which each value follows its [`key`](Self::key).
    fn open_map(&mut self) -> Result;
    /// Names the next value.
    fn key(&mut self, key: &str) -> Result;
    /// Ends the innermost list or map.
    fn close(&mut self) -> Result;

    /// Any value, with its parts.
    fn value(&mut self, value: &Value) -> Result {
        match value {
            Value::List(items) => {
                self.open_list()?;
                items.iter().try_for_each(|item| self.value(item))?;
                self.close()
            }
            Value::Map(entries) => {
                self.open_map()?;
                entries.iter().try_for_each(|(key, value)| self.entry(key, value))?;
                self.close()
            }
            scalar => self.scalar(scalar.clone()),
        }
    }

    /// A key and its value.
    fn entry(&mut self, key: &str, value: &Value) -> Result {
        self.key(key)?;
        self.value(value)
    }
}

impl Value {
    /// The one value that `write` gives to a sink.
    pub(crate) fn build(write: impl FnOnce(&mut dyn Sink) -> Result) -> Result<Self> {
        let mut builder = Builder { open: Vec::new(), whole: Self::None };
        write(&mut builder)?;
        Ok(builder.whole)
    }
}

struct Builder {
    /// The lists and maps that have been begun, innermost last.
    open: Vec<Value>,
    whole: Value,
}

impl Builder {
    fn add(&mut self, value: Value) {
        match self.open.last_mut() {
            Some(Value::List(items)) => items.push(value),
            Some(Value::Map(entries)) => entries.last_mut().expect("a key comes first").1 = value,
            _ => self.whole = value,
        }
    }
}

impl Sink for Builder {
    fn scalar(&mut self, value: Value) -> Result {
        self.add(value);
        Ok(())
    }

    fn open_list(&mut self) -> Result {
        self.open.push(Value::List(Vec::new()));
        Ok(())
    }

    fn open_map(&mut self) -> Result {
        self.open.push(Value::Map(Vec::new()));
        Ok(())
    }

    fn key(&mut self, key: &str) -> Result {
        let Some(Value::Map(entries)) = self.open.last_mut() else {
            unreachable!("only a map has keys")
        };
        entries.push((key.to_owned(), Value::None));
        Ok(())
    }

    fn close(&mut self) -> Result {
        let closed = self.open.pop().expect("only what is open is closed");
        self.add(closed);
        Ok(())
    }
}

//! What a designer has noted on a map, a layer or a tile.

use std::collections::BTreeMap;
use std::fmt;

use tickwright_core::State;

/// Values by name. A part of a class or a list has a name with dots, such as `loot.0`.
#[derive(State, Clone, Debug, Default, PartialEq)]
#[state(name = "tiles::Properties")]
pub struct Properties(BTreeMap<String, Property>);

/// One of some [`Properties`].
#[derive(State, Clone, Debug, PartialEq)]
#[state(name = "tiles::Property")]
#[non_exhaustive]
pub enum Property {
    /// True or false.
    Bool(bool),
    /// A whole number.
    Integer(i64),
    /// Any other number.
    Float(f64),
    /// Text, an enum's variant, a colour as `#rrggbbaa`, or a file's path from the asset root.
    Text(String),
}

impl Properties {
    /// The one of this name.
    pub fn get(&self, name: &str) -> Option<&Property> {
        self.0.get(name)
    }

    /// The one of this name, however a designer has [spelled](is_same_name) it.
    pub(crate) fn find(&self, name: &str) -> Option<&Property> {
        self.iter().find(|(own, _)| is_same_name(own, name)).map(|(_, value)| value)
    }

    /// A flag as designers write one: with its name in [any spelling](is_same_name), and as true or false, 1 or 0,
    /// or a text of one of those.
    pub fn flag(&self, name: &str) -> Option<bool> {
        match self.find(name)? {
            Property::Bool(flag) => Some(*flag),
            Property::Integer(whole @ (0 | 1)) => Some(*whole == 1),
            Property::Text(text) if text == "1" || is_same_name(text, "true") => Some(true),
            Property::Text(text) if text == "0" || is_same_name(text, "false") => Some(false),
            _ => None,
        }
    }

    /// Whether it is there, and true.
    pub fn is(&self, name: &str) -> bool {
        self.get(name) == Some(&Property::Bool(true))
    }

    /// The one of this name, if it is a whole number.
    pub fn integer(&self, name: &str) -> Option<i64> {
        match self.get(name)? {
            Property::Integer(integer) => Some(*integer),
            _ => None,
        }
    }

    /// The one of this name, if it is a number of either kind.
    pub fn number(&self, name: &str) -> Option<f64> {
        match self.get(name)? {
            Property::Integer(integer) => Some(*integer as f64),
            Property::Float(float) => Some(*float),
            _ => None,
        }
    }

    /// The one of this name, if it is text.
    pub fn text(&self, name: &str) -> Option<&str> {
        match self.get(name)? {
            Property::Text(text) => Some(text),
            _ => None,
        }
    }

    /// Adds one, in place of any of that name.
    pub fn set(&mut self, name: impl Into<String>, value: impl Into<Property>) {
        self.0.insert(name.into(), value.into());
    }

    /// All of them, in order of name.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Property)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value))
    }
}

impl From<bool> for Property {
    fn from(value: bool) -> Self {
        Self::Bool(value)
    }
}

impl From<i64> for Property {
    fn from(value: i64) -> Self {
        Self::Integer(value)
    }
}

impl From<f64> for Property {
    fn from(value: f64) -> Self {
        Self::Float(value)
    }
}

impl From<&str> for Property {
    fn from(value: &str) -> Self {
        Self::Text(value.to_owned())
    }
}

impl fmt::Display for Property {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool(value) => write!(f, "{value}"),
            Self::Integer(value) => write!(f, "{value}"),
            Self::Float(value) => write!(f, "{value}"),
            Self::Text(value) => write!(f, "{value:?}"),
        }
    }
}

/// Whether two names differ only in case, spaces, `_` and `-`, as an editor's do from a program's:
/// `OneWay` and `one_way`.
pub fn is_same_name(first: &str, second: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = u8> {
        name.bytes().filter(|byte| !b" _-".contains(byte)).map(|byte| byte.to_ascii_lowercase())
    }
    letters(first).eq(letters(second))
}

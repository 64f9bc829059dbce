//! Reading JSON in place. The whole text is checked once, and each part is parsed as it is asked for.

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde_json::Deserializer;
use serde_json::value::RawValue;
use tickwright_core::document::{Form, Tree};
use tickwright_core::{Result, Value};

use crate::error::error;

/// The deepest that a valid state can nest, with room for what is around it.
const MAX_DEPTH: u32 = 800;
const BLANKS: [char; 4] = [' ', '\t', '\n', '\r'];
const CHECKED: &str = "the whole text has been checked";

/// The text of one value, which is valid and has no blanks around it. It is read in place, as a [`Tree`].
/// [`SourceText::json`](crate::SourceText::json) gives one.
#[derive(Clone, Copy)]
pub struct Json<'a>(&'a str);

impl<'a> Json<'a> {
    pub(crate) fn check(text: &'a str) -> Result<Self> {
        Self::parse(text).map_err(|cause| error!(Data, "this is not valid JSON: {cause}"))
    }

    pub(crate) fn parse(text: &'a str) -> serde_json::Result<Self> {
        let mut input = Deserializer::from_str(text);
        input.disable_recursion_limit();
        Check { depth: 0 }.deserialize(&mut input)?;
        input.end()?;
        Ok(Self(text.trim_matches(BLANKS)))
    }

    /// The part of the whole text that it is.
    pub fn source(self) -> &'a str {
        self.0
    }

    /// If it has this form: a list's items, or an object's keys and values in turn.
    fn parts(self, form: Form) -> impl Iterator<Item = Self> {
        let mut rest = if self.form() == form { &self.0[1..self.0.len() - 1] } else { "" };
        std::iter::from_fn(move || {
            rest =
                rest.trim_start_matches(|next| matches!(next, ',' | ':') || BLANKS.contains(&next));
            if rest.is_empty() {
                return None;
            }
            let part = <&RawValue>::deserialize(&mut Deserializer::from_str(rest)).expect(CHECKED);
            rest = &rest[part.get().len()..];
            Some(Self(part.get()))
        })
    }

    fn text(self) -> Cow<'a, str> {
        serde_json::from_str::<Text<'a>>(self.0).expect(CHECKED).0
    }
}

impl<'a> Tree<'a> for Json<'a> {
    fn form(self) -> Form {
        match self.0.as_bytes()[0] {
            b'[' => Form::List,
            b'{' => Form::Map,
            _ => Form::Scalar,
        }
    }

    fn scalar(self) -> Option<Cow<'a, Value>> {
        use serde_json::Value as Parsed;
        if self.form() != Form::Scalar {
            return None;
        }
        Some(Cow::Owned(match serde_json::from_str(self.0).expect(CHECKED) {
            Parsed::Bool(value) => Value::Bool(value),
            Parsed::String(text) => Value::Text(text),
            Parsed::Number(number) => {
                number.as_i128().map_or(number.as_f64().into(), Value::Integer)
            }
            _ => Value::None,
        }))
    }

    fn items(self) -> impl Iterator<Item = Self> {
        self.parts(Form::List)
    }

    fn entries(self) -> impl Iterator<Item = (Cow<'a, str>, Self)> {
        let mut parts = self.parts(Form::Map);
        std::iter::from_fn(move || Some((parts.next()?.text(), parts.next()?)))
    }
}

/// A string, which is copied only if it has escapes.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Text<'a>(Cow<'a, str>);

impl<'de> Deserialize<'de> for Text<'de> {
    fn deserialize<D: de::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_str(TextVisitor)
    }
}

struct TextVisitor;

impl<'de> Visitor<'de> for TextVisitor {
    type Value = Text<'de>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_borrowed_str<E>(self, text: &'de str) -> Result<Text<'de>, E> {
        Ok(Text(Cow::Borrowed(text)))
    }

    fn visit_str<E>(self, text: &str) -> Result<Text<'de>, E> {
        Ok(Text(Cow::Owned(text.to_owned())))
    }
}

/// Parses a value that is so deep inside others, sees that no key is repeated, and keeps nothing.
#[derive(Clone, Copy)]
struct Check {
    depth: u32,
}

impl<'de> DeserializeSeed<'de> for Check {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, input: D) -> Result<(), D::Error> {
        if self.depth == MAX_DEPTH {
            return Err(de::Error::custom(format_args!("it nests more than {MAX_DEPTH} deep")));
        }
        input.deserialize_any(self)
    }
}

macro_rules! scalars {
    ($($visit:ident: $ty:ty),*) => {$(
        fn $visit<E>(self, _: $ty) -> Result<(), E> {
            Ok(())
        }
    )*};
}

impl<'de> Visitor<'de> for Check {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    scalars!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64, visit_str: &str);

    fn visit_unit<E>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let inner = Self { depth: self.depth + 1 };
        while items.next_element_seed(inner)?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let (inner, mut keys) = (Self { depth: self.depth + 1 }, Vec::new());
        while let Some(key) = map.next_key::<Text<'de>>()? {
            keys.push(key);
            map.next_value_seed(inner)?;
        }
        keys.sort();
        match keys.array_windows().find(|[first, second]| first == second) {
            Some([Text(key), _]) => Err(de::Error::custom(format_args!(
                "{key:?} is given twice in the object that ends"
            ))),
            None => Ok(()),
        }
    }
}

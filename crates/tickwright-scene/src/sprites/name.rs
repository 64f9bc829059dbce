//! The names in a sprite.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::sync::Arc;

use tickwright_core::__derive::{Decoder, NodeId, SchemaBuilder};
use tickwright_core::{Field, Result};

/// The path of a sheet, or the name of an animation. Make one from a literal or a `String`. Neither a
/// literal nor a clone allocates.
#[derive(Clone)]
pub struct SpriteName(Text);

#[derive(Clone)]
enum Text {
    Literal(&'static str),
    Shared(Arc<String>),
}

impl Default for SpriteName {
    fn default() -> Self {
        "".into()
    }
}

impl From<&'static str> for SpriteName {
    #[inline]
    fn from(text: &'static str) -> Self {
        Self(Text::Literal(text))
    }
}

impl From<String> for SpriteName {
    fn from(text: String) -> Self {
        if text.is_empty() { Self::default() } else { Self(Text::Shared(Arc::new(text))) }
    }
}

impl Deref for SpriteName {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        match &self.0 {
            Text::Literal(text) => text,
            Text::Shared(text) => text,
        }
    }
}

impl PartialEq for SpriteName {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl Eq for SpriteName {}

impl PartialEq<&str> for SpriteName {
    fn eq(&self, other: &&str) -> bool {
        **self == **other
    }
}

impl Hash for SpriteName {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (**self).hash(hasher);
    }
}

impl fmt::Debug for SpriteName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&**self, f)
    }
}

/// It is stored as a `String` is.
impl Field for SpriteName {
    fn describe(schema: &mut SchemaBuilder) -> NodeId {
        String::describe(schema)
    }
    fn encode(&self, out: &mut Vec<u8>) {
        (self.len() as u64).encode(out);
        out.extend_from_slice(self.as_bytes());
    }
    fn decode(input: &mut Decoder<'_>) -> Result<Self> {
        String::decode(input).map(Self::from)
    }
    fn same(&self, other: &Self) -> bool {
        self == other
    }
}

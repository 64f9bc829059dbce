//! [`Field`] for numbers, text and other single values.

use std::time::Duration;

use super::decoder::{Decoder, encode_bytes};
use super::nan::CanonicalBits;
use super::plain::{Plain, put};
use super::schema::{Node, NodeId, SchemaBuilder, record};
use super::{Field, Visitor};
use crate::entity::{Entity, Origin};
use crate::error::{Result, error};

macro_rules! integers {
    ($($ty:ty),*) => {$(
        impl Field for $ty {
            const PLAIN: Plain = Plain::integer(size_of::<$ty>());

            fn describe(schema: &mut SchemaBuilder) -> NodeId {
                schema.add(Node::Integer { signed: <$ty>::MIN != 0, bits: <$ty>::BITS })
            }
            #[inline]
            fn encode(&self, out: &mut Vec<u8>) {
                out.extend_from_slice(&self.to_le_bytes());
            }
            #[inline]
            fn put_plain(&self, out: &mut &mut [u8], _: bool) {
                put(out, self.to_le_bytes());
            }
            #[inline]
            fn decode(input: &mut Decoder<'_>) -> Result<Self> {
                input.array().map(Self::from_le_bytes)
            }
            #[inline]
            fn same(&self, other: &Self) -> bool {
                self == other
            }
        }
    )*};
}
integers!(u8, u16, u32, u64, u128, i8, i16, i32, i64, i128);

macro_rules! floats {
    ($($ty:ty: $node:ident),*) => {$(
        impl Field for $ty {
            const PLAIN: Plain = Plain::float(size_of::<$ty>());

            fn describe(schema: &mut SchemaBuilder) -> NodeId {
                schema.add(Node::$node)
            }
            #[inline]
            fn encode(&self, out: &mut Vec<u8>) {
                self.canonical().encode(out);
            }
            #[inline]
            #[expect(clippy::disallowed_methods, reason = "the caller looks for NaNs in bulk")]
            fn put_plain(&self, out: &mut &mut [u8], raw: bool) {
                put(out, if raw { self.to_le_bytes() } else { self.canonical().to_le_bytes() });
            }
            #[inline]
            fn decode(input: &mut Decoder<'_>) -> Result<Self> {
                input.array().map(Self::from_le_bytes)
            }
            #[inline]
            fn same(&self, other: &Self) -> bool {
                self.canonical() == other.canonical()
            }
        }
    )*};
}
floats!(f32: F32, f64: F64);

/// A type that is stored as an integer.
macro_rules! stored_as {
    ($ty:ty: $stored:ty, $node:expr, $to:expr, $from:expr $(, $visit:ident)?) => {
        impl Field for $ty {
            const PLAIN: Plain = <$stored>::PLAIN;

            fn describe(schema: &mut SchemaBuilder) -> NodeId {
                schema.add($node)
            }
            #[inline]
            fn encode(&self, out: &mut Vec<u8>) {
                <$stored>::encode(&$to(*self), out);
            }
            #[inline]
            fn put_plain(&self, out: &mut &mut [u8], raw: bool) {
                <$stored>::put_plain(&$to(*self), out, raw);
            }
            #[inline]
            fn decode(input: &mut Decoder<'_>) -> Result<Self> {
                let stored = <$stored>::decode(input)?;
                $from(stored).ok_or_else(|| error!(Data, "{stored} is not a {}", stringify!($ty)))
            }
            #[inline]
            fn same(&self, other: &Self) -> bool {
                self == other
            }
            $(fn visit(&mut self, visitor: &mut dyn Visitor) {
                visitor.$visit(self);
            })?
        }
    };
}
stored_as!(bool: u8, Node::Bool, u8::from, |byte: u8| (byte < 2).then_some(byte == 1));
stored_as!(char: u32, Node::Char, u32::from, char::from_u32);
stored_as!(Entity: u64, Node::Entity, Entity::number, |number| Some(Entity(number)), entity);
stored_as!(
    Origin: u64,
    Node::Integer { signed: false, bits: 64 },
    |origin: Origin| origin.0,
    |key| Some(Origin(key))
);

impl Field for String {
    fn describe(schema: &mut SchemaBuilder) -> NodeId {
        schema.add(Node::Text)
    }
    #[inline]
    fn encode(&self, out: &mut Vec<u8>) {
        encode_bytes(self.as_bytes(), out);
    }
    fn decode(input: &mut Decoder<'_>) -> Result<Self> {
        input.text().map(str::to_owned)
    }
    fn same(&self, other: &Self) -> bool {
        self == other
    }
}

impl Field for Duration {
    fn describe(schema: &mut SchemaBuilder) -> NodeId {
        let fields = [("seconds", u64::describe(schema)), ("nanoseconds", u32::describe(schema))];
        schema.add_built_in::<Self>(record("Duration", &fields))
    }
    fn encode(&self, out: &mut Vec<u8>) {
        (self.as_secs(), self.subsec_nanos()).encode(out);
    }
    fn decode(input: &mut Decoder<'_>) -> Result<Self> {
        match Field::decode(input)? {
            (seconds, nanoseconds @ ..1_000_000_000) => Ok(Self::new(seconds, nanoseconds)),
            (_, nanoseconds) => Err(error!(Data, "{nanoseconds} nanoseconds is a second or more")),
        }
    }
    fn same(&self, other: &Self) -> bool {
        self == other
    }
}

impl Origin {
    /// An origin that the game chooses. Equal keys give equal origins, on any tick.
    pub fn key(key: &impl Field) -> Self {
        Self(twox_hash::XxHash3_64::oneshot(&key.to_bytes()))
    }
}

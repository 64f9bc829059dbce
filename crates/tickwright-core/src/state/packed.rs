//! A value of any state type, as bytes.

use std::cell::Cell;

use smallvec::SmallVec;

use super::decoder::{Decoder, encode_bytes};
use super::schema::{Node, NodeId, SchemaBuilder};
use super::{Field, State};
use crate::error::Result;

/// A digest of a type's stable name. The rules check that no two of their types share one.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TypeKey(pub(crate) u64);

impl TypeKey {
    pub(crate) fn of_name(name: &str) -> Self {
        Self(super::name_key(name))
    }

    pub(crate) fn of<T: State>() -> Self {
        Self(T::key())
    }
}

/// A value of any state type: how events, commands, inputs and phases are kept, so that one queue
/// holds every type. Small ones need no allocation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Packed {
    key: TypeKey,
    bytes: SmallVec<[u8; 48]>,
}

impl Packed {
    /// Packs a value.
    pub fn new<T: State>(value: &T) -> Self {
        thread_local!(static BUFFER: Cell<Vec<u8>> = const { Cell::new(Vec::new()) });
        let mut buffer = BUFFER.take();
        buffer.clear();
        value.encode(&mut buffer);
        let packed = Self::from_parts(TypeKey::of::<T>(), &buffer);
        BUFFER.set(buffer);
        packed
    }

    /// What a player who brings no data joins with.
    pub(crate) fn nothing() -> Self {
        Self::from_parts(TypeKey(0), &[])
    }

    pub(super) fn from_parts(key: TypeKey, bytes: &[u8]) -> Self {
        Self { key, bytes: SmallVec::from_slice(bytes) }
    }

    pub(crate) fn key(&self) -> TypeKey {
        self.key
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The value, if it is a `T`.
    pub fn get<T: State>(&self) -> Option<T> {
        (self.key == TypeKey::of::<T>()).then(|| self.unpack().ok())?
    }

    /// The value, for a caller that found `T` by this key.
    pub(crate) fn unpack<T: State>(&self) -> Result<T> {
        T::from_bytes(&self.bytes)
    }
}

/// All that can be shown of a [`Packed`] whose type is not known.
#[derive(State, Clone)]
pub(super) struct Unknown {
    key: TypeKey,
    bytes: Vec<u8>,
}

impl Field for Packed {
    fn describe(schema: &mut SchemaBuilder) -> NodeId {
        schema.add(Node::Packed)
    }
    fn encode(&self, out: &mut Vec<u8>) {
        self.key.encode(out);
        encode_bytes(&self.bytes, out);
    }
    fn decode(input: &mut Decoder<'_>) -> Result<Self> {
        Ok(Self::from_parts(Field::decode(input)?, input.bytes()?))
    }
    fn same(&self, other: &Self) -> bool {
        self == other
    }
}

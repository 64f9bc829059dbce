//! Text and lists in state that is often copied and seldom changed.

use std::ops::Deref;
use std::sync::Arc;

use tickwright_core::__derive::{Decoder, NodeId, SchemaBuilder};
use tickwright_core::{Field, Result};

/// A value whose clones share it, so that history copies it without allocating. It is stored as `T` is,
/// and must hold no entity, since those are not visited.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct SharedField<T>(Arc<T>);

impl<T> SharedField<T> {
    pub fn new(value: T) -> Self {
        Self(Arc::new(value))
    }
}

impl<T> Deref for SharedField<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T: Field> Field for SharedField<T> {
    fn describe(schema: &mut SchemaBuilder) -> NodeId {
        T::describe(schema)
    }
    fn encode(&self, out: &mut Vec<u8>) {
        T::encode(self, out);
    }
    fn decode(input: &mut Decoder<'_>) -> Result<Self> {
        T::decode(input).map(Self::new)
    }
    fn same(&self, other: &Self) -> bool {
        T::same(self, other)
    }
}

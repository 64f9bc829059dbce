//! Storing another crate's types.

use std::marker::PhantomData;

use super::decoder::Decoder;
use super::plain::Plain;
use super::schema::{NodeId, SchemaBuilder};
use super::{Field, Visitor};
use crate::error::Result;

/// Stores a type that is not a [`Field`] as one that is.
///
/// `store` must keep everything that can affect a later tick, since that is what gets hashed.
///
/// ```
/// # use tickwright_core::{Adapter, Result, State};
/// use std::num::NonZeroU32;
///
/// struct AsNumber;
///
/// impl Adapter for AsNumber {
///     type Foreign = NonZeroU32;
///     type Stored = u32;
///
///     fn store(value: &NonZeroU32) -> u32 {
///         value.get()
///     }
///     fn restore(stored: u32) -> Result<NonZeroU32> {
///         NonZeroU32::new(stored).ok_or("a stack cannot be empty".into())
///     }
/// }
///
/// #[derive(State, Clone)]
/// struct Stack(#[state(with = AsNumber)] NonZeroU32);
/// ```
pub trait Adapter {
    /// The field's type.
    type Foreign;
    /// What it is stored as.
    type Stored: Field;

    /// Converts for storing.
    fn store(value: &Self::Foreign) -> Self::Stored;
    /// Converts back, or says why the stored value is not valid.
    fn restore(stored: Self::Stored) -> Result<Self::Foreign>;

    /// Whether two values are stored alike. Replace it where that can be told without converting.
    fn same(a: &Self::Foreign, b: &Self::Foreign) -> bool {
        Self::store(a).same(&Self::store(b))
    }
}

/// The functions of [`Field`], for the derive to call on an adapted field.
pub struct Adapted<A>(PhantomData<A>);

#[expect(missing_docs, reason = "they are those of `Field`")]
impl<A: Adapter> Adapted<A> {
    pub const PLAIN: Plain = A::Stored::PLAIN;

    pub fn describe(schema: &mut SchemaBuilder) -> NodeId {
        A::Stored::describe(schema)
    }
    pub fn encode(value: &A::Foreign, out: &mut Vec<u8>) {
        A::store(value).encode(out);
    }
    pub fn put_plain(value: &A::Foreign, out: &mut &mut [u8], raw: bool) {
        A::store(value).put_plain(out, raw);
    }
    pub fn decode(input: &mut Decoder<'_>) -> Result<A::Foreign> {
        A::restore(A::Stored::decode(input)?)
    }
    pub fn same(a: &A::Foreign, b: &A::Foreign) -> bool {
        A::same(a, b)
    }
    /// A change that the adapter refuses is not made.
    pub fn visit(value: &mut A::Foreign, visitor: &mut dyn Visitor) {
        let mut stored = A::store(value);
        stored.visit(visitor);
        if let Ok(visited) = A::restore(stored) {
            *value = visited;
        }
    }
}

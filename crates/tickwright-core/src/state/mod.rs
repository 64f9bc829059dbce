//! What can be stored, and its one projection: canonical bytes, described by a schema.
//!
//! Hash, journal, comparison and [`Value`] all read those bytes, so none can miss a field that
//! another has. `docs/hash.md` defines them.

mod adapter;
mod blank;
mod buttons;
mod collections;
mod compare;
mod convert;
mod data_type;
mod decoder;
mod defaults;
mod nan;
mod packed;
mod past;
mod plain;
mod precision;
mod read_value;
mod scalars;
mod schema;
mod stored_schema;
mod stored_value;
mod table;
mod transcribe;
mod tree;
mod value;
mod vectors;
mod walk;
mod write_value;

use std::any::TypeId;
use std::cell::RefCell;

pub use adapter::{Adapted, Adapter};
pub use buttons::Buttons;
pub(crate) use buttons::{EachButtons, keep_edges, pair_buttons};
pub(crate) use compare::{compare, find_nan};
pub(crate) use convert::{Conversion, Messenger, Replacement, Target, homeless};
pub use data_type::{DataSource, DataType, Expected};
pub(crate) use decoder::encode_bytes;
pub use decoder::{Decoder, unknown_variant};
pub(crate) use nan::CanonicalBits;
pub use packed::Packed;
pub(crate) use packed::TypeKey;
pub(crate) use past::respell;
pub use past::{DefaultOf, NoDefault, Past};
pub use plain::Plain;
pub(crate) use plain::{Buffers, NanSearch, decode_all, encode_all};
pub(crate) use precision::FloatFinder;
pub use precision::Precisions;
pub(crate) use schema::{Messages, Schema};
pub use schema::{NodeId, SchemaBuilder, label, record};
pub(crate) use stored_value::AsStoredValue;
pub use table::{Row, Table};
pub use tickwright_derive::CoreState as State;
pub(crate) use transcribe::Substitute;
pub(crate) use tree::mismatch;
pub use tree::{Form, Sink, Tree};
pub use value::{Value, from_tree};
pub(crate) use walk::Walk;
pub(crate) use write_value::Names;

use crate::entity::Entity;
use crate::error::Result;
use crate::type_map::TypeMap;

/// A type that can be a component, a relation's data, a resource, an event, a command or an input.
///
/// Derive it. That is all that rewinding, hashing, saves, levels and tools need of a type.
///
/// ```
/// # use tickwright_core::{Entity, State, math::Vec3};
/// #[derive(State, Clone)]
/// #[state(name = "Order")] // Optional: the name then survives renaming the type.
/// enum Order {
///     Hold,
///     Patrol(Vec<Vec3>),
///     Attack { target: Entity },
/// }
/// ```
#[diagnostic::on_unimplemented(note = "add `#[derive(State, Clone)]` to `{Self}`")]
pub trait State: Field {
    #[doc(hidden)]
    const HIERARCHY: bool = false;
    #[doc(hidden)]
    const PAST: Past = Past::NONE;
    /// From `#[state(precision = …)]`, by the field's place as in [`Past`].
    #[doc(hidden)]
    const PRECISIONS: &'static [(&'static str, f64)] = &[];
    /// The places of the fields that have an [`Adapter`].
    #[doc(hidden)]
    const ADAPTED: &'static [&'static str] = &[];

    /// The name by which hashes, levels and tools know the type.
    fn name() -> String;

    /// The digest of the name, which the derive works out while compiling where it can.
    #[doc(hidden)]
    fn key() -> u64 {
        // A generic type's name is put together at run time, which is too slow for every event.
        thread_local!(static KEYS: RefCell<TypeMap<u64>> = RefCell::default());
        KEYS.with_borrow_mut(|keys| {
            *keys.entry(TypeId::of::<Self>()).or_insert_with(|| name_key(&Self::name()))
        })
    }
}

/// FNV-1a, which is short enough to run in a constant.
pub const fn name_key(name: &str) -> u64 {
    let (mut key, mut rest) = (0xcbf2_9ce4_8422_2325, name.as_bytes());
    while let [byte, tail @ ..] = rest {
        key = (key ^ *byte as u64).wrapping_mul(0x100_0000_01b3);
        rest = tail;
    }
    key
}

/// A type that can be a field of [`State`].
///
/// These are: all state, `bool`, `char`, sized integers, floats, `String`, `Duration`, [`Entity`],
/// [`Row`], the [`math`](crate::math) types, and `Option`, `Box`, `Vec`, `VecDeque`, `BTreeMap`,
/// `BTreeSet`, arrays and tuples of them. For anything else, write an [`Adapter`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be part of a simulation's state",
    label = "not deterministic, or not known to be",
    note = "for `HashMap` or `HashSet`, use `BTreeMap` or `BTreeSet`",
    note = "for `usize` or `isize`, use `u32`, `u64`, `i32` or `i64`",
    note = "for `Instant` or `SystemTime`, store a tick number",
    note = "for a reference, pointer, `Rc` or `Arc`, store the value, an `Entity` or a `Row`",
    note = "for `Cell`, `RefCell`, `Mutex` or an atomic, store the value itself",
    note = "for your own type, add `#[derive(State, Clone)]`",
    note = "for another crate's type, write an `Adapter` and add `#[state(with = …)]`"
)]
pub trait Field: Clone + Send + Sync + 'static {
    #[doc(hidden)]
    const PLAIN: Plain = Plain::NO;

    #[doc(hidden)]
    fn describe(schema: &mut SchemaBuilder) -> NodeId;

    #[doc(hidden)]
    fn encode(&self, out: &mut Vec<u8>);

    /// For plain types only: fills the front of `out` as `encode` would, but if `raw` leaves
    /// NaNs as they are.
    #[doc(hidden)]
    fn put_plain(&self, _out: &mut &mut [u8], _raw: bool) {}

    #[doc(hidden)]
    fn decode(input: &mut Decoder<'_>) -> Result<Self>;

    #[doc(hidden)]
    fn visit(&mut self, _visitor: &mut dyn Visitor) {}

    /// Whether the two would hash alike: +0 is not -0, and every NaN is every other.
    fn same(&self, other: &Self) -> bool;

    /// Its canonical bytes, which `docs/hash.md` defines. They say nothing of their type, so only
    /// the same type can read them.
    fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.encode(&mut bytes);
        bytes
    }

    /// Reads canonical bytes, which may come from anywhere.
    fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Decoder::whole(bytes, Self::decode)
    }

    /// Calls `visit` on every [`Entity`] inside, which it may replace.
    fn visit_entities(&mut self, visit: impl FnMut(&mut Entity)) {
        struct Entities<F>(F);
        impl<F: FnMut(&mut Entity)> Visitor for Entities<F> {
            fn entity(&mut self, entity: &mut Entity) {
                (self.0)(entity);
            }
        }
        self.visit(&mut Entities(visit));
    }
}

/// Is shown the parts of a value that the engine has to find wherever they are nested.
pub trait Visitor {
    /// An entity, which it may replace.
    fn entity(&mut self, _entity: &mut Entity) {}
    /// Buttons, whose edges it may clear.
    fn buttons(&mut self, _buttons: &mut Buttons) {}
}

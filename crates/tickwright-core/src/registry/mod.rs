//! The registry: which types the rules know, and which column of the store holds each.
//!
//! A type in a [`Role`] is a [`Kind`], such as "`Health` as a component", and each kind has one
//! column. [`Columns`] lists them, and [`Types`] has the types' names and schemas. Both are filled
//! while the rules are built, and only read afterwards. Nothing here knows of a world, or of the
//! game's code.

mod columns;
mod kind;
mod markers;
mod pairs;
mod relation;
mod role;
mod rust_names;
mod type_table;
mod types;

pub(crate) use columns::{
    ColumnSpec, Columns, ENTITIES, EVENTS, IDS, MINTED, PHASES, RANDOM, SEATS, TAGS,
};
pub(crate) use kind::{AsComponent, AsGrid, AsResource, AsVector, ClassMember, Kind};
pub use markers::{ChildOf, Inanimate};
pub use pairs::Pair;
pub(crate) use pairs::{AsRelation, PairsOf, link};
pub(crate) use relation::{Edge, PairMarks, Relation};
pub(crate) use role::Role;
pub(crate) use rust_names::{function_name, spelling};
pub(crate) use types::{Message, Types};

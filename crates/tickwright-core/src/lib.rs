//! The heart of Tickwright: a world that rewinds, and the rules that advance it.
//!
//! It pursues, in order: the same bits on every machine; speed; and an API in which the
//! deterministic way is the easy one. It does no I/O and reads no clock. Games use it through the
//! `tickwright` crate.
//!
//! ```
//! use tickwright_core::{math::Vec3, *};
//!
//! #[derive(State, Clone, Default)]
//! struct Position(Vec3);
//! #[derive(State, Clone, Default)]
//! struct Velocity(Vec3);
//!
//! fn movement(mut bodies: Query<(&mut Position, &Velocity)>, tick: Tick) {
//!     bodies.each(|_, (position, velocity)| position.0 += velocity.0 * tick.seconds());
//! }
//!
//! let mut sim = Simulation::new("drift", TickRate::hz(60), Rules::new().system(movement))?;
//! sim.spawn((Position::default(), Velocity(Vec3::X)))?;
//! sim.run_ticks(100)?;
//! let hash = sim.hash();
//!
//! sim.rewind_to(92)?;
//! sim.run_ticks(8)?;
//! assert_eq!(sim.hash(), hash);
//! # Ok::<(), Error>(())
//! ```
//!
//! Start with [`State`], [`Rules`], [`Query`], [`World`] and [`Simulation`].

// The modules are in layers, and each imports only from those below it. `tests/layers.rs` lists
// them.

// The derives name this crate, and it uses them itself.
extern crate self as tickwright_core;

/// Calls a macro for each length of tuple up to twelve, with a type name and an index per item.
macro_rules! for_tuples {
    ($each:ident) => {
        for_tuples!($each [] A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7, I 8, J 9, K 10, L 11,);
    };
    ($each:ident [$($name:ident $index:tt),*] $($next:ident $next_index:tt, $($rest:tt)*)?) => {
        $each!($($name $index),*);
        for_tuples!(@next $each [$($name $index,)*] $($next $next_index, $($rest)*)?);
    };
    (@next $each:ident [$($done:tt)*]) => {};
    (@next $each:ident [$($done:tt)*] $next:ident $index:tt, $($rest:tt)*) => {
        for_tuples!($each [$($done)* $next $index] $($rest)*);
    };
}

mod campaign;
mod check;
mod digest;
pub mod document;
mod driver;
mod entity;
mod error;
mod events;
mod hash;
mod id;
mod image;
mod inbox;
mod inspect;
mod journal;
mod matching;
pub mod math;
mod migration;
pub mod netcode;
mod panics;
mod players;
mod query;
mod random;
mod registry;
mod replica;
mod rules;
mod seat;
mod simulation;
mod sketch;
mod snapshot;
mod state;
mod store;
mod time;
mod timeline;
mod type_map;
mod workers;
mod world;

pub use campaign::{Arrival, Campaign};
pub use check::{Checker, Finding, Trial};
pub use driver::{Controls, Driver, Feed, Local, Seated, Shared};
pub use entity::{Entity, Origin};
pub use error::{Error, ErrorKind, Outcome, Result};
pub use events::{AnyEvent, Bus, Confirm, Event, Prediction, Subscription};
pub use hash::Hash;
pub use id::Id;
pub use inbox::Inbox;
pub use journal::{Command, Journal};
pub use migration::Migration;
pub use panics::catch_panic;
pub use players::{Commands, Input, Inputs};
pub use query::{
    Changed, Data, Entities, Filter, In, Item, Iter, Not, Out, Query, ReadItem, Slices, Spawned,
    Target, Task, Whole, With,
};
pub use rand_core;
pub use random::{Random, Seed};
pub use registry::{ChildOf, Inanimate, Pair};
pub use rules::{
    Behaviour, Class, ClassField, EntitySystem, Exit, Hooks, Me, Next, Phase, Plugin, Rules, System,
};
pub use seat::{Occupant, Seat};
pub use simulation::{Blend, Blender, Metrics, Probe, Setup, Simulation, Step};
pub use sketch::{Sketch, SketchLine};
pub use snapshot::{Delta, Diff, Difference, Snapshot, Subject};
pub use state::{Adapter, Buttons, Field, Row, State, Table, Value};
pub use tickwright_derive::CoreBlend as Blend;
pub use time::{Idle, Stage, Tick, TickRate, Timer};
pub use timeline::{Change, FieldPath, Past, Search, Timeline};
pub use world::{
    Blob, Bundle, Changes, Const, Cursor, Deferred, Derivation, Derived, Grid, GridData, GridMut,
    LevelData, NamedData, OnError, Opaque, OpaqueMut, Operation, PagedVec, PagedVecMut, Param,
    Population, RelationData, Res, ResMut, Source, SpawnData, Tag, World,
};

/// The records of state sync, which only `tickwright-net` uses. None of it is part of the API.
#[doc(hidden)]
pub mod __replication {
    pub use crate::replica::*;
}

/// What the derives' output uses. None of it is part of the API.
#[doc(hidden)]
pub mod __derive {
    pub use crate::matching::{Test, all};
    pub use crate::query::{Mentions, Readable};
    pub use crate::rules::{ClassBuilder, of_class};
    pub use crate::state::{
        Adapted, Decoder, DefaultOf, NoDefault, NodeId, Past, Plain, SchemaBuilder, Visitor, label,
        name_key, record, unknown_variant,
    };
    pub use crate::world::{Check, Declared, Loans, Writer};
}

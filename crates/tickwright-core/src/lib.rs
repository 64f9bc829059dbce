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

mod blame;
mod check;
pub mod document;
mod driver;
mod entity;
mod error;
mod events;
mod inspect;
pub mod math;
mod players;
mod query;
mod random;
mod replica;
mod rules;
mod simulation;
mod snapshot;
mod state;
mod store;
mod timeline;
mod world;

pub use check::{Checker, Finding, Trial};
pub use driver::{Controls, Driver, Feed, Local};
pub use entity::{ChildOf, Entity, Inanimate, Origin};
pub use error::{Error, ErrorKind, Outcome, Result};
pub use events::{AnyEvent, Bus, Confirm, Event, Prediction, Subscription};
pub use players::{Buttons, Command, Commands, Input, Inputs, Occupant, Seat};
pub use query::{
    Changed, Data, Entities, Filter, In, Item, Iter, Not, Out, Query, ReadItem, Slices, Spawned,
    Target, Task, Whole, With,
};
pub use rand_core;
pub use random::{Random, Seed};
pub use rules::{
    Behaviour, Class, Const, Deferred, EntitySystem, Hooks, Idle, Me, Next, OnError, Operation,
    Param, Phase, Plugin, Rules, Stage, System, Tick, Timer,
};
pub use simulation::{
    Blend, Blender, Hash, Journal, Metrics, Probe, Setup, Simulation, Step, TickRate,
};
pub use snapshot::{Delta, Diff, Difference, Migration, Snapshot, Subject};
pub use state::{Adapter, Field, Row, State, Table, Value};
pub use tickwright_derive::{
    CoreBlend as Blend, CoreBundle as Bundle, CoreClass as Class, CoreState as State,
};
pub use timeline::{Change, FieldPath, Past, Search, Timeline};
pub use world::{
    Blob, Bundle, Changes, Cursor, Derivation, Derived, Grid, GridMut, Id, Opaque, OpaqueMut,
    PagedVec, PagedVecMut, Pair, Population, RelationData, Res, ResMut, Source, SpawnData, Tag,
    World,
};

/// What `tickwright-net` uses. None of it is part of the API.
#[doc(hidden)]
pub mod __net {
    pub use crate::replica::*;
}

/// What the inspector uses. None of it is part of the API.
#[doc(hidden)]
pub mod __inspect {
    pub use crate::inspect::*;
}

/// What the derives' output uses. None of it is part of the API.
#[doc(hidden)]
pub mod __derive {
    pub use crate::query::{Readable, Test, all};
    pub use crate::rules::{ClassBuilder, Mentions, of_class};
    pub use crate::state::{
        Adapted, Decoder, DefaultOf, NoDefault, NodeId, Past, Plain, SchemaBuilder, Visitor, label,
        name_key, record, unknown_variant,
    };
    pub use crate::world::{Check, Writer};
}

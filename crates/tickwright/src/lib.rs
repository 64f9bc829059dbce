//! A deterministic simulation engine for games.
//!
//! Write a game once, as [`Rules`] over a [`World`], and its [`Simulation`] can be rewound, hashed,
//! [saved](Save), [replayed](Replay), [checked](Checker) and [served](net), with the same bits on every machine.
//!
//! ```
//! use tickwright::prelude::*;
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
//! fn main() -> Result {
//!     let mut sim = Simulation::new("drift", TickRate::hz(60), Rules::new().system(movement))?;
//!     sim.spawn((Position::default(), Velocity(Vec3::X)))?;
//!     sim.run_ticks(100)?;
//!     let hash = sim.hash();
//!
//!     sim.rewind_to(92)?;
//!     sim.run_ticks(8)?;
//!     assert_eq!(sim.hash(), hash);
//!     Ok(())
//! }
//! ```

#[cfg(all(feature = "cli", not(target_family = "wasm")))]
pub mod cli;
#[cfg(feature = "cli")]
mod game;
#[cfg(feature = "window")]
mod shell;

#[cfg(feature = "cli")]
pub use game::Game;
#[cfg(feature = "window")]
pub use shell::{Frame, Front, Warp};
pub use tickwright_core::*;
// These hide the core's derives of the same names, whose output names the core's crate.
pub use tickwright_derive::{Blend, Bundle, Class, State, embed_folder};
#[cfg(feature = "engine")]
pub use tickwright_engine as engine;
pub use tickwright_files::*;
#[cfg(feature = "inspector")]
pub use tickwright_inspector as inspector;
#[cfg(feature = "maps")]
pub use tickwright_maps as maps;
#[cfg(feature = "navigation")]
pub use tickwright_navigation as navigation;
pub use tickwright_neighbours as neighbours;
pub use tickwright_net as net;
#[cfg(feature = "physics")]
pub use tickwright_physics as physics;
#[cfg(feature = "physics-2d")]
pub use tickwright_physics::physics2d;
#[cfg(feature = "window")]
pub use tickwright_render as render;
#[cfg(feature = "scene")]
pub use tickwright_scene as scene;
pub use tickwright_session::{AnyDriver, Role, SeatInfo, Session, SessionStats};
#[cfg(feature = "space")]
pub use tickwright_space as space;
pub use tickwright_tiles as tiles;

/// What most of a game's files need.
pub mod prelude {
    #[cfg(feature = "cli")]
    pub use crate::Game;
    pub use crate::math::{self, DVec3, IVec2, Quat, Transform, UVec2, Vec2, Vec3};
    pub use crate::neighbours::Neighbours;
    pub use crate::net::{Ownership, Sharing};
    pub use crate::{
        Arrival, Behaviour, Blend, Bundle, Buttons, Campaign, Changed, Changes, ChildOf, Class,
        Command, Commands, Const, Controls, Cursor, DataFile, Deferred, Derivation, Derived,
        Entity, Event, Exit, Feed, Grid, GridMut, Hooks, Id, Idle, In, Inanimate, Inputs, Level,
        Me, Migration, Next, Not, Occupant, Operation, Out, Pair, Phase, Query, Random, Res,
        ResMut, Result, Row, Rules, Save, Seat, Setup, Simulation, State, Table, Tag, Tick,
        TickRate, Timer, With, World,
    };
}

/// The code in the README and the manual, which runs with the tests.
#[cfg(doctest)]
mod manual {
    macro_rules! pages {
        ($($name:ident: $path:literal,)*) => {$(
            #[doc = include_str!(concat!("../../../", $path))]
            mod $name {}
        )*};
    }

    pages! {
        readme: "README.md",
        tutorial: "docs/tutorial.md",
        world: "docs/world.md",
        queries: "docs/queries.md",
        ticks: "docs/ticks.md",
        classes: "docs/classes.md",
        events: "docs/events.md",
        players: "docs/players.md",
        sessions: "docs/sessions.md",
        multiplayer: "docs/multiplayer.md",
        state_sync: "docs/state-sync.md",
        prediction: "docs/prediction.md",
        rooms: "docs/rooms.md",
        serving: "docs/serving.md",
        fleets: "docs/fleets.md",
        extending: "docs/extending.md",
        history: "docs/history.md",
        saves: "docs/saves.md",
        replays: "docs/replays.md",
        desyncs: "docs/desyncs.md",
        determinism: "docs/determinism.md",
        levels: "docs/levels.md",
        maps: "docs/maps.md",
        campaigns: "docs/campaigns.md",
        neighbours: "docs/neighbours.md",
        navigation: "docs/navigation.md",
        navigation_meshes: "docs/navigation-meshes.md",
        data: "docs/data.md",
        engine: "docs/engine.md",
        input: "docs/input.md",
        audio: "docs/audio.md",
        debugging: "docs/debugging.md",
        physics: "docs/physics.md",
        physics_2d: "docs/physics-2d.md",
        space: "docs/space.md",
        assets: "docs/assets.md",
        scenes: "docs/scenes.md",
        sprites: "docs/sprites.md",
        effects: "docs/effects.md",
        drawing: "docs/drawing.md",
        window: "docs/window.md",
        inspector: "docs/inspector.md",
        command_line: "docs/command-line.md",
    }
}

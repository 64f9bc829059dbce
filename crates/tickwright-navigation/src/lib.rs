//! Paths on grids and meshes, and agents that follow them in crowds.
//!
//! All that is worked out here follows from the world's state, so it rewinds, saves and syncs with
//! that, and is the same on every machine.
//!
//! ```
//! use tickwright_core::math::{DVec3, Transform, UVec2};
//! use tickwright_core::*;
//! use tickwright_navigation::{Agent, Agents, GridLayout, Status, Tile};
//!
//! let rules = Rules::new().plugin(Agents::on_grid::<Tile>(GridLayout::default()));
//! let mut sim = Simulation::new("cellar", TickRate::hz(30), rules)?;
//! let tile = |x, y| if x == 4 && y < 6 { Tile::WALL } else { Tile::FLOOR };
//! sim.world_mut().reset_grid(UVec2::splat(8), tile)?;
//!
//! let agent = Agent::new(0.3, 4.0).going_to(DVec3::new(7.5, 0.0, 0.5));
//! let rat = sim.spawn((agent, Transform::at(DVec3::new(0.5, 0.0, 0.5))))?;
//! sim.run_ticks(150)?;
//! assert_eq!(sim.world().require::<Agent>(rat)?.status(), Status::Arrived);
//! # Ok::<(), Error>(())
//! ```

mod agents;
mod grid;
#[cfg(feature = "mesh")]
pub mod mesh;
mod no_path;
mod waypoint;

pub use agents::{Agent, Agents, Arrived, Blocked, Goal, Jumping, Route, Status, Stride};
pub use grid::{FlowField, GridPath, GridPaths, TileMap};
pub use no_path::NoPath;
pub use tickwright_tiles::{GridLayout, Plane, Terrain, Tile};
pub use waypoint::Waypoint;

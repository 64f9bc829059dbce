//! A navigation mesh, which is baked from a level's fixed colliders, and the shortest paths on it.
//!
//! ```
//! use tickwright_core::{math::*, *};
//! use tickwright_navigation::mesh::*;
//! use tickwright_physics::Collider;
//!
//! let rules = Rules::new().plugin(MeshNavigation::new());
//! let mut sim = Simulation::new("yard", TickRate::hz(60), rules)?;
//! sim.spawn((Transform::at(DVec3::Y * -0.5), Collider::cuboid(Vec3::new(20.0, 1.0, 20.0))))?;
//! sim.spawn((Transform::at(DVec3::Y), Collider::cuboid(Vec3::new(2.0, 2.0, 6.0))))?;
//!
//! let path = sim.derived::<NavMesh>()?.path(DVec3::X * -5.0, DVec3::X * 5.0)?;
//! assert_eq!(path.waypoints.len(), 3); // Two corners of the wall, and the goal.
//! # Ok::<(), Error>(())
//! ```

// `level` follows the colliders and sorts them into tiles. `bake` turns a tile's colliders into
// polygons. `surface` joins all the tiles' polygons into one mesh, on which `search` finds paths.
//
// Inside, lengths are in cells, and a place seen from above is a `DVec2` of x and z. The corners of
// polygons are whole cells, so tests of which side of a line they are on are exact. "Left" and
// "anticlockwise" are those of that plane: z is to the left of x.

mod bake;
mod components;
mod drawing;
mod level;
mod nav_mesh;
mod plugin;
mod search;
mod settings;
mod sketch;
mod surface;
mod tiling;

pub use components::{Door, Link};
pub use drawing::{IndexedMesh, MeshLink, Polygon};
pub use nav_mesh::{MeshPath, NavMesh, Spot};
pub use plugin::MeshNavigation;

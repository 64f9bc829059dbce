//! Rigid bodies that rewind. Games use this crate as `tickwright::physics`, and its module `physics2d` as
//! `tickwright::physics2d`.
//!
//! Bodies, colliders, joints and characters are components. The solver, which is Rapier, holds only
//! the bodies that are awake and what those can reach. Each tick it is told what the game has changed,
//! steps, and writes back what moved. Its caches are opaque state, so a rewind, a save or a join in the
//! middle of a collision goes on bit for bit.
//!
//! ```
//! use tickwright_core::{math::*, *};
//! use tickwright_physics::*;
//!
//! let mut sim = Simulation::new("drop", TickRate::hz(60), Rules::new().plugin(Physics::new()))?;
//! sim.spawn((Transform::IDENTITY, Collider::cuboid(Vec3::new(10.0, 1.0, 10.0))))?;
//! let ball = sim.spawn((Transform::at(DVec3::Y * 3.0), Body::dynamic(), Collider::ball(0.5)))?;
//! sim.run_ticks(120)?;
//!
//! let height = sim.world().require::<Transform>(ball)?.translation.y;
//! assert!((height - 1.0).abs() < 0.01);
//! # Ok::<(), Error>(())
//! ```

#![cfg(any(feature = "2d", feature = "3d"))]

mod body_kind;
mod complaints;
mod gait;
mod limits;
mod motor;
#[cfg(feature = "2d")]
pub mod physics2d;
#[cfg(feature = "3d")]
mod physics3d;
mod roster;
mod shape_cache;

#[cfg(feature = "3d")]
pub use physics3d::*;

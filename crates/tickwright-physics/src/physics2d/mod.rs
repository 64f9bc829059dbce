//! Physics in 2D: bodies, tiles, characters and hit boxes. Games use this as `tickwright::physics2d`.
//!
//! All of it is in the XY plane, with +Y up and angles anticlockwise. Entities have the ordinary
//! `Transform`, whose z physics neither reads nor changes.
//!
//! ```
//! use tickwright_core::{math::*, *};
//! use tickwright_physics::physics2d::*;
//!
//! let mut sim = Simulation::new("drop", TickRate::hz(60), Rules::new().plugin(Physics::new()))?;
//! sim.spawn((Transform::IDENTITY, Collider::rectangle(Vec2::new(10.0, 1.0))))?;
//! let ball = sim.spawn((Transform::at(DVec3::Y * 3.0), Body::dynamic(), Collider::circle(0.5)))?;
//! sim.run_ticks(120)?;
//!
//! let height = sim.world().require::<Transform>(ball)?.translation.y;
//! assert!((height - 1.0).abs() < 0.01);
//! # Ok::<(), Error>(())
//! ```

mod characters;
mod components;
mod events;
mod hit;
mod hit_boxes;
mod outline;
mod plugin;
mod polygons;
#[cfg_attr(
    feature = "3d",
    allow(clippy::duplicate_mod, reason = "Rapier is a crate for each dimension")
)]
#[path = "../shared/mod.rs"]
mod shared;
mod single;
mod tiles;

use rapier2d::{self as rapier, prelude as rp};
use tickwright_core::math::{DVec2, DVec3, Quat, Vec2, Vec3};

use self::characters::Character;
pub use self::characters::{Platformer, TopDown};
pub use self::components::{
    Asleep, Body, Collider, Contacts, Forces, Joint, JointKind, Points, Sensor, Shape, StaysAwake,
    Velocity,
};
pub use self::events::{
    ContactBegan, ContactEnded, PhysicsError, TileContactBegan, TileContactEnded, TriggerBegan,
    TriggerEnded,
};
pub use self::hit::Hit;
pub use self::hit_boxes::{Area, HitBox, HitBoxes};
pub use self::outline::outlines;
pub use self::plugin::{Gravity, Physics};
pub use self::shared::queries::{Cast, Colliders};
use self::shared::{box_tree, index, outcome, placement, platforms, queries, survey};
pub use self::tiles::TileMaterial;
use self::tiles::Tiles;
pub use crate::body_kind::BodyKind;
pub use crate::motor::Motor;
use crate::physics2d as dim;

const AXES: usize = 2;
type Vector = Vec2;
type Point = DVec2;

fn narrow(point: Point) -> Vector {
    point.as_vec2()
}

/// What physics sees of a place in the world.
fn flat(place: DVec3) -> Point {
    place.truncate()
}

/// The other way.
fn raise(point: Point) -> DVec3 {
    point.extend(0.0)
}

/// What physics sees of a rotation: where it takes +Y. So a sprite that is flipped by half a turn about Y
/// stays upright.
fn facing(rotation: Quat) -> rp::Rotation {
    let up = (rotation * Vec3::Y).truncate().normalize_or(Vec2::Y);
    rp::Rotation::from_cos_sin_unchecked(up.y, -up.x)
}

fn turn_by(turn: f32) -> Quat {
    Quat::from_rotation_z(turn)
}

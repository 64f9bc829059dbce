//! Physics in 3D.

mod components;
#[cfg(feature = "large-world")]
mod double;
mod events;
mod hit;
mod no_tiles;
mod outline;
mod plugin;
#[path = "../shared/mod.rs"]
mod shared;
mod single;
mod triangles;

use rapier3d::{self as rapier, prelude as rp};
use tickwright_core::math::{DVec3, Quat, Vec3};

pub use self::components::{
    Asleep, Body, Character, Collider, Contacts, Forces, Joint, JointKind, Sensor, Shape,
    StaysAwake, Velocity, Vertices,
};
pub use self::events::{ContactBegan, ContactEnded, PhysicsError, TriggerBegan, TriggerEnded};
pub use self::hit::Hit;
use self::no_tiles::Tiles;
pub use self::plugin::{Gravity, Physics};
pub use self::shared::queries::{Cast, Colliders, outlines};
use self::shared::{box_tree, index, outcome, placement, platforms, queries, survey};
pub use crate::body_kind::BodyKind;
pub use crate::motor::Motor;
use crate::physics3d as dim;

const AXES: usize = 3;
type Vector = Vec3;
type Point = DVec3;

fn narrow(point: Point) -> Vector {
    point.as_vec3()
}

/// What physics sees of a place in the world.
fn flat(place: DVec3) -> Point {
    place
}

/// The other way.
fn raise(point: Point) -> DVec3 {
    point
}

/// What physics sees of a rotation.
fn facing(rotation: Quat) -> rp::Rotation {
    rotation.normalize()
}

fn turn_by(turn: Vec3) -> Quat {
    Quat::from_scaled_axis(turn)
}

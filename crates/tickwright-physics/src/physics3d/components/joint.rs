//! Holding one body to another.

use tickwright_core::math::{DVec3, Quat, Vec3};
use tickwright_core::{Entity, State};

use crate::limits::{self, Checked};
use crate::motor::{Motor, check_drive, check_hinge};

/// The freedom that a [`Joint`] leaves its body.
#[derive(State, Clone, Copy, Debug, Default, PartialEq)]
#[state(name = "physics::JointKind")]
#[non_exhaustive]
pub enum JointKind {
    /// None.
    #[default]
    Fixed,
    /// To turn any way about the anchor.
    Ball,
    /// To turn about an axis.
    Hinge {
        /// In the body's own frame.
        axis: Vec3,
    },
    /// To move along an axis.
    Slider {
        /// In the body's own frame.
        axis: Vec3,
    },
}

/// Holds a body to another, or to the world. The two do not collide with each other.
///
/// It goes on the body. For more than one, put the others on children of the body.
#[derive(State, Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Joint {
    /// What it allows.
    pub kind: JointKind,
    /// The other body, or none for the world. While that is despawned, the joint does nothing.
    pub other: Option<Entity>,
    /// Where it holds the body, in metres from the body's origin along the body's axes.
    pub anchor: Vec3,
    /// Where it holds the other, likewise.
    pub other_anchor: DVec3,
    /// How the body is turned from the other, with a hinge at zero.
    pub rotation: Quat,
    /// The least and the most that a hinge turns, in radians, or a slider moves, in metres. A
    /// hinge's have to be less than a full turn apart.
    pub limits: Option<[f32; 2]>,
    /// What drives a hinge or a slider.
    pub motor: Option<Motor>,
}

impl Joint {
    /// A weld.
    pub fn fixed() -> Self {
        Self::default()
    }

    /// A ball in a socket.
    pub fn ball() -> Self {
        Self { kind: JointKind::Ball, ..Self::default() }
    }

    /// A hinge about one of the body's own directions.
    pub fn hinge(axis: Vec3) -> Self {
        Self { kind: JointKind::Hinge { axis }, ..Self::default() }
    }

    /// A slider along one of the body's own directions.
    pub fn slider(axis: Vec3) -> Self {
        Self { kind: JointKind::Slider { axis }, ..Self::default() }
    }

    /// Holds the body to another, and not to the world.
    #[must_use]
    pub fn to(self, other: Entity) -> Self {
        Self { other: Some(other), ..self }
    }

    /// Sets the point of the body, and the point of the other or of the world, that are joined.
    #[must_use]
    pub fn anchors(self, anchor: Vec3, other_anchor: DVec3) -> Self {
        Self { anchor, other_anchor, ..self }
    }

    /// Sets how the body is turned from the other.
    #[must_use]
    pub fn rotation(self, rotation: Quat) -> Self {
        Self { rotation, ..self }
    }

    /// Sets how far a hinge or a slider goes.
    #[must_use]
    pub fn limits(self, least: f32, most: f32) -> Self {
        Self { limits: Some([least, most]), ..self }
    }

    /// Gives a hinge or a slider a [`Motor`].
    #[must_use]
    pub fn motor(self, speed: f32, strength: f32) -> Self {
        Self { motor: Some(Motor { speed, strength }), ..self }
    }

    pub(crate) fn axis(&self) -> Vec3 {
        match self.kind {
            JointKind::Hinge { axis } | JointKind::Slider { axis } => axis,
            JointKind::Fixed | JointKind::Ball => Vec3::X,
        }
    }

    pub(crate) fn check(&self) -> Checked {
        limits::direction("axis", self.axis())?;
        limits::vector("anchor", self.anchor)?;
        limits::point("other anchor", self.other_anchor)?;
        limits::rotation("rotation", self.rotation)?;
        check_drive(self.limits, self.motor)
    }

    /// Refuses limits and motors that it cannot have. It holds its body all the same.
    pub(crate) fn check_extras(&self) -> Checked {
        match (self.kind, self.limits) {
            (JointKind::Fixed | JointKind::Ball, _)
                if self.limits.is_some() || self.motor.is_some() =>
            {
                Err("only a hinge or a slider can have limits or a motor".into())
            }
            (JointKind::Hinge { .. }, Some(limits)) => check_hinge(limits),
            _ => Ok(()),
        }
    }
}

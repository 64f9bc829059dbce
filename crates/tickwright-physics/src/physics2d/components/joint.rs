//! Holding one body to another.

use tickwright_core::math::{DVec2, Vec2};
use tickwright_core::{Entity, State};

use crate::limits::{self, Checked};
use crate::motor::{Motor, check_drive, check_hinge};

/// The freedom that a [`Joint`] leaves its body.
#[derive(State, Clone, Copy, Debug, Default, PartialEq)]
#[state(name = "physics2d::JointKind")]
#[non_exhaustive]
pub enum JointKind {
    /// None.
    #[default]
    Weld,
    /// To turn about the anchor.
    Hinge,
    /// To move along an axis.
    Slider {
        /// In the body's own frame.
        axis: Vec2,
    },
}

/// Holds a body to another, or to the world. The two do not collide with each other.
///
/// It goes on the body. For more than one, put the others on children of the body.
#[derive(State, Clone, Copy, Debug, Default, PartialEq)]
#[state(name = "physics2d::Joint")]
#[non_exhaustive]
pub struct Joint {
    /// What it allows.
    pub kind: JointKind,
    /// The other body, or none for the world. While that is despawned, the joint does nothing.
    pub other: Option<Entity>,
    /// Where it holds the body, from the body's origin along the body's axes.
    pub anchor: Vec2,
    /// Where it holds the other, likewise.
    pub other_anchor: DVec2,
    /// How far the body is turned from the other with a hinge at zero, in radians.
    pub angle: f32,
    /// The least and the most that a hinge turns or a slider moves. A hinge's have to be less than a full
    /// turn apart.
    pub limits: Option<[f32; 2]>,
    /// What drives a hinge or a slider.
    pub motor: Option<Motor>,
}

impl Joint {
    /// One that allows nothing.
    pub fn weld() -> Self {
        Self::default()
    }

    /// A pin that the body turns about.
    pub fn hinge() -> Self {
        Self { kind: JointKind::Hinge, ..Self::default() }
    }

    /// A slider along one of the body's own directions.
    pub fn slider(axis: Vec2) -> Self {
        Self { kind: JointKind::Slider { axis }, ..Self::default() }
    }

    /// Holds the body to another, and not to the world.
    #[must_use]
    pub fn to(self, other: Entity) -> Self {
        Self { other: Some(other), ..self }
    }

    /// Sets the point of the body, and the point of the other or of the world, that are joined.
    #[must_use]
    pub fn anchors(self, anchor: Vec2, other_anchor: DVec2) -> Self {
        Self { anchor, other_anchor, ..self }
    }

    /// Sets how far the body is turned from the other.
    #[must_use]
    pub fn angle(self, angle: f32) -> Self {
        Self { angle, ..self }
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

    pub(crate) fn check(&self) -> Checked {
        if let JointKind::Slider { axis } = self.kind {
            limits::direction("axis", axis.extend(0.0))?;
        }
        limits::vector("anchor", self.anchor)?;
        limits::point("other anchor", self.other_anchor)?;
        limits::number("angle", self.angle)?;
        check_drive(self.limits, self.motor)
    }

    /// Refuses limits and motors that it cannot have. It holds its body all the same.
    pub(crate) fn check_extras(&self) -> Checked {
        match (self.kind, self.limits) {
            (JointKind::Weld, _) if self.limits.is_some() || self.motor.is_some() => {
                Err("only a hinge or a slider can have limits or a motor".into())
            }
            (JointKind::Hinge, Some(limits)) => check_hinge(limits),
            _ => Ok(()),
        }
    }
}

//! A place and a facing, and how they are changing.

use tickwright_core::math::{self, DQuat, DVec3};
use tickwright_core::{Result, State};

use super::{Anchor, Kind, Position, ReferenceFrame};
use crate::error::require;

/// Where something is in a frame, which way it faces, and how both are changing.
#[derive(State, Clone, Copy, Debug, PartialEq)]
#[state(name = "space::Motion")]
pub struct Motion {
    /// What the rest is measured against.
    pub frame: ReferenceFrame,
    /// In metres.
    pub position: DVec3,
    /// In metres a second.
    pub velocity: DVec3,
    /// What takes its own axes to the frame's. It faces along its own -Z.
    pub rotation: DQuat,
    /// In radians a second, about its own axes.
    pub spin: DVec3,
}

impl Motion {
    /// At rest in a frame, unturned.
    pub fn at(frame: impl Into<ReferenceFrame>, position: DVec3) -> Self {
        let (velocity, spin) = (DVec3::ZERO, DVec3::ZERO);
        Self { frame: frame.into(), position, velocity, rotation: DQuat::IDENTITY, spin }
    }

    /// At rest at a place in the universe, which it keeps to a micrometre.
    pub fn at_position(position: Position) -> Self {
        let anchor = Anchor::near(position);
        Self::at(ReferenceFrame(Kind::Void(anchor)), position - anchor.position())
    }

    /// The same, with this velocity.
    #[must_use]
    pub fn moving(self, velocity: DVec3) -> Self {
        Self { velocity, ..self }
    }

    /// The same, turned by the shortest way to face in a direction.
    #[must_use]
    pub fn facing(self, direction: DVec3) -> Self {
        let turn = DQuat::from_rotation_arc(self.forward(), direction.normalize_or(self.forward()));
        Self { rotation: (turn * self.rotation).normalize(), ..self }
    }

    /// The way that it faces.
    pub fn forward(&self) -> DVec3 {
        self.rotation * DVec3::NEG_Z
    }

    /// Its parts, if they make sense.
    pub(crate) fn checked(&self) -> Result<Kinematics> {
        let Self { position, velocity, rotation, spin, .. } = *self;
        require(
            position.length() <= 1e22,
            "a position",
            "finite and at most 1e22 m out",
            position,
        )?;
        require(velocity.length() <= 1e15, "a velocity", "finite and at most 1e15 m/s", velocity)?;
        require(spin.length() <= 1e6, "a spin", "finite and at most 1e6 rad/s", spin)?;
        let is_a_rotation = (rotation.length() - 1.0).abs() < 1e-3;
        require(is_a_rotation, "a rotation", "finite and of length 1", rotation)?;
        Ok(Kinematics { position, velocity, rotation: rotation.normalize(), spin })
    }

    pub(crate) fn kinematics(&self) -> Kinematics {
        let Self { position, velocity, rotation, spin, .. } = *self;
        Kinematics { position, velocity, rotation, spin }
    }
}

/// A [`Motion`] whose frame is known from elsewhere.
#[derive(State, Clone, Copy, Debug, PartialEq)]
#[state(name = "space::Kinematics")]
pub struct Kinematics {
    pub position: DVec3,
    pub velocity: DVec3,
    pub rotation: DQuat,
    pub spin: DVec3,
}

impl Kinematics {
    pub fn still(position: DVec3, rotation: DQuat) -> Self {
        Self { position, velocity: DVec3::ZERO, rotation, spin: DVec3::ZERO }
    }

    pub fn within(self, frame: impl Into<ReferenceFrame>) -> Motion {
        let Self { position, velocity, rotation, spin } = self;
        Motion { frame: frame.into(), position, velocity, rotation, spin }
    }

    pub fn shifted(self, (position, velocity): (DVec3, DVec3)) -> Self {
        Self { position: self.position + position, velocity: self.velocity + velocity, ..self }
    }

    /// As it is in the parent of its frame, which is turned so and turning about this axis of the parent's.
    pub fn out_of(self, rotation: DQuat, turning: DVec3) -> Self {
        let (position, own) = (rotation * self.position, rotation * self.rotation);
        let velocity = rotation * self.velocity + turning.cross(position);
        Self { position, velocity, rotation: own, spin: self.spin + own.conjugate() * turning }
    }

    /// The other way.
    pub fn into_turning(self, rotation: DQuat, turning: DVec3) -> Self {
        let back = rotation.conjugate();
        self.out_of(back, -(back * turning))
    }
}

/// A rotation, turned on about its own axes by the length of `angle`.
// As a call it passes both quaternions through memory, for every ship in every tick.
#[inline(always)]
pub fn turned(rotation: DQuat, angle: DVec3) -> DQuat {
    let square = angle.length_squared() / 4.0;
    let (sine_share, cosine) = match square {
        0.0 => return rotation,
        // A tick's turn is small enough for three terms of each series to be exact.
        ..1e-4 => (
            1.0 - square * (1.0 / 6.0 - square * (1.0 / 120.0)),
            1.0 - square * (0.5 - square * (1.0 / 24.0)),
        ),
        _ => (math::sin(square.sqrt()) / square.sqrt(), math::cos(square.sqrt())),
    };
    let axis = angle * (sine_share / 2.0);
    let turned = rotation * DQuat::from_xyzw(axis.x, axis.y, axis.z, cosine);
    // One step of Newton's method keeps its length at 1.
    turned * (1.5 - turned.length_squared() / 2.0)
}

//! Rigid bodies, and how fast they move.

use tickwright_core::State;
use tickwright_core::math::Vec2;

use crate::body_kind::BodyKind;
use crate::limits::{self, Checked};

/// Makes an entity with a `Transform` a rigid body. Its shape and its mass come from its own
/// [`Collider`](super::Collider) and those of its descendants. If they weigh nothing, it weighs 1 kg.
#[derive(State, Clone, Copy, Debug, PartialEq)]
#[state(name = "physics2d::Body")]
#[non_exhaustive]
pub struct Body {
    /// What moves it.
    pub kind: BodyKind,
    /// The share of its speed that it loses, as a rate per second.
    pub linear_damping: f32,
    /// The same for its spin.
    pub angular_damping: f32,
    /// How much of [`Gravity`](crate::physics2d::Gravity) it feels.
    pub gravity_scale: f32,
    /// Whether nothing can push it along X, and along Y.
    pub locked_translation: [bool; 2],
    /// Whether nothing can turn it.
    pub locked_rotation: bool,
    /// Whether it is kept from passing through other dynamic bodies, however fast either goes. No
    /// dynamic body passes through tiles, or through what is fixed, kinematic or asleep.
    pub ccd: bool,
    /// Whether it falls through one-way colliders and tiles. Once it is some way in, it goes on through
    /// without this.
    pub drop_through: bool,
}

impl Default for Body {
    fn default() -> Self {
        Self::dynamic()
    }
}

impl Body {
    const fn new(kind: BodyKind) -> Self {
        Self {
            kind,
            linear_damping: 0.0,
            angular_damping: 0.0,
            gravity_scale: 1.0,
            locked_translation: [false; 2],
            locked_rotation: false,
            ccd: false,
            drop_through: false,
        }
    }

    /// A body that falls and is pushed about.
    pub const fn dynamic() -> Self {
        Self::new(BodyKind::Dynamic)
    }

    /// A body that the game moves.
    pub const fn kinematic() -> Self {
        Self::new(BodyKind::Kinematic)
    }

    /// A body that stays where it is.
    pub const fn fixed() -> Self {
        Self::new(BodyKind::Fixed)
    }

    /// Sets whether it is held along X and along Y.
    #[must_use]
    pub const fn locked_translation(self, locked_translation: [bool; 2]) -> Self {
        Self { locked_translation, ..self }
    }

    /// Keeps it from being turned.
    #[must_use]
    pub const fn locked_rotation(self) -> Self {
        Self { locked_rotation: true, ..self }
    }

    /// Sets both kinds of damping.
    #[must_use]
    pub const fn damping(self, linear: f32, angular: f32) -> Self {
        Self { linear_damping: linear, angular_damping: angular, ..self }
    }

    /// Turns on continuous collision detection against other dynamic bodies, as for a bullet.
    #[must_use]
    pub const fn ccd(self) -> Self {
        Self { ccd: true, ..self }
    }

    /// Sets how much gravity it feels.
    #[must_use]
    pub const fn gravity_scale(self, gravity_scale: f32) -> Self {
        Self { gravity_scale, ..self }
    }

    pub(crate) fn check(&self) -> Checked {
        limits::amount("linear damping", self.linear_damping)?;
        limits::amount("angular damping", self.angular_damping)?;
        limits::number("gravity scale", self.gravity_scale)
    }
}

/// Marks a body or a character that has come to rest, and so costs nothing. Physics adds it and takes it
/// off. Remove it to wake a body, or spawn a body with it to have that begin asleep.
#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[state(name = "physics2d::Asleep")]
pub struct Asleep;

/// Keeps a [`Body`] from falling asleep, and with it all that it touches or is joined to.
#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[state(name = "physics2d::StaysAwake")]
pub struct StaysAwake;

/// How a body moves, along the world's axes. A body that has none is given one when it first moves.
#[derive(State, Clone, Copy, Debug, Default, PartialEq)]
#[state(name = "physics2d::Velocity")]
pub struct Velocity {
    /// Of its centre of mass, in units a second.
    pub linear: Vec2,
    /// Anticlockwise, in radians a second.
    pub angular: f32,
}

impl Velocity {
    /// At rest, as a sleeping body is.
    pub const ZERO: Self = Self::linear(Vec2::ZERO);

    /// Moving without spinning.
    pub const fn linear(linear: Vec2) -> Self {
        Self { linear, angular: 0.0 }
    }

    pub(crate) fn check(&self) -> Checked {
        limits::vector("velocity", self.linear)?;
        limits::number("angular velocity", self.angular)
    }
}

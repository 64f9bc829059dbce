//! Rigid bodies, and how fast they move.

use tickwright_core::State;
use tickwright_core::math::Vec3;

use crate::body_kind::BodyKind;
use crate::limits::{self, Checked};

/// Makes an entity with a `Transform` a rigid body. Its shape and its mass come from its own
/// [`Collider`](crate::Collider) and those of its descendants. If they weigh nothing, it weighs 1 kg.
#[derive(State, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Body {
    /// What moves it.
    pub kind: BodyKind,
    /// The rate at which it loses speed, per second.
    pub linear_damping: f32,
    /// The rate at which it loses spin, per second.
    pub angular_damping: f32,
    /// How much of [`Gravity`](crate::Gravity) it feels.
    pub gravity_scale: f32,
    /// The world's axes along which nothing can push it.
    pub locked_translation: [bool; 3],
    /// The world's axes about which nothing can turn it.
    pub locked_rotation: [bool; 3],
    /// Whether it is kept from passing through other dynamic bodies, however fast either goes.
    /// Every dynamic body is kept from passing through what is fixed, kinematic or asleep.
    pub ccd: bool,
}

impl Default for Body {
    fn default() -> Self {
        Self::dynamic()
    }
}

impl Body {
    /// A body that falls and is pushed about.
    pub const fn dynamic() -> Self {
        Self {
            kind: BodyKind::Dynamic,
            linear_damping: 0.0,
            angular_damping: 0.0,
            gravity_scale: 1.0,
            locked_translation: [false; 3],
            locked_rotation: [false; 3],
            ccd: false,
        }
    }

    /// A body that the game moves.
    pub const fn kinematic() -> Self {
        Self { kind: BodyKind::Kinematic, ..Self::dynamic() }
    }

    /// A body that stays where it is.
    pub const fn fixed() -> Self {
        Self { kind: BodyKind::Fixed, ..Self::dynamic() }
    }

    /// Sets both kinds of damping.
    #[must_use]
    pub const fn damping(self, linear: f32, angular: f32) -> Self {
        Self { linear_damping: linear, angular_damping: angular, ..self }
    }

    /// Sets how much gravity it feels.
    #[must_use]
    pub const fn gravity_scale(self, gravity_scale: f32) -> Self {
        Self { gravity_scale, ..self }
    }

    /// Sets whether it is held along X, Y and Z.
    #[must_use]
    pub const fn locked_translation(self, locked_translation: [bool; 3]) -> Self {
        Self { locked_translation, ..self }
    }

    /// Sets whether it is held about X, Y and Z.
    #[must_use]
    pub const fn locked_rotation(self, locked_rotation: [bool; 3]) -> Self {
        Self { locked_rotation, ..self }
    }

    /// Turns on continuous collision detection against other dynamic bodies, as for a bullet.
    #[must_use]
    pub const fn ccd(self) -> Self {
        Self { ccd: true, ..self }
    }

    pub(crate) fn check(&self) -> Checked {
        limits::amount("linear damping", self.linear_damping)?;
        limits::amount("angular damping", self.angular_damping)?;
        limits::number("gravity scale", self.gravity_scale)
    }
}

/// Marks a [`Body`] or a [`Character`](crate::Character) that has come to rest, and so costs nothing.
///
/// Physics adds it, and takes it off when the body is touched, pushed or changed, or loses its support.
/// Remove it to wake a body, or spawn a body with it to have that begin asleep.
#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[state(name = "physics::Asleep")]
pub struct Asleep;

/// Keeps a [`Body`] from falling asleep, and with it all that it touches or is joined to.
#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[state(name = "physics::StaysAwake")]
pub struct StaysAwake;

/// How a body moves, along the world's axes. A body that has none is given one when it first moves.
#[derive(State, Clone, Copy, Debug, Default, PartialEq)]
pub struct Velocity {
    /// Of its centre of mass, in metres a second.
    pub linear: Vec3,
    /// The axis that it spins about, times radians a second.
    pub angular: Vec3,
}

impl Velocity {
    /// At rest, as a sleeping body is.
    pub const ZERO: Self = Self::linear(Vec3::ZERO);

    /// Moving without spinning.
    pub const fn linear(linear: Vec3) -> Self {
        Self { linear, angular: Vec3::ZERO }
    }

    pub(crate) fn check(&self) -> Checked {
        limits::vector("velocity", self.linear)?;
        limits::vector("angular velocity", self.angular)
    }
}

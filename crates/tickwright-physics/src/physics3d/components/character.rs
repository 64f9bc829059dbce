//! Something that walks.

use std::f32::consts::FRAC_PI_4;

use tickwright_core::math::Vec3;
use tickwright_core::{Changes, Cursor, Entity, Result, State, World};

use crate::gait::Gait;
use crate::limits::{self, Checked};

/// Moves an entity with a `Transform` and a [`Collider`](crate::Collider) as far as it can go the way
/// that it wants: along walls, up slopes and over steps. Up is +Y. It shoves dynamic bodies, and
/// nothing pushes it. It needs no [`Body`](crate::Body).
///
/// Its [`Velocity`](crate::Velocity) says how it really moved. Writing its `Transform` makes it jump.
#[derive(State, Clone, Copy, Debug, PartialEq)]
pub struct Character {
    /// How it wants to move, in metres a second, until this is changed. Falling and jumping are part
    /// of this: gravity does not pull it.
    pub wanted: Vec3,
    /// The steepest ground that it walks up and stands on, in radians.
    pub max_slope: f32,
    /// The highest step that it walks up, and the deepest that it follows down, in metres.
    pub step_height: f32,
    /// In kilograms, for what it shoves.
    pub mass: f32,
    pub(crate) grounded: bool,
}

/// Slopes of 45°, steps of 0.3 m, and 80 kg.
impl Default for Character {
    fn default() -> Self {
        Self {
            wanted: Vec3::ZERO,
            max_slope: FRAC_PI_4,
            step_height: 0.3,
            mass: 80.0,
            grounded: false,
        }
    }
}

impl Character {
    /// Sets the steepest ground that it walks up, in radians.
    #[must_use]
    pub const fn max_slope(self, max_slope: f32) -> Self {
        Self { max_slope, ..self }
    }

    /// Sets the highest step that it walks up.
    #[must_use]
    pub const fn step_height(self, step_height: f32) -> Self {
        Self { step_height, ..self }
    }

    /// Sets its mass.
    #[must_use]
    pub const fn mass(self, mass: f32) -> Self {
        Self { mass, ..self }
    }

    /// Whether its last move left it on ground that is flat enough to stand on, or wedged between
    /// slopes that hold it up.
    pub const fn is_grounded(&self) -> bool {
        self.grounded
    }
}

/// What the code that is shared with 2D asks of a character.
impl Character {
    pub(crate) fn of(world: &World, entity: Entity) -> Option<Self> {
        world.get(entity).copied()
    }

    pub(crate) fn store(self, world: &mut World, entity: Entity) -> Result {
        world.insert(entity, self)
    }

    pub(crate) fn follow(cursor: Cursor) -> Cursor {
        cursor.follow::<Self>()
    }

    pub(crate) fn changed(changes: &Changes) -> impl Iterator<Item = Entity> {
        changes.changed::<Self>()
    }

    pub(crate) fn gait(&self) -> Gait {
        Gait {
            max_slope: self.max_slope,
            step_height: self.step_height,
            drops_through: false,
            rides: true,
        }
    }

    pub(crate) fn furthest_step(&self) -> f32 {
        self.step_height
    }

    pub(crate) fn kilograms(&self) -> f32 {
        self.mass
    }

    pub(crate) fn wanted_velocity(&self) -> Vec3 {
        self.wanted
    }

    /// The velocity that it tries to have for a tick.
    pub(crate) fn set_off(&mut self, _seconds: f32) -> Vec3 {
        self.wanted
    }

    /// The part of its velocity that it shoves bodies with.
    pub(crate) fn shoving_part(&self, velocity: Vec3) -> Vec3 {
        velocity.with_y(0.0)
    }

    pub(crate) fn leave_ground(&mut self) {
        self.grounded = false;
    }

    pub(crate) fn check_movement(&self) -> Checked {
        limits::vector("wanted movement", self.wanted)
    }

    pub(crate) fn stop(&mut self) {
        self.wanted = Vec3::ZERO;
    }

    /// Whether it wants to go anywhere but up or down. It does not sleep then, even if it is blocked, since
    /// its way can be cleared by what is too far off to wake it, such as a beam over a step.
    pub(crate) fn wants_to_walk(&self) -> bool {
        self.wanted.with_y(0.0) != Vec3::ZERO
    }

    pub(crate) fn check(&self) -> Checked {
        limits::amount("steepest slope", self.max_slope)?;
        limits::amount("step height", self.step_height)?;
        limits::amount("mass", self.mass)
    }
}

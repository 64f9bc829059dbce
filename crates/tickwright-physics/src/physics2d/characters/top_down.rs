//! A character that is seen from above.

use tickwright_core::State;
use tickwright_core::math::Vec2;

use crate::limits::{self, Checked};

/// Makes an entity with a `Transform` and a [`Collider`](crate::physics2d::Collider) walk any way in the plane. It
/// slides along walls and round corners, and feels no gravity. It needs no [`Body`](crate::physics2d::Body).
#[derive(State, Clone, Copy, Debug, PartialEq)]
#[state(name = "physics2d::TopDown")]
pub struct TopDown {
    /// The velocity that it wants, until this is changed. It can be faster than `speed`, as for a dash.
    pub wanted: Vec2,
    /// The speed that [`steer`](Self::steer) gives it. The default is 6.
    pub speed: f32,
    /// How fast it speeds up, stops and turns. The default is 80.
    pub acceleration: f32,
    /// How fast a [knock-back](Self::knock_back) dies away, in units a second squared. The default is 40.
    pub recovery: f32,
    /// If it would get past a corner from this far to one side, it goes round. The default is 0.3.
    pub corner_slip: f32,
    /// In kilograms, for what it shoves. The default is 1.
    pub mass: f32,

    walking: Vec2,
    knocked: Vec2,
    pub(super) is_crushed: bool,
}

impl Default for TopDown {
    fn default() -> Self {
        Self {
            wanted: Vec2::ZERO,
            speed: 6.0,
            acceleration: 80.0,
            recovery: 40.0,
            corner_slip: 0.3,
            mass: 1.0,
            walking: Vec2::ZERO,
            knocked: Vec2::ZERO,
            is_crushed: false,
        }
    }
}

impl TopDown {
    /// Sets the speed that steering gives it.
    #[must_use]
    pub const fn speed(self, speed: f32) -> Self {
        Self { speed, ..self }
    }

    /// Sets how fast it speeds up, stops and turns.
    #[must_use]
    pub const fn acceleration(self, acceleration: f32) -> Self {
        Self { acceleration, ..self }
    }

    /// Has it want to go as a stick points. A direction that is longer than 1 counts as 1, so diagonals
    /// are no faster.
    pub fn steer(&mut self, direction: Vec2) {
        self.wanted = direction.clamp_length_max(1.0) * self.speed;
    }

    /// Adds a velocity that dies away, on top of its walking.
    pub fn knock_back(&mut self, velocity: Vec2) {
        self.knocked += velocity;
    }

    /// Whether a knock-back is still moving it.
    pub fn is_knocked_back(&self) -> bool {
        self.knocked != Vec2::ZERO
    }

    /// Whether its last move found no room for it: a platform presses it against something, or it is deep in the level.
    pub const fn is_crushed(&self) -> bool {
        self.is_crushed
    }

    /// Gives the velocity of the coming tick.
    pub(super) fn set_off(&mut self, seconds: f32) -> Vec2 {
        self.walking = self.walking.move_towards(self.wanted, self.acceleration * seconds);
        let before = self.knocked;
        self.knocked = before.move_towards(Vec2::ZERO, self.recovery * seconds);
        self.walking + before.midpoint(self.knocked)
    }

    /// A wall takes up the part of a knock-back that goes into it.
    pub(crate) fn meet_wall(&mut self, normal: Vec2) {
        if self.knocked.dot(normal) < 0.0 {
            self.knocked = self.knocked.reject_from_normalized(normal);
        }
    }

    pub(super) fn is_busy(&self) -> bool {
        [self.wanted, self.walking, self.knocked] != [Vec2::ZERO; 3]
    }

    pub(super) fn stop(&mut self) {
        self.wanted = Vec2::ZERO;
        self.walking = Vec2::ZERO;
        self.knocked = Vec2::ZERO;
    }

    pub(super) fn check_movement(&self) -> Checked {
        limits::vector("wanted movement", self.wanted)?;
        limits::vector("walking velocity", self.walking)?;
        limits::vector("knock-back", self.knocked)
    }

    pub(super) fn check(&self) -> Checked {
        limits::amount("speed", self.speed)?;
        limits::amount("acceleration", self.acceleration)?;
        limits::amount("recovery", self.recovery)?;
        limits::amount("corner slip", self.corner_slip)?;
        limits::amount("mass", self.mass)
    }
}

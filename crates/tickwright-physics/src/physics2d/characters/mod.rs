//! The two kinds of character. Each says how it wants to move, and the solver finds how far it can.

mod platformer;
mod top_down;

use tickwright_core::math::{self, Vec2};
use tickwright_core::{Changes, Cursor, Entity, Result, State, World};

pub use self::platformer::{Footing, Platformer};
pub use self::top_down::TopDown;
use crate::gait::Gait;
use crate::limits::Checked;

/// An entity's character, as the code that is shared with 3D sees it. One that has both is a platformer.
#[derive(State, Clone, Copy)]
pub enum Character {
    Platformer(Platformer),
    TopDown(TopDown),
}

impl Character {
    pub fn of(world: &World, entity: Entity) -> Option<Self> {
        let platformer = world.get(entity).copied().map(Self::Platformer);
        platformer.or_else(|| world.get(entity).copied().map(Self::TopDown))
    }

    pub fn store(self, world: &mut World, entity: Entity) -> Result {
        match self {
            Self::Platformer(own) => world.insert(entity, own),
            Self::TopDown(own) => world.insert(entity, own),
        }
    }

    pub fn follow(cursor: Cursor) -> Cursor {
        cursor.follow::<Platformer>().follow::<TopDown>()
    }

    pub fn changed(changes: &Changes) -> impl Iterator<Item = Entity> {
        changes.changed::<Platformer>().chain(changes.changed::<TopDown>())
    }

    pub fn gait(&self) -> Gait {
        match self {
            Self::Platformer(own) => own.gait(),
            Self::TopDown(_) => {
                Gait { max_slope: 0.0, step_height: 0.0, drops_through: false, rides: false }
            }
        }
    }

    /// How far it can go in a tick besides its move: up or down a step, or round a corner.
    pub fn furthest_step(&self) -> f32 {
        match self {
            Self::Platformer(own) => math::max(own.step_height, own.corner_slip),
            Self::TopDown(own) => own.corner_slip,
        }
    }

    pub fn kilograms(&self) -> f32 {
        match self {
            Self::Platformer(own) => own.mass,
            Self::TopDown(own) => own.mass,
        }
    }

    pub fn wanted_velocity(&self) -> Vec2 {
        match self {
            Self::Platformer(own) => own.velocity,
            Self::TopDown(own) => own.wanted,
        }
    }

    /// The velocity that it tries to have for a tick.
    pub fn set_off(&mut self, seconds: f32) -> Vec2 {
        match self {
            Self::Platformer(own) => own.set_off(seconds),
            Self::TopDown(own) => own.set_off(seconds),
        }
    }

    /// The part of its velocity that it shoves bodies with.
    pub fn shoving_part(&self, velocity: Vec2) -> Vec2 {
        match self {
            Self::Platformer(_) => velocity.with_y(0.0),
            Self::TopDown(_) => velocity,
        }
    }

    pub fn leave_ground(&mut self) {
        if let Self::Platformer(own) = self {
            own.arrive(Footing::default());
        }
    }

    pub fn set_crushed(&mut self, is_crushed: bool) {
        match self {
            Self::Platformer(own) => own.is_crushed = is_crushed,
            Self::TopDown(own) => own.is_crushed = is_crushed,
        }
    }

    /// Whether it has anything left to do. It does not sleep then, even if it is blocked.
    pub fn wants_to_walk(&self) -> bool {
        match self {
            Self::Platformer(own) => own.is_busy(),
            Self::TopDown(own) => own.is_busy(),
        }
    }

    pub fn check(&self) -> Checked {
        match self {
            Self::Platformer(own) => own.check(),
            Self::TopDown(own) => own.check(),
        }
    }

    pub fn check_movement(&self) -> Checked {
        match self {
            Self::Platformer(own) => own.check_movement(),
            Self::TopDown(own) => own.check_movement(),
        }
    }

    pub fn stop(&mut self) {
        match self {
            Self::Platformer(own) => own.stop(),
            Self::TopDown(own) => own.stop(),
        }
    }
}

//! A person's keys, mouse and gamepad.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tickwright::engine::{Action, Bindings, Key, Mouse, Pad, Player};
use tickwright::prelude::*;

use crate::runners::Intent;

/// In radians: for each pixel of the mouse, and for each second of a stick at its end.
const MOUSE_TURN: f32 = 0.003;
const STICK_TURN: f32 = 3.0;
const STEEPEST_AIM: f32 = 1.3;

/// What a person can do.
#[derive(State, Action, Clone, Copy, Debug)]
#[expect(missing_docs, reason = "the names say it")]
pub enum Act {
    Jump,
    Shoot,
    Forward,
    Right,
    LookRight,
    LookUp,
    TurnRight,
    TurnUp,
}

/// The controls that a player begins with.
pub fn bindings() -> Bindings<Act> {
    const PLAY: &str = "play";
    Bindings::new()
        .bind(PLAY, Act::Jump, Key::Space)
        .bind(PLAY, Act::Jump, Pad::South)
        .bind(PLAY, Act::Shoot, Mouse::Left)
        .bind(PLAY, Act::Shoot, Pad::RightTrigger)
        .bind(PLAY, Act::Forward, Key::KeyW)
        .bind_negative(PLAY, Act::Forward, Key::KeyS)
        .bind(PLAY, Act::Forward, Pad::LeftY)
        .bind(PLAY, Act::Right, Key::KeyD)
        .bind_negative(PLAY, Act::Right, Key::KeyA)
        .bind(PLAY, Act::Right, Pad::LeftX)
        .bind(PLAY, Act::LookRight, Mouse::X)
        .bind_negative(PLAY, Act::LookUp, Mouse::Y)
        .bind(PLAY, Act::TurnRight, Pad::RightX)
        .bind(PLAY, Act::TurnUp, Pad::RightY)
}

/// The way that a person looks, which their feed turns and their camera follows. Clones are the same.
///
/// It holds the angles to the right of -Z and above the horizon, before the last tick and after it.
#[derive(Clone, Default)]
pub struct Gaze(Arc<Mutex<[Vec2; 2]>>);

impl Gaze {
    /// Has them look this way at once.
    pub fn turn_to(&self, angles: Vec2) {
        *self.angles() = [angles; 2];
    }

    /// Their facing, so far through the last tick.
    pub fn facing(&self, fraction: f64) -> Quat {
        let [before, after] = *self.angles();
        let angles = before.lerp(after, fraction as f32);
        Quat::from_rotation_y(-angles.x) * Quat::from_rotation_x(angles.y)
    }

    fn angles(&self) -> MutexGuard<'_, [Vec2; 2]> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Plays a seat with a person's actions. They run relative to the way that they look.
pub struct Person {
    player: Player<Act>,
    gaze: Gaze,
}

impl Person {
    /// One who has these hands and eyes.
    pub fn new(player: Player<Act>, gaze: Gaze) -> Self {
        Self { player, gaze }
    }
}

impl Feed for Person {
    fn feed(&mut self, controls: &mut Controls) -> Result {
        let actions = self.player.take();
        let both = |x, y| Vec2::new(actions.value(x), actions.value(y));
        let turn = STICK_TURN * controls.world().tick().seconds();
        let [_, before] = *self.gaze.angles();
        let mut look = before
            + both(Act::LookRight, Act::LookUp) * MOUSE_TURN
            + both(Act::TurnRight, Act::TurnUp) * turn;
        look.y = look.y.clamp(-STEEPEST_AIM, STEEPEST_AIM);
        *self.gaze.angles() = [before, look];

        let run = Vec3::new(actions.value(Act::Right), 0.0, -actions.value(Act::Forward));
        let aim = self.gaze.facing(1.0) * Vec3::NEG_Z;
        controls.set_input(Intent::new(Quat::from_rotation_y(-look.x) * run, aim, actions.buttons))
    }
}

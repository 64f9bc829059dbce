//! A person's keys, mouse and gamepad.

use tickwright::Shared;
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
        .bind_axis(PLAY, Act::Forward, Key::KeyW, Key::KeyS)
        .bind(PLAY, Act::Forward, Pad::LeftY)
        .bind_axis(PLAY, Act::Right, Key::KeyD, Key::KeyA)
        .bind(PLAY, Act::Right, Pad::LeftX)
        .bind(PLAY, Act::LookRight, Mouse::X)
        .bind_negative(PLAY, Act::LookUp, Mouse::Y)
        .bind(PLAY, Act::TurnRight, Pad::RightX)
        .bind(PLAY, Act::TurnUp, Pad::RightY)
        .bind(PLAY, Act::Jump, Key::Space)
        .bind(PLAY, Act::Jump, Pad::South)
        .bind(PLAY, Act::Shoot, Mouse::Left)
        .bind(PLAY, Act::Shoot, Pad::RightTrigger)
        .label([Act::Forward, Act::Right], "run")
        .label([Act::LookRight, Act::LookUp], "aim")
        .label([Act::Jump], "jump")
        .label([Act::Shoot], "shoot")
}

/// The way that a person looks, before the last tick and after it: the angles to the right of -Z and
/// above the horizon. Their feed turns it, and their camera follows.
#[derive(Clone, Copy, Default)]
pub struct Gaze {
    before: Vec2,
    after: Vec2,
}

impl Gaze {
    /// One that is not turning.
    pub fn fixed(angles: Vec2) -> Self {
        Self { before: angles, after: angles }
    }

    /// Their facing, so far through the last tick.
    pub fn facing(self, fraction: f64) -> Quat {
        let angles = self.before.lerp(self.after, fraction as f32);
        Quat::from_rotation_y(-angles.x) * Quat::from_rotation_x(angles.y)
    }
}

/// Plays a seat with a person's actions. They run relative to the way that they look.
pub fn person(player: Player<Act>, gaze: Shared<Gaze>) -> impl Feed {
    move |controls: &mut Controls| {
        let actions = player.take();
        let both = |x, y| Vec2::new(actions.value(x), actions.value(y));
        let turn = STICK_TURN * controls.world().tick().seconds();
        let before = gaze.get().after;
        let mut after = before
            + both(Act::LookRight, Act::LookUp) * MOUSE_TURN
            + both(Act::TurnRight, Act::TurnUp) * turn;
        after.y = after.y.clamp(-STEEPEST_AIM, STEEPEST_AIM);
        gaze.set(Gaze { before, after });

        let run = Vec3::new(actions.value(Act::Right), 0.0, -actions.value(Act::Forward));
        let aim = gaze.get().facing(1.0) * Vec3::NEG_Z;
        controls.set_input(Intent::new(Quat::from_rotation_y(-after.x) * run, aim, actions.buttons))
    }
}

//! A person's keys, mouse and gamepad.

use tickwright::engine::{Bindings, Key, Mouse, Pad, Player};
use tickwright::prelude::*;

use crate::runners::Intent;

/// In radians: for each pixel of the mouse, and for each second of a stick at its end.
const MOUSE_TURN: f32 = 0.003;
const STICK_TURN: f32 = 3.0;
const STEEPEST_AIM: f32 = 1.4;

/// What a person can do.
#[derive(State, Clone, Copy, Debug)]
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

impl From<Act> for u8 {
    fn from(act: Act) -> Self {
        act as Self
    }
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

/// Plays a seat with a person's actions. They run relative to the way that they look.
pub struct Person {
    player: Player<Act>,
    /// To the right of -Z, and above the horizon.
    look: Vec2,
}

impl Person {
    /// One who looks along -Z.
    pub fn new(player: Player<Act>) -> Self {
        Self { player, look: Vec2::ZERO }
    }
}

impl Feed for Person {
    fn feed(&mut self, controls: &mut Controls) -> Result {
        let actions = self.player.take();
        let both = |x, y| Vec2::new(actions.value(x), actions.value(y));
        let turn = STICK_TURN * controls.world().tick().seconds();
        self.look += both(Act::LookRight, Act::LookUp) * MOUSE_TURN
            + both(Act::TurnRight, Act::TurnUp) * turn;
        self.look.y = self.look.y.clamp(-STEEPEST_AIM, STEEPEST_AIM);

        let facing = Quat::from_rotation_y(-self.look.x);
        let run = facing * Vec3::new(actions.value(Act::Right), 0.0, -actions.value(Act::Forward));
        let aim = facing * Quat::from_rotation_x(self.look.y) * Vec3::NEG_Z;
        controls.set_input(Intent::new(run, aim, actions.buttons))
    }
}

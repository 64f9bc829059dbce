//! A person's keys, mouse, gamepad and fingers.

use tickwright::Shared;
use tickwright::engine::{Action, Bindings, Key, Mouse, Pad, Player, Touch};
use tickwright::prelude::*;

use crate::heroes::Intent;

/// The one context of its bindings.
pub const PLAY: &str = "play";
/// A stick aims once it is pushed this far.
const FIRM_PUSH: f32 = 0.3;

/// What a person can do.
#[derive(State, Action, Clone, Copy, Debug)]
#[expect(missing_docs, reason = "the names say it")]
pub enum Act {
    Dash,
    Bomb,
    Drink,
    Swap,
    Buy,
    Shoot,
    Right,
    Up,
    AimRight,
    AimUp,
}

/// The controls that a player begins with.
pub fn bindings() -> Bindings<Act> {
    let sticks = Bindings::new()
        .bind_axis(PLAY, Act::Up, Key::KeyW, Key::KeyS)
        .bind_axis(PLAY, Act::Right, Key::KeyD, Key::KeyA)
        .bind(PLAY, Act::Up, Pad::LeftY)
        .bind(PLAY, Act::Right, Pad::LeftX)
        .bind(PLAY, Act::Shoot, Mouse::Left)
        .bind_axis(PLAY, Act::AimUp, Key::ArrowUp, Key::ArrowDown)
        .bind_axis(PLAY, Act::AimRight, Key::ArrowRight, Key::ArrowLeft)
        .bind(PLAY, Act::AimUp, Pad::RightY)
        .bind(PLAY, Act::AimRight, Pad::RightX)
        .label([Act::Up, Act::Right], "run")
        .label([Act::Shoot], "shoot at the pointer")
        .label([Act::AimUp, Act::AimRight], "shoot")
        .touch([Act::Shoot], Touch::Hidden);
    let buttons = [
        (Act::Dash, Key::Space, Pad::RightTrigger, "dash"),
        (Act::Bomb, Key::KeyF, Pad::LeftTrigger, "bomb"),
        (Act::Drink, Key::KeyR, Pad::West, "potion"),
        (Act::Swap, Key::KeyQ, Pad::North, "weapon"),
        (Act::Buy, Key::KeyE, Pad::South, "buy"),
    ];
    buttons.into_iter().fold(sticks, |bindings, (act, key, button, label)| {
        bindings.bind(PLAY, act, key).bind(PLAY, act, button).label([act], label)
    })
}

/// Plays a seat with a person's actions. `pointer` is the way from their hero to their mouse.
pub fn person(player: Player<Act>, pointer: Shared<Vec2>) -> impl Feed {
    move |controls: &mut Controls| {
        let actions = player.take();
        let both = |x, y| Vec2::new(actions.value(x), actions.value(y));
        let stick = both(Act::AimRight, Act::AimUp);
        // A click may be over before the tick comes.
        let is_clicking =
            actions.buttons.is_down(Act::Shoot) || actions.buttons.pressed(Act::Shoot);
        let aim = if stick.length() > FIRM_PUSH {
            stick
        } else if is_clicking {
            pointer.get()
        } else {
            Vec2::ZERO
        };
        controls.set_input(Intent::new(both(Act::Right, Act::Up), aim, actions.buttons))
    }
}

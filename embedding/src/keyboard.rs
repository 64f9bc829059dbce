//! Bevy's keys, which come once a frame, as pads, which are asked for once a tick.

use bevy::prelude::KeyCode::*;
use bevy::prelude::*;
use duel::rules::Pad;
use tickwright_core::{Controls, Feed, Shared};

/// Left, right, block, jump and punch, for each half of the keyboard.
const LAYOUTS: [[KeyCode; 5]; 2] =
    [[KeyA, KeyD, KeyS, KeyW, KeyF], [ArrowLeft, ArrowRight, ArrowDown, ArrowUp, Enter]];

#[derive(Resource, Default)]
pub struct Pads([Shared<Pad>; 2]);

impl Pads {
    /// Plays a seat from one half of the keyboard.
    pub fn feed(&self, half: usize) -> impl Feed + use<> {
        let pad = self.0[half].clone();
        move |controls: &mut Controls| {
            let pressed = pad.get();
            pad.set(pressed.held());
            controls.set_input(pressed)
        }
    }
}

/// A frame may have no tick, so a press is kept until one takes it.
pub fn read(keys: Res<ButtonInput<KeyCode>>, pads: Res<Pads>) {
    for (pad, [left, right, block, jump, punch]) in pads.0.iter().zip(LAYOUTS) {
        pad.update(|pad| {
            [pad.left, pad.right, pad.block] = [left, right, block].map(|key| keys.pressed(key));
            pad.jump |= keys.just_pressed(jump);
            pad.punch |= keys.just_pressed(punch);
        });
    }
}

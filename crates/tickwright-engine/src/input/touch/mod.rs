//! Sticks and buttons on a touch screen, made from the players' bindings.
//!
//! A scheme says which controls there are, a layout where they are, and [`TouchControls`] follows
//! the fingers on them. None of it knows of a window.

mod fingers;
mod layout;
mod scheme;
mod sticks;

pub use fingers::{TouchControls, TouchShape};
pub(super) use scheme::{Target, TouchAction};
use tickwright_core::math::Vec2;

/// What works an action on a touch screen, where a game [chooses](crate::Bindings::touch) that itself.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Touch {
    /// Nothing.
    Hidden,
    /// A button. These come nearest to the thumb, in the order in which they are named.
    Button,
    /// A button whose middle is at these shares of the screen's width and height, from its top left.
    ButtonAt(Vec2),
    /// It is down while the right stick is pushed, so that one thumb both aims and fires. Where there
    /// is no such stick it gets a button.
    RightStick,
    /// It is down while a finger is on the world, and not on a control or a widget.
    World,
}

/// What one finger has done.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Finger {
    /// Which it is, among those that are down.
    pub id: u64,
    /// What it has done.
    pub phase: FingerPhase,
    /// Where it is, in points from the top left of the screen.
    pub place: Vec2,
}

/// A step in the course of one [finger's](Finger) touch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FingerPhase {
    /// It has come down.
    Pressed,
    /// It has moved.
    Moved,
    /// It has come up.
    Lifted,
    /// The system has taken it for a gesture of its own.
    Cancelled,
}

//! From keys, the mouse, gamepads and fingers to a game's actions.

mod bindings;
mod control;
#[cfg(feature = "gamepads")]
mod gamepads;
mod keymap;
mod player;
mod switchboard;
mod touch;

pub use bindings::Bindings;
pub use control::{Control, Device, Key, Mouse, Pad, Signal};
pub use keymap::{Keymap, KeymapRow};
pub use player::{Actions, Player};
pub(crate) use switchboard::{Hearing, Switchboard};
use tickwright_core::State;
pub use tickwright_derive::Action;
pub use touch::{Finger, FingerPhase, Touch, TouchControls, TouchShape};

/// What a player can do. It is a plain enum of up to 64 variants, whose names are those in a file of
/// [`Bindings`], and whose numbers are those in [`Buttons`](tickwright_core::Buttons).
///
/// ```
/// # use {tickwright_core::State, tickwright_engine::Action};
/// #[derive(State, Action, Clone, Copy)]
/// enum Act { Jump, Run = 63 }
/// assert_eq!([Act::Jump, Act::Run].map(u8::from), [0, 63]);
/// ```
///
/// A number that no button has does not compile:
///
/// ```compile_fail,E0080
/// # use {tickwright_core::State, tickwright_engine::Action};
/// #[derive(State, Action, Clone, Copy)]
/// enum Act { Jump, Run = 64 }
/// ```
pub trait Action: State + Copy + Into<u8> {}

impl<A: State + Copy + Into<u8>> Action for A {}

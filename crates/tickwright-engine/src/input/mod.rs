//! From keys, the mouse and gamepads to a game's actions.

mod bindings;
mod control;
#[cfg(feature = "gamepads")]
mod gamepads;
mod player;

use std::sync::Weak;

pub use bindings::Bindings;
pub use control::{Control, Device, Key, Mouse, Pad, Signal};
pub use player::{Actions, Player};
use tickwright_core::State;
pub use tickwright_derive::Action;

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

pub(crate) trait Listener: Send + Sync {
    fn hear(&self, signal: Signal);
}

/// Passes signals on to the local players.
#[derive(Default)]
pub(crate) struct Switchboard {
    players: Vec<Weak<dyn Listener>>,
    is_open: bool,
    #[cfg(feature = "gamepads")]
    gamepads: gamepads::Gamepads,
}

impl Switchboard {
    pub fn connect(&mut self, player: Weak<dyn Listener>) {
        self.players.push(player);
    }

    /// While it is closed nothing is heard, so closing it releases all that is down.
    pub fn set_open(&mut self, is_open: bool) {
        if !is_open {
            self.pass_on(Signal::FocusLost);
        }
        self.is_open = is_open;
    }

    pub fn pass_on(&mut self, signal: Signal) {
        if self.is_open {
            self.players
                .retain(|player| player.upgrade().map(|player| player.hear(signal)).is_some());
        }
    }

    /// Asks the devices that do not come through a window.
    pub fn poll_devices(&mut self) {
        #[cfg(feature = "gamepads")]
        while !self.players.is_empty()
            && let Some(signal) = self.gamepads.next()
        {
            self.pass_on(signal);
        }
    }
}

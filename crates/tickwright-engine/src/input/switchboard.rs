//! Passing what windows and devices say on to the local players.

use std::sync::Weak;

#[cfg(feature = "gamepads")]
use super::gamepads::Gamepads;
use super::keymap::Rebindable;
use super::player::THRESHOLD;
use super::{Control, Keymap, Signal};

/// A player, whatever their actions are.
pub trait Listener: Rebindable {
    fn hear(&self, signal: Signal);
}

/// When a player is heard.
#[derive(Clone, Copy, PartialEq)]
pub enum Hearing {
    /// Only while input can reach a tick, so that nothing piles up for the first tick after a pause.
    WhileTicking,
    Always,
}

struct Line {
    player: Weak<dyn Listener>,
    hearing: Hearing,
}

#[derive(Default)]
pub struct Switchboard {
    lines: Vec<Line>,
    is_ticking: bool,
    last_press: Option<Control>,
    #[cfg(feature = "gamepads")]
    gamepads: Gamepads,
}

impl Switchboard {
    pub fn connect(&mut self, player: Weak<dyn Listener>, hearing: Hearing) {
        self.lines.push(Line { player, hearing });
    }

    /// A player who stops being heard would never hear a release, so all that they hold is released now.
    pub fn set_ticking(&mut self, is_ticking: bool) {
        if self.is_ticking && !is_ticking {
            self.tell(Signal::FocusLost, |hearing| hearing == Hearing::WhileTicking);
        }
        self.is_ticking = is_ticking;
    }

    pub fn pass_on(&mut self, signal: Signal) {
        if let Signal::Control(_, control, value) = signal
            && control.is_button()
            && value >= THRESHOLD
        {
            self.last_press = Some(control);
        }
        let is_ticking = self.is_ticking;
        self.tell(signal, |hearing| is_ticking || hearing == Hearing::Always);
    }

    fn tell(&mut self, signal: Signal, is_told: impl Fn(Hearing) -> bool) {
        self.lines.retain(|line| line.player.strong_count() > 0);
        let lines = self.lines.iter().filter(|line| is_told(line.hearing));
        for player in lines.filter_map(|line| line.player.upgrade()) {
            player.hear(signal);
        }
    }

    pub fn take_last_press(&mut self) -> Option<Control> {
        self.last_press.take()
    }

    pub fn keymaps(&self) -> Vec<Keymap> {
        let players = self.lines.iter().filter_map(|line| line.player.upgrade());
        players.map(|player| Keymap::new(player)).collect()
    }

    /// Asks the devices that do not come through a window.
    pub fn poll_devices(&mut self) {
        #[cfg(feature = "gamepads")]
        while !self.lines.is_empty()
            && let Some(signal) = self.gamepads.next()
        {
            self.pass_on(signal);
        }
    }
}

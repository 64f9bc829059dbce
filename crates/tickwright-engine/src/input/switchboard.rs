//! Passing what windows and devices say on to the local players.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

#[cfg(feature = "gamepads")]
use super::gamepads::Gamepads;
use super::keymap::Rebindable;
use super::player::THRESHOLD;
use super::touch::TouchAction;
use super::{Control, Device, Keymap, Signal};

/// A player, whatever their actions are.
pub trait Listener: Rebindable {
    fn hear(&self, signal: Signal);
    /// How often all that they held has been released.
    fn releases(&self) -> u64;
    /// The actions that are in force, were they the touch screen's player of this index.
    fn touch_actions(&self, player: usize) -> Vec<TouchAction>;
    /// Takes the value of each action that a finger holds.
    fn touch(&self, values: BTreeMap<u8, f32>);
    /// Adds to an action, as the mouse's motion does.
    fn drag(&self, action: u8, distance: f32);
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
    is_played_by_touch: bool,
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
        match signal {
            Signal::TouchScreen => self.is_played_by_touch = true,
            // A mouse that is nudged, or a stick that drifts, is not in use.
            Signal::Control(_, control, value) if !control.is_motion() => {
                self.is_played_by_touch &= value.abs() < THRESHOLD;
            }
            _ => {}
        }
        let is_ticking = self.is_ticking;
        self.tell(signal, |hearing| is_ticking || hearing == Hearing::Always);
    }

    pub fn is_played_by_touch(&self) -> bool {
        self.is_played_by_touch
    }

    /// Those who are heard now, but for any who have only a gamepad.
    pub fn touch_players(&self) -> impl Iterator<Item = Arc<dyn Listener>> {
        let lines =
            self.lines.iter().filter(|line| self.is_ticking || line.hearing == Hearing::Always);
        let players = lines.filter_map(|line| line.player.upgrade());
        players.filter(|player| player.device().is_none_or(|device| device == Device::Desk))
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

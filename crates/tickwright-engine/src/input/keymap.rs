//! A player's bindings without the type of their actions, for screens that show and change them.

use std::path::Path;
use std::sync::Arc;

use tickwright_core::Result;

use super::control::{in_words, opposite_in_words};
use super::{Control, Device};

/// One [player](crate::Player)'s bindings, whatever their actions are, from
/// [`Engine::keymaps`](crate::Engine::keymaps). A change takes effect at once.
#[derive(Clone)]
pub struct Keymap(Arc<dyn Rebindable>);

/// One control of one action, from [`Keymap::rows`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct KeymapRow {
    /// The context that it is bound in.
    pub context: String,
    /// Whether the player is in that context now.
    pub is_in_force: bool,
    /// The action's name, as a file has it.
    pub action: String,
    /// What the game [calls](crate::Bindings::label) the action, if it has said.
    pub label: Option<String>,
    /// The control.
    pub control: Control,
    /// Whether its value is [taken away](crate::Bindings::bind_negative) from the action's.
    pub is_negative: bool,
}

impl KeymapRow {
    /// The action's name as a player would write it: `ThrustUp` is `Thrust up`.
    pub fn action_in_words(&self) -> String {
        in_words(&self.action)
    }

    /// What the control does, in small letters: `thrust up`, or for a negative one, `thrust down`.
    pub fn effect_in_words(&self) -> String {
        let name = self.action_in_words().to_lowercase();
        if self.is_negative { opposite_in_words(&name) } else { name }
    }
}

/// What a keymap asks of a player.
pub trait Rebindable: Send + Sync {
    fn name(&self) -> String;
    fn device(&self) -> Option<Device>;
    fn rows(&self) -> Vec<KeymapRow>;
    fn set_control(&self, row: usize, control: Control) -> Result;
    fn reset(&self);
    fn to_toml(&self) -> Result<String>;
    fn apply(&self, toml: &str) -> Result;
    fn save(&self, path: &Path) -> Result;
    fn load(&self, path: &Path) -> Result;
}

impl Keymap {
    pub(super) fn new(player: Arc<dyn Rebindable>) -> Self {
        Self(player)
    }

    /// The name of the type of its actions.
    pub fn name(&self) -> String {
        self.0.name()
    }

    /// The device that its player has, unless they have all of them.
    pub fn device(&self) -> Option<Device> {
        self.0.device()
    }

    /// Whether its player has a device with this control.
    pub fn can_use(&self, control: Control) -> bool {
        let is_on_a_pad = matches!(control, Control::Pad(_));
        self.device().is_none_or(|device| is_on_a_pad == matches!(device, Device::Pad(_)))
    }

    /// Each control of each action of each context, in the order in which they were bound.
    pub fn rows(&self) -> Vec<KeymapRow> {
        self.0.rows()
    }

    /// Gives one of its [rows](Self::rows) another control. Any row of the same context that had that
    /// control gets the old one, so that no key comes to do two things and no action loses its key.
    pub fn set_control(&self, row: usize, control: Control) -> Result {
        self.0.set_control(row, control)
    }

    /// Goes back to the bindings that the player was added with.
    pub fn reset(&self) {
        self.0.reset();
    }

    /// The actions that differ from those that the player was added with, as
    /// [TOML](crate::Bindings::to_toml). The rest then follow the game's defaults in a later release.
    pub fn to_toml(&self) -> Result<String> {
        self.0.to_toml()
    }

    /// See [`Bindings::apply`](crate::Bindings::apply).
    pub fn apply(&self, toml: &str) -> Result {
        self.0.apply(toml)
    }

    /// [Saves](crate::Bindings::save) the actions that [differ](Self::to_toml).
    pub fn save(&self, path: impl AsRef<Path>) -> Result {
        self.0.save(path.as_ref())
    }

    /// See [`Bindings::load`](crate::Bindings::load).
    pub fn load(&self, path: impl AsRef<Path>) -> Result {
        self.0.load(path.as_ref())
    }
}

//! The bindings of the game's players, and where the changes that a person makes to them are kept.
//!
//! Each keymap is stored by itself, as the TOML of what has been changed: in a file in the game's data folder, or
//! in a browser in the page's local storage. Nothing is stored until something is changed.

use crate::Result;
use crate::engine::{Control, Keymap, KeymapRow};

pub struct Keymaps {
    game: &'static str,
    all: Vec<Keymap>,
}

impl Keymaps {
    pub fn new(game: &'static str, all: Vec<Keymap>) -> Self {
        Self { game, all }
    }

    pub fn all(&self) -> &[Keymap] {
        &self.all
    }

    /// Whether there is a key or a button that a person could change.
    pub fn can_be_changed(&self) -> bool {
        self.all.iter().flat_map(Keymap::rows).any(|row| row.control.is_button())
    }

    /// One that fails keeps its defaults, and keeps no other from loading.
    pub fn load(&self) -> Result {
        let mut outcome = Ok(());
        for (index, keymap) in self.all.iter().enumerate() {
            outcome = outcome.and(storage::load(self.game, &self.stored_name(index), keymap));
        }
        outcome
    }

    /// Gives a row another control. A row that is in force in another keymap, and had that control on
    /// the same device, gets the old one, as a row of the same keymap does. It gives the keymaps that
    /// have changed.
    pub fn set_control(&self, index: usize, row: usize, control: Control) -> Result<Vec<usize>> {
        let keymap = &self.all[index];
        let old = keymap.rows().swap_remove(row);
        keymap.set_control(row, control)?;
        let mut changed = vec![index];
        for (other_index, other) in self.all.iter().enumerate() {
            let shares_a_device = keymap.device().zip(other.device()).is_none_or(|(a, b)| a == b);
            if other_index == index || !old.is_in_force || !shares_a_device {
                continue;
            }
            let is_clash = |row: &KeymapRow| row.is_in_force && row.control == control;
            if let Some(clash) = other.rows().iter().position(is_clash) {
                other.set_control(clash, old.control)?;
                changed.push(other_index);
            }
        }
        Ok(changed)
    }

    pub fn save(&self, index: usize) -> Result {
        storage::save(self.game, &self.stored_name(index), &self.all[index])
    }

    /// Goes back to the game's defaults, and forgets what was stored, even if that could not be read.
    pub fn reset(&self) -> Result {
        let mut outcome = Ok(());
        for (index, keymap) in self.all.iter().enumerate() {
            keymap.reset();
            outcome = outcome.and(storage::forget(self.game, &self.stored_name(index)));
        }
        outcome
    }

    /// Which of the players with its type of actions a keymap is for, from 1, if there are several.
    pub fn player_number(&self, index: usize) -> Option<usize> {
        let name = self.all[index].name();
        let count =
            |keymaps: &[Keymap]| keymaps.iter().filter(|keymap| keymap.name() == name).count();
        (count(&self.all) > 1).then(|| count(&self.all[..=index]))
    }

    /// The name of the type of its actions, and a number if several players have that type.
    fn stored_name(&self, index: usize) -> String {
        let name = self.all[index].name().to_lowercase();
        let words = name.split(|letter: char| !letter.is_alphanumeric());
        let name = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
        match self.player_number(index) {
            None | Some(1) => format!("bindings-{name}"),
            Some(number) => format!("bindings-{name}.{number}"),
        }
    }
}

#[cfg(not(target_family = "wasm"))]
mod storage {
    use std::io;

    use crate::engine::Keymap;
    use crate::user_files::{data_folder, make_data_folder};
    use crate::{Error, ErrorKind, Result};

    pub fn load(game: &str, name: &str, keymap: &Keymap) -> Result {
        // A user who has no data folder has stored nothing.
        let Ok(folder) = data_folder(game) else { return Ok(()) };
        keymap.load(folder.join(format!("{name}.toml")))
    }

    pub fn save(game: &str, name: &str, keymap: &Keymap) -> Result {
        keymap.save(make_data_folder(game)?.join(format!("{name}.toml")))
    }

    pub fn forget(game: &str, name: &str) -> Result {
        let Ok(folder) = data_folder(game) else { return Ok(()) };
        let path = folder.join(format!("{name}.toml"));
        match std::fs::remove_file(&path) {
            Err(cause) if cause.kind() != io::ErrorKind::NotFound => Err(Error::new(
                ErrorKind::Io,
                format_args!("cannot remove {}: {cause}", path.display()),
            )),
            _ => Ok(()),
        }
    }
}

#[cfg(target_family = "wasm")]
mod storage {
    use crate::engine::Keymap;
    use crate::{Error, ErrorKind, Result};

    /// A browser may be set to allow none.
    fn local_storage() -> Option<web_sys::Storage> {
        web_sys::window()?.local_storage().ok()?
    }

    pub fn load(game: &str, name: &str, keymap: &Keymap) -> Result {
        let stored =
            local_storage().and_then(|storage| storage.get_item(&format!("{game}/{name}")).ok()?);
        match stored {
            Some(toml) => keymap.apply(&toml),
            None => Ok(()),
        }
    }

    pub fn save(game: &str, name: &str, keymap: &Keymap) -> Result {
        let toml = keymap.to_toml()?;
        let stored = local_storage()
            .and_then(|storage| storage.set_item(&format!("{game}/{name}"), &toml).ok());
        stored.ok_or_else(|| Error::new(ErrorKind::Io, "the page's storage is full or locked"))
    }

    pub fn forget(game: &str, name: &str) -> Result {
        let Some(storage) = local_storage() else { return Ok(()) };
        let removed = storage.remove_item(&format!("{game}/{name}"));
        removed.map_err(|_| Error::new(ErrorKind::Io, "the page's storage is locked"))
    }
}

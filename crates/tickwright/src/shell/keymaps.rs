//! The bindings of the game's players, and where the changes that a person makes to them are kept.
//!
//! Each keymap is stored by itself, as the TOML of its bindings: in a file in the game's data folder, or
//! in a browser in the page's local storage. Nothing is stored until something is changed.

use crate::Result;
use crate::engine::Keymap;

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

    pub fn save(&self, index: usize) -> Result {
        storage::save(self.game, &self.stored_name(index), &self.all[index])
    }

    /// The name of the type of its actions, and a number if several players have that type.
    fn stored_name(&self, index: usize) -> String {
        let name_of = |keymap: &Keymap| -> String {
            let name = keymap.name();
            let words = name
                .split(|letter: char| !letter.is_alphanumeric())
                .filter(|word| !word.is_empty());
            words.collect::<Vec<_>>().join("-").to_lowercase()
        };
        let name = name_of(&self.all[index]);
        match self.all[..index].iter().filter(|earlier| name_of(earlier) == name).count() {
            0 => format!("bindings-{name}"),
            earlier => format!("bindings-{name}.{}", earlier + 1),
        }
    }
}

#[cfg(not(target_family = "wasm"))]
mod storage {
    use crate::Result;
    use crate::engine::Keymap;
    use crate::user_files::{data_folder, make_data_folder};

    pub fn load(game: &str, name: &str, keymap: &Keymap) -> Result {
        // A user who has no data folder has stored nothing.
        let Ok(folder) = data_folder(game) else { return Ok(()) };
        keymap.load(folder.join(format!("{name}.toml")))
    }

    pub fn save(game: &str, name: &str, keymap: &Keymap) -> Result {
        keymap.save(make_data_folder(game)?.join(format!("{name}.toml")))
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
}

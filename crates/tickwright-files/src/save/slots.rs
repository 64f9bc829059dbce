//! Saves by name.

use std::io;
use std::path::PathBuf;

use tickwright_core::{Error, Field, Result};
use unicode_normalization::UnicodeNormalization;

use super::storage::{Folder, escape};
use super::{Save, Storage};
use crate::chunk::{ChunkReader, Format, Kind};
use crate::error::{cannot, error};
use crate::{Compression, Header};

/// The most bytes in a slot's name. With every one escaped, it still fits a file's.
const MAX_NAME: usize = 80;

/// A game's saves, each under a name that a player may have typed.
///
/// ```
/// # use tickwright_core::*;
/// # use tickwright_files::{Save, Slots};
/// # let folder = tempfile::tempdir().unwrap();
/// # let mut sim = Simulation::new("meadow", TickRate::hz(60), Rules::new())?;
/// let (slots, mut save) = (Slots::in_folder(folder.path()), Save::new(&mut sim));
/// save.custom_mut().insert("sheep".into(), sim.world().entity_count().to_string());
/// slots.save("Day 1: rain?", &save)?;
///
/// for slot in slots.list()? {
///     println!("{}, with {} sheep", slot.name, slot.header?.custom["sheep"]);
/// }
/// let sim = slots.load("Day 1: rain?")?.restore(Rules::new())?;
/// # Ok::<(), Error>(())
/// ```
pub struct Slots {
    storage: Box<dyn Storage>,
}

/// One of the [`Slots`] that is in use.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Slot {
    /// Its name.
    pub name: String,
    /// The envelope of its save, or why that cannot be read.
    pub header: Result<Header>,
}

impl Slots {
    /// The slots in `GAME/saves`, in the user's data folder: `~/.local/share` on Linux,
    /// `~/Library/Application Support` on macOS, and `%APPDATA%` on Windows. In a browser they are in
    /// the page's local storage.
    pub fn for_game(game: &str) -> Result<Self> {
        #[cfg(all(feature = "browser", target_family = "wasm"))]
        if let Some(storage) = super::local_storage::LocalStorage::for_game(&checked(game)?) {
            return Ok(Self::new(storage));
        }
        Ok(Self::in_folder(data_folder(game)?.join("saves")))
    }

    /// The slots in a folder, which is made when it is needed. No name leads outside it.
    pub fn in_folder(folder: impl Into<PathBuf>) -> Self {
        Self::new(Folder(folder.into()))
    }

    /// The slots in any storage.
    pub fn new(storage: impl Storage + 'static) -> Self {
        Self { storage: Box::new(storage) }
    }

    /// Keeps a save, in place of what the slot holds. A name is any text of 1 to 80 bytes.
    pub fn save(&self, name: &str, save: &Save) -> Result {
        in_slot(name, |name| {
            let bytes = save.to_bytes(Compression::default())?;
            self.storage.write(name, &bytes).map_err(cannot("write the save"))
        })
    }

    /// Reads a slot's save. If it has none, the error is of the kind `Missing`.
    pub fn load(&self, name: &str) -> Result<Save> {
        in_slot(name, |name| Save::read_from(self.open(name)?, 0))
    }

    /// Every slot that is in use, in order of name. It reads only their envelopes.
    pub fn list(&self) -> Result<Vec<Slot>> {
        let mut names = self.storage.names().map_err(cannot("list the saves"))?;
        names.retain(|name| checked(name).is_ok_and(|usable| usable == *name));
        names.sort();
        let header = |name: &str| {
            let chunk = ChunkReader::new(self.open(name)?, Format::Save)?.next()?;
            let mut header = Header::from_bytes(&chunk.expect(Kind::Header)?)?;
            // A menu sees the same custom fields as it would in the loaded save.
            header.take_level_file();
            Ok(header)
        };
        Ok(names.into_iter().map(|name| Slot { header: in_slot(&name, header), name }).collect())
    }

    /// Empties a slot, and says whether it held anything.
    pub fn delete(&self, name: &str) -> Result<bool> {
        in_slot(name, |name| match self.storage.delete(name) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(false),
            outcome => outcome.map(|()| true).map_err(cannot("delete the save")),
        })
    }

    fn open(&self, name: &str) -> Result<impl io::Read> {
        self.storage.read(name).map_err(|cause| match cause.kind() {
            io::ErrorKind::NotFound => error!(Missing, "it holds no save"),
            _ => cannot("read the save")(cause),
        })
    }
}

fn in_slot<T>(name: &str, work: impl FnOnce(&str) -> Result<T>) -> Result<T> {
    work(&checked(name)?)
        .map_err(|error| Error::new(error.kind(), format_args!("slot {name:?}: {error}")))
}

/// Two names that look the same are.
fn checked(name: &str) -> Result<String> {
    let name: String = name.nfc().collect();
    match name.len() {
        1..=MAX_NAME => Ok(name),
        length => Err(error!(Argument, "a name for saves has 1 to {MAX_NAME} bytes, not {length}")),
    }
}

/// A game's own folder in the user's data folder, which may not be there yet.
pub fn data_folder(game: &str) -> Result<PathBuf> {
    let data = dirs::data_dir().ok_or_else(|| error!(Io, "the user has no data folder"))?;
    Ok(data.join(escape(&checked(game)?)))
}

/// Returns a game's own folder in the user's data folder, and makes it if it is not there. The game's
/// [slots](Slots::for_game) are in `saves` inside it.
pub fn make_data_folder(game: &str) -> Result<PathBuf> {
    let folder = data_folder(game)?;
    std::fs::create_dir_all(&folder)
        .map_err(|cause| error!(Io, "cannot make {}: {cause}", folder.display()))?;
    Ok(folder)
}

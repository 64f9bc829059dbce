//! A save that one writer replaces again and again: a server's checkpoint.

use std::path::PathBuf;

use tickwright_core::Result;

use super::Save;
use crate::error::{cannot, in_file};
use crate::user_files::FileKind;
use crate::user_files::lock::Lock;

/// The path of a save that one writer replaces again and again, as a server does its checkpoint. Until
/// this is dropped, [`Save::write`] and recordings refuse the path, in this process and in any other.
///
/// ```
/// # use tickwright_core::*;
/// # use tickwright_files::{LockedSave, Save};
/// # let folder = tempfile::tempdir().unwrap();
/// # let path = folder.path().join("match.save");
/// # let mut sim = Simulation::new("meadow", TickRate::hz(60), Rules::new())?;
/// let checkpoint = LockedSave::new(path.clone())?;
/// checkpoint.write(&Save::new(&mut sim))?;
/// assert!(Save::new(&mut sim).write(&path).is_err());
/// # Ok::<(), Error>(())
/// ```
pub struct LockedSave {
    path: PathBuf,
    _lock: Lock,
}

impl LockedSave {
    /// Locks a path. It is an error if a save could not be written there.
    pub fn new(path: PathBuf) -> Result<Self> {
        let lock = FileKind::SAVE.check(&path).and_then(|()| Lock::take(&path));
        let lock = lock.map_err(cannot("write the checkpoint")).map_err(in_file(&path))?;
        Ok(Self { path, _lock: lock })
    }

    /// Replaces the save, as [`Save::write`] does.
    pub fn write(&self, save: &Save) -> Result {
        save.replace(&self.path)
    }
}

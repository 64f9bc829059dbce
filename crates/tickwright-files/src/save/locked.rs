//! A save that one writer replaces again and again: a server's checkpoint.

use std::path::PathBuf;

use tickwright_core::Result;

use super::Save;
use crate::error::{cannot, in_file};
use crate::lock::Lock;
use crate::output::Output;

/// The path of a save, which nothing else of ours writes until this is dropped.
pub struct LockedSave {
    path: PathBuf,
    _lock: Lock,
}

impl LockedSave {
    /// It is an error if a save could not be written there.
    pub fn new(path: PathBuf) -> Result<Self> {
        let lock = Output::SAVE.check(&path).and_then(|()| Lock::take(&path));
        let lock = lock.map_err(cannot("write the checkpoint")).map_err(in_file(&path))?;
        Ok(Self { path, _lock: lock })
    }

    /// Replaces it, as [`Save::write`] does.
    pub fn write(&self, save: &Save) -> Result {
        save.replace(&self.path)
    }
}

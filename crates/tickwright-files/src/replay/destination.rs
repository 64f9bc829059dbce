//! The file that a recording goes into.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use crate::user_files::FileKind;
use crate::user_files::atomic::{Partial, keep_to_owner};
use crate::user_files::lock::Lock;
use crate::user_files::numbered::{unused, with_suffix};

pub struct Destination {
    pub path: PathBuf,
    /// Where the replay that was at the path has gone.
    pub earlier: Option<PathBuf>,
    /// A pipe or a device has none.
    file: Option<LockedFile>,
}

struct LockedFile {
    file: File,
    /// It is hidden until it takes the path.
    partial: Option<Partial>,
    _lock: Lock,
}

impl Destination {
    /// Also gives what to write to. Whatever is at the path is still there.
    pub fn open(path: &Path) -> io::Result<(Self, File)> {
        let mut destination = Self { path: path.to_owned(), earlier: None, file: None };
        if fs::metadata(path).is_ok_and(|old| !old.is_file()) {
            return Ok((destination, File::options().write(true).open(path)?));
        }
        let lock = Lock::take(path)?;
        let partial = FileKind::REPLAY.begin(path)?;
        let out = partial.file().try_clone()?;
        destination.file =
            Some(LockedFile { file: out.try_clone()?, partial: Some(partial), _lock: lock });
        Ok((destination, out))
    }

    /// Moves the new replay to the path, and any that is there to a name of its own.
    pub fn take_the_path(&mut self) -> io::Result<()> {
        let Some(partial) = self.file.as_mut().and_then(|own| own.partial.take()) else {
            return Ok(());
        };
        // A disk may only say now that it is full.
        partial.file().sync_all()?;
        let target = &partial.target().to_owned();
        if fs::metadata(target).is_ok_and(|old| old.len() > 0) {
            let earlier = unused(&with_suffix(target, "old"));
            fs::rename(target, &earlier)?;
            // It may have the seed of the match that is starting.
            keep_to_owner(&earlier);
            tracing::debug!("the earlier replay is kept as {}", earlier.display());
            self.earlier = Some(earlier);
        }
        partial.commit().inspect_err(|_| {
            if let Some(earlier) = self.earlier.take_if(|_| !target.exists()) {
                _ = fs::rename(earlier, target);
            }
        })
    }

    /// Waits for the disk to have what has been written.
    pub fn sync(&self) -> io::Result<()> {
        self.file.as_ref().map_or(Ok(()), |own| own.file.sync_all())
    }
}

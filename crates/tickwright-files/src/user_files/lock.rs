//! Keeping a path to one writer, for as long as a server or a recording runs.

use std::ffi::OsString;
use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use super::atomic::{Readers, folder_of, follow_links};

/// The system's lock on `.NAME.lock`, beside the file. The system lets go of it when the process
/// ends, however that happens, so one that a crash leaves behind stops nobody.
///
/// The file itself cannot carry the lock: a checkpoint is a new file each time, and on Windows
/// nobody could read a replay while it was being recorded.
pub struct Lock {
    path: PathBuf,
    _file: File,
}

impl Lock {
    /// Locks a path, unless another has.
    pub fn take(target: &Path) -> io::Result<Self> {
        const ATTEMPTS: usize = 3;
        let path = lock_path(target);
        for _ in 0..ATTEMPTS {
            let file = open_or_create(&path)?;
            match file.try_lock() {
                Ok(()) => {}
                Err(TryLockError::WouldBlock) => return Err(in_use()),
                // A file system that has no locks is no reason not to record.
                Err(TryLockError::Error(cause)) if cause.kind() == io::ErrorKind::Unsupported => {}
                Err(TryLockError::Error(cause)) => return Err(cause),
            }
            // The last holder may have removed the file since it was opened. Nobody else could find
            // a lock on that.
            if !is_removed(&file)? {
                return Ok(Self { path, _file: file });
            }
        }
        Err(in_use())
    }

    /// Sees that nobody has locked a path.
    pub(crate) fn check_free(target: &Path) -> io::Result<()> {
        match File::open(lock_path(target)).map(|file| file.try_lock_shared()) {
            Ok(Err(TryLockError::WouldBlock)) => Err(in_use()),
            _ => Ok(()),
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // The file is closed after this, so it is still locked as it goes.
        _ = fs::remove_file(&self.path);
    }
}

/// Another user's crash may have left it. It holds nothing, and to lock it takes no right to write.
fn open_or_create(path: &Path) -> io::Result<File> {
    File::open(path).or_else(|_| Readers::Usual.options().create(true).open(path))
}

fn lock_path(target: &Path) -> PathBuf {
    let target = follow_links(target);
    let mut name = OsString::from(".");
    name.push(target.file_name().unwrap_or_default());
    name.push(".lock");
    let folder = folder_of(&target);
    folder.canonicalize().unwrap_or_else(|_| folder.to_owned()).join(name)
}

#[cfg(unix)]
fn is_removed(file: &File) -> io::Result<bool> {
    Ok(std::os::unix::fs::MetadataExt::nlink(&file.metadata()?) == 0)
}

#[cfg(not(unix))]
fn is_removed(_: &File) -> io::Result<bool> {
    Ok(false)
}

fn in_use() -> io::Error {
    io::Error::new(io::ErrorKind::ResourceBusy, "a running server or recording is writing it")
}

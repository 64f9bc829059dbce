//! Numbered names, for a file that must replace nothing: `NAME.ENDING`, then `NAME-2.ENDING`, and so on.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::atomic::{Readers, keep_to_owner};
use super::lock::Lock;

/// Writes a new file at the path, or if that is taken, at the first of `NAME-2.ENDING`,
/// `NAME-3.ENDING` and so on that is free. It returns the path that it used.
pub fn write_numbered(path: &Path, readers: Readers, bytes: &[u8]) -> io::Result<PathBuf> {
    for path in numbered(path) {
        let mut file = match readers.options().create_new(true).open(&path) {
            Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => continue,
            opened => opened?,
        };
        file.write_all(bytes)?;
        return Ok(path);
    }
    Err(io::ErrorKind::AlreadyExists.into())
}

/// Where a server that resumes a match records the rest of it, leaving the earlier replay as it is.
///
/// Keep this for as long as the recording runs. It locks the earlier replay's path, which is the one
/// that a second server with the same command line would ask for.
pub struct NextPart {
    path: PathBuf,
    _lock: Lock,
}

impl NextPart {
    /// Chooses the first free numbered name after `earlier`. The earlier file has the seed of a match
    /// that is still going on, so on Unix this leaves it readable by its owner alone.
    ///
    /// # Errors
    /// A running server or recording has the earlier path.
    pub fn after(earlier: &Path) -> io::Result<Self> {
        let lock = Lock::take(earlier)?;
        keep_to_owner(earlier);
        Ok(Self { path: unused(earlier), _lock: lock })
    }

    /// The path to record to.
    pub fn path(&self) -> &Path {
        &self.path
    }
}

/// The path, or if anything is there, the first numbered name after it that is free.
pub fn unused(path: &Path) -> PathBuf {
    numbered(path).find(|path| path.symlink_metadata().is_err()).unwrap_or_default()
}

/// The path, and then `NAME-2.ENDING`, `NAME-3.ENDING` and so on.
fn numbered(path: &Path) -> impl Iterator<Item = PathBuf> {
    let later = (2u64..).map(|number| with_suffix(path, &number.to_string()));
    std::iter::once(path.to_owned()).chain(later)
}

/// `NAME-SUFFIX.ENDING`.
pub fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(format!("-{suffix}"));
    path.with_file_name(name).with_added_extension(path.extension().unwrap_or_default())
}

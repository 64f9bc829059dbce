//! Replacing a file so that a kill, a power cut or a full disk leaves the old one or the new one.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

const SUFFIX: &str = ".partial";
/// A partial file that nothing has written for this long was left by a process that died.
const ABANDONED_AFTER: Duration = Duration::from_secs(600);

/// Writes a file beside the target, waits for the disk to have it, and renames it over the target.
pub fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    write_for(Readers::Usual, path, bytes)
}

/// Who may read a new file. One that is replaced keeps its permissions.
#[derive(Clone, Copy)]
pub enum Readers {
    /// Whoever may read any other.
    Usual,
    /// On Unix, only its owner.
    Owner,
}

impl Readers {
    fn create(self, path: &Path) -> io::Result<File> {
        let mut options = File::options();
        if let Self::Owner = self {
            #[cfg(unix)]
            std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        }
        options.write(true).create_new(true).open(path)
    }
}

/// Writes a file in the same way, for these readers.
pub fn write_for(readers: Readers, path: &Path, bytes: &[u8]) -> io::Result<()> {
    let path = follow_links(path);
    let old = fs::metadata(&path).ok();
    let (Some(name), true) = (path.file_name(), old.as_ref().is_none_or(|old| old.is_file()))
    else {
        return Err(io::Error::other("it is not an ordinary file"));
    };
    if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
        return Err(io::Error::other("it is read-only"));
    }
    let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    // The name goes in as a digest, since it may be as long as a name can be.
    let prefix =
        format!(".{:08x}-", twox_hash::XxHash3_64::oneshot(name.as_encoded_bytes()) as u32);
    sweep(folder, &prefix);

    let mut builder = tempfile::Builder::new();
    let mut partial =
        builder.prefix(&prefix).suffix(SUFFIX).make_in(folder, |path| readers.create(path))?;
    let file = partial.as_file_mut();
    old.map_or(Ok(()), |old| file.set_permissions(old.permissions()))?;
    file.write_all(bytes)?;
    file.sync_all()?;
    partial.persist(&path)?;
    sync_folder(folder)
}

/// Makes the folder's list of names durable, where that can be asked for.
pub fn sync_folder(folder: &Path) -> io::Result<()> {
    use io::ErrorKind::{InvalidInput, Unsupported};
    let synced =
        if cfg!(unix) { File::open(folder).and_then(|folder| folder.sync_all()) } else { Ok(()) };
    synced.or_else(|cause| {
        if matches!(cause.kind(), InvalidInput | Unsupported) { Ok(()) } else { Err(cause) }
    })
}

/// A rename would replace a link, and not the file that it leads to, which may not exist yet.
fn follow_links(path: &Path) -> PathBuf {
    const MOST_LINKS: usize = 40;
    let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    let chain = std::iter::successors(Some(path.to_owned()), follow);
    chain.take(MOST_LINKS).last().unwrap_or_default()
}

fn sweep(folder: &Path, prefix: &str) {
    let is_ours = |name: OsString| {
        name.to_str().is_some_and(|name| name.starts_with(prefix) && name.ends_with(SUFFIX))
    };
    for entry in fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .filter(|entry| is_ours(entry.file_name()))
    {
        let age = entry
            .metadata()
            .and_then(|file| file.modified())
            .ok()
            .and_then(|then| then.elapsed().ok());
        if age.is_some_and(|age| age > ABANDONED_AFTER) {
            _ = fs::remove_file(entry.path());
        }
    }
}

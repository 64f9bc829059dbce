//! Replacing a file so that a kill, a power cut or a full disk leaves the old one or the new one.

use std::ffi::OsString;
use std::fs::{self, File, OpenOptions};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use tempfile::NamedTempFile;

const SUFFIX: &str = ".partial";
/// A partial file that nothing has written for this long was left by a process that died.
const ABANDONED_AFTER: Duration = Duration::from_secs(600);

/// Who may read a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Readers {
    /// Whoever could read the one that it replaces, or may read any new file.
    Usual,
    /// On Unix, only its owner, whoever could read the one that it replaces.
    Owner,
}

impl Readers {
    /// For writing a file that, if it is new, has these readers from its first moment.
    pub(crate) fn options(self) -> OpenOptions {
        let mut options = File::options();
        options.write(true);
        if self == Self::Owner {
            #[cfg(unix)]
            std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        }
        options
    }
}

/// On Unix, leaves a file that holds secrets readable by its owner alone. One that is somebody
/// else's stays as it is.
pub fn keep_to_owner(path: &Path) {
    let Ok(metadata) = fs::metadata(path) else { return };
    #[cfg_attr(not(unix), expect(unused_mut, reason = "only Unix has modes"))]
    let mut permissions = metadata.permissions();
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        permissions.set_mode(permissions.mode() & 0o700);
    }
    _ = fs::set_permissions(path, permissions);
}

/// A hidden file that is to take another's place. Dropping it removes it.
pub struct Partial {
    file: NamedTempFile,
    target: PathBuf,
}

impl Partial {
    pub fn beside(path: &Path, readers: Readers) -> io::Result<Self> {
        let target = follow_links(path);
        let old = fs::metadata(&target).ok();
        let is_ordinary = old.as_ref().is_none_or(|old| old.is_file());
        let Some(name) = target.file_name().filter(|_| is_ordinary) else {
            return Err(io::Error::other("it is not an ordinary file"));
        };
        if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
            return Err(io::Error::other("it is read-only"));
        }
        let folder = folder_of(&target);
        // The name goes in as a digest, since it may be as long as a name can be.
        let prefix =
            format!(".{:08x}-", twox_hash::XxHash3_64::oneshot(name.as_encoded_bytes()) as u32);
        sweep(folder, &prefix);

        let create = |path: &Path| readers.options().create_new(true).open(path);
        let file =
            tempfile::Builder::new().prefix(&prefix).suffix(SUFFIX).make_in(folder, create)?;
        if let Some(old) = old.filter(|_| readers == Readers::Usual) {
            file.as_file().set_permissions(old.permissions())?;
        }
        Ok(Self { file, target })
    }

    pub fn file(&self) -> &File {
        self.file.as_file()
    }

    /// The file that it is to replace, at the end of any links.
    pub fn target(&self) -> &Path {
        &self.target
    }

    /// Waits for the disk to have it, and renames it over the target.
    pub fn commit(self) -> io::Result<()> {
        self.file().sync_all()?;
        self.file.persist(&self.target)?;
        sync_folder(folder_of(&self.target))
    }
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."))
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
pub fn follow_links(path: &Path) -> PathBuf {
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

//! What a file that we write may replace, and who may read it.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use crate::atomic::{self, Partial, Readers};
use crate::chunk::Format;
use crate::lock::Lock;
use crate::{Save, text};

/// How much of a file is read to tell its kind.
const START_BYTES: u64 = 256;

/// A kind of file that we write. One replaces only an empty file, or another of its kind.
#[derive(Clone, Copy)]
pub struct Output {
    /// Such as "a save".
    pub noun: &'static str,
    /// Who may read one.
    pub readers: Readers,
    /// Whether the file at this path, which starts with these bytes, is one.
    pub recognises: fn(&Path, &[u8]) -> bool,
}

impl Output {
    /// A save in either form, or a checkpoint.
    pub const SAVE: Self = Self { noun: "a save", readers: Readers::Owner, recognises: is_save };
    /// A replay.
    pub const REPLAY: Self = Self {
        noun: "a replay",
        readers: Readers::Owner,
        recognises: |_, start| Format::Replay.could_start_with(start),
    };

    /// Sees that one could be written at a path, so that a run can be refused before it starts.
    pub fn check(self, path: &Path) -> io::Result<()> {
        Lock::check_free(path)?;
        self.begin(path).map(drop)
    }

    /// Writes one. Whatever happens, the path holds either what it did or the whole of this.
    pub fn write(self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        self.check_kind(path)?;
        atomic::write_for(self.readers, path, bytes)
    }

    /// Starts a file that is to take the path.
    pub(crate) fn begin(self, path: &Path) -> io::Result<Partial> {
        self.check_kind(path)?;
        Partial::beside(path, self.readers)
    }

    fn check_kind(self, path: &Path) -> io::Result<()> {
        if self.can_replace(path)? {
            return Ok(());
        }
        let why = format!(
            "the file there is not {}, and is left as it is; choose another name, or remove it",
            self.noun
        );
        Err(io::Error::new(io::ErrorKind::AlreadyExists, why))
    }

    /// Whether no file of another kind is at a path.
    pub(crate) fn can_replace(self, path: &Path) -> io::Result<bool> {
        // Opening a pipe could wait for ever. Whatever is not a file is refused further on.
        if !path.is_file() {
            return Ok(true);
        }
        let mut start = Vec::new();
        File::open(path)?.take(START_BYTES).read_to_end(&mut start)?;
        Ok(start.is_empty() || (self.recognises)(path, &start))
    }
}

fn is_save(path: &Path, start: &[u8]) -> bool {
    if Format::Save.could_start_with(start) {
        return true;
    }
    let (text, _) = text::decode_lossily(start);
    let packed: String = text.split_whitespace().collect();
    // We write the format first. JSON whose keys have been reordered has to be read to be known.
    packed.starts_with(r#"{"format":"tickwrightsave""#)
        || (packed.starts_with('{') && Save::read(path).is_ok())
}

/// The path, and then `NAME-2.ENDING`, `NAME-3.ENDING` and so on.
fn numbered(path: &Path) -> impl Iterator<Item = PathBuf> {
    let later = (2u64..).map(|number| with_suffix(path, &number.to_string()));
    std::iter::once(path.to_owned()).chain(later)
}

/// `NAME-SUFFIX.ENDING`.
pub(crate) fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(format!("-{suffix}"));
    path.with_file_name(name).with_added_extension(path.extension().unwrap_or_default())
}

/// The path, or if anything is there, the first of `NAME-2.ENDING` and so on that is free.
pub fn unused(path: &Path) -> PathBuf {
    numbered(path).find(|path| path.symlink_metadata().is_err()).unwrap_or_default()
}

/// Writes a new file for its owner alone, at the path or the first free one after it, and gives that.
pub fn create_numbered(path: &Path, bytes: &[u8]) -> io::Result<PathBuf> {
    for path in numbered(path) {
        match Readers::Owner.options().create_new(true).open(&path) {
            Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => {}
            file => return file?.write_all(bytes).map(|()| path),
        }
    }
    Err(io::ErrorKind::AlreadyExists.into())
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

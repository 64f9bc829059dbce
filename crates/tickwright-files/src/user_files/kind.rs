//! What a file that is written may replace.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use super::atomic::{Partial, Readers};
use super::lock::Lock;
use crate::Save;
use crate::chunk::Format;
use crate::text::DecodedText;

/// How much of a file is read to tell its kind.
const START_BYTES: u64 = 256;

/// A kind of file that a game writes. One replaces only an empty file or another of its kind, so a
/// mistyped path destroys nothing. The [module](super) has an example.
#[derive(Clone, Copy, Debug)]
pub struct FileKind {
    noun: &'static str,
    readers: Readers,
    recognises: fn(&Path, &[u8]) -> bool,
}

impl FileKind {
    /// A save in either form, or a checkpoint.
    pub const SAVE: Self = Self::new("a save", Readers::Owner, is_save);
    /// A replay.
    pub const REPLAY: Self =
        Self::new("a replay", Readers::Owner, |_, start| Format::Replay.could_start_with(start));

    /// A kind of the game's own. `noun` names one in errors, as "a save" does. `recognises` is given
    /// the path of an existing file and up to 256 of its first bytes, and says whether it is one.
    pub const fn new(
        noun: &'static str,
        readers: Readers,
        recognises: fn(&Path, &[u8]) -> bool,
    ) -> Self {
        Self { noun, readers, recognises }
    }

    /// What errors call a file of this kind, such as "a save".
    pub const fn noun(self) -> &'static str {
        self.noun
    }

    /// Checks that a file of this kind could be written at a path, and that no running server or
    /// recording has the path, so that a long run can be refused before it starts.
    pub fn check(self, path: &Path) -> io::Result<()> {
        Lock::check_free(path)?;
        self.begin(path).map(drop)
    }

    /// Writes a file. Whatever happens, the path holds either what it did or all of these bytes.
    ///
    /// # Errors
    /// A file of another kind at the path is left as it is, with an error of the kind `AlreadyExists`.
    pub fn write(self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        let partial = self.begin(path)?;
        partial.file().write_all(bytes)?;
        partial.commit()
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
    let text = DecodedText::of(start).text;
    let packed: String = text.split_whitespace().collect();
    // We write the format first. JSON whose keys have been reordered has to be read to be known.
    packed.starts_with(r#"{"format":"tickwrightsave""#)
        || (packed.starts_with('{') && Save::read(path).is_ok())
}

//! Where slots are kept.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::PathBuf;

use percent_encoding::{percent_decode_str, percent_encode_byte};

use crate::user_files::lock::Lock;
use crate::user_files::numbered::unused;
use crate::user_files::{FileKind, atomic};

/// Bytes by name, for [`Slots`](crate::Slots). Implement it to keep saves somewhere other than in a
/// folder, such as a platform's cloud.
///
/// A name is any text of 1 to 80 bytes.
pub trait Storage: Send + Sync {
    /// Replaces what is under the name. If it fails, or never returns, the old bytes must be whole.
    fn write(&self, name: &str, bytes: &[u8]) -> io::Result<()>;
    /// What is under the name, or an error of the kind `NotFound`.
    fn read(&self, name: &str) -> io::Result<Box<dyn Read + '_>>;
    /// Removes what is under the name, or gives an error of the kind `NotFound`.
    fn delete(&self, name: &str) -> io::Result<()>;
    /// Every name, in any order.
    fn names(&self) -> io::Result<Vec<String>>;
}

const ENDING: &str = ".save";

/// A file for each name. The folder is made by the first write.
pub struct Folder(pub PathBuf);

impl Folder {
    fn path(&self, name: &str) -> PathBuf {
        self.0.join(escape(name) + ENDING)
    }
}

impl Storage for Folder {
    fn write(&self, name: &str, bytes: &[u8]) -> io::Result<()> {
        let made: Vec<_> = self.0.ancestors().take_while(|folder| !folder.exists()).collect();
        fs::create_dir_all(&self.0)?;
        made.iter()
            .filter_map(|folder| folder.parent().filter(|parent| parent.exists()))
            .try_for_each(atomic::sync_folder)?;
        let path = self.path(name);
        Lock::check_free(&path)?;
        // A slot that is damaged beyond recognition has to be usable again, and may be another's file.
        if !FileKind::SAVE.can_replace(&path)? {
            fs::rename(&path, unused(&path.with_added_extension("old")))?;
        }
        FileKind::SAVE.write(&path, bytes)
    }

    fn read(&self, name: &str) -> io::Result<Box<dyn Read + '_>> {
        Ok(Box::new(File::open(self.path(name))?))
    }

    fn delete(&self, name: &str) -> io::Result<()> {
        fs::remove_file(self.path(name))
    }

    fn names(&self) -> io::Result<Vec<String>> {
        let files = match fs::read_dir(&self.0) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            files => files?.collect::<io::Result<Vec<_>>>()?,
        };
        Ok(files
            .iter()
            .filter_map(|file| unescape(file.file_name().to_str()?.strip_suffix(ENDING)?))
            .collect())
    }
}

/// A name as one component of a path, on any system: what could mean something else is `%` and hex.
pub fn escape(name: &str) -> String {
    let stem = name.split('.').next().unwrap_or_default().trim_end().to_ascii_uppercase();
    let is_device = matches!(
        stem.trim_end_matches(char::is_numeric),
        "CON" | "PRN" | "AUX" | "NUL" | "COM" | "LPT"
    );
    let mut escaped = String::new();
    for (at, letter) in name.char_indices() {
        let is_special = letter.is_ascii_control() || r#"/\:*?"<>|%"#.contains(letter);
        if is_special || (at == 0 && (letter == '.' || is_device)) {
            escaped.push_str(percent_encode_byte(letter as u8));
        } else {
            escaped.push(letter);
        }
    }
    escaped
}

/// The name that gives this, if any does.
fn unescape(escaped: &str) -> Option<String> {
    let name = percent_decode_str(escaped).decode_utf8().ok()?;
    (escape(&name) == escaped).then(|| name.into_owned())
}

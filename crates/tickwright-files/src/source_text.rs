//! A text file of another tool's, for a reader that points into it.

use std::fmt::Display;
use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::json::Json;
use crate::{FileError, text};

/// The text of a file, with the path that its errors name.
#[derive(Clone, Debug)]
pub struct SourceText {
    path: PathBuf,
    text: String,
}

impl SourceText {
    /// Decodes a file's bytes as a level's are. Its size is for the caller to limit.
    pub fn from_bytes(bytes: &[u8], path: impl Into<PathBuf>) -> Result<Self, FileError> {
        let path = path.into();
        let text = text::clean(&text::decode(&path, bytes)?);
        Ok(Self { path, text })
    }

    /// Its path.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Its text, in which every line ends with `\n`.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Its text as JSON.
    pub fn json(&self) -> Result<Json<'_>, FileError> {
        Json::parse(&self.text).map_err(|cause| {
            let earlier_lines =
                self.text.split_inclusive('\n').take(cause.line().saturating_sub(1));
            let at = earlier_lines.map(str::len).sum::<usize>() + cause.column().saturating_sub(1);
            self.blame(at..at, format_args!("this is not valid JSON: {cause}"))
        })
    }

    /// A text that these bytes of it stand for.
    pub fn mention(&self, text: &str, span: Range<usize>) -> crate::Mention<'_> {
        crate::Mention::new(text, &self.path, &self.text, span)
    }

    /// An error that points at these bytes of its text.
    pub fn blame(&self, span: Range<usize>, cause: impl Display) -> FileError {
        FileError::new(&self.path, cause).at(&self.text, span)
    }
}

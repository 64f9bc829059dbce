//! A mistake in a file, and where it is.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::{fmt, io};

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use tickwright_core::{Error, ErrorKind};

/// A file that cannot be read, or has a mistake in it.
///
/// It prints as `file:line:column: cause`, followed by the line itself.
#[derive(Clone)]
pub struct FileError(Box<Details>);

#[derive(Clone)]
struct Details {
    path: PathBuf,
    message: String,
    place: Option<Place>,
}

#[derive(Clone)]
struct Place {
    line: usize,
    column: usize,
    /// The line, and the bytes of it that are wrong.
    text: String,
    span: Range<usize>,
}

impl FileError {
    pub(crate) fn new(path: &Path, message: impl fmt::Display) -> Self {
        Self(Box::new(Details { path: path.to_owned(), message: message.to_string(), place: None }))
    }

    /// Points at these bytes of the file's text.
    pub(crate) fn at(mut self, text: &str, span: Range<usize>) -> Self {
        let start = text.floor_char_boundary(span.start);
        let line_start = text[..start].rfind('\n').map_or(0, |newline| newline + 1);
        let line_end = text[start..].find('\n').map_or(text.len(), |newline| start + newline);
        let end = text.floor_char_boundary(span.end).clamp(start, line_end);
        self.0.place = Some(Place {
            line: text[..start].matches('\n').count() + 1,
            column: text[line_start..start].chars().count() + 1,
            text: text[line_start..line_end].to_owned(),
            span: start - line_start..end - line_start,
        });
        self
    }

    /// The file.
    pub fn path(&self) -> &Path {
        &self.0.path
    }

    /// The line and the column, both from 1, with the column in characters.
    pub fn position(&self) -> Option<(usize, usize)> {
        self.0.place.as_ref().map(|place| (place.line, place.column))
    }

    /// The cause, without where.
    pub fn message(&self) -> &str {
        &self.0.message
    }
}

impl fmt::Display for FileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { path, message, place } = &*self.0;
        let Some(Place { line, column, text, span }) = place else {
            return write!(f, "{}: {message}", path.display());
        };
        // The renderer cuts a long line short, and shows control characters as pictures.
        let marked = AnnotationKind::Primary.span(span.clone());
        let snippet = Snippet::source(text).line_start(*line).annotation(marked);
        let picture = Renderer::plain().render(&[Group::with_level(Level::ERROR).element(snippet)]);
        write!(f, "{}:{line}:{column}: {message}\n{}", path.display(), picture.trim_end())
    }
}

/// The same as `Display`, so that `unwrap` and a `main` that returns an error read well.
impl fmt::Debug for FileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for FileError {}

/// Puts the name of the file in front of an error.
pub(crate) fn in_file(path: &Path) -> impl Fn(Error) -> Error {
    move |error| Error::new(error.kind(), format_args!("{}: {error}", path.display()))
}

/// For an I/O error that came while trying to do something, such as "read the file".
pub(crate) fn cannot(what: &str) -> impl Fn(io::Error) -> Error {
    move |cause| Error::new(ErrorKind::Io, format_args!("cannot {what}: {cause}"))
}

/// An [`Error`] of the named kind, with a formatted message.
macro_rules! error {
    ($kind:ident, $($message:tt)*) => {
        tickwright_core::Error::new(tickwright_core::ErrorKind::$kind, format_args!($($message)*))
    };
}
pub(crate) use error;

impl From<FileError> for Error {
    fn from(error: FileError) -> Self {
        Error::new(ErrorKind::Data, error)
    }
}

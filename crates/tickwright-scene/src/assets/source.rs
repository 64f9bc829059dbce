//! Where files come from.

use std::collections::BTreeMap;
use std::io;

use futures_util::future::BoxFuture;
use tickwright_core::{Error, Result};

use super::path::normalise;
use crate::error::error;

/// A game's own place to read files from, such as an archive.
///
/// ```
/// # use tickwright_scene::*;
/// struct Echo;
///
/// impl AssetSource for Echo {
///     async fn read(&self, path: &str) -> std::io::Result<Vec<u8>> {
///         Ok(path.into())
///     }
/// }
///
/// let bytes = pollster::block_on(Assets::new(Echo).bytes("./sounds//hello.wav"))?;
/// assert_eq!(&*bytes, b"sounds/hello.wav");
/// # Ok::<(), tickwright_core::Error>(())
/// ```
pub trait AssetSource: Send + Sync + 'static {
    /// The whole of a file. The path is relative, parted by `/`, and has no `.` or `..` in it.
    ///
    /// Outside a browser this runs on a thread of its own, and may block.
    fn read(&self, path: &str) -> impl Future<Output = io::Result<Vec<u8>>> + Send;
}

/// [`AssetSource`] in a form that can be boxed.
pub trait AnySource: Send + Sync {
    fn fetch<'a>(&'a self, path: &'a str) -> BoxFuture<'a, Result<Vec<u8>>>;
}

impl<S: AssetSource> AnySource for S {
    fn fetch<'a>(&'a self, path: &'a str) -> BoxFuture<'a, Result<Vec<u8>>> {
        const CANNOT: &str = "cannot read the file: ";

        let explain = |cause: io::Error| {
            // A source that reads through other assets gives their error, which has said this already.
            let cause = cause.to_string();
            error!(Io, "{CANNOT}{}", cause.rsplit_once(CANNOT).map_or(&*cause, |(_, last)| last))
        };
        Box::pin(async move { self.read(path).await.map_err(explain) })
    }
}

/// Files in the game's binary.
pub struct Embedded(BTreeMap<String, &'static [u8]>);

impl Embedded {
    pub fn new(files: &[(&str, &'static [u8])]) -> Self {
        let spelling = |path: &str| normalise(path).unwrap_or_else(|_| path.to_owned());
        Self(files.iter().map(|(path, bytes)| (spelling(path), *bytes)).collect())
    }
}

impl AssetSource for Embedded {
    async fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        let unknown = || {
            let advice = Error::unknown_name("file", path, self.0.keys());
            io::Error::new(io::ErrorKind::NotFound, advice)
        };
        self.0.get(path).map(|bytes| bytes.to_vec()).ok_or_else(unknown)
    }
}

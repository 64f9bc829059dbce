//! Files on disk.

use std::path::{Path, PathBuf};
use std::{fs, io};

use tickwright_core::Error;
use unicode_normalization::UnicodeNormalization;

use super::{AssetSource, MAX_FILE_BYTES};

pub struct Folder(pub PathBuf);

impl AssetSource for Folder {
    async fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        let root = fs::canonicalize(self.0.join("."))?;
        let file = path.split('/').fold(root.clone(), enter);
        let file = fs::canonicalize(&file).map_err(|cause| with_nearest(cause, &file, &root))?;
        if !file.starts_with(&root) {
            return Err(io::Error::other("a link takes it outside the asset root"));
        }
        let metadata = fs::metadata(&file)?;
        // Reading a pipe or a device might never end.
        if !metadata.is_file() {
            return Err(io::Error::other("it is not an ordinary file"));
        }
        if metadata.len() > MAX_FILE_BYTES {
            return Err(io::Error::other("it is larger than 1 GiB"));
        }
        fs::read(file)
    }
}

/// Offers the nearest name in the folder of a file that is not there.
fn with_nearest(cause: io::Error, file: &Path, root: &Path) -> io::Error {
    let advice = || {
        let folder =
            fs::canonicalize(file.parent()?).ok().filter(|folder| folder.starts_with(root));
        let entries = folder?.read_dir().ok()?;
        let names = entries.filter_map(|entry| entry.ok()?.file_name().into_string().ok());
        Some(Error::unknown_name("file", file.file_name()?.to_str()?, names))
    };
    match (cause.kind() == io::ErrorKind::NotFound).then(advice).flatten() {
        Some(advice) => io::Error::new(io::ErrorKind::NotFound, advice),
        None => cause,
    }
}

/// An accent can be part of its letter or follow it, and some systems store one form and type the other.
fn enter(folder: PathBuf, name: &str) -> PathBuf {
    let spellings = [name.to_owned(), name.nfc().collect(), name.nfd().collect()];
    let mut paths = spellings.into_iter().map(|name| folder.join(name));
    paths.find(|path| path.exists()).unwrap_or_else(|| folder.join(name))
}

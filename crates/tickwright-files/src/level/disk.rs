//! Reading a file that a level or a save names.

use std::path::Path;

use tickwright_core::Error;

use crate::text;

/// The error is the cause, with the nearest name if there is no such file.
pub fn read_named(path: &Path) -> Result<Vec<u8>, String> {
    // Unlike a file that a user has named, this one must not be a pipe, which might never end.
    if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
        return Err(format!("{}: it is not an ordinary file", path.display()));
    }
    text::read_bytes(path).map_err(|error| nearest(path).unwrap_or_else(|| error.to_string()))
}

/// Offers the nearest of what its folder has, for the first name in the path that is not there.
fn nearest(path: &Path) -> Option<String> {
    let on_the_way = path.ancestors().filter(|part| !part.as_os_str().is_empty());
    let missing = on_the_way.take_while(|part| !part.exists()).last()?;
    let entries = missing.parent()?.join(".").read_dir().ok()?;
    let names = entries.filter_map(|entry| entry.ok()?.file_name().into_string().ok());
    let noun = if missing == path { "file" } else { "folder" };
    let unknown = Error::unknown_name(noun, missing.file_name()?.to_str()?, names);
    Some(format!("{}: {}", path.display(), unknown.message()))
}

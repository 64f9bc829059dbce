//! Catching the usual slips in the path of a file to write, before a run and not after it.

use std::path::{Path, PathBuf};

use crate::{Error, ErrorKind, Result};

/// Refuses a path whose folder is not there, or that is one of the other files of the command.
pub fn check<const N: usize>(output: &Option<PathBuf>, others: [&Option<PathBuf>; N]) -> Result {
    let Some(path) = output else { return Ok(()) };
    let why = match resolve(path) {
        _ if path.is_dir() => "it is a folder",
        None => "its folder does not exist",
        own if others.into_iter().flatten().any(|other| resolve(other) == own) => {
            "the command has another use for that file"
        }
        _ => return Ok(()),
    };
    Err(Error::new(ErrorKind::Argument, format_args!("cannot write {}: {why}", path.display())))
}

/// One spelling for all the paths to a file, which need not exist yet.
fn resolve(path: &Path) -> Option<PathBuf> {
    let in_folder = || {
        let folder = std::path::absolute(path).ok()?.parent()?.canonicalize().ok()?;
        Some(folder.join(path.file_name()?)).filter(|_| folder.is_dir())
    };
    path.canonicalize().ok().or_else(in_folder)
}

/// The path, or if there is a file there, the first of `NAME-2.ENDING`, `NAME-3.ENDING` and so on
/// that is free.
pub fn unused(path: &Path) -> PathBuf {
    let numbered = |number: u32| {
        let mut name = path.file_stem().unwrap_or_default().to_owned();
        name.push(format!("-{number}"));
        path.with_file_name(name).with_added_extension(path.extension().unwrap_or_default())
    };
    [path.to_owned()]
        .into_iter()
        .chain((2..).map(numbered))
        .find(|path| !path.is_file())
        .unwrap_or_default()
}

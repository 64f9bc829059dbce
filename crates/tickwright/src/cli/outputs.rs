//! Refusing a path that an output cannot have, before a run and not after it.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use crate::user_files::FileKind;
use crate::{Error, ErrorKind, Result};

/// Whoever names a save or a replay with one of these expects another format than they would get.
const FOREIGN_ENDINGS: [&str; 13] = [
    "toml", "glb", "gltf", "tmx", "tmj", "ldtk", "png", "jpg", "jpeg", "gif", "mp4", "mkv", "webm",
];

/// What a command writes.
#[derive(Clone, Copy)]
pub enum Kind {
    /// Or a checkpoint.
    Save,
    Replay,
    Screenshot,
}

/// Refuses a path that could not be written, that holds a file of another kind, or that is one of
/// the other files of the command.
pub fn check<const N: usize>(
    kind: Kind,
    output: &Option<PathBuf>,
    others: [&Option<PathBuf>; N],
) -> Result {
    let Some(path) = output else { return Ok(()) };
    let is_stream = path.metadata().is_ok_and(|own| !own.is_file() && !own.is_dir());
    if is_stream && matches!(kind, Kind::Replay) {
        return Ok(());
    }
    if path.is_dir() {
        return Err(refusal(path, "it is a folder"));
    }
    let Some(resolved) = resolve(path) else {
        return Err(refusal(path, "its folder does not exist"));
    };
    if others.into_iter().flatten().any(|other| resolve(other).as_ref() == Some(&resolved)) {
        return Err(refusal(path, "the command has another use for that file"));
    }
    match kind {
        Kind::Save => check_as(FileKind::SAVE, path, "replay"),
        Kind::Replay => check_as(FileKind::REPLAY, path, "json"),
        #[cfg(feature = "window")]
        Kind::Screenshot => crate::render::Screenshot::check_path(path),
        // This build refuses the option itself.
        #[cfg(not(feature = "window"))]
        Kind::Screenshot => Ok(()),
    }
}

fn check_as(output: FileKind, path: &Path, another_foreign_ending: &str) -> Result {
    output.check(path).map_err(|cause| refusal(path, cause))?;
    let ending = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    if FOREIGN_ENDINGS.contains(&&*ending) || ending == another_foreign_ending {
        let why =
            format!("{} is not a .{ending} file; give the name another ending", output.noun());
        return Err(refusal(path, why));
    }
    Ok(())
}

pub fn refusal(path: &Path, why: impl Display) -> Error {
    Error::new(ErrorKind::Argument, format_args!("cannot write {}: {why}", path.display()))
}

/// One spelling for all the paths to a file, which need not exist yet.
fn resolve(path: &Path) -> Option<PathBuf> {
    let in_folder = || {
        let folder = std::path::absolute(path).ok()?.parent()?.canonicalize().ok()?;
        Some(folder.join(path.file_name()?)).filter(|_| folder.is_dir())
    };
    path.canonicalize().ok().or_else(in_folder)
}

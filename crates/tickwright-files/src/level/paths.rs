//! The paths by which a level's files name each other.

use std::path::{Component, Path, PathBuf};

const SEPARATORS: [char; 2] = ['/', '\\'];

/// Whether a path would mean the same wherever the game is installed.
pub fn is_relative(written: &str) -> bool {
    !written.starts_with(SEPARATORS) && !written.contains(':')
}

/// Where a path leads that is written in the file `base`. Both that and the answer are from the
/// level's folder, and parted by `/`.
pub fn join(base: &str, written: &str) -> String {
    let mut names: Vec<_> = base.split('/').collect();
    names.pop();
    for name in written.split(SEPARATORS) {
        match name {
            "" | "." => {}
            ".." if names.last().is_some_and(|last| *last != "..") => _ = names.pop(),
            _ => names.push(name),
        }
    }
    names.join("/")
}

/// What is the same for two ways to write a file's path, even if one leaves the level's folder and
/// comes back.
pub fn identity(path: &Path) -> PathBuf {
    // A browser has no current folder, and there no path leaves the root.
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let mut identity = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => _ = identity.pop(),
            _ => identity.push(component),
        }
    }
    identity
}

//! Paths under the asset root. Every path passes through here before a source sees it.

use tickwright_core::Result;

use crate::error::error;

/// Whether the name says that the file is glTF.
pub fn is_model(file: &str) -> bool {
    file.rsplit_once('.').is_some_and(|(_, extension)| {
        extension.eq_ignore_ascii_case("glb") || extension.eq_ignore_ascii_case("gltf")
    })
}

/// Parts `file.glb#name`. After anything but a model's name, `#` is a letter like any other.
pub fn split_fragment(path: &str) -> (&str, Option<&str>) {
    match path.match_indices('#').find(|(at, _)| is_model(&path[..*at])) {
        Some((at, _)) => (&path[..at], Some(&path[at + 1..])),
        None => (path, None),
    }
}

/// The one spelling of a path from the root.
pub fn normalise(path: &str) -> Result<String> {
    resolve("", path)
}

/// The one spelling of a path that is relative to the folder of the file `base`.
pub fn resolve(base: &str, path: &str) -> Result<String> {
    const SEPARATORS: [char; 2] = ['/', '\\'];
    // A colon makes a scheme, a drive or an alternate data stream, depending on who reads it.
    if path.starts_with(SEPARATORS) || path.contains(':') {
        return Err(error!(Argument, "it is outside the asset root; use a relative path"));
    }
    if path.contains(char::is_control) {
        return Err(error!(Argument, "a path cannot hold a control character"));
    }
    let mut names: Vec<_> = base.split('/').collect();
    names.pop();
    for name in path.split(SEPARATORS) {
        match name {
            "" | "." => {}
            ".." if names.is_empty() => return Err(error!(Argument, "it leaves the asset root")),
            ".." => _ = names.pop(),
            _ => names.push(name),
        }
    }
    if names.is_empty() {
        return Err(error!(Argument, "the path names no file"));
    }
    Ok(names.join("/"))
}

//! The asset root of a map that was named by its place on disk.
//!
//! A level's own folder is its root. A map's tile sets and images are often beside that folder, as
//! `../tiles/rock.png`, so a map is given a root further up.

use std::path::{Path, PathBuf};

/// What the files are that a map can name.
const ENDINGS: [&str; 15] = [
    "tmx", "tmj", "tsx", "tsj", "tx", "tj", "json", "ldtk", "ldtkl", "png", "jpg", "jpeg", "webp",
    "ase", "aseprite",
];

/// A folder on disk, as one among some assets.
pub struct MapFolder {
    pub root: PathBuf,
    /// Its path from there, with its last `/` unless it is the root itself.
    pub prefix: String,
}

impl MapFolder {
    /// The root is the nearest folder named `assets`. With none, the folder stands in for `own_folder`, which
    /// has the game's own levels, or else the root is the one above it.
    pub fn new(folder: &Path, own_folder: &str) -> Self {
        let folder = folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
        let assets = folder.ancestors().find(|above| above.ends_with("assets"));
        if assets.is_none() && !own_folder.is_empty() {
            let root = folder.ancestors().nth(own_folder.matches('/').count()).unwrap_or(&folder);
            return Self { root: root.to_owned(), prefix: own_folder.to_owned() };
        }
        let root = assets.or(folder.parent()).unwrap_or(&folder);
        let names = folder.strip_prefix(root).into_iter().flatten();
        Self {
            root: root.to_owned(),
            prefix: names.map(|name| format!("{}/", name.display())).collect(),
        }
    }

    /// Whether a file is of a kind that is looked for under the root.
    pub fn covers(path: &str) -> bool {
        path.rsplit_once('.')
            .is_some_and(|(_, own)| ENDINGS.iter().any(|ending| own.eq_ignore_ascii_case(ending)))
    }
}

/// The file of a level that may be a part of one, as `world.ldtk#Level_1` is.
pub fn file_of(level: &Path) -> &Path {
    let text = level.to_str().unwrap_or_default();
    match text.to_ascii_lowercase().rfind(".ldtk#") {
        Some(ending) => Path::new(&text[..ending + ".ldtk".len()]),
        None => level,
    }
}

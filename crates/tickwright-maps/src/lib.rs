//! Maps from Tiled and LDtk, as levels. Games use this crate as `tickwright::maps`.
//!
//! With [`Maps`] in its rules, a game names a map wherever it can name a level. The map's layers become
//! the world's [`Tiles`](tickwright_tiles::Tiles), and its objects spawn classes. A tool can read one
//! with no game, as a [`MapFile`].

mod area;
mod element;
mod files;
mod ldtk;
mod map_file;
mod object;
mod plugin;
mod property;
mod spawning;
mod tiled;

pub use area::Area;
pub use map_file::MapFile;
pub use plugin::{MapObject, Maps};

/// Whatever goes wrong in reading a map has a place in a file.
type Result<T = ()> = std::result::Result<T, tickwright_files::FileError>;

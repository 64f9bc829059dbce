//! The files of Tickwright. Games use them through the `tickwright` crate.
//!
//! - A [`Level`] is a TOML file that says what a simulation starts with. A [`DataFile`] has a table
//!   or a constant, in TOML or CSV.
//! - A [`Save`] is a snapshot that outlives the program, and changes to the game. [`Slots`] keep
//!   them by name.
//! - A [`Replay`] is a whole run. A [`Recording`] writes one, and a [`Playback`] plays and verifies it.
//! - [`user_files`] writes a game's other files as safely, a [`TomlFile`] is one that people edit, and
//!   [`json`] prints state for other tools.

mod chunk;
mod data_file;
mod error;
mod header;
pub mod json;
mod level;
mod mention;
mod replay;
mod save;
mod source_text;
mod text;
mod toml_file;
pub mod user_files;

pub use chunk::Compression;
pub use data_file::DataFile;
pub use error::FileError;
pub use header::Header;
pub use level::{Level, SceneContent, add_custom_property, undot};
pub use mention::Mention;
pub use replay::{Comparison, Desync, Ending, Playback, Recorder, Recording, Replay, Segment};
pub use save::{LockedSave, Save, Slot, Slots, Storage};
pub use source_text::SourceText;
pub use text::read_text;
pub use toml_file::TomlFile;

//! The files of Tickwright. Games use them through the `tickwright` crate.
//!
//! - A [`Level`] is a TOML file that says what a simulation starts with.
//! - A [`Save`] is a snapshot that outlives the program, and changes to the game. [`Slots`] keep
//!   them by name.
//! - A [`Replay`] is a whole run. A [`Recording`] writes one, and a [`Playback`] plays and verifies it.

mod atomic;
mod chunk;
mod error;
mod header;
pub mod json;
mod level;
mod lock;
mod output;
mod replay;
mod save;
mod text;

pub use chunk::Compression;
pub use error::FileError;
pub use header::Header;
pub use level::Level;
pub use replay::{Comparison, Desync, Ending, Playback, Recorder, Recording, Replay, Segment};
pub use save::{Save, Slot, Slots, Storage};
pub use text::read_text;

/// How the other crates read and write a user's files. None of it is part of the API.
#[doc(hidden)]
pub mod __outputs {
    pub use crate::atomic::Readers;
    pub use crate::lock::Lock;
    pub use crate::output::{Output, create_numbered, keep_to_owner, unused};
    pub use crate::save::make_data_folder;
    pub use crate::text::{decode_lossily, read_small_file};
}

/// What `tickwright-net` uses. None of it is part of the API.
#[doc(hidden)]
pub mod __network {
    pub use crate::atomic::{Readers, write_for};
    pub use crate::replay::evidence::*;
    pub use crate::save::LockedSave;
}

/// What `tickwright-engine` uses. None of it is part of the API.
#[doc(hidden)]
pub mod __engine {
    pub use crate::level::for_engine::*;
}

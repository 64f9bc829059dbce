//! The files of Tickwright. Games use them through the `tickwright` crate.
//!
//! A [`Level`] is a TOML file that says what a simulation starts with.

mod error;
mod level;
mod text;

pub use error::FileError;
pub use level::Level;

//! Reading and writing a game's own files on a player's machine, as carefully as saves are.
//!
//! A [`FileKind`] writes a hidden file beside the target, waits for the disk, and renames it into
//! place. So a crash or a full disk leaves the old file or the new one, and a file of another kind is
//! never replaced. [`write_numbered`] replaces nothing at all.
//!
//! ```
//! use tickwright_files::user_files::{FileKind, Readers};
//!
//! const SCORES: FileKind =
//!     FileKind::new("a table of scores", Readers::Usual, |_, start| start.starts_with(b"scores\n"));
//!
//! # let temporary = tempfile::tempdir()?;
//! # let folder = temporary.path();
//! SCORES.write(&folder.join("best.txt"), b"scores\nAda 12\n")?;
//! SCORES.write(&folder.join("best.txt"), b"scores\nAda 15\n")?;
//!
//! std::fs::write(folder.join("diary.txt"), "Dear diary")?;
//! assert!(SCORES.write(&folder.join("diary.txt"), b"scores\n").is_err());
//! # Ok::<(), std::io::Error>(())
//! ```

pub(crate) mod atomic;
mod kind;
pub(crate) mod lock;
pub(crate) mod numbered;

pub use atomic::Readers;
pub use kind::FileKind;
pub use numbered::{NextPart, write_numbered};

pub use crate::save::{data_folder, make_data_folder};
pub use crate::text::{DecodedText, read_bytes};

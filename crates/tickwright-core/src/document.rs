//! State as a document, written and read a part at a time, for a file format of your own.
//!
//! A document has the shape of a [`Value`](crate::Value): scalars, lists and maps. A `Value` takes ten
//! to twenty times the memory of its text, so a format that holds whole worlds does without one:
//!
//! - To write, implement [`Sink`], and pass it to [`Snapshot::write_document`](crate::Snapshot::write_document).
//! - To read, implement [`Tree`], and pass it to [`Snapshot::read_document`](crate::Snapshot::read_document),
//!   or to [`from_tree`] for a single value.
//!
//! Saves in JSON are written and read this way. This sink only lists the keys that it is given:
//!
//! ```
//! use tickwright_core::document::Sink;
//! use tickwright_core::*;
//!
//! struct Keys(Vec<String>);
//!
//! impl Sink for Keys {
//!     fn key(&mut self, key: &str) -> Result {
//!         self.0.push(key.to_owned());
//!         Ok(())
//!     }
//!     fn scalar(&mut self, _: Value) -> Result { Ok(()) }
//!     fn open_list(&mut self) -> Result { Ok(()) }
//!     fn open_map(&mut self) -> Result { Ok(()) }
//!     fn close(&mut self) -> Result { Ok(()) }
//! }
//!
//! let mut sim = Simulation::new("meadow", TickRate::hz(60), Rules::new())?;
//! let mut keys = Keys(Vec::new());
//! sim.snapshot().write_document(&mut keys)?;
//! assert_eq!(keys.0[..3], ["version", "name", "tick"]);
//! # Ok::<(), Error>(())
//! ```

pub use crate::state::{DataSource, DataType, Expected, Form, Sink, Tree, from_tree};

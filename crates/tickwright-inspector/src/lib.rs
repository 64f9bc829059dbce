//! Tickwright's inspector: entities and their fields, and a timeline to go back along. Games use it as
//! `tickwright::inspector`.
//!
//! It needs a [`Session`](tickwright_session::Session) and an egui `Ui`, and knows nothing of any game
//! or renderer. Tickwright's own window has one already. In another engine, show it in each frame:
//!
//! ```
//! # use tickwright_core::*;
//! # use tickwright_session::Session;
//! use tickwright_inspector::{Inspector, egui};
//!
//! # let mut session = Session::alone(Simulation::new("yard", TickRate::hz(60), Rules::new())?);
//! # let context = egui::Context::default();
//! let mut inspector = Inspector::new();
//! inspector.open();
//!
//! # let mut output =
//! context.run_ui(egui::RawInput::default(), |ui| inspector.show(ui, &mut session));
//! # output.textures_delta.clear();
//! # Ok::<(), Error>(())
//! ```

mod changes;
mod details;
mod entities;
mod events;
mod fields;
mod inquiry;
mod inspector;
mod network;
mod systems;
mod timeline;
mod widgets;

pub use egui;
pub use inspector::{Extension, Inspector};
pub use widgets::{Graph, HIGHLIGHT, show_rows};

#[allow(clippy::disallowed_types, reason = "ticks and searches are timed from outside the ticks")]
type Instant = web_time::Instant;

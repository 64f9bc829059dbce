//! Flying. An entity is integrated, on rails or landed, and one function of a tick moves it between those:
//! the same for the simulation and for a prediction.

mod airspace;
mod course;
mod crossing;
mod drive;
mod path;
mod schedule;
mod system;
mod verbs;
mod wake;

pub(crate) use course::{Course, Flying, Landed, Rails};
pub(crate) use crossing::chord;
pub use drive::{Drive, Helm, Ship};
pub use path::{Apsis, Leg, Path};
pub(crate) use system::{fly, idle, register};

//! Characters, who walk in the frame that turns with a body.

mod character;
mod stride;
mod verbs;

pub use character::{Character, Gait};
pub(crate) use character::{Stranded, Walker, register};
pub(crate) use stride::{idle, walk};

//! What bears things: terrain, the disks of structures, and coming down on those.

mod approach;
mod level;
mod structure;
mod supports;

pub(crate) use approach::Approach;
pub use structure::Structure;
pub(crate) use structure::{Placed, register};
pub(crate) use supports::Supports;

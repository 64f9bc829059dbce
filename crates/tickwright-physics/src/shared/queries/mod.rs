//! Asking about colliders.
//!
//! These read the components and never the solver. So they see a spawn or a move at once, and work on
//! a client that runs no physics. They subtract places in `f64` first, and so serve both precisions.

mod cast;
mod colliders;
mod outline;
mod solid;

use super::dim;

pub use cast::{Cast, Meeting};
pub use colliders::Colliders;
pub use outline::{CIRCLE_LINES, outlines};
pub use solid::{Placed, Solid};

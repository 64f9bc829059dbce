//! Asking about colliders.
//!
//! These read the components and never the solver. So they see a spawn or a move at once, and work on
//! a client that runs no physics. They subtract places in `f64` first, and so serve both precisions.

mod cast;
mod colliders;
mod outline;
mod solid;
mod triangles;

pub use cast::{Cast, Hit};
pub use colliders::Colliders;
pub use outline::outlines;

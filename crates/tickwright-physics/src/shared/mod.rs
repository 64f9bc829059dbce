//! All that 2D and 3D have in common. This folder is compiled once for each.
//!
//! `dim` is the dimension that it is compiled for. That has the components, the events, the types
//! `Vector` and `Point`, and the `Tiles`. The folder `solver` is here too, but
//! is compiled once for each precision as well.

pub mod box_tree;
pub mod index;
pub mod outcome;
pub mod placement;
pub mod platforms;
pub mod queries;
pub mod survey;

use super::dim;

//! Paths on grids and meshes, and agents that follow them.

mod no_path;

pub use no_path::NoPath;

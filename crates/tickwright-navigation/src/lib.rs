//! Paths on grids and meshes, and agents that follow them.

#[cfg(feature = "mesh")]
pub mod mesh;
mod no_path;

pub use no_path::NoPath;

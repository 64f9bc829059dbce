//! Tiles as state. Games use this crate as `tickwright::tiles`.
//!
//! Maps write these types, and paths, 2D physics and scenes read them, so none of those needs another.

mod layout;
mod shape;
mod terrain;

pub use layout::{GridLayout, Plane};
pub use shape::{TileOutline, TileOutlines, TileShape};
pub use terrain::{Terrain, Tile};

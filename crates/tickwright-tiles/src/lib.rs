//! Tiles as state. Games use this crate as `tickwright::tiles`.
//!
//! Maps write these types, and paths, 2D physics and scenes read them, so none of those needs another.
//!
//! - A world has one tile map. [`MapData`] makes it, [`Tiles`] reads it, [`EditTiles`] changes it, and
//!   [`MapChanges`] follows it.
//! - Paths read a `Grid<`[`Tile`]`>`, and 2D physics a `Grid<`[`TileShape`]`>`. Both lie where the [`GridLayout`] says.
//!   A map fills those that the rules have, by its properties and the game's [`Footing`].

mod cell;
mod changes;
mod chunks;
mod edit;
mod feeding;
mod layer;
mod layout;
mod map_data;
mod properties;
mod shape;
mod terrain;
mod tile_set;
mod tiles;

pub use cell::{Cell, Flips, Piece, TileId};
pub use changes::MapChanges;
pub use chunks::{CHUNK_SIDE, Chunk};
pub use edit::EditTiles;
pub use feeding::Footing;
pub use layer::{Backdrop, Decoration, Layer, LayerId, LayerKind, Map, RenderOrder, Zone};
pub use layout::{GridLayout, Plane};
pub use map_data::MapData;
pub use properties::{Properties, Property, is_same_name};
pub use shape::{TileOutline, TileOutlines, TileShape};
pub use terrain::{Terrain, Tile};
pub use tile_set::{Fit, Frame, Look, Picture, Rgba, Sheet, TileInfo, TileSet};
pub use tiles::{Bounds, Tiles};

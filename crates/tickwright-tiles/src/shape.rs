//! What of a tile is solid, for 2D physics.

use tickwright_core::State;
use tickwright_core::math::Vec2;

/// A cell of the grid that 2D physics collides with. The grid lies where the
/// [`GridLayout`](crate::GridLayout) says.
#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[state(name = "tiles::TileShape")]
pub enum TileShape {
    /// Nothing.
    #[default]
    Empty,
    /// All of the tile.
    Full,
    /// Its top edge, which stops only what comes down on it.
    OneWay,
    /// The outline with this index in [`TileOutlines`], such as a slope.
    Outline(u16),
}

/// A resource with the outlines that [`TileShape::Outline`] names.
#[derive(State, Clone, Debug, Default, PartialEq)]
#[state(name = "tiles::TileOutlines")]
pub struct TileOutlines(pub Vec<TileOutline>);

/// The solid part of a tile that is neither empty nor full.
#[derive(State, Clone, Debug, Default, PartialEq)]
#[state(name = "tiles::TileOutline")]
pub struct TileOutline {
    /// Polygons, which need not be convex, with their corners in either order. The tile's lower left
    /// corner is (0, 0), and its upper right is (1, 1).
    pub polygons: Vec<Vec<Vec2>>,
    /// Whether they stop only what comes down on them.
    pub is_one_way: bool,
}

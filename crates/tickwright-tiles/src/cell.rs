//! What a layer has in one place.

use tickwright_core::State;
use tickwright_core::math::Vec2;

/// One tile of one of the map's tile sets.
#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[state(name = "tiles::TileId")]
pub struct TileId {
    /// Which of the map's sets.
    pub set: u16,
    /// Which of that set's tiles. In a sheet they count along the rows, from the top left.
    pub index: u32,
}

/// How a tile is mirrored. The diagonal flip is made first.
#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[state(name = "tiles::Flips")]
pub struct Flips {
    /// Left and right change places.
    pub horizontal: bool,
    /// Top and bottom do.
    pub vertical: bool,
    /// The top right and the bottom left corners do, and so the width and the height.
    pub diagonal: bool,
}

impl Flips {
    /// As the tile was drawn.
    pub const NONE: Self = Self { horizontal: false, vertical: false, diagonal: false };

    /// Where a point of the tile comes to be. Both are from (0, 0) at the lower left to (1, 1) at the upper right.
    pub fn apply(self, point: Vec2) -> Vec2 {
        self.mirror(self.transpose(point))
    }

    /// The other way: which point of the tile is shown at this one.
    pub fn undo(self, point: Vec2) -> Vec2 {
        self.transpose(self.mirror(point))
    }

    pub(crate) fn all() -> impl Iterator<Item = Self> {
        (0..8).map(|bits| Self {
            horizontal: bits & 1 != 0,
            vertical: bits & 2 != 0,
            diagonal: bits & 4 != 0,
        })
    }

    fn transpose(self, point: Vec2) -> Vec2 {
        if self.diagonal { Vec2::new(1.0 - point.y, 1.0 - point.x) } else { point }
    }

    fn mirror(self, point: Vec2) -> Vec2 {
        let x = if self.horizontal { 1.0 - point.x } else { point.x };
        let y = if self.vertical { 1.0 - point.y } else { point.y };
        Vec2::new(x, y)
    }
}

/// A tile as it is laid in a cell. Most cells have one, with no offset.
#[derive(State, Clone, Copy, Debug, PartialEq)]
#[state(name = "tiles::Piece")]
#[non_exhaustive]
pub struct Piece {
    /// Which tile.
    pub tile: TileId,
    /// How it is mirrored.
    pub flips: Flips,
    /// How far it is moved to the right and up, in pixels.
    pub offset: Vec2,
    /// From 0 to 1.
    pub opacity: f32,
    /// Where pieces of one layer overlap, even from different cells, the higher is in front.
    pub depth: u16,
}

impl Piece {
    /// A tile in its cell's own place.
    pub fn new(tile: TileId, flips: Flips) -> Self {
        Self { tile, flips, offset: Vec2::ZERO, opacity: 1.0, depth: 0 }
    }
}

/// The pieces of a cell that is more than a tile and its flips, from the back to the front.
#[derive(State, Clone, Debug, PartialEq)]
#[state(name = "tiles::Stack")]
pub struct Stack(pub Vec<Piece>);

/// What a layer has in one place: nothing, a tile with its flips, or a stack of tiles.
/// [`Tiles::pieces`](crate::Tiles::pieces) says which. A [`TileId`] converts to one.
// The bits, from the top: three flips, nine of the set's number plus one, and twenty of the index.
// Where there is no set, the index is a stack's number plus one.
#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[state(name = "tiles::Cell")]
pub struct Cell(u32);

const INDEX_BITS: u32 = 20;
const INDEX_MASK: u32 = (1 << INDEX_BITS) - 1;
const SET_MASK: u32 = (1 << 9) - 1;
const DIAGONAL: u32 = 1 << 29;
const VERTICAL: u32 = 1 << 30;
const HORIZONTAL: u32 = 1 << 31;

/// The most tile sets in a map, tiles in a set, and different stacks. Each leaves one number over,
/// which a [`TileId`] that does not fit in a cell is given, so that it is never taken for another.
pub(crate) const MOST_SETS: usize = SET_MASK as usize - 1;
pub(crate) const MOST_TILES: u32 = INDEX_MASK;
pub(crate) const MOST_STACKS: usize = INDEX_MASK as usize;

impl Cell {
    /// Nothing.
    pub const EMPTY: Self = Self(0);

    /// A tile that may be mirrored.
    pub fn new(tile: TileId, flips: Flips) -> Self {
        let set = (u32::from(tile.set) + 1).min(SET_MASK);
        let flag = |is_set: bool, bit: u32| if is_set { bit } else { 0 };
        let flips = flag(flips.horizontal, HORIZONTAL)
            | flag(flips.vertical, VERTICAL)
            | flag(flips.diagonal, DIAGONAL);
        Self(flips | set << INDEX_BITS | tile.index.min(INDEX_MASK))
    }

    /// Whether it has nothing.
    pub fn is_empty(self) -> bool {
        self == Self::EMPTY
    }

    pub(crate) fn of_stack(number: usize) -> Self {
        debug_assert!(number < MOST_STACKS);
        Self(number as u32 + 1)
    }

    /// Its tile, unless it is empty or a stack.
    #[inline]
    pub(crate) fn sole_piece(self) -> Option<Piece> {
        let set = (self.0 >> INDEX_BITS & SET_MASK).checked_sub(1)?;
        let flips = Flips {
            horizontal: self.0 & HORIZONTAL != 0,
            vertical: self.0 & VERTICAL != 0,
            diagonal: self.0 & DIAGONAL != 0,
        };
        Some(Piece::new(TileId { set: set as u16, index: self.0 & INDEX_MASK }, flips))
    }

    #[inline]
    pub(crate) fn stack_number(self) -> Option<usize> {
        (1..=INDEX_MASK).contains(&self.0).then(|| self.0 as usize - 1)
    }
}

impl From<TileId> for Cell {
    fn from(tile: TileId) -> Self {
        Self::new(tile, Flips::NONE)
    }
}

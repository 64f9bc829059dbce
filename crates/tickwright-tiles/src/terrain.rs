//! How hard a tile is to cross, for paths.

use tickwright_core::State;

/// A cell of a game's `Grid` that says how hard it is to cross.
pub trait Terrain: State {
    /// How many times as much it costs as open ground does, or 0 if it cannot be crossed.
    fn cost(&self) -> u8;
}

/// A [`Terrain`] that is nothing but its cost.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
#[state(name = "navigation::Tile")]
pub struct Tile {
    /// From 1 for open ground up, or 0 for a wall.
    pub cost: u8,
}

impl Tile {
    /// Open ground, which is the default.
    pub const FLOOR: Self = Self { cost: 1 };
    /// What cannot be crossed or seen through.
    pub const WALL: Self = Self { cost: 0 };
}

impl Default for Tile {
    fn default() -> Self {
        Self::FLOOR
    }
}

impl Terrain for Tile {
    fn cost(&self) -> u8 {
        self.cost
    }
}

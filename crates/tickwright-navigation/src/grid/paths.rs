//! The derived data that follows a grid of tiles.

use std::marker::PhantomData;
use std::ops::Deref;

use tickwright_core::math::UVec2;
use tickwright_core::{Changes, Cursor, Derivation, Error, ErrorKind, Grid, Res, Result, World};

use super::map::TileMap;
use crate::{GridLayout, Terrain, Tile};

/// The most columns or rows.
const MOST_TILES_EACH_WAY: u32 = 8192;

/// The [`TileMap`] of a world's grid of `T`. A system reads it as `Derived<GridPaths>`, and a bot or a
/// front with `World::with_derived`. A tile that changes costs only as much as it affects.
pub struct GridPaths<T: Terrain = Tile> {
    map: TileMap,
    marker: PhantomData<fn() -> T>,
}

impl<T: Terrain> Default for GridPaths<T> {
    fn default() -> Self {
        let map = TileMap::new(GridLayout::default(), UVec2::ZERO, std::iter::empty());
        Self { map, marker: PhantomData }
    }
}

impl<T: Terrain> Deref for GridPaths<T> {
    type Target = TileMap;

    #[inline]
    fn deref(&self) -> &TileMap {
        &self.map
    }
}

impl<T: Terrain> Derivation for GridPaths<T> {
    fn sources() -> Cursor {
        Cursor::new().follow::<Grid<T>>().follow::<Res<GridLayout>>()
    }

    fn update(&mut self, world: &World, changes: &Changes) -> Result {
        let grid = world.grid::<T>()?;
        let size = grid.size();
        let layout = world.resource::<GridLayout>().copied().unwrap_or_default();
        let changed = changes.changed::<Grid<T>>();
        let is_same_map = size == self.map.size() && layout == *self.map.layout();
        if !is_same_map || changed.len() > size.element_product() as usize / 4 {
            layout.check()?;
            check_size(size)?;
            self.map = TileMap::new(layout, size, grid.iter().map(T::cost));
            return Ok(());
        }
        let tile = |index: usize| UVec2::new(index as u32 % size.x, index as u32 / size.x);
        let changed = Vec::from_iter(changed.map(tile));
        self.map.patch(&changed, |tile| grid.get(tile.x, tile.y).map_or(0, T::cost));
        Ok(())
    }
}

fn check_size(size: UVec2) -> Result {
    if size.max_element() <= MOST_TILES_EACH_WAY {
        return Ok(());
    }
    let UVec2 { x, y } = size;
    let message = format_args!(
        "paths are found on up to {MOST_TILES_EACH_WAY} tiles each way, and the grid has {x} by {y}"
    );
    Err(Error::new(ErrorKind::Limit, message))
}

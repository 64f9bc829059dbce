//! Keeping the grids of paths and of 2D physics in step with the map.
//!
//! A cell of those grids is worked out from all that lies over it, in any layer, cut to its square. So
//! layers with other cell sizes or with offsets, large tiles and free shapes all take the one path.

mod extent;
mod footing;
mod polygon;
mod rulings;
mod survey;

use tickwright_core::math::{DVec2, IVec2, UVec2};
use tickwright_core::{Error, ErrorKind, Result, State, World};

pub use footing::Footing;
use polygon::Rect;
use rulings::LayerRuling;
pub(crate) use rulings::Rulings;
use survey::{Shape, Survey};

use crate::{Cell, GridLayout, LayerId, TileOutline, TileOutlines, TileShape, Tiles};

/// Gives the grids that the rules have the size of a new map, and fills them.
pub(crate) fn start(world: &mut World) -> Result {
    let (rulings, seen) = world.derived_and_world::<Rulings>()?;
    if !rulings.feeds_anything() {
        return Ok(());
    }
    let tiles = Tiles::of(seen)?;
    let counting = tiles.layers().filter(|(id, _)| has_cells_that_count(&tiles, rulings, *id));
    let finest =
        counting.fold(tiles.map().cell_size(), |finest, (_, layer)| finest.min(layer.cell_size));
    let needed = extent::needed(&tiles, rulings)?;
    extent::reset(world, needed, finest.min_element())?;
    refresh_all(world)
}

/// Makes the grids reach a cell that is about to be set.
pub(crate) fn before_cell(world: &mut World, id: LayerId, at: IVec2, cell: Cell) -> Result {
    /// So that a wall which is built outwards does not have all worked out anew for each of its cells.
    const SPARE_UNITS: f64 = 16.0;

    let (rulings, seen) = world.derived_and_world::<Rulings>()?;
    let Some(needed) = extent::beyond_map(&Tiles::of(seen)?, rulings, id, at, cell)? else {
        return Ok(());
    };
    if extent::covered(world)?.covers(needed) {
        return Ok(());
    }
    refresh_with(world, needed.grown(SPARE_UNITS))
}

/// Works out all of the grids anew, after making them cover a rectangle as well.
fn refresh_with(world: &mut World, needed: Rect) -> Result {
    let covered = extent::covered(world)?;
    if !covered.covers(needed) {
        let tile_size = world.resource::<GridLayout>()?.tile_size;
        extent::reset(world, covered.and(needed), tile_size)?;
    }
    refresh_all(world)
}

/// Catches up with a cell that has gone from one thing to another.
pub(crate) fn after_cell(world: &mut World, id: LayerId, at: IVec2, change: [Cell; 2]) -> Result {
    let (rulings, seen) = world.derived_and_world::<Rulings>()?;
    let tiles = Tiles::of(seen)?;
    let Some((layer, ruling)) = tiles.layer(id).zip(rulings.layer(id)) else { return Ok(()) };
    if !change.iter().any(|cell| counts(&tiles, rulings, &ruling, *cell)) {
        return Ok(());
    }
    let region = ruling.reach.moved(layer.corner(at));
    refresh(world, region)
}

/// Edits a layer, and catches up if that has moved what is solid, or changed its mind.
pub(crate) fn around_layer_edit(
    world: &mut World,
    id: LayerId,
    edit: impl FnOnce(&mut World) -> Result,
) -> Result {
    let before = Stance::of(world, id)?;
    edit(world)?;
    let after = Stance::of(world, id)?;
    if before == after {
        return Ok(());
    }
    let (rulings, seen) = world.derived_and_world::<Rulings>()?;
    let is_only_moved = before.ruling == after.ruling;
    if is_only_moved && !has_cells_that_count(&Tiles::of(seen)?, rulings, id) {
        return Ok(());
    }
    let needed = extent::needed(&Tiles::of(seen)?, rulings)?;
    refresh_with(world, needed)
}

/// All of a layer that the grids depend on, but for its cells.
#[derive(PartialEq)]
struct Stance {
    ruling: Option<footing::Ruling>,
    place: Option<[DVec2; 2]>,
}

impl Stance {
    fn of(world: &mut World, id: LayerId) -> Result<Self> {
        let (rulings, world) = world.derived_and_world::<Rulings>()?;
        let ruling = rulings.layer(id).map(|layer| layer.ruling);
        let place = Tiles::of(world)?.layer(id).map(|layer| [layer.origin, layer.cell_size]);
        Ok(Self { ruling, place })
    }
}

fn counts(tiles: &Tiles<'_>, rulings: &Rulings, layer: &LayerRuling, cell: Cell) -> bool {
    tiles.pieces(cell).any(|piece| !rulings.tile(layer, piece.tile).is_silent())
}

fn has_cells_that_count(tiles: &Tiles<'_>, rulings: &Rulings, id: LayerId) -> bool {
    let Some(layer) = rulings.layer(id).filter(|layer| rulings.may_count(layer)) else {
        return false;
    };
    tiles.cells(id).any(|(_, cell)| counts(tiles, rulings, &layer, cell))
}

fn refresh_all(world: &mut World) -> Result {
    refresh(world, Rect { low: DVec2::NEG_INFINITY, high: DVec2::INFINITY })
}

/// Works out anew each cell of the grids that overlaps a region.
fn refresh(world: &mut World, region: Rect) -> Result {
    /// So many cells are surveyed between writes, since the world cannot be read and written at once.
    const BATCH: usize = 16;

    let Rulings { has_paths, has_collision, .. } = *world.derived::<Rulings>()?;
    let covered = extent::covered(world)?;
    let size = DVec2::splat(world.resource::<GridLayout>()?.tile_size);
    let mut cells = region.within(covered).cells(covered.low, size).peekable();
    while cells.peek().is_some() {
        let (rulings, seen) = world.derived_and_world::<Rulings>()?;
        let tiles = Tiles::of(seen)?;
        let square = |at: IVec2| {
            Rect { low: DVec2::ZERO, high: size }.moved(covered.low + at.as_dvec2() * size)
        };
        let batch: [_; BATCH] = std::array::from_fn(|_| {
            cells.next().map(|at| (at, Survey::of(square(at), &tiles, rulings)))
        });

        for (at, survey) in batch.into_iter().flatten() {
            if has_paths {
                write(world, at, survey.terrain())?;
            }
            if has_collision {
                let shape = match survey.into_shape() {
                    Shape::Plain(shape) => shape,
                    Shape::Outline(outline) => TileShape::Outline(number_of(world, outline)?),
                };
                write(world, at, shape)?;
            }
        }
    }
    Ok(())
}

/// A cell that is right already is not written, and so wakes nothing that follows it.
fn write<T: State + PartialEq>(world: &mut World, at: IVec2, value: T) -> Result {
    let UVec2 { x, y } = at.as_uvec2();
    if world.grid::<T>()?.get(x, y) != Some(&value)
        && let Some(cell) = world.grid_mut::<T>()?.get_mut(x, y)
    {
        *cell = value;
    }
    Ok(())
}

fn number_of(world: &mut World, outline: TileOutline) -> Result<u16> {
    let TileOutlines(known) = world.resource()?;
    let number = known.iter().position(|known| *known == outline).unwrap_or(known.len());
    let is_new = number == known.len();
    let number = u16::try_from(number).map_err(|_| {
        Error::new(
            ErrorKind::Limit,
            "the map is over the limit of 65,536 different outlines of cells",
        )
    })?;
    if is_new {
        world.resource_mut::<TileOutlines>()?.0.push(outline);
    }
    Ok(number)
}

//! How far the grids reach: over the map, and over all that is solid outside it.

use tickwright_core::math::{DVec2, IVec2, UVec2};
use tickwright_core::{Error, ErrorKind, Result, World};

use super::polygon::Rect;
use super::rulings::Rulings;
use crate::{Cell, GridLayout, LayerId, Tile, TileOutlines, TileShape, Tiles};

/// The most columns or rows of a grid that is fed.
pub const MOST_EACH_WAY: u32 = 8192;

/// What the grids have to cover. It is an error if a tile that cannot be ruled on is painted.
pub fn needed(tiles: &Tiles<'_>, rulings: &Rulings) -> Result<Rect> {
    let mut needed = Rect { low: DVec2::ZERO, high: tiles.map().extent() };
    for (id, _) in tiles.layers() {
        if rulings.layer(id).is_some_and(|layer| rulings.may_count(&layer)) {
            for (at, cell) in tiles.cells(id) {
                needed =
                    beyond_map(tiles, rulings, id, at, cell)?.map_or(needed, |own| needed.and(own));
            }
        }
    }
    for (number, zone) in tiles.zones().enumerate() {
        if rulings.zone(number, zone).firmness.is_some() {
            needed = zone.polygons.iter().flatten().copied().fold(needed, Rect::with);
        }
    }
    Ok(needed)
}

/// What a cell can make solid, if it is wholly outside the map. One that only juts out is cut off at the edge,
/// so that a layer's offset does not move the grids.
pub fn beyond_map(
    tiles: &Tiles<'_>,
    rulings: &Rulings,
    id: LayerId,
    at: IVec2,
    cell: Cell,
) -> Result<Option<Rect>> {
    let Some((layer, ruling)) = tiles.layer(id).zip(rulings.layer(id)) else { return Ok(None) };
    tiles.pieces(cell).try_for_each(|piece| rulings.check(piece.tile))?;
    let map = Rect { low: DVec2::ZERO, high: tiles.map().extent() };
    let own = Rect { low: DVec2::ZERO, high: layer.cell_size }.moved(layer.corner(at));
    let is_firm =
        || tiles.pieces(cell).any(|piece| rulings.tile(&ruling, piece.tile).firmness.is_some());
    Ok((!own.overlaps(map) && is_firm()).then(|| ruling.reach.moved(layer.corner(at))))
}

/// What the grids cover now.
pub fn covered(world: &World) -> Result<Rect> {
    let GridLayout { origin, tile_size, .. } = *world.resource()?;
    let size = world.grid::<Tile>().map(|paths| paths.size());
    let size = size.or_else(|_| world.grid::<TileShape>().map(|shapes| shapes.size()))?;
    Ok(Rect { low: DVec2::ZERO, high: size.as_dvec2() * tile_size }.moved(origin.truncate()))
}

/// Makes the grids blank, with cells of this size that cover a rectangle. The map's corner is a cell's.
pub fn reset(world: &mut World, rect: Rect, tile_size: f64) -> Result {
    // Adding zero takes the sign from a negative one.
    let first = (rect.low / tile_size + 1e-6).floor() + 0.0;
    let size = ((rect.high / tile_size - 1e-6).ceil() - first).as_uvec2();
    check_size(size)?;

    let diagonals = world.resource::<GridLayout>().map_or(true, |layout| layout.diagonals);
    let origin = (first * tile_size).extend(0.0);
    let layout = GridLayout { origin, tile_size, diagonals, ..GridLayout::XY };
    layout.check()?;
    world.insert_resource(layout)?;
    let Rulings { has_paths, has_collision, .. } = *world.derived::<Rulings>()?;
    if has_paths {
        world.reset_grid(size, |_, _| Tile::FLOOR)?;
    }
    if has_collision {
        world.insert_resource(TileOutlines::default())?;
        world.reset_grid(size, |_, _| TileShape::Empty)?;
    }
    Ok(())
}

fn check_size(size: UVec2) -> Result {
    if size.max_element() <= MOST_EACH_WAY {
        return Ok(());
    }
    let UVec2 { x, y } = size;
    let message = format_args!(
        "the map needs a grid of {x} by {y} for paths and collision, and the limit is {MOST_EACH_WAY} each way"
    );
    Err(Error::new(ErrorKind::Limit, message))
}

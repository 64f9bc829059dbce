//! What is read straight from a world's grid.

use tickwright_core::math::{self, DVec2, UVec2};
use tickwright_core::{Entity, Field, Result, World};
use tickwright_tiles::{TileOutlines, TileShape};

use super::chunk::tiles_between;
use super::settings::Frame;
use super::{TileMaterial, Tiles};
use crate::physics2d::index::Bounds;
use crate::physics2d::outcome::{Impact, TileTouch, emit};
use crate::physics2d::{Contacts, Sensor, TileContactBegan, TileContactEnded};

impl Tiles {
    /// Adds bytes that change whenever the tiles in a box do. A sleeper's entry has them, and so an
    /// edit under it is a change to it, which wakes it.
    pub fn summarise(world: &World, within: &Bounds, out: &mut Vec<u8>) {
        let frame = Frame::of(world);
        let outlines = world.resource::<TileOutlines>().map_or(&[][..], |outlines| &outlines.0);
        let start = out.len();
        for (tile, shape) in filled_within(world, within) {
            (tile, shape).encode(out);
            if let TileShape::Outline(index) = shape
                && let Some(outline) = outlines.get(usize::from(index))
            {
                outline.encode(out);
            }
        }
        if out.len() > start {
            (frame.origin, frame.tile_size).encode(out);
            world.resource::<TileMaterial>().ok().copied().encode(out);
        }
    }

    /// Has a collider that reports say whether it touches tiles, and emits the change.
    pub fn report(world: &mut World, collider: Entity, touch: TileTouch) -> Result {
        let impact = match touch {
            TileTouch::Unchanged => return Ok(()),
            TileTouch::Apart => None,
            TileTouch::At(impact) => Some(impact),
        };
        if !note_touch(world, collider, impact.is_some()) {
            return Ok(());
        }
        let Some(Impact { point, normal, speed }) = impact else {
            return emit(world, collider, None, TileContactEnded { collider });
        };
        // Just under the surface, a floor is nearer than the wall beside it.
        let under = point - normal.as_dvec2() * Frame::of(world).tile_size / 16.0;
        let tile = nearest_filled(world, under).unwrap_or_default();
        emit(world, collider, None, TileContactBegan { collider, tile, point, normal, speed })
    }
}

/// Says whether it is news. Only then is the component written.
fn note_touch(world: &mut World, collider: Entity, touches: bool) -> bool {
    let flag = match (world.get::<Sensor>(collider), world.get::<Contacts>(collider)) {
        (Some(sensor), _) if sensor.touches_tiles != touches => {
            world.get_mut::<Sensor>(collider).map(|sensor| &mut sensor.touches_tiles)
        }
        (None, Some(contacts)) if contacts.touches_tiles != touches => {
            world.get_mut::<Contacts>(collider).map(|contacts| &mut contacts.touches_tiles)
        }
        _ => None,
    };
    let Some(flag) = flag else { return false };
    *flag = touches;
    true
}

fn nearest_filled(world: &World, point: DVec2) -> Option<UVec2> {
    let in_tiles = Frame::of(world).in_tiles(point);
    let distance = |tile: &UVec2| in_tiles.distance(tile.as_dvec2() + 0.5);
    let at = Bounds { low: point, high: point };
    let near = filled_within(world, &at).map(|(tile, _)| tile);
    near.min_by(|one, other| math::total_cmp(distance(one), distance(other)))
}

/// The tiles that are not empty and may reach into a box.
fn filled_within(world: &World, within: &Bounds) -> impl Iterator<Item = (UVec2, TileShape)> {
    let grid = world.grid::<TileShape>().ok();
    let size = grid.as_ref().map_or(UVec2::ZERO, |grid| grid.size());
    let [low, high] = Frame::of(world).tiles_within(within, size);
    let with_shape = move |tile: UVec2| Some((tile, *grid.as_ref()?.get(tile.x, tile.y)?));
    tiles_between(low, high).filter_map(with_shape).filter(|(_, shape)| *shape != TileShape::Empty)
}

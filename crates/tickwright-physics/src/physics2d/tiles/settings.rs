//! All that the pieces are made from besides the grid's cells.

use tickwright_core::math::{self, DVec2, DVec3, UVec2};
use tickwright_core::{Field, State, World};
use tickwright_tiles::{GridLayout, TileOutline, TileOutlines};
use twox_hash::XxHash3_64;

use crate::limits::{self, Checked};
use crate::physics2d::index::Bounds;
use crate::physics2d::{Collider, Points, Shape, polygons};

/// In tiles. How far an outline can reach outside its tile, as those that are drawn by hand do.
const MOST_OVERHANG: f32 = 1.0;

/// A resource with what the tiles are made of. Its fields are those of a [`Collider`], with the same defaults.
#[derive(State, Clone, Copy, Debug, PartialEq)]
#[state(name = "physics2d::TileMaterial")]
pub struct TileMaterial {
    /// 0 is ice.
    pub friction: f32,
    /// How much speed a bounce keeps.
    pub restitution: f32,
    /// The groups that the tiles are in.
    pub groups: u32,
    /// The groups that they meet.
    pub meets: u32,
}

impl Default for TileMaterial {
    fn default() -> Self {
        let Collider { friction, restitution, groups, meets, .. } = Collider::default();
        Self { friction, restitution, groups, meets }
    }
}

impl TileMaterial {
    pub(super) fn collider(self, shape: Shape) -> Collider {
        let Self { friction, restitution, groups, meets } = self;
        Collider { friction, restitution, groups, meets, ..Collider::new(shape) }
    }
}

/// Where the tiles are. They lie in XY, whatever plane the layout gives to paths.
#[derive(Clone, Copy, Default)]
pub struct Frame {
    pub origin: DVec3,
    pub tile_size: f64,
    /// In tiles. No outline reaches further outside its own.
    overhang: f32,
}

impl Frame {
    pub fn of(world: &World) -> Self {
        let GridLayout { origin, tile_size, .. } = *world.resource().unwrap_or(&GridLayout::XY);
        Self { origin, tile_size, overhang: MOST_OVERHANG }
    }

    pub fn in_tiles(&self, point: DVec2) -> DVec2 {
        (point - self.origin.truncate()) / self.tile_size
    }

    pub fn in_world(&self, in_tiles: DVec2) -> DVec2 {
        self.origin.truncate() + in_tiles * self.tile_size
    }

    /// Around all that the tiles from `low` up to `high` could fill, with any outlines.
    pub fn bounds_of(&self, low: UVec2, high: UVec2) -> Bounds {
        let bounds = Bounds { low: self.in_world(low.into()), high: self.in_world(high.into()) };
        bounds.loosened(f64::from(MOST_OVERHANG) * self.tile_size)
    }

    /// The range of the tiles of a grid that may reach into a box.
    pub fn tiles_within(&self, bounds: &Bounds, size: UVec2) -> [UVec2; 2] {
        let Bounds { low, high } = bounds.loosened(f64::from(self.overhang) * self.tile_size);
        [self.in_tiles(low), self.in_tiles(high) + 1.0].map(|corner| corner.as_uvec2().min(size))
    }
}

/// An outline, cut into convex polygons.
pub struct Outline {
    pub parts: Vec<Points>,
    pub is_one_way: bool,
}

#[derive(Default)]
pub struct Settings {
    /// In tiles.
    pub size: UVec2,
    pub frame: Frame,
    pub material: TileMaterial,
    outlines: Vec<Checked<Outline>>,
    /// Why all tiles are left out.
    pub problem: Option<String>,
    pub digest: u64,
}

impl Settings {
    pub fn of(world: &World, size: UVec2) -> Self {
        let frame = Frame::of(world);
        let material = world.resource::<TileMaterial>().copied().unwrap_or_default();
        let outlines = world.resource::<TileOutlines>().cloned().unwrap_or_default();
        let mut bytes = (size, frame.origin, frame.tile_size, material).to_bytes();
        outlines.encode(&mut bytes);
        let outlines = Vec::from_iter(outlines.0.iter().map(cut_up));
        let parts = outlines.iter().flatten().flat_map(|outline| &outline.parts);
        let overhangs = parts
            .flat_map(|part| part.iter())
            .map(|corner| (*corner - 0.5).abs().max_element() - 0.5);
        Self {
            size,
            frame: Frame { overhang: overhangs.fold(0.0, math::max), ..frame },
            material,
            outlines,
            problem: check(frame, material).err(),
            digest: XxHash3_64::oneshot(&bytes),
        }
    }

    pub fn outline(&self, index: u16) -> Checked<&Outline> {
        let count = self.outlines.len();
        match self.outlines.get(usize::from(index)) {
            Some(Ok(outline)) => Ok(outline),
            Some(Err(problem)) => Err(format!("outline {index} of `TileOutlines`: {problem}")),
            None => Err(format!("a tile has outline {index}, but `TileOutlines` has only {count}")),
        }
    }
}

fn check(frame: Frame, material: TileMaterial) -> Checked {
    let of_layout = |problem| format!("the `GridLayout`: {problem}");
    limits::point("origin", frame.origin).map_err(of_layout)?;
    limits::size("tile size", frame.tile_size as f32).map_err(of_layout)?;
    material
        .collider(Shape::default())
        .check()
        .map_err(|problem| format!("the `TileMaterial`: {problem}"))
}

fn cut_up(outline: &TileOutline) -> Checked<Outline> {
    let mut parts = Vec::new();
    for polygon in &outline.polygons {
        let is_near = |part: f32| (-MOST_OVERHANG..=1.0 + MOST_OVERHANG).contains(&part);
        if let Some(stray) = polygon.iter().find(|corner| !is_near(corner.x) || !is_near(corner.y))
        {
            return Err(format!("its corners must be within a tile of its own, not at {stray}"));
        }
        parts.extend(polygons::convex_parts(polygon)?.into_iter().map(Points::from));
    }
    Ok(Outline { parts, is_one_way: outline.is_one_way })
}

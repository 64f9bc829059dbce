//! A collider as the bake sees it.

use std::collections::BTreeMap;

use tickwright_core::math::{self, DVec2, DVec3, Transform};
use tickwright_core::{Entity, Field, Result, World};
use tickwright_physics::{Body, BodyKind, Character, Collider, Sensor, Shape};

use super::too_large;
use crate::Agent;
use crate::mesh::Door;
use crate::mesh::settings::Settings;
use crate::mesh::tiling::{Rect, TileKey, from_above};

/// How many times the triangles of one mesh may be in a tile, in all.
const MOST_TRIANGLES_IN_TILES: u64 = 1 << 24;

pub type Triangle = [DVec3; 3];

/// All that the bake reads of an entity.
pub struct Source {
    entity: Entity,
    collider: Collider,
    place: Transform,
    is_door: bool,
}

impl Source {
    /// There is none for what is not baked.
    pub fn of(world: &World, entity: Entity, settings: &Settings) -> Option<Self> {
        let is_door = world.get::<Door>(entity).is_some();
        let collider = world.get::<Collider>(entity);
        let is_baked =
            |own: &Collider| own.groups & settings.groups != 0 && is_fixed(world, entity);
        if !is_door && !collider.is_some_and(is_baked) {
            return None;
        }
        let above = world.lineage(entity).skip(1).filter_map(|own| world.get::<Transform>(own));
        let place = above.fold(*world.get::<Transform>(entity)?, |below, above| *above * below);
        Some(Self { entity, collider: collider.cloned().unwrap_or_default(), place, is_door })
    }

    /// All pass this that have a source, or would with a `Transform`.
    pub fn may_be_one(world: &World, entity: Entity) -> bool {
        world.get::<Door>(entity).is_some()
            || (world.get::<Collider>(entity).is_some() && is_fixed(world, entity))
    }

    /// Whether the two bake to the same bits.
    pub fn is_same(&self, other: &Self) -> bool {
        self.entity == other.entity
            && self.is_door == other.is_door
            && self.place.same(&other.place)
            && self.collider.offset.same(&other.collider.offset)
            && self.collider.shape.same(&other.collider.shape)
    }

    /// Whether a place is well inside it. One on its face is not, and a mesh is only its walls.
    pub fn holds(&self, place: DVec3, settings: &Settings) -> bool {
        /// In cells.
        const DEPTH: f64 = 0.05;
        if self.is_door || matches!(self.collider.shape, Shape::Mesh(_)) {
            return false;
        }
        // The other shapes are convex.
        let triangles = self.triangles(settings);
        let middle = triangles.as_flattened().iter().sum::<DVec3>() / (3 * triangles.len()) as f64;
        triangles.iter().all(|&[a, b, c]| {
            let Some(normal) = (b - a).cross(c - a).try_normalize() else { return true };
            let inwards = if normal.dot(middle - a) < 0.0 { -normal } else { normal };
            inwards.dot(place - a) > DEPTH
        })
    }

    fn triangles(&self, settings: &Settings) -> Vec<Triangle> {
        let mut triangles = self.collider.triangles(&self.place);
        for corner in triangles.as_flattened_mut() {
            *corner = settings.in_cells(*corner);
        }
        triangles
    }
}

/// Whether its collider is solid, and is part of nothing that moves or opens.
fn is_fixed(world: &World, entity: Entity) -> bool {
    let moves = |own: Entity| {
        world.get::<Body>(own).is_some_and(|body| body.kind != BodyKind::Fixed)
            || world.get::<Character>(own).is_some()
            || world.get::<Agent>(own).is_some()
            || world.get::<Door>(own).is_some()
    };
    !world.lineage(entity).any(moves) && world.get::<Sensor>(entity).is_none()
}

/// A fixed collider or a door, measured in cells.
pub struct Solid {
    pub source: Source,
    pub min: DVec3,
    pub max: DVec3,
    /// The cells of the tiles that it matters to.
    pub influence: Rect,
    /// Only a mesh keeps its triangles. Those of a convex shape are few, and quick to make again.
    mesh: Option<TiledTriangles>,
}

struct TiledTriangles {
    triangles: Vec<Triangle>,
    by_tile: BTreeMap<TileKey, Vec<u32>>,
}

impl Solid {
    /// There is none for what physics leaves out, and for what is out of bounds.
    pub fn new(source: Source, settings: &Settings) -> Result<Option<Self>> {
        let triangles = source.triangles(settings);
        if triangles.is_empty() {
            return Ok(None);
        }
        let [min, max] = box_around(triangles.as_flattened());
        let influence = influence_of([min, max], settings);
        if influence.tile_count() == 0 {
            return Ok(None);
        }
        let mesh = match source.collider.shape {
            Shape::Mesh(_) => Some(TiledTriangles::new(triangles, settings)?),
            _ => None,
        };
        Ok(Some(Self { source, min, max, influence, mesh }))
    }

    /// Its entity, if it is a door.
    pub fn door(&self) -> Option<Entity> {
        self.source.is_door.then_some(self.source.entity)
    }

    /// Whether it has an inside. A mesh is only its walls.
    pub fn is_convex(&self) -> bool {
        self.mesh.is_none()
    }

    /// At least those of its triangles that matter to a tile.
    pub fn triangles_for(&self, tile: TileKey, settings: &Settings) -> Vec<Triangle> {
        let Some(mesh) = &self.mesh else { return self.source.triangles(settings) };
        let indices = mesh.by_tile.get(&tile).into_iter().flatten();
        indices.map(|index| mesh.triangles[*index as usize]).collect()
    }

    /// Whether a place is in the box around it.
    pub fn surrounds(&self, place: DVec3) -> bool {
        self.min.cmple(place).all() && place.cmple(self.max).all()
    }
}

impl TiledTriangles {
    fn new(triangles: Vec<Triangle>, settings: &Settings) -> Result<Self> {
        let influence = |triangle: &Triangle| influence_of(box_around(triangle), settings);
        let counts = triangles.iter().map(|triangle| influence(triangle).tile_count());
        if counts.fold(0, u64::saturating_add) > MOST_TRIANGLES_IN_TILES {
            return Err(too_large("a mesh's triangles cover too many tiles", settings));
        }
        let mut by_tile = BTreeMap::<_, Vec<u32>>::new();
        for (index, triangle) in (0..).zip(&triangles) {
            for tile in influence(triangle).tiles() {
                by_tile.entry(tile).or_default().push(index);
            }
        }
        Ok(Self { triangles, by_tile })
    }
}

/// The least and the greatest corner.
pub fn box_around(points: &[DVec3]) -> [DVec3; 2] {
    let mut min = DVec3::INFINITY;
    let mut max = DVec3::NEG_INFINITY;
    for point in points {
        for axis in 0..3 {
            min[axis] = math::min(min[axis], point[axis]);
            max[axis] = math::max(max[axis], point[axis]);
        }
    }
    [min, max]
}

fn influence_of(corners: [DVec3; 2], settings: &Settings) -> Rect {
    let [min, max]: [DVec2; 2] = corners.map(from_above);
    Rect::around(min, max).grown(settings.margin()).within(settings.bounds)
}

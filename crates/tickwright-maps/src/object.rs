//! An object of Tiled's or an entity of LDtk's, in the world's terms.

use tickwright_core::math::{self, DVec2, Quat, Vec2};
use tickwright_tiles::{Decoration, Flips, LayerId, MapData, Properties, TileId, TileInfo, Zone};

use crate::element::Place;
use crate::property::{CustomProperty, flatten};
use crate::{Area, Result};

/// How thick a solid line is, in units.
const LINE_THICKNESS: f32 = 0.125;

/// The most objects in a map, and about the most bytes in them all.
const MOST_OBJECTS: usize = 1 << 18;
const MOST_BYTES: usize = 256 << 20;

/// A map's objects so far.
#[derive(Default)]
pub struct Objects {
    pub list: Vec<Object>,
    /// Each object has a copy of what its template and its tile say, so this can be far more than their files' size.
    bytes: usize,
}

impl Objects {
    pub fn push(&mut self, object: Object, map: &MapData) -> Result {
        /// About what a frame of a tile's animation takes in the path of a sprite's sheet.
        const FRAME_BYTES: usize = 32;

        let info = object.tile_info(map);
        let outline_points: usize = info.iter().flat_map(|info| &info.outline).map(Vec::len).sum();
        self.bytes += info.map_or(0, |info| info.animation.len()) * FRAME_BYTES;
        let points = match &object.area {
            Area::Polygon(points) | Area::Polyline(points) => points.len(),
            _ => 0,
        };
        self.bytes += (points + outline_points) * size_of::<DVec2>();
        self.bytes += object.name.len() + object.class.len();
        self.bytes +=
            object.properties.iter().map(|property| property.place.byte_count()).sum::<usize>();
        if self.list.len() == MOST_OBJECTS || self.bytes > MOST_BYTES {
            let most_bytes = MOST_BYTES >> 20;
            let cause = format_args!(
                "a map is over the limit of {MOST_OBJECTS} objects, with {most_bytes} MiB in them all"
            );
            return Err(object.place.blame(cause));
        }
        self.list.push(object);
        Ok(())
    }
}

#[derive(Clone)]
pub struct Object {
    /// What other objects' properties know it by.
    pub key: String,
    pub name: String,
    pub class: String,
    pub tags: Vec<String>,
    pub layer: LayerId,
    /// The middle of its rectangle, or the point that those of its polygon count from.
    pub position: DVec2,
    /// In radians, anticlockwise.
    pub angle: f64,
    pub area: Area,
    pub tile: Option<ObjectTile>,
    pub is_visible: bool,
    /// Of two with one name, the later counts.
    pub properties: Vec<CustomProperty>,
    pub place: Place,
}

/// The tile that an object looks like.
#[derive(Clone, Copy)]
pub struct ObjectTile {
    pub tile: TileId,
    pub flips: Flips,
    /// In units.
    pub size: Vec2,
    /// From the object's middle to its own.
    pub offset: Vec2,
    pub opacity: f32,
}

impl Object {
    pub fn rotation(&self) -> Quat {
        let half = self.angle / 2.0;
        Quat::from_xyzw(0.0, 0.0, math::sin(half) as f32, math::cos(half) as f32)
    }

    fn in_world(&self, point: Vec2) -> DVec2 {
        self.position + turn(point.as_dvec2(), self.angle)
    }

    pub fn tile_info<'m>(&self, map: &'m MapData) -> Option<&'m TileInfo> {
        let TileId { set, index } = self.tile?.tile;
        map.tile_sets().get(usize::from(set))?.tiles.get(&index)
    }

    /// The polygons of its tile's outline, around its position.
    pub fn tile_outline(&self, map: &MapData) -> Vec<Vec<Vec2>> {
        let Some(ObjectTile { flips, size, .. }) = self.tile else { return Vec::new() };
        let info = self.tile_info(map);
        let place = |polygon: &Vec<Vec2>| {
            polygon.iter().map(|point| (flips.apply(*point) - 0.5) * size).collect()
        };
        info.iter().flat_map(|info| &info.outline).map(place).collect()
    }

    /// How it is drawn if no entity stands for it.
    pub fn decoration(&self, map: &MapData) -> Option<Decoration> {
        let ObjectTile { tile, flips, size, offset, opacity } =
            self.tile.filter(|_| self.is_visible)?;
        let corner =
            self.in_world(offset - size / 2.0) - map.layers()[usize::from(self.layer.0)].origin;
        let mut decoration = Decoration::new(self.layer, tile, corner, size);
        decoration.flips = flips;
        decoration.angle = self.angle as f32;
        decoration.opacity = opacity;
        Some(decoration)
    }

    /// What may be solid of it, if no entity stands for it.
    pub fn zone(&self, map: &MapData) -> Option<Zone> {
        let outline = self.tile_outline(map);
        let is_outline = !outline.is_empty();
        let polygons = if is_outline { outline } else { self.area.polygons(LINE_THICKNESS) };
        if polygons.is_empty() {
            return None;
        }
        let place =
            |polygon: Vec<Vec2>| polygon.into_iter().map(|point| self.in_world(point)).collect();
        let mut zone = Zone::new(self.layer, polygons.into_iter().map(place).collect());
        zone.name = if self.class.is_empty() { &self.name } else { &self.class }.clone();
        zone.properties = flatten(Properties::default(), &self.properties);
        zone.is_outline = is_outline;
        Some(zone)
    }
}

/// Turns a vector from +X towards +Y.
pub fn turn(vector: DVec2, angle: f64) -> DVec2 {
    DVec2::new(math::cos(angle), math::sin(angle)).rotate(vector)
}

//! Finding the tile that a ray meets.

use tickwright_core::math::{DMat2, DVec2, IVec2, UVec2};
use tickwright_tiles::{LayerId, TileId};

use super::LayerCopy;
use super::drawing::Lighting;
use crate::preparation::View;
use crate::sprites::Sprites;
use crate::sprites::pick::LEAST_OPACITY;
use crate::{Ray, Scene};

/// The topmost tile along a ray.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TilePick {
    /// The layer that it is in.
    pub layer: LayerId,
    /// Its column and row there.
    pub cell: IVec2,
    /// Which tile it is.
    pub tile: TileId,
}

/// Tile maps.
impl Scene {
    /// The topmost tile that a ray meets, as the map is shown. It passes through clear pixels, hidden layers
    /// and sprites.
    pub fn pick_tile(&self, ray: Ray) -> Option<TilePick> {
        let direction = ray.direction.try_normalize()?;
        let distance = -ray.origin.z / direction.z;
        if !(distance.is_finite() && (ray.near..=ray.far).contains(&distance)) {
            return None;
        }
        let point = (ray.origin + direction * distance).truncate();
        let (map, view) = (&self.sprites.map, View::of(Some(self), UVec2::ONE));
        let mut layers = map.drawing_order.iter().rev().map(|index| &map.layers[*index]);
        layers.find_map(|copy| self.sprites.pick_in_layer(copy, point - map.origin(copy, &view)))
    }

    /// The least and the greatest corner of the map, if the world has one, for a camera to keep within.
    pub fn map_bounds(&self) -> Option<[DVec2; 2]> {
        self.sprites.map.bounds()
    }
}

impl Sprites {
    /// The point is from the layer's origin.
    fn pick_in_layer(&self, copy: &LayerCopy, point: DVec2) -> Option<TilePick> {
        Lighting::of(&copy.layer, self.sampling)?;
        let range = copy.cells_near(Some([point; 2]), DVec2::ZERO)?;
        let mut topmost: Option<(u16, TilePick)> = None;
        self.map.visit_stamps(copy, range, |cell, stamp| {
            let Some(face) = stamp.face(self.clock.milliseconds()) else { return };
            let [corner, top_right, bottom_left, _] = face.corners;
            let to_face = DMat2::from_cols(top_right - corner, bottom_left - corner).inverse();
            let within = to_face * (point / copy.layer.cell_size - cell.as_dvec2() - corner);
            if within.cmpge(DVec2::ZERO).all()
                && within.cmple(DVec2::ONE).all()
                && face.colour_at(within.as_vec2(), &self.library).w * 255.0 >= LEAST_OPACITY.into()
                && topmost.is_none_or(|(depth, _)| depth <= stamp.depth)
            {
                topmost = Some((stamp.depth, TilePick { layer: copy.id, cell, tile: stamp.tile }));
            }
        });
        topmost.map(|(_, pick)| pick)
    }
}

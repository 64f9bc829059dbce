//! Finding the ground at a place.

use tickwright_core::math::{DVec2, DVec3};

use super::{Face, Location, Surface};
use crate::mesh::bake::TilePolygon;
use crate::mesh::tiling::{Rect, from_above};

/// In cells. A place that was on a polygon's side is still on it after it was rounded to metres.
const SLACK: f64 = 1e-5;
/// How far over its ground a place may be, in agents' heights: the middle of an agent in a high jump.
const HIGHEST: f64 = 3.0;
/// A place is more likely over its ground than beside it, so a drop counts for this share of its length.
const DROP_WEIGHT: f64 = 0.5;

impl Surface {
    /// The ground that an agent at this place stands on, or else the nearest within reach.
    pub fn locate(&self, place: DVec3, is_wanted: impl Fn(&Face) -> bool) -> Option<Location> {
        if !place.is_finite() {
            return None;
        }
        self.underfoot(place, &is_wanted).or_else(|| self.nearest(place, &is_wanted))
    }

    /// Whether a place is on a polygon, or over it by less than an agent's height.
    pub fn is_on(&self, polygon: u32, place: DVec3) -> bool {
        let point = from_above(place);
        let baked = self.baked(polygon);
        baked.shape.holds(point, SLACK) && self.is_standing(place.y - baked.ground.height(point))
    }

    /// Whether what is so far over some ground belongs to that storey. A place on the line between
    /// two cells may have the height of the lower.
    pub fn is_standing(&self, lift: f64) -> bool {
        let settings = &self.settings;
        (-settings.greatest_rise()..settings.agent_height - settings.step_height).contains(&lift)
    }

    fn underfoot(&self, place: DVec3, is_wanted: &impl Fn(&Face) -> bool) -> Option<Location> {
        let point = from_above(place);
        let mut around = self.polygons_around(point, SLACK).map(|(polygon, _)| polygon);
        let polygon = around.find(|own| self.is_on(*own, place) && is_wanted(self.face(*own)))?;
        Some(Location { polygon, point })
    }

    fn nearest(&self, place: DVec3, is_wanted: &impl Fn(&Face) -> bool) -> Option<Location> {
        let settings = &self.settings;
        let lifts = -settings.agent_height / 2.0..=HIGHEST * settings.agent_height;
        let mut best = None;
        let mut least = f64::INFINITY;
        for (polygon, baked) in self.polygons_around(from_above(place), settings.reach()) {
            let point = baked.shape.nearest(from_above(place));
            let aside = point.distance(from_above(place));
            let lift = place.y - baked.ground.height(point);
            let weighted = if lift > 0.0 { lift * DROP_WEIGHT } else { lift };
            let distance = DVec2::new(aside, weighted).length_squared();
            let is_within_reach = aside <= settings.reach() && lifts.contains(&lift);
            if is_within_reach && distance < least && is_wanted(self.face(polygon)) {
                best = Some(Location { polygon, point });
                least = distance;
            }
        }
        best
    }

    /// At least the polygons that are so near a point. Some may come twice.
    fn polygons_around(
        &self,
        point: DVec2,
        reach: f64,
    ) -> impl Iterator<Item = (u32, &TilePolygon)> {
        let cells = Rect::around(point - reach, point + reach);
        let tiles = cells.tiles().filter_map(|key| self.tile_by_key.get(&key));
        tiles.flat_map(move |index| {
            let placed = &self.tiles[*index as usize];
            let numbered =
                |own: u32| (placed.first_polygon + own, &placed.tile.polygons[own as usize]);
            placed.tile.polygons_in(cells).map(numbered)
        })
    }
}

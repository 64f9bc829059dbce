//! Telling the surface of the tiles from the cuts between their pieces.
//!
//! Rapier looks at each piece alone. So what slides along a floor meets the side of the next piece, and what
//! starts up a ramp meets its tip. Such a contact is known by the solid that lies just beyond it.

use tickwright_core::math::{self, DVec2, UVec2, Vec2};
use tickwright_tiles::TileShape;

use super::Tiles;
use super::chunk::{Piece, SIDE};
use crate::physics2d::polygons::sides;
use crate::physics2d::rp;

/// In tiles. How far from a corner the solid is looked for.
const PROBE: f64 = 0.02;
/// In tiles. How far from a side. It is far less, so that the thin end of a gentle slope covers what it lies on.
const CRACK: f64 = 0.001;
/// In radians. Directions that differ by less than this are the same.
const PARALLEL: f64 = 0.003;

impl Tiles {
    /// Whether a contact has a normal that the piece has by itself, but not with the tiles around it.
    /// `points` are the contact's, and `mover` gives the box around what touches the piece.
    pub fn is_seam(
        &self,
        piece: &Piece,
        normal: Vec2,
        points: impl Iterator<Item = Vec2>,
        mover: &dyn Fn() -> rp::Aabb,
    ) -> bool {
        if piece.collider.one_way {
            return false;
        }
        let normal = normal.as_dvec2();
        let faces_it = |[from, to]: &[DVec2; 2]| {
            let along = *to - *from;
            along.dot(normal).abs() < PARALLEL * normal.perp_dot(along)
        };
        let is_covered = match sides(&piece.corners).find(faces_it) {
            Some(side) => self.is_side_covered(side, points, mover),
            None => self.is_corner_covered(piece, normal),
        };
        // What is buried touches nothing but seams, and would fall through the world without them.
        is_covered && !self.is_solid(self.in_tiles(mover().center()))
    }

    /// A side can be partly covered, as a floor is by a wall. It counts if the mover is over any of the rest.
    fn is_side_covered(
        &self,
        [from, to]: [DVec2; 2],
        mut points: impl Iterator<Item = Vec2>,
        mover: &dyn Fn() -> rp::Aabb,
    ) -> bool {
        let (along, length) = (to - from).normalize_and_length();
        let inset = math::min(PROBE, length / 2.0);
        let is_covered_at = |point: Vec2| {
            let distance = (self.in_tiles(point) - from).dot(along).clamp(inset, length - inset);
            self.is_solid(from + along * distance - along.perp() * CRACK)
        };
        points.all(is_covered_at) && mover().vertices().into_iter().all(is_covered_at)
    }

    /// A corner is part of the surface only if nothing next to it reaches further along the normal.
    fn is_corner_covered(&self, piece: &Piece, normal: DVec2) -> bool {
        let by_height =
            |one: &&DVec2, other: &&DVec2| math::total_cmp(one.dot(normal), other.dot(normal));
        let Some(corner) = piece.corners.iter().max_by(by_height) else { return false };
        let lift = normal * PARALLEL;
        let ways = [lift + normal.perp(), lift - normal.perp(), normal];
        ways.into_iter().any(|way| self.is_solid(*corner + way * PROBE))
    }

    /// Whether a point, in tiles, is inside one that stops things from every side.
    fn is_solid(&self, point: DVec2) -> bool {
        if point.min_element() < 0.0 {
            return false;
        }
        let tile: UVec2 = point.as_uvec2();
        match self.chunk(tile / SIDE).map(|chunk| chunk.get(tile % SIDE)) {
            Some(TileShape::Full) => true,
            Some(TileShape::Outline(outline)) => {
                self.settings.outline(outline).is_ok_and(|outline| {
                    let point = point - tile.as_dvec2();
                    let is_left_of = |side: [Vec2; 2]| {
                        let [from, to] = side.map(DVec2::from);
                        (to - from).perp_dot(point - from) >= 0.0
                    };
                    !outline.is_one_way
                        && outline.parts.iter().any(|part| sides(part).all(is_left_of))
                })
            }
            Some(TileShape::Empty | TileShape::OneWay) | None => false,
        }
    }

    fn in_tiles(&self, point: Vec2) -> DVec2 {
        self.settings.frame.in_tiles(point.into())
    }
}

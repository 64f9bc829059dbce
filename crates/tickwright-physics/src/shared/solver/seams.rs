//! Telling the edge of a collider from a seam in a floor.
//!
//! Rapier looks at each pair of colliders alone. So what crosses from one tile to the next meets the
//! second's edge, though the first lies flush against it, and hops or trips.

use super::dim::Tiles;
use super::engine::Engine;
use super::hooks::{Hooks, Side};
use super::one_way::is_one_way;
use super::rapier::parry::bounding_volume::BoundingVolume;
use super::rapier::parry::partitioning::Bvh;
use super::rapier::pipeline::ModifiableManifold;
use super::stand_ins::is_loose;
use super::{entity_of, rp};

/// In metres. A gap or a step of no more than this is a seam.
const FLUSH: rp::Real = 0.002;
/// In radians. Directions that differ by less than this are the same.
const PARALLEL: rp::Real = 0.002;
/// In radians. Parry keeps a contact's normal while its bodies turn by up to a degree.
const STALE_NORMAL: rp::Real = 0.03;
/// In metres a second.
const STILL: rp::Real = 0.01;

/// The boxes of the fixed and the kinematic colliders. Rapier's own tree is lent out while the hooks run.
///
/// Nothing is taken out of it, and whoever reads it checks what it gives. So one that is built anew
/// from the colliders gives the same answers.
#[derive(Clone, Default)]
pub struct Scenery {
    colliders: Bvh,
    /// The solid pieces of tiles are many, and are seldom looked for.
    pieces: Bvh,
}

impl Scenery {
    /// Takes note of where a collider is, unless it is dynamic.
    pub fn place(
        &mut self,
        handle: rp::ColliderHandle,
        collider: &rp::Collider,
        bodies: &rp::RigidBodySet,
    ) {
        if let Some(bounds) = bounds_of(collider, bodies) {
            let tree =
                if is_solid_piece(collider) { &mut self.pieces } else { &mut self.colliders };
            tree.insert(bounds, handle.into_raw_parts().0);
        }
    }

    /// The indices of the colliders in a box that may have a seam with one. One may come twice.
    fn beside<'a>(
        &'a self,
        collider: &rp::Collider,
        within: &'a rp::Aabb,
    ) -> impl Iterator<Item = u32> {
        let has_pieces = !self.pieces.is_empty() && !is_solid_piece(collider);
        let pieces = has_pieces.then(|| self.pieces.intersect_aabb(within));
        self.colliders.intersect_aabb(within).chain(pieces.into_iter().flatten())
    }

    /// Whether it is a piece of tiles, and there is nothing else for it to have a seam with.
    fn is_among_tiles(&self, collider: &rp::Collider) -> bool {
        is_solid_piece(collider) && self.colliders.is_empty()
    }
}

impl Engine {
    /// A platform that is by itself has none, and its riders keep their contacts from step to step.
    pub fn may_have_seams(&self, handle: rp::ColliderHandle) -> bool {
        let collider = &self.colliders[handle];
        let Some(body) = collider.parent().map(|body| &self.bodies[body]) else { return true };
        if !body.is_kinematic() || is_loose(body) {
            return body.is_fixed();
        }
        collider.shape().as_composite_shape().is_some() || !self.neighbours(handle).is_empty()
    }

    /// Fits a collider that has been put somewhere, and the platforms that are beside it.
    pub fn fit_with_neighbours(&mut self, handle: rp::ColliderHandle) {
        self.fit_collider(handle);
        for neighbour in self.neighbours(handle) {
            let body = self.colliders[neighbour].parent();
            if body.is_some_and(|body| self.bodies[body].is_kinematic()) {
                self.fit_collider(neighbour);
            }
        }
    }

    /// The scenery whose boxes are flush with a piece's own, in order. The tree's order is not state.
    fn neighbours(&self, handle: rp::ColliderHandle) -> Vec<rp::ColliderHandle> {
        let Some(own) = bounds_of(&self.colliders[handle], &self.bodies) else { return Vec::new() };
        let around = own.loosened(FLUSH);
        let mut neighbours = Vec::new();
        for index in self.scenery.beside(&self.colliders[handle], &around) {
            let Some((collider, other)) = self.colliders.get_unknown_gen(index) else { continue };
            let bounds = bounds_of(collider, &self.bodies);
            if other != handle && bounds.is_some_and(|bounds| bounds.intersects(&around)) {
                neighbours.push(other);
            }
        }
        neighbours.sort_by_key(|neighbour| neighbour.into_raw_parts());
        neighbours
    }
}

/// The box around a collider, unless it is dynamic.
fn bounds_of(collider: &rp::Collider, bodies: &rp::RigidBodySet) -> Option<rp::Aabb> {
    let pose = match collider.parent().zip(collider.position_wrt_parent()) {
        Some((body, _)) if is_loose(&bodies[body]) => return None,
        Some((body, local)) => bodies[body].position() * local,
        None => *collider.position(),
    };
    Some(collider.shape().compute_aabb(&pose))
}

impl Hooks<'_> {
    /// Whether these contacts are with an edge that a neighbouring collider covers.
    pub fn is_at_seam(
        &self,
        [first, second]: [Side<'_>; 2],
        manifold: &ModifiableManifold<'_>,
        bodies: &rp::RigidBodySet,
        colliders: &rp::ColliderSet,
    ) -> bool {
        let is_first_the_tile = second.is_dynamic();
        if first.is_dynamic() == is_first_the_tile {
            return false;
        }
        let (tile, mover, normal) = if is_first_the_tile {
            (first, second, *manifold.normal)
        } else {
            (second, first, -*manifold.normal)
        };
        if self.scenery.is_among_tiles(tile.collider) {
            return false;
        }
        let on_tile = |contact: &rp::SolverContact| {
            if is_first_the_tile { contact.anchor1 } else { contact.anchor2 }
        };
        let points = manifold.solver_contacts.iter().map(on_tile);
        let middle = points.clone().sum::<rp::Vector>() / points.len() as rp::Real;

        // Nearly all contacts are of something that lies on level ground, or is leaving.
        let velocity = mover.body.map_or(rp::Vector::ZERO, rp::RigidBody::linvel);
        let closing = (tile.velocity_at(middle) - velocity).dot(normal);
        let is_level = is_parallel(normal, -self.gravity.normalize_or_zero());
        if closing < -STILL || (closing < STILL && is_level) {
            return false;
        }

        let edge = Edge { tile: tile.collider, mover: mover.collider, normal, middle };
        let covers = |neighbour: &rp::Collider| edge.is_covered_by(neighbour, points.clone());
        let around = rp::Aabb::from_half_extents(middle, rp::Vector::splat(2.0 * FLUSH));
        let near = self.scenery.beside(tile.collider, &around);
        near.filter_map(|index| colliders.get_unknown_gen(index)).any(|(neighbour, _)| {
            neighbour.parent().is_none_or(|body| !is_loose(&bodies[body])) && covers(neighbour)
        })
    }
}

/// Where something touches a tile.
struct Edge<'a> {
    tile: &'a rp::Collider,
    mover: &'a rp::Collider,
    /// Out of the tile.
    normal: rp::Vector,
    /// Of the points of contact.
    middle: rp::Vector,
}

impl Edge<'_> {
    /// A mesh can be its own neighbour, as when it is made of many boxes.
    fn is_covered_by(
        &self,
        neighbour: &rp::Collider,
        points: impl Iterator<Item = rp::Vector> + Clone,
    ) -> bool {
        let is_itself = std::ptr::eq(neighbour, self.tile);
        if (is_itself && neighbour.shape().as_composite_shape().is_none())
            || (is_solid_piece(neighbour) && is_solid_piece(self.tile))
            || neighbour.is_sensor()
            || !neighbour.collision_groups().test(self.mover.collision_groups())
            || offset_from(neighbour, self.middle).length() > FLUSH
        {
            return false;
        }
        // A mesh's contacts with its own floor must not pass for a seam, since nothing else holds the mover up.
        let least_tilt = if is_itself { STALE_NORMAL } else { PARALLEL };
        // The middle of a long body may be beyond the neighbour, so a nearer point is tried too.
        let inwards = self.mover.compute_aabb().center() - self.middle;
        [inwards, inwards.clamp_length_max(0.1)].into_iter().any(|reach| {
            let above_floor = offset_from(neighbour, self.middle + reach);
            let Some(up) = above_floor.try_normalize() else { return false };
            let floor = self.middle + reach - above_floor;
            // Whichever is nearest to the mover keeps its contact, so something always holds it up.
            above_floor.length() < reach.length()
                && up.distance(self.normal) >= least_tilt
                && points.clone().all(|point| (point - floor).dot(up) <= FLUSH)
                && self.stays_below(floor, up)
        })
    }

    /// Whether the tile goes on no higher than a plane, as a wall or a ramp does not.
    fn stays_below(&self, floor: rp::Vector, up: rp::Vector) -> bool {
        const BEYOND: rp::Real = 0.01;
        const ABOVE: rp::Real = 0.02;
        let Some(back) = self.normal.reject_from_normalized(up).try_normalize() else {
            return false;
        };
        let on_floor = self.middle - up * (self.middle - floor).dot(up);
        let above_tile = offset_from(self.tile, on_floor - back * BEYOND + up * ABOVE);
        above_tile.dot(up) >= ABOVE - FLUSH && above_tile.dot(back) <= PARALLEL * ABOVE
    }
}

/// The seams between two of these are known from the grid.
fn is_solid_piece(collider: &rp::Collider) -> bool {
    Tiles::is_piece(entity_of(collider.user_data)) && !is_one_way(collider)
}

/// To a point from the nearest point of a collider. It is zero inside.
fn offset_from(collider: &rp::Collider, point: rp::Vector) -> rp::Vector {
    // In the collider's own frame, the direction is not rounded by a far place.
    let local = collider.position().inverse_transform_point(point);
    collider.rotation() * (local - collider.shape().project_local_point(local, true).point)
}

fn is_parallel(one: rp::Vector, other: rp::Vector) -> bool {
    one.distance(other) < PARALLEL
}

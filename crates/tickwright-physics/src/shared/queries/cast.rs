//! Sending a ray or a shape along a line.

use super::dim::rapier::parry::query::{QueryDispatcher, ShapeCastOptions};
use tickwright_core::math::{self, Transform};
use tickwright_core::{Entity, World};

use super::dim::single::specifics::dispatcher;
use super::dim::{AXES, Collider, Colliders, Hit, Point, Vector, flat, rp};
use super::solid::{Placed, Solid};
use crate::limits;

/// Where a cast met a solid.
pub struct Meeting {
    pub distance: f32,
    pub point: Point,
    pub normal: Vector,
}

/// A ray or a moving shape, and what it may hit. [`Colliders`] answers it.
///
/// One with no direction, a number that is not finite or a shape that is not valid hits nothing.
#[derive(Clone)]
#[must_use]
pub struct Cast {
    /// There is none if it was given nonsense.
    path: Option<Path>,
    groups: u32,
    ignored: Option<Entity>,
    hits_sensors: bool,
}

#[derive(Clone)]
struct Path {
    origin: Point,
    direction: Vector,
    length: f32,
    /// What travels, unless that is a point, and the box around it from the origin.
    shape: Option<Placed>,
    reach: rp::Aabb,
}

impl Path {
    fn new(origin: Point, direction: Vector, length: f32, shape: Option<Placed>) -> Option<Self> {
        limits::point("origin", origin).ok()?;
        let direction = direction.try_normalize()?;
        let reach = shape.as_ref().map_or(rp::Aabb::new(Vector::ZERO, Vector::ZERO), Placed::reach);
        (length >= 0.0).then_some(Self { origin, direction, length, shape, reach })
    }

    /// The distance, point and normal of its meeting with a shape, if it sets out from `start`.
    fn meet(&self, target: &Placed, start: Point, length: f32) -> Option<(f32, Point, Vector)> {
        let pose = target.pose_from(start);
        let Some(own) = &self.shape else {
            let ray = rp::Ray::new(Vector::ZERO, self.direction);
            let hit = target.shape.cast_ray_and_get_normal(&pose, &ray, length, true)?;
            let point = start + Point::from(ray.point_at(hit.time_of_impact));
            return Some((hit.time_of_impact, point, hit.normal));
        };
        let hit = dispatcher::ours_then_rapiers().cast_shapes(
            &pose.inv_mul(&own.pose_from(flat(own.origin))),
            pose.rotation.inverse() * self.direction,
            &*target.shape,
            &*own.shape,
            ShapeCastOptions::with_max_time_of_impact(length),
        );
        let hit = hit.ok()??;
        let point = start + Point::from(pose * hit.witness1);
        Some((hit.time_of_impact, point, pose.rotation * hit.normal1))
    }
}

impl Cast {
    /// A ray that goes at most `distance` metres, which may be infinite.
    pub fn ray(origin: Point, direction: Vector, distance: f32) -> Self {
        Self::along(Path::new(origin, direction, distance, None))
    }

    /// A collider's shape that sets out from a transform, and goes at most `distance` metres without
    /// turning. With a distance of zero it finds what it overlaps.
    pub fn shape(collider: &Collider, from: &Transform, direction: Vector, distance: f32) -> Self {
        let shape = Placed::new(collider, from);
        Self::along(
            shape.and_then(|shape| Path::new(flat(shape.origin), direction, distance, Some(shape))),
        )
    }

    fn along(path: Option<Path>) -> Self {
        Self { path, groups: u32::MAX, ignored: None, hits_sensors: false }
    }

    /// Hits only the colliders that are in one of these groups.
    pub fn meets(self, groups: u32) -> Self {
        Self { groups, ..self }
    }

    /// Passes through this collider, or through all those of this body.
    pub fn ignoring(self, entity: Entity) -> Self {
        Self { ignored: Some(entity), ..self }
    }

    /// Hits sensors too.
    pub fn with_sensors(self) -> Self {
        Self { hits_sensors: true, ..self }
    }

    /// What [`Colliders::first`] would give, for code that can only read the
    /// world. It reads a [second copy](World::with_derived) of the colliders.
    pub fn first_in(&self, world: &World) -> Option<Hit> {
        world.with_derived(|colliders: &Colliders| colliders.first(self)).ok()?
    }

    /// Tries one entity's collider as if it were at this transform in the world, such as where a
    /// lagging player saw it.
    pub fn against(&self, entity: Entity, collider: &Collider, at: &Transform) -> Option<Hit> {
        self.hit(&Solid::new(entity, collider, at)?)
    }

    /// How far it goes before it could touch what is in a box. That is never less for a smaller box
    /// inside it, even by rounding, so the shape of a tree of boxes cannot change an answer.
    pub(crate) fn distance_to(&self, bounds: &rp::Aabb) -> Option<f32> {
        let path = self.path.as_ref()?;
        let low = Point::from(bounds.mins) - Point::from(path.reach.maxs) - path.origin;
        let high = Point::from(bounds.maxs) - Point::from(path.reach.mins) - path.origin;
        let mut entry = 0.0;
        let mut exit = f64::from(path.length);
        for axis in 0..AXES {
            let pace = f64::from(path.direction[axis]);
            if pace != 0.0 {
                let (near, far) = if pace > 0.0 { (low, high) } else { (high, low) };
                entry = math::max(entry, near[axis] / pace);
                exit = math::min(exit, far[axis] / pace);
            } else if low[axis] > 0.0 || high[axis] < 0.0 {
                return None;
            }
        }
        (entry <= exit).then_some(entry as f32)
    }

    pub(crate) fn hit(&self, solid: &Solid) -> Option<Hit> {
        let is_ignored = self.ignored == Some(solid.entity) || self.ignored == Some(solid.body);
        if is_ignored || self.groups & solid.groups == 0 || solid.is_sensor && !self.hits_sensors {
            return None;
        }
        let path = self.path.as_ref()?;
        // Setting out from the edge of the box keeps the numbers small, however long the cast is.
        let skipped = self.distance_to(&solid.bounds)?;
        let start = path.origin + Point::from(path.direction) * f64::from(skipped);
        let (rest, point, normal) = path.meet(&solid.placed, start, path.length - skipped)?;
        let distance = skipped + math::max(rest, 0.0);
        let normal = normal.normalize_or(-path.direction);
        // A shape that is only put somewhere finds all that it overlaps.
        let is_stopped = path.length == 0.0 || solid.stops(path.direction, normal);
        is_stopped.then(|| Hit::new(solid, Meeting { distance, point, normal }))
    }
}

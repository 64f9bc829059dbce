//! A collider as a query sees it.

use tickwright_core::math::{DVec3, Transform};
use tickwright_core::{Entity, World};

use super::dim::box_tree::Leaf;
use super::dim::placement::{self, Placement};
use super::dim::single::solver::one_way::is_from_above;
use super::dim::single::specifics::shapes;
use super::dim::{Collider, Point, Sensor, Vector, facing, flat, narrow, rp};
use crate::limits;

/// A shape somewhere in the world.
#[derive(Clone)]
pub struct Placed {
    pub shape: rp::SharedShape,
    pub origin: DVec3,
    pub rotation: rp::Rotation,
}

impl Placed {
    /// There is none for what the solver would refuse.
    pub fn new(collider: &Collider, transform: &Transform) -> Option<Self> {
        let place = placement::of_shape(collider, transform);
        limits::pose(&place).ok()?;
        let shape = shapes::build(&collider.shape, place.scale).ok()?;
        Some(Self { shape, origin: place.translation, rotation: facing(place.rotation) })
    }

    /// Its pose, with this point as the world's origin.
    pub fn pose_from(&self, point: Point) -> rp::Pose {
        rp::Pose::from_parts(narrow(flat(self.origin) - point), self.rotation)
    }

    /// The box around it, from its own origin.
    pub fn reach(&self) -> rp::Aabb {
        self.shape.compute_aabb(&self.pose_from(flat(self.origin)))
    }
}

#[derive(Clone)]
pub struct Solid {
    pub entity: Entity,
    pub body: Entity,
    pub groups: u32,
    pub is_sensor: bool,
    is_one_way: bool,
    pub placed: Placed,
    /// In the world, and wide enough to cover the rounding of a far place to `f32`.
    pub bounds: rp::Aabb,
}

impl Leaf for Solid {
    fn entity(&self) -> Entity {
        self.entity
    }

    fn bounds(&self) -> rp::Aabb {
        self.bounds
    }
}

impl Solid {
    pub fn new(entity: Entity, collider: &Collider, transform: &Transform) -> Option<Self> {
        let placed = Placed::new(collider, transform)?;
        let reach = placed.reach();
        let origin = narrow(flat(placed.origin));
        let margin =
            (origin.abs() + reach.mins.abs() + reach.maxs.abs()) * 1e-6 + Vector::splat(0.01);
        let bounds = rp::Aabb::new(origin + reach.mins - margin, origin + reach.maxs + margin);
        Some(Self {
            entity,
            body: entity,
            groups: collider.groups,
            is_sensor: false,
            is_one_way: collider.is_one_way(),
            placed,
            bounds,
        })
    }

    pub fn of(world: &World, entity: Entity) -> Option<Self> {
        let collider = world.get::<Collider>(entity)?;
        world.get::<Transform>(entity)?;
        let placement = Placement::of(world, entity);
        Some(Self {
            body: placement.body.unwrap_or(entity),
            is_sensor: world.get::<Sensor>(entity).is_some(),
            ..Self::new(entity, collider, &placement.in_world(world))?
        })
    }

    /// Whether it stops a cast that meets it.
    pub fn stops(&self, direction: Vector, normal: Vector) -> bool {
        !self.is_one_way
            || direction.dot(normal) < 0.0 && is_from_above(self.placed.rotation, normal)
    }

    /// In spawn order.
    pub fn all(world: &World) -> Vec<Self> {
        // Rules that do not know the type have no colliders.
        let Ok(colliders) = world.query::<(), Collider>() else { return Vec::new() };
        colliders.iter().filter_map(|(entity, ())| Self::of(world, entity)).collect()
    }
}

//! A navigation mesh as the ground for agents.

use tickwright_core::math::{DVec2, DVec3, Vec3};
use tickwright_core::{Entity, World};

use super::agent::Goal;
use super::ground::{Ground, Way};
use crate::grid::Footing;
use crate::mesh::{Door, NavMesh, Spot};
use crate::{NoPath, Plane, TileMap};

/// The mesh is baked for one radius, so an agent's own plays no part here.
impl Ground for NavMesh {
    type Spot = Spot;
    const HAS_HEIGHT: bool = true;

    fn plane(&self) -> Plane {
        Plane::Xz
    }

    fn tiles(&self) -> Option<&TileMap> {
        None
    }

    fn footing(_: &Spot) -> Option<&Footing> {
        None
    }

    fn locate_agent(&self, place: DVec3, _: f64) -> Result<Spot, NoPath> {
        self.locate(place).map_err(NoPath::of_start)
    }

    fn locate_goal(&self, goal: Goal, place: DVec3, _: f64) -> Result<Spot, NoPath> {
        match goal {
            Goal::Place(_) => self.locate_outside_solids(place),
            Goal::Entity(_) => self.locate(place),
        }
    }

    fn sides_of(&self, world: &World, goal: Entity, place: DVec3, _: f64) -> Vec<Spot> {
        let Some(door) = world.get::<Door>(goal).and(world.world_transform(goal)) else {
            return Vec::new();
        };
        let ways = [Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z]
            .map(|way| (door.rotation * way).as_dvec3());
        let sides =
            ways.into_iter().filter_map(|way| self.locate(place + way * self.cell_size()).ok());
        sides.collect()
    }

    fn can_jump(&self, from: &Spot, to: DVec3, reach: f64) -> bool {
        let leads_there = |start: DVec3, end: DVec3| {
            end.distance(to) < self.cell_size() && start.distance(from.place) <= reach
        };
        self.links().filter(|link| !link.is_closed).any(|link| {
            leads_there(link.from, link.to) || (link.is_two_way && leads_there(link.to, link.from))
        })
    }

    fn place(spot: &Spot) -> DVec3 {
        spot.place
    }

    fn can_reach(&self, from: &Spot, to: &Spot) -> bool {
        self.can_reach(*from, *to)
    }

    fn search(&self, from: &Spot, to: &Spot) -> Result<Way, NoPath> {
        let path = self.path(from.place, to.place)?;
        Ok(Way { waypoints: path.waypoints, effort: path.effort })
    }

    fn is_clear(&self, from: &Spot, to: DVec3) -> bool {
        self.is_clear(*from, to)
    }

    fn is_shortcut(&self, from: &Spot, to: DVec3) -> bool {
        self.is_clear(*from, to)
    }

    fn slide(&self, from: &Spot, step: DVec2) -> DVec3 {
        self.slide(*from, step).place
    }
}

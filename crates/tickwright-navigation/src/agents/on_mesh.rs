//! A navigation mesh as the ground for agents.

use tickwright_core::math::{DVec2, DVec3};

use super::agent::Goal;
use super::ground::{Ground, Way};
use crate::grid::Footing;
use crate::mesh::{NavMesh, Spot};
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

    fn locate_goal(&self, _: Goal, place: DVec3, _: f64) -> Result<Spot, NoPath> {
        self.locate(place)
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

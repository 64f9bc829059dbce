//! What agents need of a grid or a mesh.

use tickwright_core::math::{DVec2, DVec3};
use tickwright_core::{Entity, World};

use super::agent::Goal;
use crate::grid::Footing;
use crate::{NoPath, Plane, TileMap, Waypoint};

/// What a search has found.
pub struct Way {
    /// From the first after the start, to the goal.
    pub waypoints: Vec<Waypoint>,
    /// What it counts for in the budget.
    pub effort: u32,
}

pub trait Ground {
    /// A place at which an agent of some radius can stand, with whatever finding that has told.
    type Spot: Copy;

    /// Whether a spot has a height. If not, an agent keeps its own.
    const HAS_HEIGHT: bool;

    fn plane(&self) -> Plane;

    /// The same ground, if it has flow fields.
    fn tiles(&self) -> Option<&TileMap>;

    /// The same spot, on that.
    fn footing(spot: &Self::Spot) -> Option<&Footing>;

    /// Where an agent stands. One that is a little way into a wall is put beside it.
    fn locate_agent(&self, place: DVec3, radius: f64) -> Result<Self::Spot, NoPath>;

    /// Where an agent would stand at its goal, which is now at `place`.
    fn locate_goal(&self, goal: Goal, place: DVec3, radius: f64) -> Result<Self::Spot, NoPath>;

    /// The spots on each side of a goal that is a door or is in a wall, from any of which it is reached.
    /// Another goal has none.
    fn sides_of(&self, world: &World, goal: Entity, place: DVec3, radius: f64) -> Vec<Self::Spot>;

    fn place(spot: &Self::Spot) -> DVec3;

    /// It takes no search.
    fn can_reach(&self, from: &Self::Spot, to: &Self::Spot) -> bool;

    fn search(&self, from: &Self::Spot, to: &Self::Spot) -> Result<Way, NoPath>;

    /// Whether an agent can walk straight to a place.
    fn is_clear(&self, from: &Self::Spot, to: DVec3) -> bool;

    /// Whether no way to a place is cheaper than walking straight there.
    fn is_shortcut(&self, from: &Self::Spot, to: DVec3) -> bool;

    /// Whether an open link leads to a place, from within `reach` of a spot.
    fn can_jump(&self, from: &Self::Spot, to: DVec3, reach: f64) -> bool;

    /// Where a step in the plane leads, along any walls.
    fn slide(&self, from: &Self::Spot, step: DVec2) -> DVec3;
}

//! A grid as the ground for agents.

use tickwright_core::math::{self, DVec2, DVec3, IVec2, UVec2};
use tickwright_core::{Entity, World};

use super::graph::{DIRECTIONS, Graph, tiles};
use super::map::TileMap;
use super::sweep;
use crate::Plane;
use crate::agents::{Ground, Way};
use crate::{Goal, NoPath, Waypoint};

/// Half the width of the largest square in a disc, as a share of its radius, and a little less. A disc
/// that touches a wall can still see along it with that.
const INNER_SQUARE: f64 = 0.7;

#[derive(Clone, Copy)]
pub struct Footing {
    /// In the world, at the height of the grid.
    place: DVec3,
    /// The same, counted in tiles, as is the radius.
    in_tiles: DVec2,
    radius: f64,
    /// An open node that is under it, for an agent of this size.
    pub tile: UVec2,
    pub size: u32,
}

impl TileMap {
    /// How many tiles wide an agent is. One that is as wide as a gap, to rounding, fits through.
    #[inline]
    pub(crate) fn agent_size(&self, radius: f64) -> u32 {
        ((2.0 * radius / self.layout().tile_size - 1e-4) as u32).saturating_add(1)
    }

    /// The errors are those of a start.
    #[inline]
    pub(crate) fn footing(&self, place: DVec3, radius: f64) -> Result<Footing, NoPath> {
        let size = self.agent_size(radius);
        let graph = &self.layer(size)?.graph;
        if !place.is_finite() {
            return Err(NoPath::NotFinite);
        }
        let mut in_tiles = self.layout().in_tiles(place);
        if self.graph().node_at(sweep::tile_of(in_tiles)).is_none() {
            return Err(NoPath::StartOffMap);
        }
        let radius =
            (radius / self.layout().tile_size).clamp(sweep::LEAST_RADIUS, graph.half_width());
        let mut tile = sweep::tile_of(in_tiles - graph.half_width() + 0.5);
        if graph.cost_at(tile) == 0 {
            let open = nearest_open(graph, tile, in_tiles).ok_or(NoPath::StartBlocked)?;
            in_tiles = sweep::fit(self.graph(), in_tiles, radius).unwrap_or(graph.centre(open));
            tile = open.as_ivec2();
        }
        let place = self.layout().in_world(in_tiles);
        Ok(Footing { place, in_tiles, radius, tile: tile.as_uvec2(), size })
    }

    /// Whether a step is surely too far from any wall to meet it. That is quicker to tell than a footing.
    #[inline]
    pub(crate) fn has_room(&self, place: DVec3, step: DVec2, radius: f64) -> bool {
        let reach = (step.abs().max_element() + radius) / self.layout().tile_size;
        sweep::has_room(self.graph(), self.layout().in_tiles(place), reach)
    }

    /// Where an agent heads for, to step to a neighbouring tile. That is a tile beyond its middle, so
    /// that a crowd keeps its spread and does not file along the tiles' middles.
    #[inline]
    pub(crate) fn aim_past(&self, from: &Footing, next: UVec2) -> DVec3 {
        let beyond = next.as_dvec2() - from.tile.as_dvec2();
        self.layout().in_world(next.as_dvec2() + f64::from(from.size) / 2.0 + beyond)
    }

    fn is_clear_over(&self, from: &Footing, to: DVec3, most_cost: u8) -> bool {
        let to = self.layout().in_tiles(to);
        // A disc of one tile fits through any gap that the square does. A wider one may not.
        sweep::is_clear(self.graph(), from.in_tiles, to, from.radius * INNER_SQUARE, most_cost)
            && (from.size == 1
                || sweep::misses_corners(self.graph(), from.in_tiles, to, from.radius))
    }
}

/// The open node whose centre is nearest to a place, among those that overlap a closed one or touch it.
fn nearest_open(graph: &Graph, closed: IVec2, place: DVec2) -> Option<UVec2> {
    let reach = graph.agent_size().div_ceil(2);
    let around = tiles(UVec2::splat(2 * reach + 1));
    let around = around.map(|offset| closed + offset.as_ivec2() - reach as i32);
    let open = around.filter(|tile| graph.cost_at(*tile) != 0).map(|tile| tile.as_uvec2());
    let distance = |tile: &UVec2| graph.centre(*tile).distance_squared(place);
    open.min_by(|one, other| math::total_cmp(distance(one), distance(other)))
}

impl Ground for TileMap {
    type Spot = Footing;
    const HAS_HEIGHT: bool = false;

    #[inline]
    fn plane(&self) -> Plane {
        self.layout().plane
    }

    #[inline]
    fn tiles(&self) -> Option<&TileMap> {
        Some(self)
    }

    #[inline]
    fn footing(spot: &Footing) -> Option<&Footing> {
        Some(spot)
    }

    #[inline]
    fn locate_agent(&self, place: DVec3, radius: f64) -> Result<Footing, NoPath> {
        self.footing(place, radius)
    }

    fn locate_goal(&self, goal: Goal, place: DVec3, radius: f64) -> Result<Footing, NoPath> {
        let mut footing = self.footing(place, radius).map_err(NoPath::of_goal)?;
        // An entity may well be partly in a wall, as a lever is. A place there is a mistake.
        let is_in_wall = self.tile_at(place).is_some_and(|tile| self.cost(tile) == 0);
        if is_in_wall && matches!(goal, Goal::Place(_)) {
            return Err(NoPath::GoalBlocked);
        }
        let centre = footing.tile.as_dvec2() + f64::from(footing.size) / 2.0;
        footing.in_tiles =
            sweep::fit(self.graph(), footing.in_tiles, footing.radius).unwrap_or(centre);
        footing.place = self.layout().in_world(footing.in_tiles);
        Ok(footing)
    }

    fn sides_of(&self, _: &World, goal: Entity, place: DVec3, radius: f64) -> Vec<Footing> {
        if self.tile_at(place).is_none_or(|tile| self.cost(tile) != 0) {
            return Vec::new();
        }
        let side = |way: &IVec2| {
            let beside = place + self.plane().raise(way.as_dvec2() * self.layout().tile_size, 0.0);
            self.tile_at(beside).filter(|tile| self.cost(*tile) != 0)?;
            self.locate_goal(Goal::Entity(goal), beside, radius).ok()
        };
        DIRECTIONS[..4].iter().filter_map(side).collect()
    }

    fn can_jump(&self, _: &Footing, _: DVec3, _: f64) -> bool {
        false
    }

    #[inline]
    fn place(spot: &Footing) -> DVec3 {
        spot.place
    }

    #[inline]
    fn can_reach(&self, from: &Footing, to: &Footing) -> bool {
        self.can_reach(from.tile, to.tile, from.size).is_ok()
    }

    fn search(&self, from: &Footing, to: &Footing) -> Result<Way, NoPath> {
        let path = self.path(from.tile, to.tile, from.size)?;
        let mut places = self.smooth(&path);
        // The path is between the middles of tiles, and the agent and its goal are not.
        if !self.is_clear_over(from, places[0], u8::MAX) {
            let middle = from.tile.as_dvec2() + f64::from(from.size) / 2.0;
            places.insert(0, self.layout().in_world(middle));
        }
        places.push(to.place);
        let waypoints = places.into_iter().map(|place| Waypoint { place, is_jump: false });
        Ok(Way { waypoints: waypoints.collect(), effort: path.effort })
    }

    fn is_clear(&self, from: &Footing, to: DVec3) -> bool {
        self.is_clear_over(from, to, u8::MAX)
    }

    fn is_shortcut(&self, from: &Footing, to: DVec3) -> bool {
        self.is_clear_over(from, to, self.graph().cheapest_cost())
    }

    #[inline]
    fn slide(&self, from: &Footing, step: DVec2) -> DVec3 {
        let step = step / self.layout().tile_size;
        self.layout().in_world(sweep::slide(self.graph(), from.in_tiles, step, from.radius))
    }
}

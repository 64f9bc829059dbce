//! What a grid of tiles can be asked.

use std::sync::{Mutex, OnceLock, PoisonError};

use tickwright_core::math::{DVec3, UVec2};

use super::astar::{AStar, GridPath};
use super::field_cache::{FieldCache, FlowField};
use super::graph::{Graph, Node, tiles};
use super::regions::Regions;
use super::sweep;
use crate::GridLayout;
use crate::NoPath;

/// The widest agent, in tiles.
const MOST_AGENT_SIZE: usize = 16;

/// All that is worked out for agents of one size.
pub(super) struct Layer {
    pub graph: Graph,
    pub regions: Regions,
    fields: FieldCache,
}

/// The tiles of a world, as [`GridPaths`](super::GridPaths) has them.
///
/// An agent of `size` 1 stands on one tile. A larger one, of up to 16, covers a square of so many each
/// way, and is said to be on the lowest of them.
pub struct TileMap {
    layout: GridLayout,
    /// For size 1.
    base: Layer,
    /// For each size from 2 up, once it has been asked for.
    wider: [OnceLock<Layer>; MOST_AGENT_SIZE - 1],
    /// There are as many as have ever run at once.
    searches: Mutex<Vec<AStar>>,
}

/// Tiles and places.
impl TileMap {
    /// The number of columns and of rows.
    pub fn size(&self) -> UVec2 {
        self.base.graph.size()
    }

    /// Where the tiles lie.
    #[inline]
    pub fn layout(&self) -> &GridLayout {
        &self.layout
    }

    /// The [cost](crate::Terrain::cost) of a tile. Beyond the edge it is that of a wall.
    pub fn cost(&self, tile: UVec2) -> u8 {
        self.base.graph.cost_at(tile.as_ivec2())
    }

    /// The tile under a place in the world, unless that is off the map.
    pub fn tile_at(&self, place: DVec3) -> Option<UVec2> {
        let tile = sweep::tile_of(self.layout.in_tiles(place));
        (place.is_finite() && self.base.graph.node_at(tile).is_some()).then(|| tile.as_uvec2())
    }

    /// The middle of a tile, in the world.
    pub fn centre_of(&self, tile: UVec2) -> DVec3 {
        self.layout.in_world(self.base.graph.centre(tile))
    }
}

/// Searches.
impl TileMap {
    /// Says why no way leads from one tile to another, if none does. It takes no search.
    pub fn can_reach(&self, from: UVec2, to: UVec2, size: u32) -> Result<(), NoPath> {
        self.layer(size)?.ends(from, to).map(drop)
    }

    /// A cheapest path, by A*.
    pub fn path(&self, from: UVec2, to: UVec2, size: u32) -> Result<GridPath, NoPath> {
        let layer = self.layer(size)?;
        let [start, goal] = layer.ends(from, to)?;
        let searches = || self.searches.lock().unwrap_or_else(PoisonError::into_inner);
        let mut search = searches().pop().unwrap_or_default();
        let path = search.search(&layer.graph, start, goal);
        searches().push(search);
        path.ok_or(NoPath::Unreachable)
    }

    /// The places in the world at which an agent on a path has to turn, and last its goal. It can go
    /// straight from each to the next, at no more than the path's cost.
    pub fn smooth(&self, path: &GridPath) -> Vec<DVec3> {
        let Ok(Layer { graph, .. }) = self.layer(path.agent_size) else { return Vec::new() };
        let turns = sweep::smooth(&self.base.graph, graph, &path.tiles);
        turns.into_iter().map(|tile| self.layout.in_world(graph.centre(tile))).collect()
    }

    /// The way to a goal from everywhere, which is quicker than a path for each of many agents.
    pub fn field(&self, goal: UVec2, size: u32) -> Result<FlowField<'_>, NoPath> {
        let layer = self.layer(size)?;
        let goal = layer.open_node(goal, NoPath::GoalOffMap, NoPath::GoalBlocked)?;
        Ok(layer.fields.lend(&layer.graph, &layer.regions, goal))
    }

    /// The places in the world that a body of one tile passes on its way from one to another: the middle of each
    /// tile after its own, by the goal's [field](Self::field). There are none if it is on the goal's tile, or no way leads there.
    pub fn way(&self, from: DVec3, to: DVec3) -> impl Iterator<Item = DVec3> {
        let mut field = self.tile_at(to).and_then(|goal| self.field(goal, 1).ok());
        let mut tile = self.tile_at(from);
        std::iter::from_fn(move || {
            tile = field.as_mut()?.next(tile?);
            tile.map(|tile| self.centre_of(tile))
        })
    }

    /// Whether a body that reaches `radius` each way can go straight from one place in the world to
    /// another, and touch no wall. With a radius of zero it is a line of sight.
    pub fn is_clear(&self, from: DVec3, to: DVec3, radius: f64) -> bool {
        let [from, to] = [from, to].map(|place| self.layout.in_tiles(place));
        sweep::is_clear(&self.base.graph, from, to, radius / self.layout.tile_size, u8::MAX)
    }

    /// Where a round body comes to that moves by `step`, and slides along the walls that it meets. It
    /// stays where it is if its centre is in a wall, it is over 16 tiles wide, or a number is not finite.
    #[inline]
    pub fn slide(&self, from: DVec3, step: DVec3, radius: f64) -> DVec3 {
        let GridLayout { plane, tile_size, .. } = self.layout;
        let start = self.layout.in_tiles(from);
        let flat_step = plane.flatten(step) / tile_size;
        let radius = radius / tile_size;
        let is_valid =
            start.is_finite() && flat_step.is_finite() && 2.0 * radius <= MOST_AGENT_SIZE as f64;
        if !is_valid {
            return from;
        }
        let end = sweep::slide(&self.base.graph, start, flat_step, radius);
        from + plane.raise((end - start) * tile_size, plane.height(step))
    }

    #[inline]
    pub(super) fn graph(&self) -> &Graph {
        &self.base.graph
    }

    #[inline]
    pub(super) fn layer(&self, size: u32) -> Result<&Layer, NoPath> {
        if self.size().min_element() == 0 {
            return Err(NoPath::EmptyMap);
        }
        let Some(index) = size.checked_sub(2) else { return Ok(&self.base) };
        let wider = self.wider.get(index as usize).ok_or(NoPath::TooWide)?;
        Ok(wider.get_or_init(|| Layer::new(self.base.graph.widened(size))))
    }
}

/// Keeping it up to date.
impl TileMap {
    pub(super) fn new(layout: GridLayout, size: UVec2, costs: impl Iterator<Item = u8>) -> Self {
        let base = Layer::new(Graph::new(size, 1, layout.diagonals, costs));
        Self { layout, base, wider: Default::default(), searches: Mutex::default() }
    }

    /// Takes in the costs of some tiles that may have changed.
    pub(super) fn patch(&mut self, changed: &[UVec2], cost: impl Fn(UVec2) -> u8) {
        self.base.patch(changed.iter().copied(), cost);
        for layer in self.wider.iter_mut().filter_map(OnceLock::get_mut) {
            let size = layer.graph.agent_size();
            let squares_over = |tile: &UVec2| {
                let lowest = tile.saturating_sub(UVec2::splat(size - 1));
                tiles(*tile - lowest + 1).map(move |offset| lowest + offset)
            };
            let cost = |lowest| self.base.graph.cost_of_square(lowest, size);
            layer.patch(changed.iter().flat_map(squares_over), cost);
        }
    }
}

impl Layer {
    fn new(graph: Graph) -> Self {
        Self { regions: Regions::of(&graph), graph, fields: FieldCache::default() }
    }

    fn patch(&mut self, tiles: impl Iterator<Item = UVec2>, cost: impl Fn(UVec2) -> u8) {
        let Self { graph, regions, fields } = self;
        // Past so many nodes, flooding them with care is slower than labelling all afresh.
        let mut allowance = graph.node_count() / 16;
        let mut are_regions_right = true;
        let mut changed = Vec::new();
        for tile in tiles {
            let node = graph.node(tile);
            let was_open = graph.is_open(node);
            let cost = cost(tile);
            if graph.cost(node) == cost {
                continue;
            }
            graph.set_cost(node, cost);
            changed.push(node);
            if !are_regions_right || graph.is_open(node) == was_open {
                continue;
            }
            if was_open {
                are_regions_right = regions.close(graph, node, &mut allowance).is_some();
            } else {
                regions.open(graph, node);
            }
        }
        if !are_regions_right {
            *regions = Regions::of(graph);
        }
        fields.note_changes(graph, &changed);
    }

    /// The nodes of a start and a goal that are connected.
    #[inline]
    fn ends(&self, from: UVec2, to: UVec2) -> Result<[Node; 2], NoPath> {
        let start = self.open_node(from, NoPath::StartOffMap, NoPath::StartBlocked)?;
        let goal = self.open_node(to, NoPath::GoalOffMap, NoPath::GoalBlocked)?;
        if !self.regions.are_connected(start, goal) {
            return Err(NoPath::Unreachable);
        }
        Ok([start, goal])
    }

    #[inline]
    fn open_node(
        &self,
        tile: UVec2,
        if_off_map: NoPath,
        if_closed: NoPath,
    ) -> Result<Node, NoPath> {
        let node = self.graph.node_at(tile.as_ivec2()).ok_or(if_off_map)?;
        if self.graph.is_open(node) { Ok(node) } else { Err(if_closed) }
    }
}

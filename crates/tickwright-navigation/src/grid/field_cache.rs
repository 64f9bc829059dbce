//! The flow fields that are kept, so that a rewind, or a goal that comes back, needs no search.

use std::sync::{Mutex, PoisonError};

use tickwright_core::math::UVec2;

use super::field::Field;
use super::graph::{FAR, Graph, Node, ONE_TILE};
use super::regions::Regions;

/// Those that were used longest ago are dropped beyond either of these.
const MOST_FIELDS: usize = 64;
const MOST_BYTES: usize = 64 << 20;
/// So many are kept whatever their size, which is more than agents use in a tick.
const LEAST_FIELDS: usize = 20;

struct Kept {
    field: Field,
    /// The nodes that have changed since it was last used. It is repaired only if it is used again.
    changed: Vec<Node>,
}

/// The latest to have been used is last.
#[derive(Default)]
pub struct FieldCache(Mutex<Vec<Kept>>);

impl FieldCache {
    pub fn note_changes(&mut self, graph: &Graph, changed: &[Node]) {
        let kept = self.0.get_mut().unwrap_or_else(PoisonError::into_inner);
        // After so many, a new search is quicker than a repair.
        kept.retain(|kept| kept.changed.len() + changed.len() <= graph.node_count() / 16);
        kept.iter_mut().for_each(|kept| kept.changed.extend(changed));
    }

    /// Takes a field out until the loan is dropped. A second loan of it meanwhile starts from nothing.
    pub fn lend<'a>(&'a self, graph: &'a Graph, regions: &'a Regions, goal: Node) -> FlowField<'a> {
        let field = match self.take(goal) {
            Some(Kept { mut field, changed }) => {
                field.repair(graph, &changed);
                field
            }
            None => Field::new(graph, goal),
        };
        FlowField {
            field: Some(field),
            goal,
            goal_tile: graph.tile(goal),
            graph,
            regions,
            cache: self,
        }
    }

    fn take(&self, goal: Node) -> Option<Kept> {
        let mut kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let index = kept.iter().rposition(|kept| kept.field.goal() == goal)?;
        Some(kept.remove(index))
    }

    fn put_back(&self, field: Field) {
        let mut kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        kept.push(Kept { field, changed: Vec::new() });
        let bytes = |kept: &[Kept]| kept.iter().map(|kept| kept.field.bytes()).sum::<usize>();
        while kept.len() > MOST_FIELDS || (kept.len() > LEAST_FIELDS && bytes(&kept) > MOST_BYTES) {
            kept.remove(0);
        }
    }
}

/// The way to one goal from every tile, for any number of agents.
///
/// It is worked out as it is asked, as far from the goal as the furthest tile that has been asked about.
/// The map keeps it for the next time, and repairs it when tiles change.
pub struct FlowField<'a> {
    /// It is `None` only while it is put back.
    field: Option<Field>,
    goal: Node,
    goal_tile: UVec2,
    graph: &'a Graph,
    regions: &'a Regions,
    cache: &'a FieldCache,
}

impl FlowField<'_> {
    /// The [cost](super::GridPath::cost) of the cheapest way from a tile to the goal, if there is one.
    pub fn cost(&mut self, from: UVec2) -> Option<f64> {
        let node = self.connected(from)?;
        let cost = self.field.as_mut()?.cost(self.graph, node);
        (cost != FAR).then(|| f64::from(cost) / f64::from(ONE_TILE))
    }

    /// The next tile on that way. The goal has none.
    #[inline]
    pub fn next(&mut self, from: UVec2) -> Option<UVec2> {
        let node = self.connected(from)?;
        let to_goal = self.goal_tile.as_ivec2() - from.as_ivec2();
        let step = self.field.as_mut()?.first_step(self.graph, node, to_goal)?;
        Some(from.wrapping_add_signed(step))
    }

    /// Searches on by up to so many tiles, which changes no answer.
    pub(crate) fn advance(&mut self, tiles: u32) {
        if let Some(field) = &mut self.field {
            field.advance(self.graph, tiles);
        }
    }

    #[inline]
    fn connected(&self, tile: UVec2) -> Option<Node> {
        let node = self.graph.node_at(tile.as_ivec2())?;
        (self.graph.is_open(node) && self.regions.are_connected(node, self.goal)).then_some(node)
    }
}

impl Drop for FlowField<'_> {
    fn drop(&mut self) {
        if let Some(field) = self.field.take() {
            self.cache.put_back(field);
        }
    }
}

//! The search for one path.

use tickwright_core::math::UVec2;

use super::graph::{DIRECTIONS, FAR, Graph, Node, ONE_TILE};
use super::queue::Queue;

/// A cheapest way from one tile to another.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct GridPath {
    /// Every tile on it, from the start to the goal.
    pub tiles: Vec<UVec2>,
    /// Its length in tiles, with each part times the cost of the ground there.
    pub cost: f64,
    /// How many tiles the search expanded, which is the same on every machine.
    pub effort: u32,
    pub(super) agent_size: u32,
}

/// How the start was reached.
const NO_STEP: u8 = u8::MAX;

/// What a search knows of a node. It counts only if it has that search's stamp, so nothing is cleared.
#[derive(Clone, Copy, Default)]
struct Visit {
    cost: u32,
    stamp: u16,
    /// The direction of the step by which it was reached.
    came_by: u8,
    is_expanded: bool,
}

/// The memory of a search, which the next one uses again.
#[derive(Default)]
pub struct AStar {
    visits: Vec<Visit>,
    stamp: u16,
    queue: Queue,
}

impl AStar {
    /// It gives `None` if every way costs too much to count.
    pub fn search(&mut self, graph: &Graph, start: Node, goal: Node) -> Option<GridPath> {
        self.begin(graph);
        let Self { visits, queue, .. } = self;
        let stamp = self.stamp;
        let estimator = graph.estimator();
        let goal_tile = graph.tile(goal).as_ivec2();
        visits[start as usize] = Visit { cost: 0, stamp, came_by: NO_STEP, is_expanded: false };
        queue.push(0, start);

        let mut effort = 0;
        loop {
            let node = queue.pop_below(FAR)?.node;
            if node == goal {
                return Some(self.trace(graph, start, goal, effort));
            }
            // A node is queued again for each better way to it.
            let visit = &mut visits[node as usize];
            if std::mem::replace(&mut visit.is_expanded, true) {
                continue;
            }
            effort += 1;
            let Visit { cost: cost_here, came_by, .. } = *visit;
            let from_goal = graph.tile(node).as_ivec2() - goal_tile;
            for step in graph.steps_after(node, came_by) {
                let cost = cost_here.saturating_add(step.cost);
                let next = &mut visits[step.to as usize];
                if next.stamp == stamp && next.cost <= cost {
                    continue;
                }
                *next = Visit { cost, stamp, came_by: step.direction as u8, is_expanded: false };
                let hoped =
                    u64::from(cost) + estimator.cost(from_goal + DIRECTIONS[step.direction]);
                queue.push(hoped.try_into().unwrap_or(FAR), step.to);
            }
        }
    }

    fn begin(&mut self, graph: &Graph) {
        if self.stamp == u16::MAX || self.visits.len() != graph.node_count() {
            self.visits = vec![Visit::default(); graph.node_count()];
            self.stamp = 0;
        }
        self.stamp += 1;
        self.queue.clear();
    }

    fn trace(&self, graph: &Graph, start: Node, goal: Node, effort: u32) -> GridPath {
        let mut tiles = vec![graph.tile(goal)];
        let mut node = goal;
        while node != start {
            node = graph.behind(node, self.visits[node as usize].came_by.into());
            tiles.push(graph.tile(node));
        }
        tiles.reverse();
        let cost = f64::from(self.visits[goal as usize].cost) / f64::from(ONE_TILE);
        GridPath { tiles, cost, effort, agent_size: graph.agent_size() }
    }
}

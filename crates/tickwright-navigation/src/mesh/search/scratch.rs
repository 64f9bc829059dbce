//! The memory of a search, which is kept for the next.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use tickwright_core::math::{self, DVec2};

use super::cone::Cone;
use crate::mesh::surface::Location;

/// A place where a path starts, turns, jumps or ends.
#[derive(Clone, Copy)]
pub struct Root {
    pub at: Location,
    pub kind: RootKind,
    /// Of the path to it.
    pub cost: f64,
    /// The root before it. The start has its own index.
    pub parent: u32,
}

#[derive(Clone, Copy)]
pub enum RootKind {
    Start,
    /// It is known by the wall that starts there.
    Corner(u32),
    /// The ends of the jump with this index.
    Takeoff(u32),
    Landing(u32),
    Goal,
}

/// What a root sees through an edge, of the polygon that this edge belongs to.
#[derive(Clone, Copy)]
pub struct View {
    pub root: u32,
    pub edge: u32,
    pub cone: Cone,
}

#[derive(Clone, Copy)]
pub enum Node {
    Root(u32),
    View(View),
}

#[derive(Default)]
pub struct Scratch {
    pub roots: Vec<Root>,
    /// What the last polygon to be looked into lets through.
    pub views: Vec<View>,
    nodes: Vec<Node>,
    /// The bits of each node's estimate, and then of its index. So there are no ties, and the order is
    /// the same whatever the heap does.
    queue: BinaryHeap<Reverse<u128>>,
    /// The least cost so far to each corner and each jump.
    least_costs: Vec<f64>,
    reached: Vec<u32>,
}

impl Scratch {
    /// Makes it ready for a search with so many places to reach, at a cost that follows the last one's.
    pub fn reset(&mut self, place_count: usize) {
        for place in self.reached.drain(..) {
            self.least_costs[place as usize] = f64::INFINITY;
        }
        self.least_costs.resize(place_count, f64::INFINITY);
        self.roots.clear();
        self.views.clear();
        self.nodes.clear();
        self.queue.clear();
    }

    pub fn least_cost(&self, place: u32) -> f64 {
        self.least_costs[place as usize]
    }

    /// Notes a way to a place, and says whether it is the cheapest so far.
    pub fn improves(&mut self, place: u32, cost: f64) -> bool {
        let least = &mut self.least_costs[place as usize];
        if cost >= *least {
            return false;
        }
        *least = cost;
        self.reached.push(place);
        true
    }

    pub fn add_root(&mut self, root: Root) -> u32 {
        self.roots.push(root);
        self.roots.len() as u32 - 1
    }

    pub fn push_root(&mut self, root: Root, goal: DVec2) {
        let index = self.add_root(root);
        self.push(Node::Root(index), root.cost + root.at.point.distance(goal));
    }

    /// An estimate is not negative, so its bits are in the same order as its value.
    pub fn push(&mut self, node: Node, estimate: f64) {
        // Of equals the newest is first, since it is the nearest to the goal.
        let age = u32::MAX - self.nodes.len() as u32;
        self.queue.push(Reverse(u128::from(math::to_bits(estimate)) << 32 | u128::from(age)));
        self.nodes.push(node);
    }

    pub fn pop(&mut self) -> Option<Node> {
        let Reverse(key) = self.queue.pop()?;
        Some(self.nodes[(u32::MAX - key as u32) as usize])
    }
}

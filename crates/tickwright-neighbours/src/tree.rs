//! A tree of bounding boxes, for entities that are crowded together.

use std::ops::Range;

use tickwright_core::Entity;
use tickwright_core::math;

use crate::finds::{Finds, Rank};
use crate::index::Neighbour;
use crate::point::Point;
use crate::probes::Probe;

/// A node with more entities than this is split.
const MOST_PER_LEAF: usize = 12;
/// From this depth on a node is halved as it lies, so that no input makes the tree deep.
const MOST_CHOSEN_SPLITS: u32 = 64;

/// What holds for all of some entities.
#[derive(Clone, Copy, Debug)]
pub struct Bounds<P: Point> {
    /// The corners of the box around their centres.
    pub low: P,
    pub high: P,
    pub largest_radius: P::Scalar,
    smallest_radius: P::Scalar,
    /// It wins any tie. Without it, a search among many in the very same place would look at each.
    oldest: Entity,
}

impl<P: Point> Bounds<P> {
    /// Of at least one entity.
    pub fn of<D>(neighbours: &[Neighbour<P, D>]) -> Self {
        let Neighbour { entity, place, radius, .. } = neighbours[0];
        let mut bounds = Self {
            low: place,
            high: place,
            largest_radius: radius,
            smallest_radius: radius,
            oldest: entity,
        };
        for neighbour in neighbours {
            bounds.low = bounds.low.min(neighbour.place);
            bounds.high = bounds.high.max(neighbour.place);
            if neighbour.radius > bounds.largest_radius {
                bounds.largest_radius = neighbour.radius;
            }
            if neighbour.radius < bounds.smallest_radius {
                bounds.smallest_radius = neighbour.radius;
            }
            bounds.oldest = bounds.oldest.min(neighbour.entity);
        }
        bounds
    }
}

/// The entities are its owner's, who passes the same slice to each call.
pub struct Tree<P: Point> {
    /// The first is the root.
    nodes: Vec<Node<P>>,
}

struct Node<P: Point> {
    bounds: Bounds<P>,
    members: Range<usize>,
    children: Option<[u32; 2]>,
}

impl<P: Point> Tree<P> {
    pub fn new() -> Self {
        Self { nodes: Vec::new() }
    }

    /// Orders the entities so that each node's are together.
    pub fn rebuild<D>(&mut self, crowd: &mut [Neighbour<P, D>]) {
        self.nodes.clear();
        if !crowd.is_empty() {
            self.add_node(crowd, 0..crowd.len(), 0);
        }
    }

    /// Adds the node for some entities and all beneath it, and gives its index.
    fn add_node<D>(
        &mut self,
        crowd: &mut [Neighbour<P, D>],
        members: Range<usize>,
        depth: u32,
    ) -> u32 {
        let index = self.nodes.len();
        let own = &mut crowd[members.clone()];
        let bounds = Bounds::of(own);
        self.nodes.push(Node { bounds, members: members.clone(), children: None });
        if own.len() > MOST_PER_LEAF {
            let lower = if depth < MOST_CHOSEN_SPLITS { split(own, &bounds) } else { 0 };
            let is_parted = 0 < lower && lower < own.len();
            let middle = members.start + if is_parted { lower } else { own.len() / 2 };
            let first = self.add_node(crowd, members.start..middle, depth + 1);
            let second = self.add_node(crowd, middle..members.end, depth + 1);
            self.nodes[index].children = Some([first, second]);
        }
        index as u32
    }

    /// Offers `finds` the entities of each leaf that could have one which it wants.
    #[inline]
    pub fn search<'a, D>(
        &self,
        crowd: &'a [Neighbour<P, D>],
        probe: &impl Probe<P>,
        finds: &mut impl Finds<'a, P, D>,
    ) {
        if let Some(root) = self.nodes.first() {
            self.search_in(root, best_rank(probe, root), crowd, probe, finds);
        }
    }

    fn search_in<'a, D>(
        &self,
        node: &Node<P>,
        best: Option<Rank>,
        crowd: &'a [Neighbour<P, D>],
        probe: &impl Probe<P>,
        finds: &mut impl Finds<'a, P, D>,
    ) {
        if !best.is_some_and(|best| finds.wants(best)) {
            return;
        }
        let Some(children) = node.children else {
            return finds.offer(&crowd[node.members.clone()], |neighbour| probe.score(neighbour));
        };
        let [mut first, mut second] = children.map(|index| &self.nodes[index as usize]);
        let mut first_best = best_rank(probe, first);
        let mut second_best = best_rank(probe, second);
        // The more hopeful goes first, since what it finds often rules out the other.
        if second_best < first_best {
            std::mem::swap(&mut first, &mut second);
            std::mem::swap(&mut first_best, &mut second_best);
        }
        self.search_in(first, first_best, crowd, probe, finds);
        self.search_in(second, second_best, crowd, probe, finds);
    }
}

/// The best that a node could have.
#[inline]
fn best_rank<P: Point>(probe: &impl Probe<P>, node: &Node<P>) -> Option<Rank> {
    Some(Rank { score: probe.least_score(&node.bounds)?, entity: node.bounds.oldest })
}

/// Orders some entities into two groups, and gives the size of the first.
fn split<P: Point, D>(neighbours: &mut [Neighbour<P, D>], bounds: &Bounds<P>) -> usize {
    let low = bounds.low.widen();
    let extent = bounds.high.widen() - low;
    // Sizes are parted like a further axis, or one large entity would have every line near it look at
    // all the small ones around.
    let smallest = bounds.smallest_radius.into();
    let spread = bounds.largest_radius.into() - smallest;
    if 2.0 * spread > math::max(extent.max_element(), 0.0) {
        return move_to_front(neighbours, |own| own.radius.into() < smallest + spread / 2.0);
    }
    let axis = extent.max_position();
    let middle = low[axis] + extent[axis] / 2.0;
    move_to_front(neighbours, |own| own.place.widen()[axis] < middle)
}

/// Gives how many there are.
fn move_to_front<T>(items: &mut [T], is_wanted: impl Fn(&T) -> bool) -> usize {
    let mut count = 0;
    for index in 0..items.len() {
        if is_wanted(&items[index]) {
            items.swap(count, index);
            count += 1;
        }
    }
    count
}

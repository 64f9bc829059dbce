//! A tree of bounding boxes, for ships that are crowded together.

use std::ops::Range;

use tickwright::prelude::*;

use super::Blip;
use super::searches::{Best, Candidate, Search};

/// A node with more ships than this is split.
const MOST_SHIPS_PER_LEAF: usize = 8;

/// What holds for all of some ships.
#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    /// The lower corner of the box around their positions.
    pub low: Vec2,
    /// The upper one.
    pub high: Vec2,
    /// The largest of their radii.
    pub radius: f32,
    /// The oldest of them, which wins any tie. Without it, a search for one of many ships in the very
    /// same place would have to look at each.
    oldest: Entity,
}

impl Bounds {
    /// Of at least one ship.
    fn of(blips: &[Blip]) -> Self {
        let Blip { ship, position, radius } = blips[0];
        let mut bounds = Self { low: position, high: position, radius, oldest: ship };
        for blip in blips {
            bounds.low = bounds.low.min(blip.position);
            bounds.high = bounds.high.max(blip.position);
            bounds.radius = math::max(bounds.radius, blip.radius);
            bounds.oldest = bounds.oldest.min(blip.ship);
        }
        bounds
    }

    /// The place in the box that is nearest to another.
    pub fn nearest_to(&self, place: Vec2) -> Vec2 {
        place.max(self.low).min(self.high)
    }
}

#[derive(Default)]
pub struct Tree {
    /// Each node's are together.
    blips: Vec<Blip>,
    /// The first is the root.
    nodes: Vec<Node>,
}

struct Node {
    bounds: Bounds,
    blips: Range<usize>,
    children: Option<[usize; 2]>,
}

impl Tree {
    pub fn rebuild(&mut self, blips: Vec<Blip>) {
        self.blips = blips;
        self.nodes.clear();
        if !self.blips.is_empty() {
            self.add_node(0..self.blips.len());
        }
    }

    /// Adds the node for some blips and all beneath it, and gives its index.
    fn add_node(&mut self, blips: Range<usize>) -> usize {
        let index = self.nodes.len();
        let bounds = Bounds::of(&self.blips[blips.clone()]);
        self.nodes.push(Node { bounds, blips: blips.clone(), children: None });
        if blips.len() > MOST_SHIPS_PER_LEAF {
            let middle = blips.start + split(&mut self.blips[blips.clone()], &bounds);
            let children = [self.add_node(blips.start..middle), self.add_node(middle..blips.end)];
            self.nodes[index].children = Some(children);
        }
        index
    }

    /// Improves on `best`, passing over each node that cannot.
    #[inline]
    pub fn search(&self, search: &impl Search, best: &mut Best) {
        if let Some(root) = self.nodes.first() {
            self.search_in(root, hope(search, root), search, best);
        }
    }

    fn search_in(
        &self,
        node: &Node,
        hoped: Option<Candidate>,
        search: &impl Search,
        best: &mut Best,
    ) {
        if !hoped.is_some_and(|hoped| best.is_beaten_by(hoped)) {
            return;
        }
        let Some(children) = node.children else {
            self.blips[node.blips.clone()].iter().for_each(|blip| best.consider(search, blip));
            return;
        };
        let mut children =
            children.map(|index| &self.nodes[index]).map(|own| (own, hope(search, own)));
        // The more hopeful goes first, since what it finds often rules out the other.
        if children[1].1 < children[0].1 {
            children.swap(0, 1);
        }
        for (child, hoped) in children {
            self.search_in(child, hoped, search, best);
        }
    }

    /// Visits the blips of every leaf that a square touches.
    pub fn visit_around(&self, centre: Vec2, reach: f32, visit: &mut impl FnMut(&Blip)) {
        let mut waiting = Vec::from_iter(self.nodes.first());
        while let Some(node) = waiting.pop() {
            if (node.bounds.nearest_to(centre) - centre).abs().max_element() > reach {
                continue;
            }
            match node.children {
                Some(children) => waiting.extend(children.map(|index| &self.nodes[index])),
                None => self.blips[node.blips.clone()].iter().for_each(&mut *visit),
            }
        }
    }
}

/// The best that a node could have.
fn hope(search: &impl Search, node: &Node) -> Option<Candidate> {
    Some(Candidate { score: search.least_score(&node.bounds)?, ship: node.bounds.oldest })
}

/// Orders some blips into two groups, neither of them empty, and gives the size of the first.
fn split(blips: &mut [Blip], bounds: &Bounds) -> usize {
    // Sizes are parted first, or one carrier would have every shot near it look at its neighbours.
    let smaller = move_to_front(blips, |blip| blip.radius < bounds.radius);
    if smaller > 0 {
        return smaller;
    }
    let axis = (bounds.high - bounds.low).max_position();
    let middle = (bounds.low[axis] + bounds.high[axis]) / 2.0;
    match move_to_front(blips, |blip| blip.position[axis] < middle) {
        // They are all in one place.
        0 => blips.len() / 2,
        lower => lower,
    }
}

/// Gives how many there are.
fn move_to_front(blips: &mut [Blip], is_wanted: impl Fn(&Blip) -> bool) -> usize {
    let mut count = 0;
    for index in 0..blips.len() {
        if is_wanted(&blips[index]) {
            blips.swap(count, index);
            count += 1;
        }
    }
    count
}

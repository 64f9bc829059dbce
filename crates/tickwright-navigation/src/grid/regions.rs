//! Which nodes are connected, so that a goal which cannot be reached needs no search.
//!
//! Each open node has a label, and labels are joined in a union-find forest. The labels depend on the
//! order in which tiles have changed. Whether two nodes have the same region does not.

use std::collections::BTreeSet;

use super::graph::{Graph, Node};

type Label = u32;

pub struct Regions {
    /// By node. That of a closed node means nothing.
    labels: Vec<Label>,
    /// By label.
    forest: Vec<Branch>,
}

#[derive(Clone, Copy)]
struct Branch {
    /// A root is its own.
    parent: Label,
    height: u8,
}

/// A breadth-first search that can be taken a node at a time.
struct Flood {
    reached: Vec<Node>,
    is_reached: BTreeSet<Node>,
    expanded: usize,
}

impl Regions {
    pub fn of(graph: &Graph) -> Self {
        const NONE: Label = Label::MAX;
        let mut regions = Self { labels: vec![NONE; graph.node_count()], forest: Vec::new() };
        let mut waiting = Vec::new();
        for seed in 0..graph.node_count() as Node {
            if !graph.is_open(seed) || regions.labels[seed as usize] != NONE {
                continue;
            }
            let label = regions.new_label();
            regions.labels[seed as usize] = label;
            waiting.push(seed);
            while let Some(node) = waiting.pop() {
                for neighbour in graph.beside(node) {
                    if std::mem::replace(&mut regions.labels[neighbour as usize], label) == NONE {
                        waiting.push(neighbour);
                    }
                }
            }
        }
        regions
    }

    /// Of two open nodes.
    #[inline]
    pub fn are_connected(&self, one: Node, other: Node) -> bool {
        self.root(one) == self.root(other)
    }

    /// Takes in a node that the graph has just opened.
    pub fn open(&mut self, graph: &Graph, node: Node) {
        let first = graph.beside(node).next().map(|neighbour| self.root(neighbour));
        self.labels[node as usize] = first.unwrap_or_else(|| self.new_label());
        for neighbour in graph.beside(node) {
            self.join(self.root(node), self.root(neighbour));
        }
    }

    /// Takes in a node that the graph has just closed. It may flood so many more nodes, and gives `None`
    /// if that is not enough, after which the regions have to be made anew.
    pub fn close(&mut self, graph: &Graph, node: Node, allowance: &mut usize) -> Option<()> {
        let sides = Vec::from_iter(graph.beside(node));
        for (index, &one) in sides.iter().enumerate() {
            for &other in &sides[..index] {
                if self.are_connected(one, other) {
                    self.part_if_cut_off(graph, [one, other], allowance)?;
                }
            }
        }
        // Labels are never used again, so a door that flaps for days would use up memory.
        (self.forest.len() <= self.labels.len()).then_some(())
    }

    /// Floods from both in turn, until they meet or one has nowhere left to go. So it costs as much as
    /// the way round, or the smaller part.
    fn part_if_cut_off(
        &mut self,
        graph: &Graph,
        seeds: [Node; 2],
        allowance: &mut usize,
    ) -> Option<()> {
        let [mut own, mut other] = seeds.map(Flood::from);
        while let Some(&node) = own.reached.get(own.expanded) {
            *allowance = allowance.checked_sub(1)?;
            own.expanded += 1;
            for neighbour in graph.beside(node) {
                if other.is_reached.contains(&neighbour) {
                    return Some(());
                }
                if own.is_reached.insert(neighbour) {
                    own.reached.push(neighbour);
                }
            }
            std::mem::swap(&mut own, &mut other);
        }
        let label = self.new_label();
        for node in own.reached {
            self.labels[node as usize] = label;
        }
        Some(())
    }

    fn new_label(&mut self) -> Label {
        let label = self.forest.len() as Label;
        self.forest.push(Branch { parent: label, height: 0 });
        label
    }

    #[inline]
    fn root(&self, node: Node) -> Label {
        let mut label = self.labels[node as usize];
        while self.forest[label as usize].parent != label {
            label = self.forest[label as usize].parent;
        }
        label
    }

    /// The lower tree goes under the higher, which keeps every root within a few steps.
    fn join(&mut self, one: Label, other: Label) {
        if one == other {
            return;
        }
        let height = |label: Label| self.forest[label as usize].height;
        let (lower, higher) = if height(one) < height(other) { (one, other) } else { (other, one) };
        let joined_height = height(higher).max(height(lower) + 1);
        self.forest[lower as usize].parent = higher;
        self.forest[higher as usize].height = joined_height;
    }
}

impl From<Node> for Flood {
    fn from(seed: Node) -> Self {
        Self { reached: vec![seed], is_reached: BTreeSet::from([seed]), expanded: 0 }
    }
}

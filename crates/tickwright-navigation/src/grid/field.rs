//! A flow field: the cost from every node to one goal.
//!
//! It is Dijkstra's search from the goal, which goes only as far as it has been asked to, and can be
//! taken up again. The true costs are whole numbers, and only those are ever given out. So no answer
//! depends on how far the search had got, or on whether it has been repaired.
//!
//! Between calls, each node that has a cost is either queued with it, or has offered it to its neighbours.

use tickwright_core::math::IVec2;

use super::graph::{DIAGONAL, DIRECTIONS, FAR, Graph, Node, STRAIGHT, Step, directions_in};
use super::queue::Queue;

/// How many nodes' costs are kept together.
const PAGE: usize = 64;

/// A cost for each node, which takes memory only where the search has been.
struct Costs {
    /// Where each page's costs start. Those that have not been written share the first.
    starts: Vec<u32>,
    costs: Vec<u32>,
}

impl Costs {
    fn new(nodes: usize) -> Self {
        Self { starts: vec![0; nodes.div_ceil(PAGE)], costs: vec![FAR; PAGE] }
    }

    #[inline]
    fn get(&self, node: Node) -> u32 {
        self.costs[self.starts[node as usize / PAGE] as usize + node as usize % PAGE]
    }

    #[inline]
    fn set(&mut self, node: Node, cost: u32) {
        let start = &mut self.starts[node as usize / PAGE];
        if *start == 0 {
            *start = self.costs.len() as u32;
            self.costs.extend([FAR; PAGE]);
        }
        self.costs[*start as usize + node as usize % PAGE] = cost;
    }
}

pub struct Field {
    goal: Node,
    costs: Costs,
    queue: Queue,
    /// How many nodes it has expanded or forgotten, for tests of what a repair costs.
    work: u64,
}

impl Field {
    pub fn new(graph: &Graph, goal: Node) -> Self {
        let costs = Costs::new(graph.node_count());
        let mut field = Self { goal, costs, queue: Queue::default(), work: 0 };
        field.offer(goal, 0);
        field
    }

    pub fn goal(&self) -> Node {
        self.goal
    }

    pub fn bytes(&self) -> usize {
        size_of::<u32>() * (self.costs.starts.len() + self.costs.costs.capacity())
    }

    /// The cost from a node to the goal. For one that cannot reach it, the search goes everywhere.
    #[inline]
    pub fn cost(&mut self, graph: &Graph, node: Node) -> u32 {
        while self.expand_below(graph, self.costs.get(node)) {}
        self.costs.get(node)
    }

    /// The first step of a cheapest way. Of several, it is the one that points most nearly along `to_goal`.
    #[inline]
    pub fn first_step(&mut self, graph: &Graph, node: Node, to_goal: IVec2) -> Option<IVec2> {
        let cost = self.cost(graph, node);
        if cost == FAR {
            return None;
        }
        // Which steps are cheapest cannot be foreseen, so they are gathered without a branch.
        let mut cheapest = 0_u8;
        for step in graph.steps(node) {
            let is_cheapest = self.costs.get(step.to).saturating_add(step.cost) == cost;
            cheapest |= u8::from(is_cheapest) << step.direction;
        }
        // A straight step counts for √2 times as much, since it is so much shorter.
        let aim = |direction: &usize| {
            let weight = if *direction < 4 { DIAGONAL } else { STRAIGHT };
            DIRECTIONS[*direction].dot(to_goal) * weight as i32
        };
        directions_in(cheapest).max_by_key(aim).map(|direction| DIRECTIONS[direction])
    }

    /// Searches on by up to so many nodes, which saves a later call that work.
    pub fn advance(&mut self, graph: &Graph, nodes: u32) {
        for _ in 0..nodes {
            if !self.expand_below(graph, FAR) {
                return;
            }
        }
    }

    /// Takes in some nodes whose costs the graph has changed. It costs as much as depended on them.
    pub fn repair(&mut self, graph: &Graph, changed: &[Node]) {
        // A node decides the steps from its neighbours too, and the diagonals between those.
        let mut doubted = changed.to_vec();
        doubted.extend(changed.iter().flat_map(|node| graph.around(*node)));
        let mut to_offer = doubted.clone();

        // Forget each cost that no neighbour bears out. That puts those beyond it in doubt.
        while let Some(node) = doubted.pop() {
            let cost = self.costs.get(node);
            if cost == FAR || node == self.goal || self.least_by_neighbours(graph, node) <= cost {
                continue;
            }
            self.costs.set(node, FAR);
            self.work += 1;
            to_offer.push(node);
            doubted.extend(graph.steps(node).map(|step| step.to));
        }
        for node in to_offer {
            self.offer(node, self.least_by_neighbours(graph, node));
        }
    }

    fn least_by_neighbours(&self, graph: &Graph, node: Node) -> u32 {
        let by = |step: Step| self.costs.get(step.to).saturating_add(step.cost);
        graph.steps(node).map(by).min().unwrap_or(FAR)
    }

    /// Expands the cheapest node that is queued, if that is below `limit`, and says whether it was.
    #[inline]
    fn expand_below(&mut self, graph: &Graph, limit: u32) -> bool {
        let Some(queued) = self.queue.pop_below(limit) else { return false };
        // Its cost may have been bettered or forgotten since it was queued.
        if queued.cost == self.costs.get(queued.node) {
            self.work += 1;
            for step in graph.steps(queued.node) {
                self.offer(step.to, queued.cost.saturating_add(step.cost));
            }
        }
        true
    }

    #[inline]
    fn offer(&mut self, node: Node, cost: u32) {
        if cost < self.costs.get(node) {
            self.costs.set(node, cost);
            self.queue.push(cost, node);
        }
    }
}

#[cfg(test)]
mod tests {
    use tickwright_core::math::UVec2;

    use super::*;

    #[test]
    fn a_field_searches_as_far_as_it_is_asked_and_repairs_what_a_change_affects() {
        let mut graph = Graph::new(UVec2::splat(512), 1, true, std::iter::repeat(1));
        let node = |graph: &Graph, x, y| graph.node(UVec2::new(x, y));
        let mut field = Field::new(&graph, node(&graph, 256, 256));
        field.cost(&graph, node(&graph, 266, 256));
        assert!(field.work < 400, "{}", field.work);

        field.advance(&graph, u32::MAX);
        // The first has other ways round it that are as cheap. The second shades one row.
        for (x, y, most_work) in [(400, 300, 10), (500, 256, 40)] {
            field.work = 0;
            let wall = node(&graph, x, y);
            graph.set_cost(wall, 0);
            field.repair(&graph, &[wall]);
            field.advance(&graph, u32::MAX);
            assert!(0 < field.work && field.work <= most_work, "{}", field.work);
        }
    }
}

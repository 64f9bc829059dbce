//! The tiles as nodes and steps, for an agent of one size.
//!
//! An agent of size `n` covers `n` by `n` tiles, and its node is the lowest of them. That node costs as
//! much as the dearest of those tiles, and is closed if any is a wall. So no search needs to know of sizes.

use tickwright_core::math::{DVec2, IVec2, UVec2};

/// A tile's place in the arrays. They have a border of walls, so every tile has eight neighbours.
pub type Node = u32;

/// A step costs one of these for each of its two tiles, times that tile's cost. In whole numbers the sum
/// is the same in any order, and 577 / 408 is within 2 millionths of √2.
pub const STRAIGHT: u32 = 408;
pub const DIAGONAL: u32 = 577;
/// The cost of one straight step on open ground.
pub const ONE_TILE: u32 = 2 * STRAIGHT;
/// The cost of what cannot be reached. A sum that would be more is this too.
pub const FAR: u32 = u32::MAX;

/// The straight ones come first.
pub const DIRECTIONS: [IVec2; 8] = [
    IVec2::new(1, 0),
    IVec2::new(0, 1),
    IVec2::new(-1, 0),
    IVec2::new(0, -1),
    IVec2::new(1, 1),
    IVec2::new(-1, 1),
    IVec2::new(-1, -1),
    IVec2::new(1, -1),
];

#[derive(Clone, Copy)]
pub struct Step {
    /// An index into [`DIRECTIONS`].
    pub direction: usize,
    pub to: Node,
    pub cost: u32,
}

pub struct Graph {
    size: UVec2,
    agent_size: u32,
    has_diagonals: bool,
    /// What each of the [`DIRECTIONS`] adds to a node.
    offsets: [i32; 8],
    /// Zero where it is closed.
    costs: Vec<u8>,
    /// A bit for each of the [`DIRECTIONS`] that can be stepped in. If one way can, so can the other.
    exits: Vec<u8>,
    /// Whether all eight can be, and cost the same as the node itself.
    is_uniform: Vec<bool>,
    /// How many tiles' nodes have each cost.
    census: [u32; 256],
}

/// Building it.
impl Graph {
    /// `costs` has one for each tile, row by row.
    pub fn new(
        size: UVec2,
        agent_size: u32,
        has_diagonals: bool,
        costs: impl Iterator<Item = u8>,
    ) -> Self {
        let stride = size.x as i32 + 2;
        let nodes = (size + 2).element_product() as usize;
        let mut graph = Self {
            size,
            agent_size,
            has_diagonals,
            offsets: DIRECTIONS.map(|direction| direction.y * stride + direction.x),
            costs: vec![0; nodes],
            exits: vec![0; nodes],
            is_uniform: vec![false; nodes],
            census: [0; 256],
        };
        for (tile, cost) in tiles(size).zip(costs) {
            let node = graph.node(tile);
            graph.costs[node as usize] = cost;
            graph.census[usize::from(cost)] += 1;
        }
        for tile in tiles(size) {
            graph.find_exits(graph.node(tile));
        }
        graph
    }

    /// The graph of the same tiles for a larger agent.
    pub fn widened(&self, agent_size: u32) -> Self {
        let costs = tiles(self.size).map(|tile| self.cost_of_square(tile, agent_size));
        Self::new(self.size, agent_size, self.has_diagonals, costs)
    }

    /// The cost of the dearest tile in a square, or zero if it has a wall or is over the edge.
    pub fn cost_of_square(&self, lowest: UVec2, width: u32) -> u8 {
        if (lowest + width).cmpgt(self.size).any() {
            return 0;
        }
        let mut dearest = 0;
        for offset in tiles(UVec2::splat(width)) {
            let cost = self.cost(self.node(lowest + offset));
            if cost == 0 {
                return 0;
            }
            dearest = dearest.max(cost);
        }
        dearest
    }

    pub fn set_cost(&mut self, node: Node, cost: u8) {
        let old = std::mem::replace(&mut self.costs[node as usize], cost);
        self.census[usize::from(old)] -= 1;
        self.census[usize::from(cost)] += 1;
        self.find_exits(node);
        for neighbour in self.around(node) {
            self.find_exits(neighbour);
        }
    }

    fn find_exits(&mut self, node: Node) {
        let mut exits = 0;
        if self.is_open(node) {
            let is_open = self.around(node).map(|neighbour| self.is_open(neighbour));
            for side in 0..4 {
                // A diagonal passes between two straight neighbours, and cuts the corner of neither.
                let is_corner_open = is_open[side] && is_open[(side + 1) % 4] && is_open[side + 4];
                exits |= u8::from(is_open[side]) << side;
                exits |= u8::from(is_corner_open && self.has_diagonals) << (side + 4);
            }
        }
        self.exits[node as usize] = exits;
        let is_alike = |neighbour| self.cost(neighbour) == self.cost(node);
        self.is_uniform[node as usize] =
            exits == u8::MAX && self.around(node).into_iter().all(is_alike);
    }
}

/// Reading it.
impl Graph {
    /// In tiles.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    pub fn agent_size(&self) -> u32 {
        self.agent_size
    }

    pub fn node_count(&self) -> usize {
        self.costs.len()
    }

    /// Of a tile that is on the map.
    #[inline]
    pub fn node(&self, tile: UVec2) -> Node {
        (tile.y + 1) * (self.size.x + 2) + tile.x + 1
    }

    /// The node of a tile, if that is on the map.
    #[inline]
    pub fn node_at(&self, tile: IVec2) -> Option<Node> {
        // A negative coordinate wraps round to a very large one.
        let tile = tile.as_uvec2();
        tile.cmplt(self.size).all().then(|| self.node(tile))
    }

    /// Of a node that is not in the border.
    #[inline]
    pub fn tile(&self, node: Node) -> UVec2 {
        let stride = self.size.x + 2;
        UVec2::new(node % stride, node / stride) - 1
    }

    /// The middle of an agent that stands on a node's tile, counted in tiles.
    #[inline]
    pub fn centre(&self, tile: UVec2) -> DVec2 {
        tile.as_dvec2() + self.half_width()
    }

    #[inline]
    pub fn half_width(&self) -> f64 {
        f64::from(self.agent_size) / 2.0
    }

    #[inline]
    pub fn cost(&self, node: Node) -> u8 {
        self.costs[node as usize]
    }

    /// All is wall beyond the edge.
    #[inline]
    pub fn cost_at(&self, tile: IVec2) -> u8 {
        self.node_at(tile).map_or(0, |node| self.cost(node))
    }

    #[inline]
    pub fn is_open(&self, node: Node) -> bool {
        self.cost(node) != 0
    }

    /// Whether all eight neighbours can be stepped to, so that no wall is within a tile.
    #[inline]
    pub fn is_in_the_open(&self, node: Node) -> bool {
        self.exits[node as usize] == u8::MAX
    }

    /// The neighbours of a node that is not in the border, in the order of the [`DIRECTIONS`].
    #[inline]
    pub fn around(&self, node: Node) -> [Node; 8] {
        self.offsets.map(|offset| node.wrapping_add_signed(offset))
    }

    /// The open nodes that share a side with one. No diagonal connects what these do not.
    #[inline]
    pub fn beside(&self, node: Node) -> impl Iterator<Item = Node> {
        self.around(node).into_iter().take(4).filter(|neighbour| self.is_open(*neighbour))
    }

    /// The node that a step in some direction came from.
    #[inline]
    pub fn behind(&self, node: Node, direction: usize) -> Node {
        node.wrapping_add_signed(-self.offsets[direction])
    }

    /// The steps from a node. Each costs the same both ways.
    #[inline]
    pub fn steps(&self, node: Node) -> impl Iterator<Item = Step> {
        self.steps_by(node, self.exits[node as usize])
    }

    /// Those that a cheapest way may need, if it has come by this direction.
    ///
    /// Over uniform ground many ways cost the same, and one of them takes its diagonal steps first. So
    /// there a straight step is followed only by the same, and a diagonal by itself or one of its parts.
    #[inline]
    pub fn steps_after(&self, node: Node, came_by: u8) -> impl Iterator<Item = Step> {
        const ONWARD: [u8; 8] = [1, 2, 4, 8, 0x10 | 3, 0x20 | 6, 0x40 | 12, 0x80 | 9];
        let onward = ONWARD.get(usize::from(came_by)).filter(|_| self.is_uniform[node as usize]);
        self.steps_by(node, onward.copied().unwrap_or(self.exits[node as usize]))
    }

    #[inline]
    fn steps_by(&self, node: Node, exits: u8) -> impl Iterator<Item = Step> {
        let own_cost = u32::from(self.cost(node));
        directions_in(exits).map(move |direction| {
            let to = node.wrapping_add_signed(self.offsets[direction]);
            let length = if direction < 4 { STRAIGHT } else { DIAGONAL };
            Step { direction, to, cost: length * (own_cost + u32::from(self.cost(to))) }
        })
    }

    /// That of the cheapest open node.
    pub fn cheapest_cost(&self) -> u8 {
        (1..=u8::MAX).find(|cost| self.census[usize::from(*cost)] > 0).unwrap_or(1)
    }

    /// What no way between two tiles costs less than.
    pub fn estimator(&self) -> Estimator {
        let cheapest = u32::from(self.cheapest_cost());
        let straight = 2 * STRAIGHT * cheapest;
        let diagonal = if self.has_diagonals { 2 * DIAGONAL * cheapest } else { 2 * straight };
        Estimator { straight, more_for_diagonal: diagonal - straight }
    }
}

/// The cost of a way with no walls, over the cheapest ground that the map has.
#[derive(Clone, Copy)]
pub struct Estimator {
    straight: u32,
    more_for_diagonal: u32,
}

impl Estimator {
    #[inline]
    pub fn cost(self, offset: IVec2) -> u64 {
        let apart = offset.abs().as_uvec2();
        u64::from(apart.max_element()) * u64::from(self.straight)
            + u64::from(apart.min_element()) * u64::from(self.more_for_diagonal)
    }
}

/// The indexes into [`DIRECTIONS`] whose bits are set.
#[inline]
pub fn directions_in(mut bits: u8) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
        bits &= bits - 1;
        Some(lowest)
    })
}

/// Every tile of a grid, row by row.
pub fn tiles(size: UVec2) -> impl Iterator<Item = UVec2> {
    (0..size.y).flat_map(move |y| (0..size.x).map(move |x| UVec2::new(x, y)))
}

//! Which polygons can be reached from which, without a search.
//!
//! A *zone* is polygons that are connected whatever the doors do. An *island* is zones that open doors
//! and two-way links connect. So a door that opens costs by the zones, and not by the polygons.

use std::collections::BTreeMap;

use tickwright_core::{Error, ErrorKind, Result};

use super::{Jumps, Surface};

/// The table of where one-way links lead grows with the square of the islands that have them.
const MOST_ONE_WAY_ISLANDS: usize = 4096;

#[derive(Default)]
pub struct Islands {
    zone_by_polygon: Vec<u32>,
    /// Each island is known by its first zone.
    island_by_zone: Vec<u32>,
    /// The islands that one-way links leave or enter, each with its row and column in `leads_to`.
    rows: BTreeMap<u32, usize>,
    /// A bit for each of those that can be reached from this one.
    leads_to: Vec<Vec<u64>>,
}

impl Islands {
    /// It has to be [joined](Self::join) before it is read.
    pub fn new(surface: &Surface) -> Self {
        let mut zones = DisjointSets::new(surface.faces.len());
        let mut is_doorway = vec![false; surface.faces.len()];
        for polygon in &surface.doorways {
            is_doorway[*polygon as usize] = true;
        }
        for edge in &surface.edges {
            let Some(twin) = edge.twin.get() else { continue };
            let other = surface.edge(twin).polygon;
            if other < edge.polygon
                && !is_doorway[edge.polygon as usize]
                && !is_doorway[other as usize]
            {
                zones.unite(edge.polygon, other);
            }
        }
        let mut zone_by_polygon = zones.into_firsts();
        let mut zone_count = 0;
        for polygon in 0..zone_by_polygon.len() {
            let first = zone_by_polygon[polygon] as usize;
            if first == polygon {
                zone_by_polygon[polygon] = zone_count;
                zone_count += 1;
            } else {
                zone_by_polygon[polygon] = zone_by_polygon[first];
            }
        }
        Self { zone_by_polygon, island_by_zone: (0..zone_count).collect(), ..Self::default() }
    }

    /// Follows the doors and the jumps as they now are.
    pub fn join(&mut self, surface: &Surface, jumps: &Jumps) -> Result {
        let zone = |polygon: u32| self.zone_by_polygon[polygon as usize];
        let open_jumps = || jumps.all.iter().filter(|jump| jump.is_open(surface));
        let mut islands = DisjointSets::new(self.island_by_zone.len());
        for polygon in &surface.doorways {
            for edge in surface.face(*polygon).edges.clone() {
                if let Some(twin) = surface.edge(edge).across.get() {
                    islands.unite(zone(*polygon), zone(surface.edge(twin).polygon));
                }
            }
        }
        for jump in open_jumps().filter(|jump| jump.is_two_way) {
            islands.unite(zone(jump.from.polygon), zone(jump.to.polygon));
        }
        self.island_by_zone = islands.into_firsts();

        let ends =
            open_jumps().map(|jump| [jump.from, jump.to].map(|end| self.island(end.polygon)));
        let one_way = ends.filter(|[from, to]| from != to).collect();
        self.tabulate(one_way)
    }

    /// Works out where these links between islands lead, through any chain of them.
    fn tabulate(&mut self, links: Vec<[u32; 2]>) -> Result {
        self.rows.clear();
        for island in links.as_flattened() {
            let next_row = self.rows.len();
            self.rows.entry(*island).or_insert(next_row);
        }
        let count = self.rows.len();
        if count > MOST_ONE_WAY_ISLANDS {
            let why = format_args!(
                "one-way `Link`s join {count} separate pieces of the navigation mesh, and the most \
                 is {MOST_ONE_WAY_ISLANDS}; make some of them two-way"
            );
            return Err(Error::new(ErrorKind::Argument, why));
        }
        let mut onward = vec![Vec::new(); count];
        for [from, to] in &links {
            onward[self.rows[from]].push(self.rows[to]);
        }
        self.leads_to = (0..count).map(|row| reached_from(row, &onward)).collect();
        Ok(())
    }

    fn island(&self, polygon: u32) -> u32 {
        self.island_by_zone[self.zone_by_polygon[polygon as usize] as usize]
    }

    pub fn connects(&self, from: u32, to: u32) -> bool {
        let [from, to] = [from, to].map(|polygon| self.island(polygon));
        if from == to {
            return true;
        }
        let rows = self.rows.get(&from).zip(self.rows.get(&to));
        rows.is_some_and(|(from, to)| has_bit(&self.leads_to[*from], *to))
    }
}

fn reached_from(start: usize, onward: &[Vec<usize>]) -> Vec<u64> {
    let mut reached = vec![0; onward.len().div_ceil(64)];
    let mut unvisited = vec![start];
    while let Some(row) = unvisited.pop() {
        for next in &onward[row] {
            if !has_bit(&reached, *next) {
                reached[next / 64] |= 1 << (next % 64);
                unvisited.push(*next);
            }
        }
    }
    reached
}

fn has_bit(bits: &[u64], index: usize) -> bool {
    bits[index / 64] >> (index % 64) & 1 == 1
}

/// Union-find. No item's parent is after it.
struct DisjointSets {
    parents: Vec<u32>,
}

impl DisjointSets {
    fn new(count: usize) -> Self {
        Self { parents: (0..count as u32).collect() }
    }

    fn first(&mut self, mut item: u32) -> u32 {
        while self.parents[item as usize] != item {
            let grandparent = self.parents[self.parents[item as usize] as usize];
            self.parents[item as usize] = grandparent;
            item = grandparent;
        }
        item
    }

    fn unite(&mut self, one: u32, other: u32) {
        let [one, other] = [one, other].map(|item| self.first(item));
        self.parents[one.max(other) as usize] = one.min(other);
    }

    /// For each item, the first of its set.
    fn into_firsts(mut self) -> Vec<u32> {
        for item in 0..self.parents.len() {
            self.parents[item] = self.parents[self.parents[item] as usize];
        }
        self.parents
    }
}

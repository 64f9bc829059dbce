//! The A* of the `pathfinding` crate, with whole costs and the smallest nodes that will do.

use pathfinding::prelude::astar;

use crate::harness::Contender;
use crate::workload::Checksum;
use crate::workload::navigation::{Map, STEP_COSTS};

pub const DIRECTIONS: [[i32; 2]; 8] =
    [[1, 0], [0, 1], [-1, 0], [0, -1], [1, 1], [-1, 1], [-1, -1], [1, -1]];

/// Whether a step is onto open ground, and cuts no corner.
#[inline]
fn can_step(map: &Map, [x, y]: [i32; 2], [right, up]: [i32; 2]) -> bool {
    map.is_open_at(x + right, y + up) && map.is_open_at(x + right, y) && map.is_open_at(x, y + up)
}

/// For each tile, a bit for each direction that can be stepped in, as ours has.
pub fn exits(map: &Map) -> Vec<u8> {
    let tiles = (0..map.size.y as i32).flat_map(|y| (0..map.size.x as i32).map(move |x| [x, y]));
    let bit = |tile, nth: usize| u8::from(can_step(map, tile, DIRECTIONS[nth])) << nth;
    tiles.map(|tile| (0..8).map(|nth| bit(tile, nth)).sum()).collect()
}

struct Searches {
    maps: Vec<(Map, Vec<u8>)>,
    outcome: u64,
}

pub fn grid_paths() -> Box<dyn Contender> {
    let maps = Map::with_problems().into_iter().map(|map| {
        let exits = exits(&map);
        (map, exits)
    });
    Box::new(Searches { maps: maps.collect(), outcome: 0 })
}

impl Contender for Searches {
    fn name(&self) -> &'static str {
        "pathfinding"
    }

    fn run(&mut self) {
        let [straight, diagonal] = STEP_COSTS;
        let mut checksum = Checksum::default();
        for (map, exits) in &self.maps {
            for (index, ends) in map.problems.iter().enumerate() {
                let [from, to] = ends.map(|tile| (tile.x as u16, tile.y as u16));
                let successors = |&(x, y): &(u16, u16)| {
                    let exits = exits[usize::from(y) * map.size.x as usize + usize::from(x)];
                    (0..8).filter(move |nth| exits >> nth & 1 != 0).map(move |nth| {
                        let [right, up] = DIRECTIONS[nth].map(|part| part as i16);
                        let next = (x.wrapping_add_signed(right), y.wrapping_add_signed(up));
                        (next, if nth < 4 { straight } else { diagonal })
                    })
                };
                let octile = |&(x, y): &(u16, u16)| {
                    let [across, along] = [x.abs_diff(to.0), y.abs_diff(to.1)].map(u32::from);
                    across.max(along) * straight + across.min(along) * (diagonal - straight)
                };
                let (_, cost) =
                    astar(&from, successors, octile, |at| *at == to).expect("each has a path");
                checksum.add_count(index, cost.into());
            }
        }
        self.outcome = checksum.finish();
    }

    fn outcome(&mut self) -> u64 {
        self.outcome
    }
}

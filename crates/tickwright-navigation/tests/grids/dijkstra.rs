//! Paths and fields against plain Dijkstra, on random maps as they are edited and rewound.

use std::collections::{BTreeMap, BTreeSet};

use tickwright_core::math::{self, IVec2, UVec2};
use tickwright_core::*;
use tickwright_navigation::{GridLayout, GridPaths, NoPath, Tile};

use crate::{layout, paths, rules, set_tile, start};

/// The map as an agent of one size has it, worked out afresh for each question.
struct Reference<'a> {
    grid: Grid<'a, Tile>,
    size: i32,
    has_diagonals: bool,
}

impl Reference<'_> {
    fn cost(&self, tile: IVec2) -> Option<f64> {
        let mut dearest = 0;
        for (x, y) in (0..self.size).flat_map(|x| (0..self.size).map(move |y| (x, y))) {
            let under = self.grid.get((tile.x + x) as u32, (tile.y + y) as u32);
            dearest = dearest.max(under.filter(|own| own.cost > 0)?.cost);
        }
        Some(dearest.into())
    }

    fn step_cost(&self, from: IVec2, to: IVec2) -> Option<f64> {
        let step = to - from;
        let is_diagonal = step.x != 0 && step.y != 0;
        if step.abs().max_element() != 1 || (is_diagonal && !self.has_diagonals) {
            return None;
        }
        self.cost(from.with_x(to.x))?;
        self.cost(from.with_y(to.y))?;
        Some(step.as_dvec2().length() * (self.cost(from)? + self.cost(to)?) / 2.0)
    }

    fn costs_to(&self, goal: IVec2) -> BTreeMap<[i32; 2], f64> {
        let mut costs = BTreeMap::new();
        let mut open = BTreeSet::from_iter(self.cost(goal).map(|_| (0, goal.to_array())));
        while let Some((bits, tile)) = open.pop_first() {
            if costs.contains_key(&tile) {
                continue;
            }
            let cost = f64::from_bits(bits);
            costs.insert(tile, cost);
            for nth in 0..9 {
                let next = IVec2::from(tile) + IVec2::new(nth % 3, nth / 3) - 1;
                if let Some(step) = self.step_cost(tile.into(), next) {
                    open.insert((math::to_bits(cost + step), next.to_array()));
                }
            }
        }
        costs
    }
}

fn assert_near(ours: f64, reference: f64) {
    assert!((ours - reference).abs() <= 3e-6 * reference + 1e-9, "{ours}, and not {reference}");
}

fn compare(
    world: &World,
    map: &GridPaths,
    goal: UVec2,
    starts: &[UVec2],
    size: u32,
) -> Result<u32> {
    let has_diagonals = map.layout().diagonals;
    let reference = Reference { grid: world.grid()?, size: size as i32, has_diagonals };
    let costs = reference.costs_to(goal.as_ivec2());
    let Ok(mut field) = map.field(goal, size) else {
        assert!(costs.is_empty());
        return Ok(0);
    };
    let mut found = 0;
    for &from in starts {
        let Some(&wanted) = costs.get(&from.as_ivec2().to_array()) else {
            let is_open = reference.cost(from.as_ivec2()).is_some();
            let why = if is_open { NoPath::Unreachable } else { NoPath::StartBlocked };
            assert_eq!(map.can_reach(from, goal, size), Err(why));
            assert_eq!(map.path(from, goal, size), Err(why));
            assert_eq!((field.cost(from), field.next(from)), (None, None));
            continue;
        };
        let walked = |tiles: &[UVec2]| -> f64 {
            assert_eq!((tiles[0], tiles[tiles.len() - 1]), (from, goal));
            let cost = |step: &[UVec2]| reference.step_cost(step[0].as_ivec2(), step[1].as_ivec2());
            tiles.windows(2).map(|step| cost(step).unwrap()).sum()
        };
        let path = map.path(from, goal, size)?;
        assert_near(path.cost, wanted);
        assert_near(walked(&path.tiles), wanted);
        assert_near(field.cost(from).unwrap(), wanted);
        assert_near(
            walked(&Vec::from_iter(std::iter::successors(Some(from), |at| field.next(*at)))),
            wanted,
        );

        let mut here = map.centre_of(from)
            + map.layout().plane.raise([0.5 * f64::from(size - 1); 2].into(), 0.0);
        let mut length = 0.0;
        for turn in map.smooth(&path) {
            assert!(map.is_clear(here, turn, f64::from(size) / 2.0), "from {here} to {turn}");
            length += here.distance(turn);
            here = turn;
        }
        assert!(length <= wanted + 1e-6);
        found += 1;
    }
    Ok(found)
}

fn below(random: &mut Random, count: u32) -> u32 {
    (random.float() * f64::from(count)) as u32
}

#[test]
fn paths_and_fields_are_as_cheap_as_dijkstras_as_a_map_is_edited() -> Result {
    let mut found = 0;
    for seed in 0..24 {
        let random = &mut Random::new(Seed::Number(seed));
        let size = UVec2::new(8 + below(random, 30), 8 + below(random, 30));
        let walls = [0.01, 0.06, 0.2, 0.42][seed as usize % 4];
        let dearest = [1, 4, 255][seed as usize % 3];
        let rough = [0.02, 0.3][seed as usize / 12 % 2];
        let tile = |random: &mut Random| {
            if random.float() < walls {
                return Tile::WALL;
            }
            let extra_cost = below(random, dearest) as u8;
            let is_rough = random.float() < rough;
            if is_rough { Tile { cost: 1 + extra_cost } } else { Tile::FLOOR }
        };
        let spot = |random: &mut Random| UVec2::new(below(random, size.x), below(random, size.y));

        let mut sim = start(rules(), [0, 0], |_, _| false)?;
        sim.world_mut().insert_resource(GridLayout { diagonals: seed % 5 != 0, ..layout() })?;
        sim.world_mut().reset_grid(size, |_, _| tile(random))?;
        sim.run_ticks(4)?;
        // The goals stay, so that their fields are repaired.
        let goals = [spot(random), spot(random)];
        for round in 0..24 {
            for _ in 0..=below(random, 6) {
                set_tile(&mut sim, spot(random).into(), tile(random))?;
            }
            sim.run_ticks(1)?;
            if round % 6 == 5 {
                sim.rewind_to(sim.tick() - 2)?;
            }
            // Few starts leave a field half searched.
            let starts = Vec::from_iter((0..=below(random, 6)).map(|_| spot(random)));
            let goal = goals[below(random, 2) as usize];
            let agent_size = [1, 1, 2, 3][below(random, 4) as usize];
            let world = sim.world();
            found += world.with_derived(|map| compare(world, map, goal, &starts, agent_size))??;

            // What has been patched gives the very same as what is new.
            let answer = |map: &GridPaths| {
                let next = map.field(goal, agent_size).map(|mut field| field.next(starts[0]));
                (map.path(starts[0], goal, agent_size), next)
            };
            let patched = world.with_derived(answer)?;
            let mut copy = start(rules(), [0, 0], |_, _| false)?;
            let grid = world.grid::<Tile>()?;
            copy.world_mut().insert_resource(*world.resource::<GridLayout>()?)?;
            copy.world_mut().reset_grid(size, |x, y| *grid.get(x, y).unwrap())?;
            assert_eq!(answer(paths(&mut copy)?), patched);
        }
    }
    assert!(found > 500, "only {found} of the problems had a path");
    Ok(())
}

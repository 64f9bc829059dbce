//! The chase in plain arrays of `f32`, for this one map and this one size of agent.
//!
//! It takes the same steps as our agents, with the same figures: a field for each goal, which is searched
//! again when that has changed tile; then for each agent its nearest six, and the walls.

use tickwright::math::{IVec2, Vec2};

use super::bare_grid::SortedGrid;
use super::pathfinding::{DIRECTIONS, exits};
use crate::harness::Contender;
use crate::workload::navigation::chase::{self, GOALS, RADIUS, SIDE, SPEED};
use crate::workload::navigation::{Map, STEP_COSTS};
use crate::workload::{DT, REWIND_TICKS};

const RADII: f32 = 2.0 * RADIUS;
const RANGE: f32 = 4.0 * RADIUS;

fn index(tile: IVec2) -> usize {
    (tile.y * SIDE as i32 + tile.x) as usize
}

#[derive(Default)]
struct Field {
    goal: IVec2,
    costs: Vec<u32>,
    /// Each is as wide as a straight step, so the order within one does not matter.
    buckets: [Vec<IVec2>; 3],
}

impl Field {
    fn search(&mut self, exits: &[u8], goal: IVec2) {
        self.goal = goal;
        self.costs.clear();
        self.costs.resize(exits.len(), u32::MAX);
        self.costs[index(goal)] = 0;
        self.buckets[0].push(goal);
        let mut bucket = 0;
        while self.buckets.iter().any(|waiting| !waiting.is_empty()) {
            while let Some(tile) = self.buckets[bucket % 3].pop() {
                let here = self.costs[index(tile)];
                for (next, step) in steps(exits, tile) {
                    if here + step < self.costs[index(next)] {
                        self.costs[index(next)] = here + step;
                        self.buckets[((here + step) / STEP_COSTS[0]) as usize % 3].push(next);
                    }
                }
            }
            bucket += 1;
        }
    }

    /// Where an agent heads for.
    fn aim(&self, exits: &[u8], place: Vec2, goal: Vec2) -> Vec2 {
        let tile = place.as_ivec2();
        let to_goal = (self.goal - tile).as_vec2();
        let mut best = (f32::MIN, goal);
        for (next, step) in steps(exits, tile) {
            if self.costs[index(next)] + step == self.costs[index(tile)] {
                let direction = (next - tile).as_vec2();
                let aim = direction.dot(to_goal) / step as f32;
                if aim > best.0 {
                    best = (aim, next.as_vec2() + 0.5 + direction);
                }
            }
        }
        best.1
    }
}

#[inline]
fn steps(exits: &[u8], tile: IVec2) -> impl Iterator<Item = (IVec2, u32)> {
    let exits = exits[index(tile)];
    let open = (0..8).filter(move |nth| exits >> nth & 1 != 0);
    open.map(move |nth| (tile + IVec2::from(DIRECTIONS[nth]), STEP_COSTS[nth / 4]))
}

#[derive(Clone, Copy, Default)]
struct Motion {
    wanted: Vec2,
    velocity: Vec2,
    held_up: f32,
}

struct Chase {
    map: Map,
    exits: Vec<u8>,
    fields: [Field; GOALS],
    grid: SortedGrid,
    places: Vec<Vec2>,
    motions: Vec<Motion>,
    next_motions: Vec<Motion>,
    tick: u64,
}

pub fn chase() -> Box<dyn Contender> {
    let map = Map::rooms(SIDE);
    let mut chase = Chase {
        exits: exits(&map),
        fields: Default::default(),
        grid: SortedGrid::new(SIDE as f32, RANGE),
        places: (0..chase::AGENTS).map(|index| chase::start(&map, index).as_vec2()).collect(),
        motions: vec![Motion::default(); chase::AGENTS],
        next_motions: vec![Motion::default(); chase::AGENTS],
        map,
        tick: 0,
    };
    (0..chase::WARM_UP).for_each(|_| chase.tick());
    Box::new(chase)
}

impl Chase {
    fn tick(&mut self) {
        let goals: [Vec2; GOALS] = std::array::from_fn(|nth| chase::goal(nth, self.tick).as_vec2());
        for (field, goal) in self.fields.iter_mut().zip(goals) {
            if field.goal != goal.as_ivec2() {
                field.search(&self.exits, goal.as_ivec2());
            }
        }
        for (agent, (place, motion)) in self.places.iter().zip(&mut self.motions).enumerate() {
            let goal = goals[agent % GOALS];
            let aim = self.fields[agent % GOALS].aim(&self.exits, *place, goal);
            let has_arrived = place.distance(goal) <= 1.25 * RADIUS;
            let wanted = ((aim - *place) / DT).clamp_length_max(SPEED);
            motion.wanted = if has_arrived { Vec2::ZERO } else { wanted };
        }
        self.grid.rebuild(&self.places);
        for agent in 0..self.places.len() {
            self.step(agent);
        }
        std::mem::swap(&mut self.motions, &mut self.next_motions);
        self.tick += 1;
    }

    fn step(&mut self, agent: usize) {
        let place = self.places[agent];
        let own = self.motions[agent];
        let mut nearest = [(f32::MAX, Vec2::ZERO, 0); 6];
        let mut count = 0;
        self.grid.visit(place, RANGE, |there, other, distance_squared| {
            if other == agent || distance_squared >= nearest[5].0 {
                return;
            }
            let mut at = count.min(5);
            while at > 0 && nearest[at - 1].0 > distance_squared {
                nearest[at] = nearest[at - 1];
                at -= 1;
            }
            nearest[at] = (distance_squared, there, other);
            count = (count + 1).min(6);
        });

        let speed = own.wanted.length();
        let heading = own.wanted.normalize_or_zero();
        let mut veer = 0.0_f32;
        let mut push = Vec2::ZERO;
        let mut is_hindered = false;
        let mut limits = [(Vec2::ZERO, 0.0); 6];
        for (limit, &(distance_squared, there, index)) in limits.iter_mut().zip(&nearest[..count]) {
            let other = self.motions[index];
            let distance = distance_squared.sqrt().max(1e-6);
            let towards = (there - place) / distance;
            let gap = distance - RADII;
            let is_oncoming = index % GOALS != agent % GOALS && own.wanted.dot(other.wanted) < 0.0;
            let leaving = other.velocity.dot(towards).max(0.0);
            if towards.dot(heading) > 0.0 {
                is_hindered |= gap / 0.15 + leaving < speed;
                let to_left = heading.perp_dot(there - place) / RADII;
                if to_left.abs() < 1.0 {
                    let closing = (1.0 - other.wanted.dot(heading) / speed).clamp(0.0, 2.0);
                    let amount = 0.8 * closing * (1.0 - gap / RADII).clamp(0.0, 1.0);
                    let goes_left = to_left < if is_oncoming { -0.9 } else { 0.0 };
                    veer += if goes_left { amount } else { -amount };
                }
            }
            let thinness = ((own.held_up.max(other.held_up) - 1.0) / 3.0).clamp(0.0, 1.0);
            let gap = if is_oncoming { gap + RADII * thinness } else { gap };
            let has_way = own.held_up > 1.0 && other.wanted.dot(towards) < 0.0 && agent < index;
            let room = gap + RADII * if has_way { 0.3 } else { 0.05 };
            *limit = (towards, (room / 0.15 + leaving).max(0.0));
            push -= towards * ((-gap - 0.03 * RADII).max(0.0) * 0.35);
        }
        let direction = heading + heading.perp() * veer.clamp(-1.0, 1.0);
        let mut steered = direction.clamp_length_max(1.0) * speed;
        for _ in 0..2 {
            for (towards, most) in &limits[..count] {
                steered -= towards * (steered.dot(*towards) - most).max(0.0);
            }
        }

        let walked = own.velocity.lerp(steered, DT / 0.08).clamp_length_max(speed) * DT;
        let end = self.out_of_walls(place + (walked + push).clamp_length_max(SPEED * DT));
        let velocity = (end - place) / DT;
        let is_held_up = is_hindered && velocity.dot(heading) < 0.4 * SPEED;
        let held_up = (own.held_up + if is_held_up { DT } else { -3.0 * DT }).clamp(0.0, 4.0);
        self.places[agent] = end;
        self.next_motions[agent] = Motion { wanted: own.wanted, velocity, held_up };
    }

    fn out_of_walls(&self, mut place: Vec2) -> Vec2 {
        if self.exits[index(place.as_ivec2())] == u8::MAX {
            return place;
        }
        let low = (place + (1.0 - RADIUS)).as_ivec2() - 1;
        let high = (place + RADIUS).as_ivec2();
        for y in low.y..=high.y {
            for x in (low.x..=high.x).filter(|x| !self.map.is_open_at(*x, y)) {
                let corner = IVec2::new(x, y).as_vec2();
                let wall = place.clamp(corner, corner + 1.0);
                place = wall + (place - wall).clamp_length_min(RADIUS);
            }
        }
        place
    }
}

impl Contender for Chase {
    fn name(&self) -> &'static str {
        "a bare loop"
    }

    fn run(&mut self) {
        (0..REWIND_TICKS).for_each(|_| self.tick());
    }

    fn outcome(&mut self) -> u64 {
        chase::outcome(self.places.iter().map(|place| place.as_dvec2()), self.tick)
    }
}

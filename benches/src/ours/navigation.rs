//! Neighbours, paths and crowds.

use tickwright::navigation::mesh::{IndexedMesh, MeshNavigation, NavMesh};
use tickwright::navigation::{Agent, Agents, GridLayout, GridPaths, Plane, Tile};
use tickwright::neighbours::Place;
use tickwright::physics::Collider;
use tickwright::prelude::*;

use super::{NAME, Run, one_tick, setup};
use crate::harness::Contender;
use crate::workload::navigation::{Map, STEP_COSTS, chase, drift, yard};
use crate::workload::{Checksum, REWIND_TICKS};

#[derive(State, Clone, Copy)]
struct Position(Vec2);
#[derive(State, Clone, Copy)]
struct Velocity(Vec2);
#[derive(State, Clone, Copy)]
struct Tally(u32);

impl Place for Position {
    type Point = Vec2;
    const CELL_SIZE: f64 = drift::RADIUS as f64;

    fn place(&self) -> Vec2 {
        self.0
    }
}

fn drift(mut bodies: Query<(&mut Position, &Velocity)>) {
    bodies.each(|_, (position, velocity)| drift::step(&mut position.0, velocity.0));
}

fn tally(mut bodies: Query<(&Position, &mut Tally)>, near: Derived<Neighbours<Position>>) {
    bodies.each(|_, (position, tally)| {
        let mut sum = 0u32;
        near.each_within(position.0, drift::RADIUS, |other| {
            sum = sum.wrapping_add(drift::term(other.place))
        });
        tally.0 = sum;
    });
}

pub fn neighbours() -> Box<dyn Contender> {
    let fill = |world: &mut World| {
        let body =
            |[position, velocity]: [Vec2; 2]| (Position(position), Velocity(velocity), Tally(0));
        world.spawn_batch(drift::bodies().map(body)).map(drop)
    };
    let setup = setup(Rules::new().system(drift).system(tally)).history(0).fill(fill);
    let mut run = Run::new(NAME, setup.build("bench").expect("the rules are valid"), one_tick);
    run.outcome = |sim| {
        let mut checksum = Checksum::default();
        for (index, (_, tally)) in sim.world().query::<&Tally, ()>()?.iter().enumerate() {
            checksum.add_count(index, tally.0.into());
        }
        Ok(checksum.finish())
    };
    run
}

fn on_map(rules: Rules, map: &Map) -> Result<Simulation> {
    let mut sim = setup(rules).history(REWIND_TICKS as u32).build("bench")?;
    let tile = |x, y| if map.is_open_at(x as i32, y as i32) { Tile::FLOOR } else { Tile::WALL };
    sim.world_mut().reset_grid(map.size, tile)?;
    Ok(sim)
}

/// Some searches, which give their outcome.
struct Searches<F> {
    search: F,
    outcome: u64,
}

impl<F: FnMut() -> Result<u64>> Contender for Searches<F> {
    fn name(&self) -> &'static str {
        NAME
    }

    fn run(&mut self) {
        self.outcome = (self.search)().expect("each has a path");
    }

    fn outcome(&mut self) -> u64 {
        self.outcome
    }
}

pub fn grid_paths() -> Box<dyn Contender> {
    let start = |map| (on_map(Rules::new().derived::<GridPaths>(), &map).expect("it fits"), map);
    let mut maps = Vec::from_iter(Map::with_problems().into_iter().map(start));
    let search = move || {
        let mut checksum = Checksum::default();
        for (sim, map) in &mut maps {
            let paths = sim.derived::<GridPaths>()?;
            for (index, &[from, to]) in map.problems.iter().enumerate() {
                let cost = paths.path(from, to, 1)?.cost * f64::from(STEP_COSTS[0]);
                checksum.add_count(index, cost.round() as u64);
            }
        }
        Ok(checksum.finish())
    };
    Box::new(Searches { search, outcome: 0 })
}

/// The yard, and 1,000 pairs of places on its floor that have a path between them.
fn baked_yard() -> Result<(Simulation, Vec<[DVec3; 2]>)> {
    let mut sim = setup(Rules::new().plugin(MeshNavigation::new())).build("bench")?;
    let floor = Collider::cuboid(Vec3::new(yard::SIDE, 1.0, yard::SIDE));
    sim.spawn((Transform::at(DVec3::Y * -0.5), floor))?;
    for (middle, size, turn) in yard::crates() {
        let place = Transform { rotation: Quat::from_rotation_y(turn), ..Transform::at(middle) };
        sim.spawn((place, Collider::cuboid(size)))?;
    }
    let mesh = sim.derived::<NavMesh>()?;
    let is_solvable = |ends: &[DVec3; 2]| match ends.map(|end| mesh.locate(end)) {
        [Ok(from), Ok(to)] => {
            let is_under = |spot: DVec3, end: DVec3| spot.with_y(0.0) == end;
            is_under(from.place, ends[0]) && is_under(to.place, ends[1]) && mesh.can_reach(from, to)
        }
        _ => false,
    };
    let problems = yard::problems().filter(is_solvable).take(1000).collect();
    Ok((sim, problems))
}

/// The same mesh and problems, for the peer.
pub fn yard_mesh() -> (IndexedMesh, Vec<[DVec3; 2]>) {
    let (mut sim, problems) = baked_yard().expect("the yard is baked");
    (sim.derived::<NavMesh>().expect("the yard is baked").to_indexed(), problems)
}

pub fn mesh_paths() -> Box<dyn Contender> {
    let (mut sim, problems) = baked_yard().expect("the yard is baked");
    let search = move || {
        let mesh = sim.derived::<NavMesh>()?;
        let mut length = 0.0;
        for &[from, to] in &problems {
            length += mesh.path(from, to)?.length;
        }
        Ok((100.0 * length / problems.len() as f64).round() as u64)
    };
    Box::new(Searches { search, outcome: 0 })
}

#[derive(State, Clone, Copy)]
struct Quarry(u8);

fn circle(mut quarries: Query<(&Quarry, &mut Transform)>, tick: Tick) {
    quarries.each(|_, (quarry, own)| {
        own.translation = chase::goal(quarry.0.into(), tick.number()).extend(0.0);
    });
}

/// How the agents of a chase stand.
#[derive(Clone, Copy, PartialEq)]
pub enum Plight {
    Scattered,
    InOneSpot,
    /// The goals' rooms have no doors.
    CutOff,
}

/// With no budget, so that a field is as fresh as the reference's.
fn chase(agents: usize, plight: Plight) -> Result<Simulation> {
    let layout = GridLayout { plane: Plane::Xy, ..GridLayout::default() };
    let rules =
        Rules::new().system(circle).plugin(Agents::on_grid::<Tile>(layout).budget(u32::MAX));
    let mut map = Map::rooms(chase::SIDE);
    if plight == Plight::CutOff {
        for (index, is_open) in map.is_open.iter_mut().enumerate() {
            let in_quarter =
                UVec2::new(index as u32 % chase::SIDE, index as u32 / chase::SIDE) % 128;
            *is_open &= in_quarter.chebyshev_distance(UVec2::splat(72)) != 8;
        }
    }
    let mut sim = on_map(rules, &map)?;
    let goals = (0..chase::GOALS).map(|nth| (Quarry(nth as u8), Transform::IDENTITY));
    let goals = sim.world_mut().spawn_batch(goals)?;
    for index in 0..agents {
        let start = chase::start(&map, if plight == Plight::InOneSpot { 0 } else { index });
        let agent = Agent::new(chase::RADIUS, chase::SPEED).going_to(goals[index % chase::GOALS]);
        sim.spawn((agent, Transform::at(start.extend(0.0))))?;
    }
    Ok(sim)
}

pub fn chase_rollback() -> Box<dyn Contender> {
    let mut sim = chase(chase::AGENTS, Plight::Scattered).expect("the rules are valid");
    sim.run_ticks(chase::WARM_UP).expect("the ticks succeed");
    Box::new(Rollback { name: NAME, sim, new_ticks: REWIND_TICKS })
}

/// The same ticks again and again, from just after the start, while a heap is still one.
pub fn agents_in(name: &'static str, agents: usize, plight: Plight) -> Box<dyn Contender> {
    let mut sim = chase(agents, plight).expect("the rules are valid");
    sim.run_ticks(1 + REWIND_TICKS).expect("the ticks succeed");
    Box::new(Rollback { name, sim, new_ticks: 0 })
}

struct Rollback {
    name: &'static str,
    sim: Simulation,
    /// How many are run before each run, so that a reference can simply go on.
    new_ticks: u64,
}

impl Contender for Rollback {
    fn name(&self) -> &'static str {
        self.name
    }

    fn prepare(&mut self) {
        self.sim.run_ticks(self.new_ticks).expect("the ticks succeed");
    }

    fn run(&mut self) {
        let last = self.sim.tick();
        self.sim.rewind_to(last - REWIND_TICKS).expect("history reaches that far");
        self.sim.rerun_to(last).expect("the ticks succeed");
    }

    fn outcome(&mut self) -> u64 {
        let agents = self.sim.world().query::<&Transform, Agent>().expect("the rules have agents");
        chase::outcome(agents.iter().map(|(_, own)| own.translation.truncate()), self.sim.tick())
    }
}

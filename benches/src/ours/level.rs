//! A large level in which little moves.

use std::hint::black_box;

use tickwright::physics::{Body, Collider, Physics, Velocity};
use tickwright::prelude::*;

use super::physics::moving_bodies;
use super::{NAME, Run, one_tick, setup};
use crate::harness::Contender;
use crate::workload::{REWIND_TICKS, Vector, level};

/// Marks the balls.
#[derive(State, Clone)]
struct Rolling;

fn roll(mut balls: Query<(&Transform, &mut Velocity), Rolling>) {
    balls.each(|_, (place, velocity)| {
        let place = place.translation.as_vec3();
        velocity.linear = level::ball_velocity(place.into(), velocity.linear.into()).into();
    });
}

fn at(position: Vector) -> Transform {
    Transform::at(Vec3::from(position).into())
}

/// Spawns what stands still: the floor, and so many of the level's boxes and crates.
pub fn spawn_scenery(world: &mut World, boxes: usize, crates: usize) -> Result {
    world.spawn((at(level::FLOOR_CENTRE), Collider::cuboid(level::FLOOR_SIZE.into())))?;
    for index in 0..boxes {
        world.spawn((at(level::box_position(index)), Collider::cuboid(Vec3::ONE)))?;
    }
    for index in 0..crates {
        let place = at(level::crate_position(index));
        world.spawn((place, Body::dynamic(), Velocity::ZERO, Collider::cuboid(Vec3::ONE)))?;
    }
    Ok(())
}

/// One of the level's balls, at rest.
pub fn ball(index: usize) -> (Transform, Body, Velocity, Collider) {
    let place = at(level::ball_position(index));
    (place, Body::dynamic(), Velocity::ZERO, Collider::ball(level::BALL_RADIUS))
}

fn fill(world: &mut World) -> Result {
    spawn_scenery(world, level::BOXES, level::CRATES)?;
    (0..level::BALLS).try_for_each(|index| world.spawn((ball(index), Rolling)).map(drop))
}

fn settled(run: fn(&mut Simulation) -> Result) -> Box<dyn Contender> {
    let rules = Rules::new().plugin(Physics::new()).system(roll);
    let setup = setup(rules).history(REWIND_TICKS as u32).fill(fill);
    let mut sim = setup.build("bench").expect("the rules are valid");
    sim.run_ticks(level::SETTLING_TICKS).expect("the ticks succeed");
    let mut run = Run::new(NAME, sim, run);
    run.outcome = moving_bodies;
    run
}

pub fn level_tick() -> Box<dyn Contender> {
    settled(one_tick)
}

pub fn level_rollback() -> Box<dyn Contender> {
    settled(|sim| {
        sim.run_ticks(1)?;
        black_box(sim.hash());
        let last = sim.tick();
        sim.rewind_to(last - REWIND_TICKS)?;
        while sim.tick() < last {
            sim.rerun_to(sim.tick() + 1)?;
            black_box(sim.hash());
        }
        Ok(())
    })
}

//! A heap of rigid bodies.

use std::hint::black_box;

use tickwright::physics::{Body, Collider, Physics, Velocity};
use tickwright::prelude::*;

use super::{NAME, Run, one_tick, setup};
use crate::harness::Contender;
use crate::workload::{Checksum, REWIND_TICKS, heap};

fn fill(world: &mut World) -> Result {
    let spin = Velocity { angular: Vec3::Y * heap::TABLE_SPIN, ..Velocity::ZERO };
    let table = Collider::cuboid(heap::TABLE_SIZE.into());
    world.spawn((Transform::IDENTITY, Body::kinematic(), spin, table))?;
    for index in 0..heap::CUBES {
        let place = Transform::at(Vec3::from(heap::position(index)).into());
        world.spawn((place, Body::dynamic(), Velocity::ZERO, Collider::cuboid(Vec3::ONE)))?;
    }
    Ok(())
}

fn fallen(history: u32) -> Simulation {
    let setup = setup(Rules::new().plugin(Physics::new())).history(history).fill(fill);
    let mut sim = setup.build("bench").expect("the rules are valid");
    sim.run_ticks(heap::FALLING_TICKS).expect("the ticks succeed");
    sim
}

pub(super) fn moving_bodies(sim: &mut Simulation) -> Result<u64> {
    let mut checksum = Checksum::default();
    for (_, (place, velocity)) in &sim.world().query::<(&Transform, &Velocity), ()>()? {
        if velocity.linear != Vec3::ZERO {
            checksum.add_body(&place.translation.as_vec3().into(), &velocity.linear.into());
        }
    }
    Ok(checksum.finish())
}

pub fn physics_step() -> Box<dyn Contender> {
    let mut run = Run::new(NAME, fallen(0), one_tick);
    run.outcome = moving_bodies;
    run
}

pub fn physics_rollback() -> Box<dyn Contender> {
    Box::new(Rollback { sim: fallen(REWIND_TICKS as u32), outcome: moving_bodies })
}

/// Each run is of new ticks, so that the reference can simply go on stepping.
pub(super) struct Rollback {
    pub sim: Simulation,
    pub outcome: fn(&mut Simulation) -> Result<u64>,
}

impl Contender for Rollback {
    fn name(&self) -> &'static str {
        NAME
    }

    fn prepare(&mut self) {
        self.sim.run_ticks(REWIND_TICKS).expect("the ticks succeed");
    }

    fn run(&mut self) {
        let sim = &mut self.sim;
        let last = sim.tick();
        sim.rewind_to(last - REWIND_TICKS).expect("history reaches that far");
        while sim.tick() < last {
            sim.rerun_to(sim.tick() + 1).expect("the tick succeeds");
            black_box(sim.hash());
        }
    }

    fn outcome(&mut self) -> u64 {
        (self.outcome)(&mut self.sim).expect("the outcome can be read")
    }
}

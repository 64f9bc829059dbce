//! Ships around the Earth.

use std::time::{Duration, Instant};

use tickwright::prelude::*;
use tickwright::space::{Address, Helm, InSpace, Motion, Ship, Situation, Space};

use super::{NAME, Run, one_tick};
use crate::harness::{Contender, Figure};
use crate::workload::{Checksum, orbits};

fn orbiting(burning: usize, coasting: usize, start: fn(usize) -> [DVec3; 2]) -> Simulation {
    let fill = move |world: &mut World| {
        (0..burning + coasting).try_for_each(|index| {
            let [position, velocity] = start(index);
            let ship = world.verbs().spawn_ship(
                Motion::at(Address::EARTH, position).moving(velocity),
                Ship::default(),
            )?;
            if index < burning {
                world.verbs().set_throttle(ship, orbits::THROTTLE)?;
                world.verbs().set_helm(ship, Helm { turn: orbits::TURN, ..Helm::default() })?;
            }
            Ok(())
        })
    };
    let setup = Setup::new(Space::TICK_RATE, Rules::new().plugin(Space::new())).fill(fill);
    setup.build("bench").expect("the rules are valid")
}

fn of_those_burning(name: &'static str, sim: Simulation) -> Box<dyn Contender> {
    let mut run = Run::new(name, sim, one_tick);
    run.outcome = |sim| {
        let (chart, mut checksum) = (sim.world().chart()?, Checksum::default());
        for ship in
            chart.entities().filter(|ship| chart.situation(*ship) == Some(Situation::Flying))
        {
            checksum.add_position(&chart.motion(ship)?.position.as_vec3().into());
        }
        Ok(checksum.finish())
    };
    run
}

pub fn flight() -> Box<dyn Contender> {
    of_those_burning(NAME, orbiting(orbits::BURNING, 0, orbits::low))
}

pub fn coasting(name: &'static str, coasting: usize) -> Box<dyn Contender> {
    of_those_burning(name, orbiting(100, coasting, orbits::low))
}

pub const MONTH: Duration = Duration::from_secs(30 * 86_400);

/// The median of three such months, each from a simulation that has yet to look ahead at anything, and
/// in frames of a sixtieth of a second, as a game would run it.
pub fn warp() -> Box<dyn Contender> {
    let month = || -> Result<Duration> {
        let (mut sim, start) = (orbiting(0, 10_000, orbits::mixed), Instant::now());
        sim.set_warp(Simulation::MAX_WARP)?;
        while sim.tick() < sim.rate().ticks_in(MONTH.as_secs_f64()) {
            sim.advance(1.0 / 60.0)?;
        }
        let (elapsed, landed) = (start.elapsed(), sim.world().chart()?.landed()?.len());
        eprintln!("  {} ticks ran, and {landed} ships came down", sim.metrics().ticks_run);
        Ok(elapsed)
    };
    let mut times = [(); 3].map(|()| month().expect("the ticks succeed"));
    times.sort();
    Box::new(Figure { name: NAME, value: times[1].as_nanos() as f64, outcome: 0 })
}

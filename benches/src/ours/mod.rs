//! Tickwright's side of each row, through its public API.

mod caves;
mod crowd;
mod drawing;
mod files;
mod game;
mod iteration;
mod level;
mod many_types;
mod mixed;
mod navigation;
mod physics;
mod precision;
mod predicting;
mod realm;
mod rollback;
mod space;
mod structure;
mod tiles;
mod traffic;

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};
use tickwright::prelude::*;

pub use self::caves::*;
pub use self::crowd::*;
pub use self::drawing::*;
pub use self::files::*;
pub use self::game::*;
pub use self::iteration::*;
pub use self::level::*;
pub use self::many_types::*;
pub use self::mixed::*;
pub use self::navigation::*;
pub use self::physics::*;
pub use self::precision::*;
pub use self::predicting::*;
pub use self::realm::*;
pub use self::rollback::*;
pub use self::space::*;
pub use self::structure::*;
pub use self::tiles::*;
pub use self::traffic::*;
use crate::harness::{Contender, Figure};
use crate::workload::{self, Checksum, DT, ENTITIES, Movers, Vector};

const NAME: &str = "Tickwright";

#[derive(State, Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
struct Position(Vector);

#[derive(State, Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
struct Velocity(Vector);

fn move_each(mut bodies: Query<(&mut Position, &Velocity)>) {
    bodies.each(|_, (position, velocity)| workload::step(&mut position.0, &velocity.0));
}

fn move_slices(mut bodies: Query<(&mut Position, &Velocity)>) {
    bodies.each_slice(|_, (positions, velocities)| {
        let positions: &mut [f32] = cast_slice_mut(positions);
        for (position, velocity) in positions.iter_mut().zip(cast_slice::<_, f32>(velocities)) {
            *position += velocity * DT;
        }
    });
}

/// Which entities a world has.
#[derive(Clone, Copy)]
pub enum Bodies {
    Fresh(Movers),
    /// The usual entities, all moving, as the survivors of a hundred times as many.
    Aged,
    Million,
}

impl Bodies {
    fn build(self, setup: Setup) -> Simulation {
        let filled = setup.fill(move |world| self.spawn(world));
        filled.build("bench").expect("the rules are valid")
    }

    fn spawn(self, world: &mut World) -> Result {
        let body = |i| (Position(workload::position(i)), Velocity(workload::velocity(i)));
        match self {
            Self::Fresh(movers) => movers.bodies().try_for_each(|(position, velocity)| {
                world.spawn((Position(position), velocity.map(Velocity))).map(drop)
            }),
            Self::Million => {
                (0..workload::MILLION).try_for_each(|i| world.spawn(body(i)).map(drop))
            }
            Self::Aged => (0..ENTITIES).try_for_each(|index| {
                let survivor = workload::survivor(index);
                (0..100).try_for_each(|nth| match world.spawn(body(index))? {
                    _ if nth == survivor => Ok(()),
                    passing => world.despawn(passing).map(drop),
                })
            }),
        }
    }

    fn name(self) -> &'static str {
        if let Self::Aged = self { "Tickwright, aged" } else { NAME }
    }
}

fn setup(rules: Rules) -> Setup {
    Setup::new(TickRate::hz(60), rules)
}

/// A simulation, with what one run does to it.
struct Run<F> {
    name: &'static str,
    sim: Simulation,
    run: F,
    outcome: fn(&mut Simulation) -> Result<u64>,
}

impl<F: FnMut(&mut Simulation) -> Result + 'static> Run<F> {
    fn new(name: &'static str, sim: Simulation, run: F) -> Box<Self> {
        Box::new(Self { name, sim, run, outcome: positions })
    }
}

impl<F: FnMut(&mut Simulation) -> Result> Contender for Run<F> {
    fn name(&self) -> &'static str {
        self.name
    }

    fn run(&mut self) {
        (self.run)(&mut self.sim).expect("the run succeeds");
    }

    fn outcome(&mut self) -> u64 {
        (self.outcome)(&mut self.sim).expect("the outcome can be read")
    }
}

fn one_tick(sim: &mut Simulation) -> Result {
    sim.run_ticks(1).map(drop)
}

fn positions(sim: &mut Simulation) -> Result<u64> {
    let mut checksum = Checksum::default();
    sim.world().query::<&Position, ()>()?.each(|_, position| checksum.add_position(&position.0));
    Ok(checksum.finish())
}

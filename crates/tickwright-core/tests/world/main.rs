//! The world, through its public API.

mod batches;
mod costs;
mod cursors;
mod derived;
mod entities;
mod grids;
mod ids;
mod model;
mod monitors;
mod opaque;
mod queries;
mod relations;
mod state;
mod threads;
mod traps;
mod two_writers;
mod values;

use tickwright_core::*;

#[derive(State, Clone, Copy, Debug, Default, PartialEq)]
struct Health(u32);

#[derive(State, Clone, Debug, Default, PartialEq)]
struct Name(String);

#[derive(State, Clone, Copy, Debug, Default, PartialEq)]
struct Frozen;

#[derive(State, Clone, Copy, Debug, PartialEq)]
struct Likes(u32);

#[derive(State, Clone, Copy, Debug, PartialEq)]
#[state(hierarchy)]
struct Docked(u32);

/// Rules that know the types above, and do nothing.
fn rules() -> Rules {
    let components = Rules::new().component::<Health>().component::<Name>().component::<Frozen>();
    components.relation::<Likes>().relation::<Docked>().relation::<ChildOf>()
}

fn setup(rules: Rules) -> Setup {
    Setup::new(TickRate::hz(60), rules)
}

fn start(rules: Rules) -> Simulation {
    setup(rules).build("test").unwrap()
}

/// A copy of a simulation, by way of a snapshot.
fn reload(sim: &mut Simulation) -> Simulation {
    setup(sim.rules()).restore(&sim.snapshot()).unwrap()
}

fn spawn_all<B: Bundle, const N: usize>(sim: &mut Simulation, bundles: [B; N]) -> [Entity; N] {
    bundles.map(|bundle| sim.spawn(bundle).unwrap())
}

/// The entities that pass a filter.
fn passing<F: Filter>(sim: &Simulation) -> Vec<Entity> {
    sim.world().query::<(), F>().unwrap().iter().map(|(entity, ())| entity).collect()
}

fn refusal<T>(outcome: Result<T>) -> Error {
    outcome.err().expect("it should have been refused")
}

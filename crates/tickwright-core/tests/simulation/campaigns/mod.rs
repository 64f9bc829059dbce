//! Campaigns: what travels, and the levels that are left.

mod left_levels;
mod model;
mod refusals;
mod travellers;

use tickwright_core::math::{DVec3, Transform};
use tickwright_core::*;

#[derive(State, Clone, Debug, Default, PartialEq)]
struct Hero(u32);

#[derive(State, Clone, Debug, PartialEq)]
struct Gold(u32);

#[derive(State, Clone, Debug, PartialEq)]
struct Target(Entity);

#[derive(State, Clone, Debug, PartialEq)]
struct Hates(u8);

fn rules_with(campaign: Campaign) -> Rules {
    let rules = Rules::new().resource(Gold(0)).component::<Target>().component::<Transform>();
    rules.relation::<Hates>().plugin(campaign.entities_with::<Hero>().resource::<Gold>())
}

fn rules() -> Rules {
    rules_with(Campaign::new())
}

fn level(name: &str, rules: &Rules) -> Simulation {
    Simulation::new(name, TickRate::hz(10), rules.clone()).unwrap()
}

fn filled(name: &str, rules: &Rules, fill: fn(&mut World) -> Result) -> Simulation {
    Setup::new(TickRate::hz(10), rules.clone()).fill(fill).build(name).unwrap()
}

/// Leaves by an exit for a level that is built empty.
fn take(sim: &mut Simulation, exit: Exit) -> Result<Simulation> {
    let next = level(&exit.level, &sim.rules());
    sim.world_mut().go_to(exit)?;
    sim.travel_to(next)
}

fn go(sim: &mut Simulation, name: &str) -> Result<Simulation> {
    take(sim, Exit::to(name))
}

fn find(sim: &Simulation, id: &str) -> Entity {
    sim.world().find(id).unwrap_or_else(|| panic!("{} has no {id}", sim.name()))
}

fn at(x: f64) -> Transform {
    Transform::at(DVec3::X * x)
}

/// Through bytes, as a save is.
fn reloaded(sim: &mut Simulation, rules: Rules) -> Result<Simulation> {
    let snapshot = Snapshot::from_bytes(&sim.snapshot().to_bytes()?)?;
    Setup::new(sim.rate(), rules).restore(&snapshot)
}

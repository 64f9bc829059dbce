//! What a seat owns.

use tickwright_core::*;
use tickwright_net::{Ownership, Sharing};

#[derive(State, Clone)]
struct Pilot(Seat);

#[derive(State, Clone)]
struct Cargo(Seat);

#[test]
fn several_components_say_whose_things_are_and_the_first_has_the_last_word() -> Result {
    let rules = Rules::new().owned_by(|pilot: &Pilot| pilot.0).owned_by(|cargo: &Cargo| cargo.0);
    let mut sim = Simulation::new("port", TickRate::hz(20), rules)?;
    let [ada, bob] = [Seat(0), Seat(1)];
    let seized = sim.spawn((Pilot(bob), Cargo(ada)))?;
    let barrel = sim.spawn(Cargo(ada))?;
    let ship = sim.spawn((Pilot(ada), Cargo(ada)))?;
    let rock = sim.spawn(())?;

    let world = sim.world();
    assert_eq!((world.entity_of(ada), world.entities_of(ada)), (Some(barrel), vec![barrel, ship]));
    assert_eq!((world.entity_of(bob), world.entity_of(Seat(2))), (Some(seized), None));
    assert_eq!([seized, rock].map(|entity| world.owner_of(entity)), [Some(bob), None]);

    sim.world_mut().despawn(barrel)?;
    assert_eq!(sim.world().entity_of(ada), Some(ship));
    Ok(())
}

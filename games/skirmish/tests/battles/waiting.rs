//! A served match waits for a player.

use skirmish::fleets::Admiral;
use skirmish::flight::Course;
use tickwright::Driver;
use tickwright::net::{Hosting, Joining, SimulatedNetwork};
use tickwright::prelude::*;

use crate::{DUEL, start};

const SECOND: u64 = 20;

#[test]
fn bots_that_fill_seats_wait_and_a_person_then_has_all_the_time_to_deploy() -> Result {
    let network = SimulatedNetwork::new(1);
    let mut server = Hosting::new().bots(skirmish::bots).start(start(DUEL, 1), network.server())?;
    (0..60 * SECOND).try_for_each(|_| server.step().map(drop))?;
    let world = server.simulation().world();
    assert!(skirmish::outcome(world).starts_with("Waiting for a player; Red has 18 ships"));
    assert!(world.query::<&Course, ()>()?.iter().all(|(_, course)| *course == Course::Hold));

    let joining = Joining::new(skirmish::rules()).join_data(Admiral { name: "Ada".into() });
    let (mut client, mut sim) = joining.connect(network.client())?;
    // The level gives 5 seconds.
    for (seconds, phase) in [(5, "Deploy"), (2, "Battle")] {
        for _ in 0..seconds * SECOND {
            network.advance(0.05);
            client.advance(&mut sim, 0.05)?;
            server.step()?;
        }
        assert_eq!(server.simulation().world().phase_name(), Some(phase));
    }
    Ok(())
}

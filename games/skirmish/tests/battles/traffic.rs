//! What the default battle costs a client in state sync.

use tickwright::Driver;
use tickwright::net::{Conditions, Hosting, Joining, SimulatedNetwork};
use tickwright::prelude::*;

use crate::{BATTLE, start};

#[test]
fn the_default_battle_takes_at_most_60_kb_a_second_at_a_round_trip_of_100_ms() -> Result {
    const FRAME: f64 = 1.0 / 60.0;
    let network = SimulatedNetwork::new(1);
    network.set_conditions(Conditions::new().delay(0.05));
    let hosting = Hosting::new().wait_for(1).bots(skirmish::bots);
    let mut server = hosting.start(start(BATTLE, 1), network.server())?;
    let joining = Joining::new(skirmish::rules()).test_bot().feed(skirmish::bot::play);
    let (mut client, mut shown) = joining.connect(network.client())?;

    let mut bytes_in_each_second = Vec::new();
    for _ in 0..18 {
        let bytes_before = client.stats().bytes_in;
        for _ in 0..60 {
            network.advance(FRAME);
            client.advance(&mut shown, FRAME)?;
            server.advance(FRAME)?;
        }
        bytes_in_each_second.push(client.stats().bytes_in - bytes_before);
    }
    // From when the fleets close until most of the ships are gone.
    let fighting = &bytes_in_each_second[3..];
    let mean = fighting.iter().sum::<u64>() / fighting.len() as u64;
    assert!((20_000..=60_000).contains(&mean), "{fighting:?}");
    assert!(fighting.iter().all(|bytes| *bytes <= 80_000), "{fighting:?}");
    Ok(())
}

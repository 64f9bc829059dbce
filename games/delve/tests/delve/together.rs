//! Four clients on the last floor, over a simulated network with a round trip of 120 ms and 5% loss.

use tickwright::Driver;
use tickwright::net::{Client, Conditions, Hosting, Joining, Mode, Server, SimulatedNetwork};

use crate::*;

const FRAME: f64 = 1.0 / SECOND as f64;

struct Match {
    network: SimulatedNetwork,
    server: Server,
    guests: Vec<(Client, Simulation)>,
}

impl Match {
    fn new(mode: Mode) -> Result<Self> {
        let network = SimulatedNetwork::new(1);
        network.set_conditions(Conditions::new().delay(0.06).loss(0.05));
        let hosting = delve::online::hosting(Hosting::new()).mode(mode);
        let server = hosting.start(start("throne.toml")?, network.server())?;
        let join =
            |_| Joining::new(delve::rules()).test_bot().feed(bot::play).connect(network.client());
        let guests = Result::from_iter((0..delve::SEATS).map(join))?;
        Ok(Self { network, server, guests })
    }

    /// Gives the most bytes that a client was sent in any of those seconds.
    fn run(&mut self, seconds: u64) -> Result<u64> {
        let mut most = 0;
        for _ in 0..seconds {
            let before = Vec::from_iter(self.bytes_in());
            for _ in 0..SECOND {
                self.network.advance(FRAME);
                for (client, sim) in &mut self.guests {
                    client.advance(sim, FRAME)?;
                }
                self.server.step()?;
            }
            most =
                self.bytes_in().zip(before).map(|(now, before)| now - before).fold(most, u64::max);
        }
        Ok(most)
    }

    fn bytes_in(&self) -> impl Iterator<Item = u64> {
        self.guests.iter().map(|(client, _)| client.stats().bytes_in)
    }
}

#[test]
fn in_input_sync_each_is_sent_under_10_kb_a_second_and_ends_with_the_server_s_hash() -> Result {
    let mut game = Match::new(Mode::Inputs)?;
    game.run(2)?;
    let bytes = game.run(4)?;
    assert!(bytes < 10_000, "{bytes}");
    assert!(monsters(game.server.simulation()) > 1500);

    game.server.close()?;
    game.run(2)?;
    for (client, sim) in &mut game.guests {
        assert!(client.stats().rollbacks > 10 && client.stats().desyncs == 0);
        assert_eq!(sim.hash(), game.server.simulation_mut().hash());
    }
    Ok(())
}

#[test]
fn in_state_sync_each_is_sent_under_80_kb_a_second_and_sees_hundreds() -> Result {
    let mut game = Match::new(Mode::State)?;
    game.run(2)?;
    let bytes = game.run(14)?;
    assert!(bytes < 80_000, "{bytes}");
    assert!(monsters(game.server.simulation()) > 1500);
    for (_, sim) in &game.guests {
        assert!(monsters(sim) > 300, "{}", monsters(sim));
    }
    Ok(())
}

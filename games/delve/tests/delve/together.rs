//! Clients over a simulated network with a round trip of 120 ms and 5% loss.

use delve::heroes::Hero;
use tickwright::Driver;
use tickwright::net::{Client, Conditions, Hosting, Joining, Mode, Server, SimulatedNetwork};

use crate::*;

const FRAME: f64 = 1.0 / SECOND as f64;

struct Match {
    network: SimulatedNetwork,
    server: Server,
    guests: Vec<(Client, Simulation)>,
}

fn player() -> Joining {
    Joining::new(delve::rules()).test_bot().feed(bot::play)
}

impl Match {
    fn new(mode: Mode, level: &str, players: u16) -> Result<Self> {
        let network = SimulatedNetwork::new(1);
        network.set_conditions(Conditions::new().delay(0.06).loss(0.05));
        let hosting = delve::online::hosting(Hosting::new()).mode(mode).next_level(|over| {
            let exit = over.world().exit();
            exit.map(|exit| over.travel_to(start(&exit.level)?)).transpose()
        });
        let server = hosting.start(start(level)?, network.server())?;
        let mut game = Self { network, server, guests: Vec::new() };
        (0..players).try_for_each(|_| game.invite(player()))?;
        Ok(game)
    }

    fn invite(&mut self, joining: Joining) -> Result {
        self.guests.push(joining.connect(self.network.client())?);
        Ok(())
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
    let mut game = Match::new(Mode::Inputs, "throne.toml", delve::SEATS)?;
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
    let mut game = Match::new(Mode::State, "throne.toml", delve::SEATS)?;
    game.run(2)?;
    let bytes = game.run(14)?;
    assert!(bytes < 80_000, "{bytes}");
    assert!(monsters(game.server.simulation()) > 1500);
    for (_, sim) in &game.guests {
        assert!(monsters(sim) > 300, "{}", monsters(sim));
    }
    Ok(())
}

#[test]
fn a_party_goes_down_the_stairs_and_then_one_leaves_one_comes_and_one_watches() -> Result {
    for mode in [Mode::State, Mode::Inputs] {
        let mut game = Match::new(mode, delve::FIRST_LEVEL, 2)?;
        game.run(12)?;
        assert_eq!(game.server.simulation().name(), "crypt");

        let (client, sim) = &mut game.guests[0];
        client.leave(sim)?;
        game.run(1)?;
        game.guests.remove(0);
        game.invite(player())?;
        game.invite(Joining::new(delve::rules()).seats(0))?;
        game.run(5)?;
        for (client, sim) in &game.guests {
            assert_eq!((sim.name(), client.stats().desyncs), ("crypt", 0));
            // The newcomer has the hero of the one who left.
            assert_eq!(sim.world().query::<(), Hero>()?.count(), 2);
            assert!(sim.world().resource::<Quest>()?.foes > 0);
        }
        let (_, watched) = game.guests.last().ok_or("nobody watches")?;
        assert!(monsters(watched) > 0);
    }
    Ok(())
}

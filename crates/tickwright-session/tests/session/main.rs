//! A session in each of its roles, on a simulated network and with made-up time.

mod alone;
mod campaigns;
mod custom;
mod networked;
mod replays;

use tickwright_core::*;
use tickwright_net::{Hosting, Joining, Mode, Sharing, SimulatedNetwork};
use tickwright_session::*;

const TICK: f64 = 0.05;

#[derive(State, Clone, Debug, PartialEq)]
struct Coins(u32);

/// Only the server knows it.
#[derive(State, Clone)]
struct Vault(u32);

fn pay_in(payments: Commands<Coins>, mut bank: ResMut<Coins>) {
    bank.0 += payments.iter().map(|(_, coins)| coins.0).sum::<u32>();
}

fn rules() -> Rules {
    Rules::new().resource(Coins(0)).component::<Vault>().server_only::<Vault>().system(pay_in)
}

fn level(name: &str) -> Simulation {
    let fill = |world: &mut World| world.spawn((Id::new("vault"), Vault(7))).map(drop);
    Setup::new(TickRate::hz(20), rules()).fill(fill).build(name).unwrap()
}

fn pay_each_tick(controls: &mut Controls<'_>) -> Result {
    controls.send(Coins(1))
}

fn coins(session: &Session) -> u32 {
    session.simulation().world().resource::<Coins>().unwrap().0
}

#[track_caller]
fn assert_refused<T>(outcome: Result<T>, words: &str) {
    let said = outcome.err().expect("it should have been refused").to_string();
    assert!(said.contains(words), "no {words:?} in: {said}");
}

/// A host and a guest.
struct Pair {
    network: SimulatedNetwork,
    host: Session,
    guest: Session,
}

impl Pair {
    fn new(mode: Mode) -> Result<Self> {
        let network = SimulatedNetwork::new("a seed");
        let hosting = Hosting::new().mode(mode).waive_hiding().wait_for(2);
        let server = hosting.start(level("bank"), network.server())?;
        let host = Session::host(server, Joining::new(rules()), network.client())?;
        let guest = Session::join(Joining::new(rules()), network.client())?;
        Ok(Self { network, host, guest })
    }

    fn playing(mode: Mode) -> Result<Self> {
        let mut pair = Self::new(mode)?;
        pair.run(40)?;
        assert!(pair.host.is_playing() && pair.guest.is_playing());
        Ok(pair)
    }

    fn run(&mut self, frames: u32) -> Result {
        for _ in 0..frames {
            self.network.advance(TICK);
            self.host.advance(TICK)?;
            self.guest.advance(TICK)?;
        }
        Ok(())
    }

    fn server_tick(&self) -> u64 {
        self.host.stats().server.unwrap().tick
    }
}

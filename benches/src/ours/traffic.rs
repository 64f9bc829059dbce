//! The bytes that a server sends, on a network that loses nothing, with a virtual clock.

use tickwright::Driver;
use tickwright::net::{Client, Conditions, Hosting, Joining, Mode, Server, SimulatedNetwork};

use super::*;
use crate::workload::{MOVERS, UPDATES, VISIBLE};

pub(super) struct Match {
    network: SimulatedNetwork,
    pub server: Server,
    pub clients: Vec<(Client, Simulation)>,
}

impl Match {
    /// It has been played for long enough that everyone has the state.
    pub fn start(
        hosting: Hosting,
        sim: Simulation,
        joinings: Vec<Joining>,
        conditions: Conditions,
    ) -> Result<Self> {
        let network = SimulatedNetwork::new(0);
        network.set_conditions(conditions);
        let hosting = hosting.wait_for(joinings.len() as u16);
        let server = hosting.start(sim, network.server())?;
        let clients = joinings.into_iter().map(|joining| joining.connect(network.client()));
        let clients = clients.collect::<Result<_>>()?;
        let mut own = Self { network, server, clients };
        while own.server.simulation().tick() < workload::SETTLING_TICKS {
            own.step()?;
        }
        Ok(own)
    }

    pub fn step(&mut self) -> Result {
        self.server.step()?;
        self.network.advance(DT.into());
        self.clients
            .iter_mut()
            .try_for_each(|(client, sim)| client.advance(sim, DT.into()).map(drop))
    }

    /// The bytes of whole datagrams that come to a client in a tick, on average.
    fn bytes_per_tick(&mut self) -> Result<f64> {
        let total = |own: &Self| -> u64 {
            own.clients.iter().map(|(client, _)| client.stats().bytes_in).sum()
        };
        let before = total(self);
        (0..UPDATES).try_for_each(|_| self.step())?;
        Ok((total(self) - before) as f64 / (UPDATES * self.clients.len() as u64) as f64)
    }

    /// Leaves each client at the server's last tick.
    fn close(&mut self) -> Result {
        self.server.close()?;
        while self.clients.iter().any(|(client, _)| client.farewell().is_none()) {
            self.step()?;
        }
        Ok(())
    }
}

/// Outcome: `add_body` of each mover, as the client has it.
pub fn state_bytes() -> Result<Figure> {
    let rules = Rules::new().system(move_each);
    let fill = |world: &mut World| {
        (0..VISIBLE).try_for_each(|index| {
            let velocity =
                index.is_multiple_of(VISIBLE / MOVERS).then(|| workload::velocity(index));
            world.spawn((Position(workload::position(index)), velocity.map(Velocity))).map(drop)
        })
    };
    let sim = setup(rules.clone()).fill(fill).build("bench")?;
    let mut own = Match::start(Hosting::new(), sim, vec![Joining::new(rules)], Conditions::new())?;
    let value = own.bytes_per_tick()?;
    own.close()?;

    let (world, mut checksum) = (own.clients[0].1.world(), Checksum::default());
    assert_eq!(world.entity_count(), VISIBLE);
    let mut movers = world.query::<(&Position, &Velocity), ()>()?;
    movers.each(|_, (position, velocity)| checksum.add_body(&position.0, &velocity.0));
    Ok(Figure { name: NAME, value, outcome: checksum.finish() })
}

#[derive(State, Clone, Default)]
struct Stick([i8; 2]);

fn steer(sticks: Inputs<Stick>, mut bodies: Query<&mut Velocity>) {
    let mut sticks = sticks.iter();
    bodies.each(|_, velocity| {
        if let Some(stick) = sticks.next() {
            velocity.0 = [stick.0[0].into(), stick.0[1].into(), 0.0];
        }
    });
}

/// Bytes in a second. Eight players each steer a body, and change course about six times a second.
pub fn input_bytes(name: &'static str, entities: usize) -> Result<Figure> {
    let rules = Rules::new().system(steer).system(move_slices);
    let fill = move |world: &mut World| {
        let body = |i| (Position(workload::position(i)), Velocity(workload::velocity(i)));
        (0..entities).try_for_each(|index| world.spawn(body(index)).map(drop))
    };
    let player = |seed: u32| {
        let (mut random, mut stick) = (Random::new(seed), Stick::default());
        Joining::new(rules.clone()).fade(0.0).feed(move |controls: &mut Controls| {
            if random.chance(0.1)? {
                stick = Stick([random.whole(-9..=9)?, random.whole(-9..=9)?]);
            }
            controls.set_input(stick.clone())
        })
    };
    let sim = setup(rules.clone()).fill(fill).build("bench")?;
    let hosting = Hosting::new().mode(Mode::Inputs);
    let mut own = Match::start(hosting, sim, (0..8).map(player).collect(), Conditions::new())?;
    let value = own.bytes_per_tick()? / f64::from(DT);
    own.close()?;

    let hash = own.server.simulation_mut().hash();
    for (client, sim) in &mut own.clients {
        assert_eq!((sim.hash(), client.stats().desyncs), (hash, 0));
    }
    Ok(Figure { name, value, outcome: 0 })
}

//! A server's own work for a thousand clients, which are whole ones, in this process.

use std::sync::mpsc::{Receiver, Sender, channel};

use cpu_time::ProcessTime;
use tickwright::Driver;
use tickwright::net::{Client, Hosting, Joining, Peer, Transport};

use super::*;
use crate::workload::realm::{self, BODIES, CLIENTS, SIGHT, TICKS, TICKS_PER_SECOND};

#[derive(State, Clone)]
struct Eye(Seat);

fn rules() -> Rules {
    let step = |_: Entity, (position, velocity): (&mut Position, &Velocity)| {
        realm::step(&mut position.0, &velocity.0);
    };
    Rules::new()
        .each(step)
        .owned_by(|eye: &Eye| eye.0)
        .placed_by(|position: &Position| Vec3::from(position.0).as_dvec3())
        .visible_within(SIGHT)
}

fn fill(world: &mut World) -> Result {
    for index in 0..BODIES {
        let (position, velocity) = realm::body(index);
        let eye = (index < CLIENTS).then_some(Eye(Seat(index as u16)));
        world.spawn((Position(position), Velocity(velocity), eye))?;
    }
    Ok(())
}

type Letter = (Peer, Vec<u8>);

/// As little of a transport as there can be: it puts each datagram in its receiver's queue.
struct Mailbox {
    own: Peer,
    inbox: Receiver<Letter>,
    /// By the number of the peer.
    others: Vec<Sender<Letter>>,
}

impl Transport for Mailbox {
    fn datagram_size(&self) -> usize {
        1200
    }

    fn send(&mut self, to: Peer, datagram: &[u8]) {
        _ = self.others[to.0 as usize].send((self.own, datagram.to_vec()));
    }

    fn receive(&mut self) -> Result<Option<Letter>> {
        Ok(self.inbox.try_recv().ok())
    }
}

/// The server's mailbox, and those of its clients.
fn mailboxes() -> (Mailbox, Vec<Mailbox>) {
    let (to_server, inbox) = channel();
    let mut server = Mailbox { own: Peer::SERVER, inbox, others: vec![to_server.clone()] };
    let mut clients = Vec::new();
    for number in 1..=CLIENTS as u64 {
        let (to_client, inbox) = channel();
        server.others.push(to_client);
        clients.push(Mailbox { own: Peer(number), inbox, others: vec![to_server.clone()] });
    }
    (server, clients)
}

fn advance(clients: &mut [(Client, Simulation)]) -> Result {
    for (client, sim) in clients {
        client.advance(sim, 1.0 / f64::from(TICKS_PER_SECOND))?;
    }
    Ok(())
}

/// The CPU time of all threads for a tick, from taking in acknowledgements to handing over datagrams.
/// Outcome: `add_body` of all that each client has in the end.
pub fn server() -> Result<Figure> {
    let sim = Setup::new(TickRate::hz(TICKS_PER_SECOND), rules()).fill(fill).build("bench")?;
    let (mailbox, others) = mailboxes();
    let hosting = Hosting::new().seats(CLIENTS as u16).wait_for(CLIENTS as u16);
    let mut server = hosting.start(sim, mailbox)?;
    let join = |mailbox| Joining::new(rules()).connect(mailbox);
    let mut clients = others.into_iter().map(join).collect::<Result<Vec<_>>>()?;

    let mut times = Vec::new();
    while times.len() < TICKS {
        advance(&mut clients)?;
        let start = ProcessTime::now();
        server.step()?;
        if server.simulation().tick() > 0 {
            times.push(start.elapsed());
        }
    }
    server.close()?;
    while clients.iter().any(|(client, _)| client.farewell().is_none()) {
        advance(&mut clients)?;
        server.step()?;
    }

    let mut checksum = Checksum::default();
    for (_, sim) in &clients {
        let mut bodies = sim.world().query::<(&Position, &Velocity), ()>()?;
        bodies.each(|_, (position, velocity)| checksum.add_body(&position.0, &velocity.0));
    }
    Ok(Figure { name: NAME, value: realm::median(times), outcome: checksum.finish() })
}

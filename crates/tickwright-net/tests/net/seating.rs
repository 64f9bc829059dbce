//! Seats follow the level, and no address takes them all.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex};

use crate::table::*;

#[test]
fn each_level_has_its_own_seats_and_a_player_whose_seat_goes_takes_a_free_one() -> Result {
    // A level has a seat for each sheep, from 1 on.
    let seats = |world: &World| (1..=world.entity_count() as u16).map(Seat).collect();
    let mut table = Table::new(hosting(Mode::State).seats_of(seats), start(rules(), 3));
    (0..3).for_each(|_| _ = table.seat(table.joining()));
    let late = table.invite(table.joining());
    table.run(1.0);
    assert_eq!(table.guests[late].reason(), Some(Reason::Full));
    assert!(table.world().seats().eq([1, 2, 3].map(Seat)));

    let Guest { client, sim, .. } = &mut table.guests[0];
    client.leave(sim)?;
    table.run(1.0);
    table.server.switch(start(rules(), 2), false)?;
    table.run(2.0);
    assert_eq!([1, 2].map(|guest| table.guests[guest].seat()), [Seat(2), Seat(1)]);
    assert!(table.world().seats().eq([1, 2].map(Seat)));

    table.server.switch(start(rules(), 1), false)?;
    table.run(2.0);
    assert_eq!([1, 2].map(|guest| table.guests[guest].reason()), [Some(Reason::Full), None]);

    let crowded =
        Hosting::new().seats_of(seats).wait_for(3).start(start(rules(), 2), in_process().0);
    assert_says(crowded, &["3 players cannot be waited for with 2 seats"]);
    Ok(())
}

type Addresses = Arc<Mutex<BTreeMap<Peer, SocketAddr>>>;

/// A server's end of a simulated network, whose clients are said to be at these addresses.
struct Addressed(Port, Addresses);

impl Transport for Addressed {
    fn datagram_size(&self) -> usize {
        self.0.datagram_size()
    }
    fn send(&mut self, to: Peer, datagram: &[u8]) {
        self.0.send(to, datagram);
    }
    fn receive(&mut self) -> Result<Option<(Peer, Vec<u8>)>> {
        self.0.receive()
    }
    fn address(&self, peer: Peer) -> Option<SocketAddr> {
        self.1.lock().unwrap().get(&peer).copied()
    }
}

struct Hall {
    table: Table,
    addresses: Addresses,
}

impl Hall {
    fn new(hosting: Hosting) -> Self {
        let (network, addresses) = (SimulatedNetwork::new(0), Addresses::default());
        let sim = Simulation::new("hall", TickRate::hz(20), Rules::new()).unwrap();
        let server = hosting.start(sim, Addressed(network.server(), addresses.clone())).unwrap();
        Self { table: Table { network, server, guests: Vec::new() }, addresses }
    }

    /// Has so many clients come at once, each for so many seats, and counts those that are let in.
    fn admitted(&mut self, count: u16, seats: u16, address: impl Fn(u16) -> String) -> usize {
        let first = self.table.guests.len();
        for nth in 0..count {
            let guest = self.table.invite(self.table.joining().seats(seats));
            let peer = self.table.guests[guest].peer;
            self.addresses.lock().unwrap().insert(peer, address(nth).parse().unwrap());
        }
        self.table.run(1.0);
        self.table.guests[first..].iter().filter(|guest| guest.client.is_playing()).count()
    }
}

#[test]
fn one_address_has_at_most_eight_places_and_loopback_any_number() {
    let mut hall = Hall::new(hosting(Mode::State));
    assert_eq!(hall.admitted(200, 1, |nth| format!("192.0.2.1:{nth}")), 8);
    assert_eq!(hall.admitted(1, 1, |_| "192.0.2.2:1".into()), 1);
    let refusal = hall.table.guests[8].client.farewell().unwrap();
    assert!(refusal.reason == Reason::Full && refusal.detail.contains("one address"), "{refusal}");

    assert_eq!(hall.admitted(3, 4, |nth| format!("[::ffff:192.0.2.2]:{nth}")), 1);
    assert_eq!(hall.admitted(12, 0, |nth| format!("[2001:db8::{nth}]:1")), 8);
    assert_eq!(hall.admitted(12, 1, |nth| format!("[2001:db8:0:1{nth}::]:1")), 12);
    assert_eq!(hall.admitted(20, 1, |nth| format!("127.0.0.1:{nth}")), 20);
    assert_eq!(hall.admitted(20, 1, |nth| format!("[::1]:{nth}")), 20);

    let mut hall = Hall::new(hosting(Mode::State).per_address(12));
    assert_eq!(hall.admitted(14, 1, |nth| format!("192.0.2.1:{nth}")), 12);
}

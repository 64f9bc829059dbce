//! Clients that break the rules. They speak the protocol themselves, so these tests are inside the
//! crate.

use tickwright_core::*;

use crate::link::{Datagram, Link};
use crate::protocol::{self, Hello, Inputs, Note, Order, ToServer};
use crate::*;

#[derive(State, Clone)]
struct Count(u64);

fn rules() -> Rules {
    let count = |commands: Commands<Count>, mut count: ResMut<Count>| {
        count.0 += commands.iter().count() as u64;
    };
    Rules::new().resource(Count(0)).system(count).input::<Buttons>()
}

struct Rogue {
    port: Port,
    link: Option<Link>,
    farewell: Option<Farewell>,
    is_asleep: bool,
}

impl Rogue {
    fn new(network: &SimulatedNetwork) -> Self {
        Self { port: network.client(), link: None, farewell: None, is_asleep: false }
    }

    fn press(&mut self, first: u64, seats: &[u16]) {
        let input = __net::Packed::new(&Buttons::default());
        let ticks = vec![seats.iter().map(|seat| (Seat(*seat), input.clone())).collect()];
        self.link().note(Note::Inputs(Inputs { first, ticks }).encode(0, 1000));
    }

    fn turn(&mut self, now: f64) {
        while let Some((_, bytes)) = self.port.receive().unwrap() {
            match Datagram::decode(&bytes).unwrap() {
                Datagram::Offer { key, .. } if self.link.is_none() => {
                    let hello = Hello {
                        identity: __net::identity(&rules()),
                        token: None,
                        ticket: None,
                        seats: vec![None],
                        last_rejection: 0,
                    };
                    self.link
                        .insert(Link::new(key, 1200, 1e9, now))
                        .send(&ToServer::Hello(hello).to_bytes());
                }
                Datagram::Packet { body, .. } => {
                    _ = self.link.as_mut().unwrap().receive(now, body).unwrap();
                }
                Datagram::Close { farewell, .. } => self.farewell = Some(farewell),
                _ => {}
            }
        }
        match &mut self.link {
            Some(link) => link.flush(now, |datagram| self.port.send(Peer::SERVER, datagram)),
            None => self.port.send(
                Peer::SERVER,
                &Datagram::Knock { nonce: 0, version: protocol::VERSION }.encode(),
            ),
        }
    }

    fn link(&mut self) -> &mut Link {
        self.link.as_mut().unwrap()
    }

    fn order(&mut self, number: u64, command: Command) {
        self.link().send(
            &ToServer::Order(Order { number, round: 0, tick: u64::MAX, command, origins: vec![] })
                .to_bytes(),
        );
    }
}

fn count_from(seat: u16) -> Command {
    let mut journal = Journal::default();
    journal.send(Seat(seat), Count(0));
    journal.commands()[0].clone()
}

#[test]
fn a_rogue_is_dropped_with_a_reason_and_the_others_ticks_stay_on_time() -> Result {
    type Mischief = fn(&mut Rogue);
    let cases: [(Mischief, Reason, &str); 11] = [
        (|rogue| rogue.is_asleep = true, Reason::Lost, "nothing came from it"),
        (
            |rogue| (0..5000).for_each(|_| rogue.port.send(Peer::SERVER, &[3; 40])),
            Reason::Limit,
            "faster than",
        ),
        (
            |rogue| (1..2000).for_each(|number| rogue.order(number, count_from(1))),
            Reason::Limit,
            "more commands",
        ),
        (|rogue| rogue.link().send(&vec![0; 300 << 10]), Reason::Limit, "a size of 307200"),
        (|rogue| rogue.link().send(&[1, 0, 255]), Reason::Malformed, "ends in the middle"),
        (
            |rogue| rogue.link().note(vec![1, 0, 200, 200, 200, 1]),
            Reason::Limit,
            "a value has a size",
        ),
        (|rogue| rogue.order(1, count_from(0)), Reason::Malformed, "not its own"),
        (|rogue| rogue.order(1, __net::leave(Seat(1))), Reason::Malformed, "the game's commands"),
        (
            |rogue| rogue.order(1, __net::join(Seat(1), None)),
            Reason::Malformed,
            "the game's commands",
        ),
        (|rogue| rogue.press(100, &[0]), Reason::Malformed, "not its own"),
        // Those for ticks long past are not looked into, and still cannot be many.
        (|rogue| rogue.press(0, &[1; 20]), Reason::Malformed, "not its own"),
    ];
    for ((mischief, reason, words), mode) in
        cases.into_iter().flat_map(|case| [(case, Mode::State), (case, Mode::Inputs)])
    {
        let network = SimulatedNetwork::new(0);
        let sim = Simulation::new("test", TickRate::hz(20), rules())?;
        let mut server = Hosting::new().mode(mode).timeout(2.0).start(sim, network.server())?;
        let (mut client, mut sim) = Joining::new(rules()).connect(network.client())?;
        let mut rogue = Rogue::new(&network);
        for tick in 1..=100 {
            if tick == 30 {
                mischief(&mut rogue);
            }
            if tick > 10 && (!rogue.is_asleep || tick == 100) {
                rogue.turn(tick as f64 / 20.0);
            }
            client.advance(&mut sim, 0.05)?;
            assert!(server.step()? && server.simulation().tick() == tick);
            assert!(tick < 20 || client.stats().confirmed_tick + 2 >= tick);
        }
        let farewell = rogue.farewell.expect(words);
        assert!(farewell.reason == reason && farewell.detail.contains(words), "{farewell:?}");
        assert_eq!(server.simulation().world().resource::<Count>()?.0, 0);
    }
    Ok(())
}

#[test]
fn unfinished_handshakes_are_limited_and_time_out_and_a_guessed_ticket_takes_no_seat() -> Result {
    let network = SimulatedNetwork::new(0);
    let mut server = Server::new(rules(), network.server())?;
    let (mut client, mut sim) = Joining::new(rules()).connect(network.client())?;
    let mut run = |server: &mut Server, ticks| {
        (0..ticks).try_for_each(|_| client.advance(&mut sim, 0.05).and(server.step()).map(drop))
    };
    run(&mut server, 10)?;
    let mut strangers: Vec<_> = (0..500).map(|_| Rogue::new(&network)).collect();
    strangers.iter_mut().for_each(|stranger| stranger.turn(0.0));
    run(&mut server, 1)?;
    assert_eq!(
        strangers.iter_mut().filter_map(|own| own.port.receive().unwrap()).count(),
        limits::HANDSHAKES
    );
    // They make way after a while, though they go on knocking.
    for _ in 0..7 {
        let knock = Datagram::Knock { nonce: 0, version: protocol::VERSION }.encode();
        let loiterers = strangers[..limits::HANDSHAKES].iter_mut();
        loiterers.for_each(|own| own.port.send(Peer::SERVER, &knock));
        run(&mut server, 10)?;
    }

    let thief = &mut strangers[499];
    thief.turn(0.0);
    run(&mut server, 1)?;
    let Some((_, offer)) = thief.port.receive()? else { panic!("there is room again") };
    let Datagram::Offer { key, .. } = Datagram::decode(&offer)? else { panic!("it is an offer") };
    let hello = Hello {
        identity: __net::identity(&rules()),
        token: None,
        ticket: Some(0),
        seats: vec![None],
        last_rejection: 0,
    };
    thief.link.insert(Link::new(key, 1200, 1e9, 0.0)).send(&ToServer::Hello(hello).to_bytes());
    thief.turn(0.0);
    run(&mut server, 2)?;
    assert_eq!(server.simulation().world().seats().collect::<Vec<_>>(), [Seat(0), Seat(1)]);
    Ok(())
}

#[test]
fn a_server_cannot_make_a_client_hold_more_than_its_limit() {
    use crate::protocol::wire::put_all;

    let mut receiver = state::Receiver::default();
    let mut held = (1..100).map(|number| {
        let mut update = Vec::new();
        // A new record of 1 MiB of zeros, under a key of its own.
        put_all(&mut update, [number, number.min(1), 0, 0, 0, number << 5 | 3, 1 << 20, 0]);
        receiver.read(&update, limits::CLIENT_BYTES - (10 << 20)).map(drop)
    });
    assert!(held.by_ref().take(9).all(|outcome| outcome.is_ok()));
    assert_eq!(held.next().unwrap().unwrap_err().kind(), ErrorKind::Limit);
}

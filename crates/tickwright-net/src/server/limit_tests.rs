//! Tests of the limits on what a client may send and cost.
//!
//! The real client keeps within the limits, so these tests use a [`RawClient`], which speaks the protocol
//! by hand over a simulated network, or call a part of the server directly. That is why they are inside
//! the crate.

use tickwright_core::*;

use super::endpoint::Endpoint;
use super::roster::{ClientId, CommandQueue, InputBuffer};
use super::sync::SyncKind;
use crate::link::{Datagram, Link};
use crate::protocol::{self, Hello, InputBatch, NumberedCommand, ToServer, Unreliable};
use crate::*;

#[derive(State, Clone)]
struct Count(u64);

fn rules() -> Rules {
    let count = |commands: Commands<Count>, mut count: ResMut<Count>| {
        count.0 += commands.iter().count() as u64;
    };
    Rules::new().resource(Count(0)).system(count).input::<Buttons>()
}

struct RawClient {
    port: Port,
    link: Option<Link>,
    farewell: Option<Farewell>,
    is_asleep: bool,
}

impl RawClient {
    fn new(network: &SimulatedNetwork) -> Self {
        Self { port: network.client(), link: None, farewell: None, is_asleep: false }
    }

    fn press(&mut self, first: u64, seats: &[u16]) {
        let input = netcode::Packed::new(&Buttons::default());
        let ticks = vec![seats.iter().map(|seat| (Seat(*seat), input.clone())).collect()];
        self.link().send_unreliable(
            Unreliable::Inputs(InputBatch { first_tick: first, ticks }).encode(0, 1000),
        );
    }

    fn turn(&mut self, now: f64) {
        while let Some((_, bytes)) = self.port.receive().unwrap() {
            match Datagram::decode(&bytes).unwrap() {
                Datagram::Challenge { key, .. } if self.link.is_none() => {
                    let hello = Hello {
                        identity: rules().identity(),
                        precisions: Default::default(),
                        name: String::new(),
                        token: None,
                        claim: None,
                        ticket: None,
                        is_new: false,
                        seats: vec![None],
                        last_rejection: 0,
                        is_test_bot: false,
                        events_heard: None,
                    };
                    self.link
                        .insert(Link::new(key, 1200, 1e9, now))
                        .send_reliable(&ToServer::Hello(hello).to_bytes());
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
                &Datagram::ConnectRequest { nonce: 0, version: protocol::VERSION }.encode(),
            ),
        }
    }

    fn link(&mut self) -> &mut Link {
        self.link.as_mut().unwrap()
    }

    fn send_command(&mut self, number: u64, command: Command) {
        self.link().send_reliable(
            &ToServer::Command(NumberedCommand {
                number,
                epoch: 0,
                tick: u64::MAX,
                command,
                origins: vec![],
            })
            .to_bytes(),
        );
    }
}

fn count_from(seat: u16) -> Command {
    let mut journal = Journal::default();
    journal.send(Seat(seat), Count(0));
    journal.commands()[0].clone()
}

fn joining(seat: u16) -> Command {
    let sim = Simulation::new("test", TickRate::hz(20), rules()).unwrap();
    Command::to_join(sim.world(), Seat(seat), Occupant::Person, None).last().unwrap()
}

fn going_away(seat: u16) -> Command {
    let mut sim = Simulation::new("test", TickRate::hz(20), rules()).unwrap();
    sim.set_away(Seat(seat), true);
    sim.pending().take_commands().remove(0)
}

#[test]
fn a_client_that_breaks_a_rule_is_dropped_with_a_reason_and_the_others_ticks_stay_on_time() -> Result
{
    type Violation = fn(&mut RawClient);
    let cases: [(Violation, Reason, &str); 12] = [
        (|raw| raw.is_asleep = true, Reason::Lost, "nothing came from it"),
        (
            |raw| {
                let packet = Datagram::Packet { key: raw.link().key, body: &[0; 5] }.encode();
                (0..5000).for_each(|_| raw.port.send(Peer::SERVER, &packet));
            },
            Reason::Limit,
            "too fast: the limit is 2000 datagrams in a second",
        ),
        (
            |raw| (1..2000).for_each(|number| raw.send_command(number, count_from(1))),
            Reason::Limit,
            "may wait for a tick: the limit is 1024 commands",
        ),
        (
            |raw| raw.link().send_reliable(&vec![0; (256 << 10) + 1]),
            Reason::Limit,
            "a size of 262145, and the limit is 262144",
        ),
        (|raw| raw.link().send_reliable(&[1, 0, 255]), Reason::Malformed, "ends in the middle"),
        (
            |raw| raw.link().send_unreliable(vec![1, 0, 200, 200, 200, 1]),
            Reason::Limit,
            "a value has a size",
        ),
        (|raw| raw.send_command(1, count_from(0)), Reason::Malformed, "not its own"),
        (
            |raw| raw.send_command(1, Command::to_leave(Seat(1))),
            Reason::Malformed,
            "the game's commands",
        ),
        (|raw| raw.send_command(1, joining(1)), Reason::Malformed, "the game's commands"),
        (|raw| raw.send_command(1, going_away(1)), Reason::Malformed, "the game's commands"),
        (|raw| raw.press(100, &[0]), Reason::Malformed, "not its own"),
        // Those for ticks long past are not looked into, and still cannot be many.
        (|raw| raw.press(0, &[1; 20]), Reason::Malformed, "not its own"),
    ];
    for ((violation, reason, words), mode) in
        cases.into_iter().flat_map(|case| [(case, Mode::State), (case, Mode::Inputs)])
    {
        let network = SimulatedNetwork::new(0);
        let sim = Simulation::new("test", TickRate::hz(20), rules())?;
        let mut server = Hosting::new().mode(mode).timeout(2.0).start(sim, network.server())?;
        let (mut client, mut sim) = Joining::new(rules()).connect(network.client())?;
        let mut raw = RawClient::new(&network);
        for tick in 1..=100 {
            if tick == 30 {
                violation(&mut raw);
            }
            if tick > 10 && (!raw.is_asleep || tick == 100) {
                raw.turn(tick as f64 / 20.0);
            }
            client.advance(&mut sim, 0.05)?;
            assert!(server.step()? && server.simulation().tick() == tick);
            assert!(tick < 20 || client.stats().confirmed_tick + 2 >= tick);
        }
        let farewell = raw.farewell.expect(words);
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
    let mut strangers: Vec<_> = (0..500).map(|_| RawClient::new(&network)).collect();
    strangers.iter_mut().for_each(|stranger| stranger.turn(0.0));
    run(&mut server, 1)?;
    assert_eq!(
        strangers.iter_mut().filter_map(|stranger| stranger.port.receive().unwrap()).count(),
        limits::HANDSHAKES
    );
    // They make way after a while, though they go on asking.
    for _ in 0..7 {
        let request = Datagram::ConnectRequest { nonce: 0, version: protocol::VERSION }.encode();
        let loiterers = strangers[..limits::HANDSHAKES].iter_mut();
        loiterers.for_each(|stranger| stranger.port.send(Peer::SERVER, &request));
        run(&mut server, 10)?;
    }

    let thief = &mut strangers[499];
    thief.turn(0.0);
    run(&mut server, 1)?;
    let Some((_, challenge)) = thief.port.receive()? else { panic!("there is room again") };
    let Datagram::Challenge { key, .. } = Datagram::decode(&challenge)? else {
        panic!("it is a challenge")
    };
    let hello = Hello {
        identity: rules().identity(),
        precisions: Default::default(),
        name: String::new(),
        token: None,
        claim: None,
        ticket: Some(0),
        is_new: false,
        seats: vec![None],
        last_rejection: 0,
        is_test_bot: false,
        events_heard: None,
    };
    thief
        .link
        .insert(Link::new(key, 1200, 1e9, 0.0))
        .send_reliable(&ToServer::Hello(hello).to_bytes());
    thief.turn(0.0);
    run(&mut server, 2)?;
    assert_eq!(server.simulation().world().seats().collect::<Vec<_>>(), [Seat(0), Seat(1)]);
    Ok(())
}

fn open_endpoint(network: &SimulatedNetwork) -> Result<Endpoint> {
    Endpoint::new(Box::new(network.server()), 1e6, 10.0, Secrets::with_key([7; 32]), None)
}

/// Asks for a link with a datagram of this size, and gives the key that is offered, if one is.
fn offered(endpoint: &mut Endpoint, port: &mut Port, now: f64, size: usize) -> Option<u64> {
    let mut request = Datagram::ConnectRequest { nonce: 0, version: protocol::VERSION }.encode();
    request.resize(size, 0);
    port.send(Peer::SERVER, &request);
    endpoint.expire(now);
    endpoint.receive(now, &mut Vec::new()).unwrap();
    let (_, answer) = port.receive().unwrap()?;
    let Ok(Datagram::Challenge { key, .. }) = Datagram::decode(&answer) else {
        panic!("no challenge")
    };
    Some(key)
}

#[test]
fn each_of_128_handshakes_has_20_seconds_or_3_when_there_is_no_room() -> Result {
    let network = SimulatedNetwork::new(0);
    let mut endpoint = open_endpoint(&network)?;
    let mut ports: Vec<_> = (0..129).map(|_| network.client()).collect();
    let mut request = |nth: usize, now| offered(&mut endpoint, &mut ports[nth], now, 100);
    let keys: Vec<_> = (0..128).map(|nth| request(nth, 0.0).unwrap()).collect();
    assert!(request(128, 3.0).is_none() && request(128, 3.01).is_some());
    // One who has been forgotten is offered another key.
    assert_eq!(request(127, 20.0), Some(keys[127]));
    assert_ne!(request(127, 20.01).unwrap(), keys[127]);
    Ok(())
}

#[test]
fn a_peer_is_heard_for_2000_datagrams_and_a_megabyte_in_a_second() -> Result {
    for (size, in_a_second) in [(100, 2000), (1000, 1000)] {
        let network = SimulatedNetwork::new(0);
        let (mut endpoint, mut port) = (open_endpoint(&network)?, network.client());
        for (now, most) in [(0.0, in_a_second), (0.5, in_a_second / 2)] {
            let offers = (0..=most).filter_map(|_| offered(&mut endpoint, &mut port, now, size));
            assert_eq!(offers.count(), most);
        }
    }
    Ok(())
}

fn command_of_size(number: u64, bytes: usize) -> NumberedCommand {
    let numbered =
        NumberedCommand { number, epoch: 0, tick: 0, command: count_from(0), origins: vec![] };
    NumberedCommand { origins: vec![None; bytes - numbered.size()], ..numbered }
}

#[test]
fn at_most_1024_commands_or_a_mebibyte_of_them_can_wait() -> Result {
    let sim = Simulation::new("test", TickRate::hz(20), rules())?;
    let mut queue = CommandQueue::new(0);
    let mut accept = |number, bytes| queue.push(sim.world(), command_of_size(number, bytes));
    (1..1024).try_for_each(|number| accept(number, 1024))?;
    assert_eq!(accept(1024, 1025).unwrap_err().reason, Reason::Limit);
    accept(1024, 1024)?;

    let mut queue = CommandQueue::new(0);
    let mut accept = |number| queue.push(sim.world(), command_of_size(number, 100));
    (1..=1024).try_for_each(&mut accept)?;
    assert_eq!(accept(1025).unwrap_err().reason, Reason::Limit);
    Ok(())
}

#[test]
fn in_input_sync_commands_past_a_sixteenth_of_the_bandwidth_wait() -> Result {
    let mut sim = Simulation::new("test", TickRate::hz(20), rules())?;
    let mut sync = SyncKind::new(&Hosting::new().mode(Mode::Inputs).bandwidth(16_000), &mut sim)?;
    let mut queue = CommandQueue::new(0);
    let id = ClientId::of_ticket(0);
    // The first takes all that may go at once.
    queue.push(sim.world(), command_of_size(1, limits::COMMAND_BYTES))?;
    queue.push(sim.world(), command_of_size(2, 1000))?;
    let goes = [0.0, 0.99, 1.01].map(|now| sync.next_command(id, &mut queue, 0, 0, now).is_some());
    assert_eq!(goes, [true, false, true]);
    Ok(())
}

#[test]
fn an_input_of_over_256_bytes_as_it_is_sent_is_past_the_limit() -> Result {
    #[derive(State, Clone)]
    struct Noise(Vec<u8>);
    let sim = Simulation::new("test", TickRate::hz(20), Rules::new().input::<Noise>())?;
    let empty = netcode::Packed::new(&Noise(Vec::new())).to_bytes().len();
    let accept = |bytes: usize| {
        let ticks = vec![vec![(Seat(0), netcode::Packed::new(&Noise(vec![0; bytes - empty])))]];
        InputBuffer::new().insert(sim.world(), &[Seat(0)], InputBatch { first_tick: 0, ticks }, 0.0)
    };
    assert!(accept(256)?);
    assert_eq!(accept(257).unwrap_err().reason, Reason::Limit);
    Ok(())
}

/// A server, and a raw client that has been on it for half a second.
fn with_a_raw_client(hosting: Hosting) -> Result<(Server, RawClient)> {
    let network = SimulatedNetwork::new(0);
    let sim = Simulation::new("test", TickRate::hz(20), rules())?;
    let (mut server, mut raw) = (hosting.start(sim, network.server())?, RawClient::new(&network));
    take_turns(&mut server, &mut raw, 10)?;
    Ok((server, raw))
}

fn take_turns(server: &mut Server, raw: &mut RawClient, turns: u32) -> Result {
    for _ in 0..turns {
        server.step()?;
        raw.turn(server.clock.now());
    }
    Ok(())
}

#[test]
fn datagrams_without_a_peers_key_cost_it_nothing() -> Result {
    let wrong_key = |key: u64| Datagram::Packet { key: !key, body: &[0; 900] }.encode();
    let strays: [fn(u64) -> Vec<u8>; 4] = [
        wrong_key,
        |key| Datagram::Close { key: !key, farewell: Farewell::new(Reason::Left, "") }.encode(),
        |_| Datagram::ConnectRequest { nonce: 9, version: protocol::VERSION }.encode(),
        |_| vec![200; 5000],
    ];
    for stray in strays {
        let (mut server, mut raw) = with_a_raw_client(Hosting::new())?;
        let stray = stray(raw.link().key);
        (0..5000).for_each(|_| raw.port.send(Peer::SERVER, &stray));
        raw.link().send_reliable(&ToServer::Loaded { epoch: server.epoch.number() }.to_bytes());
        raw.turn(server.clock.now());
        take_turns(&mut server, &mut raw, 2)?;
        assert!(raw.link().is_delivered(), "its own packet was not heard");
        assert_eq!((raw.farewell, server.remote().stats().dropped), (None, 0));
    }
    Ok(())
}

#[test]
fn in_fair_mode_the_others_wait_for_twice_the_timeout_at_a_stretch() -> Result {
    let (mut server, mut raw) = with_a_raw_client(Hosting::new().mode(Mode::Fair).timeout(2.0))?;
    raw.link().send_reliable(&ToServer::Loaded { epoch: server.epoch.number() }.to_bytes());
    take_turns(&mut server, &mut raw, 80)?;
    assert_eq!(raw.farewell, None);
    take_turns(&mut server, &mut raw, 4)?;
    assert!(raw.farewell.unwrap().detail.contains("its input did not come in time"));
    Ok(())
}

#[test]
fn a_client_is_dropped_when_8_mib_wait_for_it_besides_the_largest_message() -> Result {
    // The server's own messages, and the lengths of these, take a few bytes.
    for (bytes, is_dropped) in [((8 << 20) - 1000, false), ((8 << 20) + 1, true)] {
        let (mut server, mut raw) = with_a_raw_client(Hosting::new())?;
        server.endpoint.send(raw.port.peer(), &vec![0; bytes]);
        server.endpoint.send(raw.port.peer(), &vec![0; 9 << 20]);
        take_turns(&mut server, &mut raw, 1)?;
        let is_told = raw.farewell.map(|farewell| farewell.detail.contains("could not keep up"));
        assert_eq!(is_told, is_dropped.then_some(true));
    }
    Ok(())
}

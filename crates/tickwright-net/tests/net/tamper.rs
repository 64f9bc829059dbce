//! A short match in which one side's datagrams are altered on the way. It may end with an error, and
//! never with a panic, even one that is caught. The fuzz targets use this too.

use std::cell::RefCell;
use std::sync::Once;

use tickwright_core::*;
use tickwright_net::*;

use crate::yard::{self, Act, Name};

#[derive(Clone, Copy, PartialEq)]
pub enum Victim {
    Server,
    Client,
}

/// Each four bytes of its script say how many datagrams to pass, and where and how to alter the next.
struct Tampered {
    port: Port,
    script: Vec<[u8; 4]>,
}

impl Transport for Tampered {
    fn datagram_size(&self) -> usize {
        self.port.datagram_size()
    }
    fn send(&mut self, to: Peer, datagram: &[u8]) {
        self.port.send(to, datagram);
    }
    fn receive(&mut self) -> Result<Option<(Peer, Vec<u8>)>> {
        let Some((peer, mut bytes)) = self.port.receive()? else { return Ok(None) };
        while let Some([_, low, high, byte]) = self.script.pop_if(|[wait, ..]| *wait % 16 == 0) {
            let at = usize::from(u16::from_le_bytes([low, high % 8])) % bytes.len().max(1);
            match high >> 5 {
                0 => bytes.truncate(at),
                1 => bytes.insert(at, byte),
                2 => bytes.iter_mut().skip(at).take(9).for_each(|own| *own = 0xff),
                _ => bytes.get_mut(at).into_iter().for_each(|own| *own ^= byte),
            }
        }
        self.script.last_mut().into_iter().for_each(|[wait, ..]| *wait -= 1);
        Ok(Some((peer, bytes)))
    }
}

thread_local! {
    static FIRST_PANIC: RefCell<Option<String>> = const { RefCell::new(None) };
}

/// A client turns a panic into a farewell, a desync or the end of a prediction, and a server into a
/// rejection. Only the hook sees them all. The yard's own `Act::Panic` does not call it.
fn watch_for_panics() {
    static HOOKED: Once = Once::new();
    HOOKED.call_once(|| {
        let earlier = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            FIRST_PANIC.with_borrow_mut(|first| _ = first.get_or_insert_with(|| panic.to_string()));
            earlier(panic);
        }));
    });
    FIRST_PANIC.take();
}

pub fn play(victim: Victim, script: &[u8]) {
    let is_rounded = script.first().is_some_and(|first| first & 0x20 == 0);
    let rules = if is_rounded { yard::rounded_rules() } else { yard::rules() };
    play_under([rules.clone(), rules], victim, script);
}

/// With the server's rules and the client's.
pub fn play_under([served, followed]: [Rules; 2], victim: Victim, script: &[u8]) {
    watch_for_panics();
    let Some((first, script)) = script.split_first() else { return };
    let (network, mode) =
        (SimulatedNetwork::new(0), [Mode::State, Mode::Inputs, Mode::Fair][usize::from(first % 3)]);
    network.set_conditions(Conditions::new().loss(if first & 0x80 == 0 { 0.0 } else { 0.2 }));
    let end = |own: Victim, port| {
        let script = script.as_chunks().0.iter().rev().copied().filter(|_| own == victim);
        Tampered { port, script: script.collect() }
    };
    let hosting = Hosting::new().mode(mode).waive_hiding().keys(Secrets::with_key([1; 32]));
    let sim = yard::start(served, if first & 0x40 == 0 { 6 } else { 300 });
    let mut server = hosting.start(sim, end(Victim::Server, network.server())).unwrap();
    let joining = Joining::new(followed).join_data(Name("Ada".into())).feed(yard::wanderer(3));
    let (mut client, mut sim) = joining.connect(end(Victim::Client, network.client())).unwrap();
    for tick in 0..40 {
        if let Some(seat) = client.seats().first().filter(|_| tick % 4 == 0) {
            sim.send(*seat, Act::Sign(0, tick)).unwrap();
            sim.send(*seat, Act::Despawn(Entity::from_number(tick.into()))).unwrap();
        }
        network.advance(0.05);
        if let Err(error) = client.advance(&mut sim, 0.05) {
            assert_eq!(error.kind(), ErrorKind::Network, "{error}");
        }
        sim.world()
            .entities()
            .take(8)
            .for_each(|entity| _ = sim.blended::<math::Transform>(entity));
        server.step().unwrap();
    }
    if let Some(panic) = FIRST_PANIC.take() {
        panic!("a panic was caught: {panic}");
    }
}

//! What a hub's tasks share: the directory, the relay, and the way to each socket.
//!
//! A task locks it, hands over what has come, and lets go. What that gives rise to is queued for the tasks of other
//! sockets, so none ever waits for a slow peer. All of them run on one thread, and the lock is for the statistics.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Instant;

use tokio::net::UdpSocket;
use tokio::sync::mpsc;
use tokio_tungstenite::tungstenite::Message;

use super::HubStats;
use crate::hub::directory::{Directory, Output, SocketId};
use crate::hub::protocol::FromHub;
use crate::hub::relay::{Address, Relay};
use crate::subnet::Subnet;

/// What can wait for one socket. A player who lets more messages wait is cut off, and more packets are dropped.
const WAITING_MESSAGES: usize = 512;
const WAITING_PACKETS: usize = 128;
/// The relay is swept once in so many runs of the timers.
const TIMER_RUNS_PER_SWEEP: u64 = 20;

#[derive(Clone)]
pub struct SharedExchange(Arc<Mutex<Exchange>>);

pub struct Exchange {
    started: Instant,
    directory: Directory,
    relay: Relay,
    /// It is its task's, so that the port is free as soon as the hub has stopped.
    udp: Weak<UdpSocket>,
    players: BTreeMap<SocketId, mpsc::Sender<Message>>,
    tcp_legs: BTreeMap<u64, mpsc::Sender<Vec<u8>>>,
    /// The TCP connections of each address, of either kind and however far they have got.
    streams: BTreeMap<Subnet, u32>,
    streams_accepted: u64,
    pub timer_runs: u64,
}

/// A TCP connection's place among those of its address, which is given up when this is dropped.
pub struct Stream {
    pub number: u64,
    pub ip: IpAddr,
    pub exchange: SharedExchange,
}

impl SharedExchange {
    pub fn new(directory: Directory, relay: Relay, udp: Weak<UdpSocket>) -> Self {
        Self(Arc::new(Mutex::new(Exchange {
            started: Instant::now(),
            directory,
            relay,
            udp,
            players: BTreeMap::new(),
            tcp_legs: BTreeMap::new(),
            streams: BTreeMap::new(),
            streams_accepted: 0,
            timer_runs: 0,
        })))
    }

    pub fn lock(&self) -> MutexGuard<'_, Exchange> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// There is room for a leg beside each WebSocket, and for as many again that are being refused in words.
    pub fn admit(&self, ip: IpAddr) -> Option<Stream> {
        let mut exchange = self.lock();
        let most = exchange.directory.most_connections_per_address().saturating_mul(3);
        let count = exchange.streams.entry(Subnet::containing(ip)).or_default();
        if *count >= most {
            return None;
        }
        *count += 1;
        exchange.streams_accepted += 1;
        Some(Stream { number: exchange.streams_accepted, ip, exchange: self.clone() })
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        let mut exchange = self.exchange.lock();
        let subnet = Subnet::containing(self.ip);
        match exchange.streams.get_mut(&subnet) {
            Some(count) if *count > 1 => *count -= 1,
            _ => _ = exchange.streams.remove(&subnet),
        }
        if exchange.tcp_legs.remove(&self.number).is_some() {
            exchange.relay.forget(Address::Tcp(self.number));
        }
        let id = SocketId(self.number);
        if exchange.players.remove(&id).is_some() {
            exchange.with_directory(|directory| directory.hang_up(id));
        }
    }
}

impl Exchange {
    fn now(&self) -> f64 {
        self.started.elapsed().as_secs_f64()
    }

    /// The channel ends when the directory has closed the socket.
    pub fn add_player(&mut self, stream: &Stream) -> mpsc::Receiver<Message> {
        let (sender, receiver) = mpsc::channel(WAITING_MESSAGES);
        let id = SocketId(stream.number);
        self.players.insert(id, sender);
        self.with_directory(|directory| directory.connect(id, stream.ip));
        receiver
    }

    pub fn add_tcp_leg(&mut self, stream: &Stream) -> mpsc::Receiver<Vec<u8>> {
        let (sender, receiver) = mpsc::channel(WAITING_PACKETS);
        self.tcp_legs.insert(stream.number, sender);
        receiver
    }

    pub fn is_leg(&self, address: Address) -> bool {
        self.relay.knows(address)
    }

    /// Gives the directory the time and some work, and does what comes of that.
    pub fn with_directory(&mut self, work: impl FnOnce(&mut Directory)) {
        let now = self.now();
        self.directory.set_time(now);
        work(&mut self.directory);
        while let Some(output) = self.directory.poll() {
            match output {
                Output::Send(id, bytes) => self.queue(id, Message::binary(bytes)),
                Output::Ping(id) => self.queue(id, Message::Ping(Default::default())),
                Output::Close(id) => _ = self.players.remove(&id),
                Output::OpenRoute(introduction) => self.relay.open(introduction, now),
                Output::CloseRoutes(id) => self.relay.close_routes_of(id, now),
            }
        }
    }

    fn queue(&mut self, id: SocketId, message: Message) {
        if self.players.get(&id).is_some_and(|player| player.try_send(message).is_err()) {
            self.players.remove(&id);
            self.directory.close(id);
        }
    }

    pub fn relay(&mut self, from: Address, packet: &[u8]) {
        let now = self.now();
        self.relay.receive(from, packet, now, |to, packet| match to {
            Address::Udp(address) => {
                _ = self.udp.upgrade().map(|udp| udp.try_send_to(packet, address));
            }
            Address::Tcp(number) => {
                _ = self.tcp_legs.get(&number).map(|leg| leg.try_send(packet.to_vec()));
            }
        });
    }

    pub fn run_timers(&mut self) {
        self.timer_runs += 1;
        if self.timer_runs.is_multiple_of(TIMER_RUNS_PER_SWEEP) {
            self.relay.sweep(self.now());
        }
        for id in std::mem::take(&mut self.relay.to_warn) {
            self.directory.send(id, &FromHub::Warning(self.relay.warning()));
        }
        self.with_directory(Directory::run_timers);
    }

    pub fn stats(&self) -> HubStats {
        let counts = self.directory.counts;
        let traffic = self.relay.traffic;
        HubStats {
            rooms: self.directory.room_count() as u64,
            connections: self.directory.socket_count() as u64,
            servers: counts.servers,
            routes: self.relay.route_count() as u64,
            relayed_packets: traffic.packets,
            relayed_bytes: traffic.bytes,
            dropped_bytes: traffic.bytes_over_limit,
            refusals: counts.refusals,
            migrations: counts.migrations,
        }
    }
}

//! The hub's directory: who is connected, and which room each is in.
//!
//! It does no I/O and reads no clock. It is given each socket's messages and the time, and what is to be done
//! comes out as [`Output`]s. A room costs nothing between messages, unless its host is suspected.
//!
//! | File | Job |
//! |---|---|
//! | this one | The sockets, and passing each message to the part that it is for |
//! | `entering.rs` | Opening a room, entering it and leaving it |
//! | `members.rs` | What a room's members say: signals, leases and votes |
//! | `room.rs`, `election.rs` | One room, and the fate of its host |
//! | `matchmaking.rs` | The lists, the servers and quick matching |
//! | `limits.rs` | What one address may have |

mod election;
mod entering;
pub mod limits;
mod matchmaking;
mod members;
mod room;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::net::IpAddr;

use tickwright_core::netcode::Identity;

use self::limits::Addresses;
use self::matchmaking::Matchmaking;
use self::room::Room;
use super::RoomCode;
use super::protocol::{
    self, ConnectionId, FromHub, IceCredentials, MemberId, Offer, RoomKey, ToHub,
};
use crate::subnet::Subnet;
use crate::{Farewell, JoinAddress, Reason, Secrets};

/// A socket that has been silent for the first of these is pinged, and after the second is closed.
const PING_AFTER_SECONDS: f64 = 10.0;
const CLOSE_AFTER_SECONDS: f64 = 30.0;
const SWEEP_EVERY_SECONDS: f64 = 5.0;
/// A list is as much work as so many other messages.
const LIST_COST: f64 = 8.0;

/// A player's or a server's connection to the hub.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SocketId(pub u64);

pub enum Output {
    Send(SocketId, Vec<u8>),
    /// The other end's machine answers this by itself, however busy its game is.
    Ping(SocketId),
    /// It has been forgotten here.
    Close(SocketId),
    /// Two members have been introduced, and the relay may carry what they send each other.
    OpenRoute(Introduction),
    /// A socket is no longer in its room.
    #[cfg_attr(
        any(not(feature = "hub"), target_family = "wasm"),
        expect(dead_code, reason = "only a relay reads it")
    )]
    CloseRoutes(SocketId),
}

#[cfg_attr(
    any(not(feature = "hub"), target_family = "wasm"),
    expect(dead_code, reason = "only a relay reads all of it")
)]
pub struct Introduction {
    pub connection: ConnectionId,
    pub guest: Party,
    pub host: Party,
}

#[cfg_attr(
    any(not(feature = "hub"), target_family = "wasm"),
    expect(dead_code, reason = "only a relay reads all of it")
)]
pub struct Party {
    pub socket: SocketId,
    pub subnet: Subnet,
    pub ice: IceCredentials,
}

pub struct Settings {
    pub rooms_per_address: u32,
    /// The digest that a server has to show. With none, only a server on this machine can register.
    pub server_secret: Option<[u8; 32]>,
    pub relay_ips: Vec<IpAddr>,
}

/// How many there are, or in all have been.
#[derive(Clone, Copy, Default)]
pub struct Counts {
    pub servers: u64,
    pub refusals: u64,
    pub migrations: u64,
}

pub struct Directory {
    settings: Settings,
    secrets: Secrets,
    /// In seconds since the hub started.
    now: f64,
    next_sweep_at: f64,
    sockets: BTreeMap<SocketId, Socket>,
    rooms: BTreeMap<RoomKey, Room>,
    /// One for each room.
    codes: BTreeMap<RoomCode, RoomKey>,
    /// The rooms whose elections have to be updated as time passes.
    watched: BTreeSet<RoomKey>,
    matchmaking: Matchmaking,
    addresses: Addresses,
    outputs: VecDeque<Output>,
    pub counts: Counts,
}

struct Socket {
    subnet: Subnet,
    is_loopback: bool,
    heard_at: f64,
    place: Option<Place>,
    /// What it serves, if it is a server's.
    served: Option<Identity>,
    /// A guest's latest description, until the host has answered it.
    call: Option<Call>,
}

#[derive(Clone, Copy)]
struct Place {
    room: RoomKey,
    member: MemberId,
}

struct Call {
    connection: ConnectionId,
    ice: IceCredentials,
}

/// Sockets, and the time.
impl Directory {
    pub fn new(settings: Settings, secrets: Secrets) -> Self {
        Self {
            addresses: Addresses::new(settings.rooms_per_address),
            settings,
            secrets,
            now: 0.0,
            next_sweep_at: 0.0,
            sockets: BTreeMap::new(),
            rooms: BTreeMap::new(),
            codes: BTreeMap::new(),
            watched: BTreeSet::new(),
            matchmaking: Matchmaking::default(),
            outputs: VecDeque::new(),
            counts: Counts::default(),
        }
    }

    /// Call it before anything else, and at least ten times in a second.
    pub fn set_time(&mut self, now: f64) {
        self.now = now;
    }

    pub fn poll(&mut self) -> Option<Output> {
        self.outputs.pop_front()
    }

    pub fn connect(&mut self, id: SocketId, ip: IpAddr) {
        let subnet = Subnet::containing(ip);
        if let Err(farewell) = self.addresses.add_connection(subnet) {
            self.refuse(id, farewell);
            self.outputs.push_back(Output::Close(id));
            return;
        }
        let is_loopback = ip.to_canonical().is_loopback();
        let socket = Socket {
            subnet,
            is_loopback,
            heard_at: self.now,
            place: None,
            served: None,
            call: None,
        };
        self.sockets.insert(id, socket);
    }

    /// For a socket whose other end has closed it.
    pub fn hang_up(&mut self, id: SocketId) {
        if let Some(room) = self.room_hosted_by(id) {
            room.has_host_hung_up = true;
        }
        self.forget(id);
    }

    /// Counts what a socket has sent against its address, and closes it if that is too much.
    pub fn charge(&mut self, id: SocketId) {
        let Some(socket) = self.sockets.get(&id) else { return };
        if let Err(farewell) = self.addresses.charge_messages(socket.subnet, 1.0, self.now) {
            self.refuse(id, farewell);
            self.close(id);
        }
    }

    pub fn pong(&mut self, id: SocketId) {
        self.charge(id);
        let now = self.now;
        if let Some(socket) = self.sockets.get_mut(&id) {
            socket.heard_at = now;
        }
        if let Some(room) = self.room_hosted_by(id) {
            room.election.note_reached(now);
        }
    }

    /// Does what is due.
    pub fn run_timers(&mut self) {
        for key in self.watched.clone() {
            self.update_room(key);
        }
        if self.now >= self.next_sweep_at {
            self.next_sweep_at = self.now + SWEEP_EVERY_SECONDS;
            self.sweep();
        }
    }

    fn sweep(&mut self) {
        let mut dead = Vec::new();
        for (id, socket) in &self.sockets {
            let silent_seconds = self.now - socket.heard_at;
            if silent_seconds > CLOSE_AFTER_SECONDS {
                dead.push(*id);
            } else if silent_seconds > PING_AFTER_SECONDS {
                self.outputs.push_back(Output::Ping(*id));
            }
        }
        for id in dead {
            self.close(id);
        }
        self.addresses.forget_idle(self.now);
        self.matchmaking.forget_idle(self.now);
    }

    pub fn close(&mut self, id: SocketId) {
        self.forget(id);
        self.outputs.push_back(Output::Close(id));
    }

    fn forget(&mut self, id: SocketId) {
        self.leave_room(id);
        let Some(socket) = self.sockets.remove(&id) else { return };
        self.addresses.remove_connection(socket.subnet);
        if let Some(game) = socket.served {
            self.matchmaking.remove_server(&game, id);
            self.counts.servers -= 1;
        }
    }

    pub fn send(&mut self, to: SocketId, message: &FromHub) {
        self.outputs.push_back(Output::Send(to, protocol::encode(message)));
    }

    fn refuse(&mut self, id: SocketId, farewell: Farewell) {
        self.counts.refusals += 1;
        self.send(id, &FromHub::Refused(farewell));
    }
}

/// What the service asks.
#[cfg(all(feature = "hub", not(target_family = "wasm")))]
impl Directory {
    pub fn room_count(&self) -> usize {
        self.rooms.len()
    }

    pub fn socket_count(&self) -> usize {
        self.sockets.len()
    }

    pub fn most_connections_per_address(&self) -> u32 {
        self.addresses.most_connections()
    }
}

/// Messages.
impl Directory {
    pub fn receive(&mut self, id: SocketId, bytes: &[u8]) {
        self.charge(id);
        let Some(socket) = self.sockets.get_mut(&id) else { return };
        socket.heard_at = self.now;
        let subnet = socket.subnet;
        match self.read(subnet, bytes) {
            Ok(message) => {
                if let Err(farewell) = self.handle(id, subnet, message) {
                    self.refuse(id, farewell);
                }
            }
            Err(farewell) => {
                self.refuse(id, farewell);
                self.close(id);
            }
        }
    }

    /// The error is why the socket has to be closed.
    fn read(&mut self, subnet: Subnet, bytes: &[u8]) -> Result<ToHub, Farewell> {
        if bytes.len() > protocol::TO_HUB_BYTES {
            return Err(Farewell::over(
                "a message to the hub is too long",
                protocol::TO_HUB_BYTES,
                "bytes",
            ));
        }
        let message = protocol::decode(bytes).map_err(Farewell::of_bytes)?;
        if let ToHub::List(_) = message {
            self.addresses.charge_messages(subnet, LIST_COST - 1.0, self.now)?;
        }
        Ok(message)
    }

    fn handle(&mut self, id: SocketId, subnet: Subnet, message: ToHub) -> Result<(), Farewell> {
        match message {
            ToHub::KeepAlive => self.send(id, &FromHub::KeepAlive),
            ToHub::List(game) => self.send(id, &FromHub::Rooms(self.matchmaking.list(&game))),
            ToHub::QuickMatch(game) => {
                let is_allowed = |code| !self.rooms[&self.codes[&code]].has_expelled(None, subnet);
                let found = self.matchmaking.quick_match(&game, is_allowed, self.now);
                self.send(id, &FromHub::QuickMatch(found));
            }
            ToHub::Offer(offer) => self.register_server(id, offer)?,
            ToHub::Enter { member, game, entry } => {
                self.enter(id, subnet, member.id(), game, entry)?;
            }
            ToHub::Signal { to, connection, signal } => {
                self.pass_signal(id, to, connection, signal);
            }
            ToHub::FromHost(message) => self.hear_host(id, message),
            ToHub::FromGuest(message) => self.hear_guest(id, message),
        }
        Ok(())
    }

    /// Whoever can register a server can send the game's players anywhere.
    fn register_server(&mut self, id: SocketId, offer: Offer) -> Result<(), Farewell> {
        let Some(socket) = self.sockets.get_mut(&id) else { return Ok(()) };
        let refusal = match self.settings.server_secret {
            Some(secret) if offer.secret != Some(secret) => {
                Some("the server does not have the hub's secret")
            }
            None if !socket.is_loopback => {
                Some("the hub has no secret for servers, so it takes only those on its own machine")
            }
            _ => None,
        };
        if let Some(why) = refusal {
            return Err(Farewell::new(Reason::Refused, why));
        }
        let address: JoinAddress = offer.join_address.parse().map_err(Farewell::of_bytes)?;
        match socket.served.replace(offer.game.clone()) {
            Some(earlier) if earlier != offer.game => self.matchmaking.remove_server(&earlier, id),
            Some(_) => {}
            None => self.counts.servers += 1,
        }
        self.matchmaking.update_server(&offer.game, id, address.to_string(), offer.free_seats);
        self.send(id, &FromHub::KeepAlive);
        Ok(())
    }
}

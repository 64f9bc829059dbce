//! The roster: who is in the match, and in which seats.
//!
//! A [`RemoteClient`] outlasts its connection. When it is admitted it is given a *ticket*, a secret with
//! which it can come back to its seats on another link, and the roster knows it by that ticket's digest.
//! It is *connected*, then perhaps *disconnected* with its seats reserved for the grace period, and at
//! last *leaving*. It is forgotten only when its commands have run and the world has been told that it
//! has left.
//!
//! | File | Job |
//! |---|---|
//! | this one | The clients, by id and by peer, and their coming and going |
//! | `client.rs` | One client |
//! | `command_queue.rs` | Its commands, from their arrival until their tick |
//! | `input_buffer.rs` | The same for its inputs |
//! | `notices.rs` | What it is told of rejected commands, kept to be sent again |
//! | `seats.rs` | The level's seats: which are free, which have bots, and which are reserved |
//! | `ready_check.rs` | The wait for players before a level's first tick |
//! | `saved.rs` | The roster in a checkpoint |

mod client;
mod command_queue;
mod input_buffer;
mod notices;
mod ready_check;
mod saved;
mod seats;

use std::collections::{BTreeMap, BTreeSet};

use tickwright_core::{Idle, Result, Seat, Simulation, World};

pub use self::client::{ClientId, Credential, Registration, RemoteClient};
use self::client::{Connection, Presence};
pub use self::command_queue::CommandQueue;
pub use self::input_buffer::InputBuffer;
use self::ready_check::ReadyCheck;
pub use self::saved::{ROSTER_KEY, SavedRoster};
use self::seats::Seats;
use super::Hosting;
use super::endpoint::Endpoint;
use crate::error::error;
use crate::subnet::Subnet;
use crate::text::plain_line;
use crate::{Farewell, Peer, Waiting, limits};

/// The order of the ids is the order in which clients are served.
type Clients = BTreeMap<ClientId, RemoteClient>;

pub struct Roster {
    clients: Clients,
    /// Exactly those clients that are connected.
    by_peer: BTreeMap<Peer, ClientId>,
    /// The last client to be given each seat, which may have gone since.
    by_seat: BTreeMap<Seat, ClientId>,
    seats: Seats,
    ready_check: Option<ReadyCheck>,
    /// For how long a seat is reserved.
    grace_seconds: f64,
}

#[derive(Clone, Copy, Default)]
pub struct Capacity {
    pub seats: usize,
    pub free_seats: usize,
}

/// Finding clients.
impl Roster {
    /// The roster of a server that is starting. The clients of a checkpoint have the grace period to
    /// come back.
    pub fn new(hosting: &mut Hosting, saved: SavedRoster, world: &World) -> Result<Self> {
        let clients = saved.into_clients(hosting.grace_seconds);
        let mut seats = Seats::new(hosting, world);
        seats.reserve_occupied(world, hosting.grace_seconds);
        // The players of a checkpoint have seats that the level had when it began.
        let mut by_seat = BTreeMap::new();
        for (id, client) in &clients {
            seats.add(client.seats());
            if !client.is_leaving() {
                by_seat.extend(client.seats().iter().map(|seat| (*seat, *id)));
            }
        }
        let wanted = hosting.wait_for;
        if usize::from(wanted) > seats.count() {
            let count = seats.count();
            return Err(error!(
                Argument,
                "{wanted} players cannot be waited for with {count} seats"
            ));
        }
        Ok(Self {
            clients,
            by_peer: BTreeMap::new(),
            by_seat,
            seats,
            ready_check: ReadyCheck::for_players(wanted),
            grace_seconds: hosting.grace_seconds,
        })
    }

    pub fn is_empty(&self) -> bool {
        self.clients.is_empty()
    }

    pub fn count(&self) -> usize {
        self.clients.len()
    }

    pub fn has_connections(&self) -> bool {
        !self.by_peer.is_empty()
    }

    pub fn is_anyone_loading(&self) -> bool {
        let mut connections = self.clients.values().filter_map(RemoteClient::connection);
        connections.any(|connection| !connection.is_loaded)
    }

    /// The client with an id that is known to be in the roster.
    pub fn client(&self, id: ClientId) -> &RemoteClient {
        self.clients.get(&id).expect("the client is in the roster")
    }

    pub fn client_mut(&mut self, id: ClientId) -> &mut RemoteClient {
        self.clients.get_mut(&id).expect("the client is in the roster")
    }

    pub fn iter(&self) -> impl Iterator<Item = (ClientId, &RemoteClient)> + Clone {
        self.clients.iter().map(|(id, client)| (*id, client))
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (ClientId, &mut RemoteClient)> {
        self.clients.iter_mut().map(|(id, client)| (*id, client))
    }

    pub fn clients_mut(&mut self) -> impl Iterator<Item = &mut RemoteClient> {
        self.clients.values_mut()
    }

    /// The peer of each connected client, in order of id.
    pub fn peers(&self) -> impl Iterator<Item = (Peer, ClientId)> {
        self.iter().filter_map(|(id, client)| Some((client.peer()?, id)))
    }

    /// The client that a peer was admitted as.
    pub fn id_of(&self, peer: Peer) -> Option<ClientId> {
        self.by_peer.get(&peer).copied()
    }

    /// The client that has a seat, and is not leaving it.
    pub fn player_in(&self, seat: Seat) -> Option<ClientId> {
        let id = *self.by_seat.get(&seat)?;
        let client = self.clients.get(&id)?;
        (client.has_seat(seat) && !client.is_leaving()).then_some(id)
    }

    /// The first client that a test passes.
    pub fn find(&self, test: impl Fn(&RemoteClient) -> bool) -> Option<ClientId> {
        let (id, _) = self.iter().find(|(_, client)| test(client))?;
        Some(id)
    }

    /// Whether an id is that of a client that can come back to its seats.
    pub fn may_return(&self, id: ClientId) -> bool {
        self.clients.get(&id).is_some_and(|client| !client.is_leaving())
    }

    /// The roster for a checkpoint. `connected_may_return` is whether those who are now connected will
    /// have the means to come back.
    pub fn save(&self, epoch: u32, match_id: u32, connected_may_return: bool) -> SavedRoster {
        SavedRoster::new(epoch, match_id, &self.clients, connected_may_return)
    }

    /// In a debug build, checks that the clients by peer are exactly those who are connected.
    pub fn validate(&self) {
        if cfg!(debug_assertions) {
            assert!(self.by_peer == self.peers().collect(), "the peers and the clients disagree");
        }
    }
}

/// Coming and going.
impl Roster {
    /// The seats for a newcomer at this address who wants so many, or why there is no room for it.
    pub fn free_seats(&self, wanted: usize, subnet: Option<Subnet>) -> Result<Vec<Seat>, Farewell> {
        self.seats.find_free(&self.clients, wanted, subnet)
    }

    /// How many seats there are, and how many of them a newcomer could have.
    pub fn capacity(&self) -> Capacity {
        let staying = self.clients.values().filter(|client| !client.leaves_next_tick());
        let taken: usize = staying.map(|client| client.seats().len()).sum();
        let seats = self.seats.count();
        Capacity { seats, free_seats: seats.saturating_sub(taken) }
    }

    /// Names a client. If another has that name, it gets a number after it.
    pub fn rename(&mut self, id: ClientId, wanted: &str) {
        let is_taken =
            |name: &str| self.iter().any(|(other, client)| other != id && client.name == name);
        let mut name = wanted.to_owned();
        let mut number = 1;
        while !name.is_empty() && is_taken(&name) {
            number += 1;
            name = format!("{} {number}", plain_line(wanted, limits::NAME_CHARS - 5));
        }
        self.client_mut(id).name = name;
    }

    /// Adds a client that is about to be connected.
    pub fn add(&mut self, id: ClientId, registration: Registration, now: f64) {
        let presence = Presence::Disconnected { reserved_until: now };
        self.insert(id, RemoteClient::new(registration, presence));
    }

    fn insert(&mut self, id: ClientId, client: RemoteClient) {
        self.by_seat.extend(client.seats().iter().map(|seat| (*seat, id)));
        self.clients.insert(id, client);
    }

    /// Gives a client that is not connected the id of a new ticket.
    pub fn change_id(&mut self, old: ClientId, new: ClientId) {
        let client = self.clients.remove(&old).expect("the client is in the roster");
        debug_assert!(client.peer().is_none(), "a connected client would lose its peer");
        self.insert(new, client);
    }

    /// Connects a client that is not connected.
    pub fn connect(&mut self, id: ClientId, peer: Peer) {
        debug_assert!(self.client(id).peer().is_none(), "a client has two connections");
        self.client_mut(id).set_presence(Presence::Connected(Connection::new(peer)));
        self.by_peer.insert(peer, id);
    }

    /// Ends a client's connection, and reserves its seats for the grace period.
    pub fn disconnect(&mut self, id: ClientId, now: f64) {
        self.end_connection(
            id,
            Presence::Disconnected { reserved_until: now + self.grace_seconds },
        );
    }

    /// Ends a client's connection, if it has one, and has it leave once its commands have run.
    pub fn start_leaving(&mut self, id: ClientId) {
        self.end_connection(id, Presence::Leaving);
    }

    fn end_connection(&mut self, id: ClientId, presence: Presence) {
        if let Some(peer) = self.client(id).peer() {
            self.by_peer.remove(&peer);
        }
        self.client_mut(id).set_presence(presence);
    }

    /// Gives up on the clients whose grace period is over, and forgets those of whom nothing is left.
    /// `forgotten` is told of each of those.
    pub fn sweep(&mut self, now: f64, mut forgotten: impl FnMut(ClientId)) {
        self.clients.retain(|id, client| {
            client.expire_reservation(now);
            let is_kept = !client.is_leaving() || client.has_business_in_the_world();
            if !is_kept {
                forgotten(*id);
            }
            is_kept
        });
    }

    /// Works out who is away, after all that has come has been read. A player is away after
    /// `patience_seconds` of silence.
    pub fn update_away(
        &mut self,
        endpoint: &Endpoint,
        now: f64,
        patience_seconds: f64,
        is_server_behind: bool,
    ) {
        for client in self.clients.values_mut() {
            client.update_away(endpoint, now, patience_seconds, is_server_behind);
        }
    }

    /// Stops the grace period, for so many seconds, for the seats that are taken in the world.
    pub fn extend_reservations(&mut self, seconds: f64) {
        self.seats.extend_reservations(seconds);
        for client in self.clients.values_mut() {
            if client.registration().has_joined {
                client.extend_reservation(seconds);
            }
        }
    }

    /// Gives everyone that the server waits for so many seconds more.
    pub fn extend_deadlines(&mut self, seconds: f64) {
        self.seats.extend_reservations(seconds);
        if let Some(ready_check) = &mut self.ready_check {
            ready_check.extend_deadline(seconds);
        }
        for client in self.clients.values_mut() {
            client.extend_deadlines(seconds);
        }
    }
}

/// A client that has been removed, because a new level lacks its seat.
pub struct Unseated {
    pub id: ClientId,
    pub peer: Option<Peer>,
}

/// Levels and epochs.
impl Roster {
    /// For a world that knows nothing of the clients.
    pub fn have_all_join_again(&mut self) {
        for client in self.clients.values_mut() {
            client.set_joined(false);
        }
    }

    /// Takes up the seats and bots of a new level.
    pub fn switch_level(&mut self, hosting: &mut Hosting, world: &World) -> Vec<Unseated> {
        self.seats = Seats::new(hosting, world);
        let mut unseated = Vec::new();
        self.clients.retain(|id, client| {
            if client.seats().iter().all(|seat| self.seats.contains(*seat)) {
                return true;
            }
            let peer = client.peer();
            if let Some(peer) = peer {
                self.by_peer.remove(&peer);
            }
            unseated.push(Unseated { id: *id, peer });
            false
        });
        unseated
    }

    /// After a rewind, has any client whose joining was undone join again.
    pub fn follow_rewind(&mut self, world: &World) {
        let occupied: BTreeSet<_> = world.seats().collect();
        for client in self.clients.values_mut() {
            if !client.seats().iter().all(|seat| occupied.contains(seat)) {
                client.set_joined(false);
            }
        }
    }

    /// Drops what was for the last epoch, and reserves the seats that are taken as the new one begins.
    pub fn begin_epoch(&mut self, world: &World, now: f64) {
        self.seats.reserve_occupied(world, now + self.grace_seconds);
        for client in self.clients.values_mut() {
            client.begin_epoch();
        }
    }

    /// Has the next tick wait for the clients to load, unless it is waiting for players already.
    pub fn wait_for_loading(&mut self, now: f64) {
        self.ready_check.get_or_insert(ReadyCheck::for_loading(now));
    }

    /// Has a new host's first tick wait a moment for the players in so many seats, unless it is waiting
    /// for players already.
    pub fn wait_for_return(&mut self, seats: u16, now: f64) {
        self.ready_check.get_or_insert(ReadyCheck::for_return(seats, now));
    }

    /// The seats that the match's first tick still waits for.
    pub fn awaited_seats(&self) -> u16 {
        self.ready_check.as_ref().map_or(0, ReadyCheck::awaited_seats)
    }

    /// Whether no tick may run, because of a ready check.
    pub fn is_holding_ticks(&self) -> bool {
        self.ready_check.is_some()
    }

    /// What the ready check still waits for, if there is one.
    pub fn waiting(&self, now: f64) -> Option<Waiting> {
        self.ready_check.as_ref()?.waiting(&self.clients, self.seats.count(), now)
    }

    /// Ends the ready check if it waits for nothing.
    pub fn poll_ready_check(&mut self, now: f64) {
        if self.waiting(now).is_none() {
            self.ready_check = None;
        }
    }

    /// Tells the world of the reserved seats that nobody has claimed.
    pub fn update_reserved_seats(&mut self, simulation: &mut Simulation, now: f64) {
        self.seats.update_reserved(&self.clients, simulation, now);
    }

    /// Has the bots play the seats that no client has, and gives how long they are all idle.
    pub fn run_bots(&mut self, simulation: &mut Simulation, now: f64) -> Result<Idle> {
        self.seats.run_bots(&self.clients, simulation, now)
    }

    /// Whether a bot stood in for a seat's player in the last tick.
    pub fn had_stand_in(&self, seat: Seat) -> bool {
        self.seats.had_stand_in(seat)
    }
}

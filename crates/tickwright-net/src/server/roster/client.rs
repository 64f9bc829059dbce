//! One client, as the server knows it.
//!
//! A [`RemoteClient`] has three lifetimes in it. Its [`Registration`] survives even a restart of the
//! server, in a checkpoint. Its queues of commands, inputs and notices survive a lost link, so that
//! nothing is dropped or run twice when it comes back. Its [`Connection`] is of one link alone.
//!
//! The server keeps only the digests of a client's ticket and credential, so whoever reads a checkpoint cannot
//! take a seat with what is in it.

use sha2::{Digest, Sha256};
use tickwright_core::netcode::Packed;
use tickwright_core::{Command, Occupant, Seat, State, World};

use super::notices::Notices;
use super::{CommandQueue, InputBuffer};
use crate::protocol::{Absence, InputBatch, NumberedCommand, ToClient};
use crate::rate_limit::TokenBucket;
use crate::server::endpoint::Endpoint;
use crate::subnet::Subnet;
use crate::{Farewell, Peer, PlayerId, Reason, limits};

/// What the server knows a client by: the digest of its ticket.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct ClientId(pub u128);

impl ClientId {
    /// The first half of the ticket's SHA-256, which is as hard to guess as the ticket.
    pub fn of_ticket(ticket: u128) -> Self {
        let digest = Sha256::digest(ticket.to_le_bytes());
        Self(u128::from_le_bytes(std::array::from_fn(|at| digest[at])))
    }

    pub fn in_the_lobby(self) -> PlayerId {
        PlayerId(self.0 as u64)
    }
}

/// The digest of what a player can show in another process, in place of a ticket.
#[derive(State, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[state(name = "tickwright::Credential")]
pub struct Credential([u8; 32]);

impl Credential {
    /// Of any signed token that has this name. No token is spelt like what is hashed here.
    pub fn of_holder(name: &str) -> Self {
        Self(Sha256::new_with_prefix("player ").chain_update(name).finalize().into())
    }

    /// Of what a player's key comes to in this match.
    pub fn of_claim(claim: &[u8; 32]) -> Self {
        Self(Sha256::new_with_prefix("key ").chain_update(claim).finalize().into())
    }

    /// Of one token, which is how rosters before version 3 have a player.
    pub fn of_token(token: &str) -> Self {
        Self(Sha256::digest(token).into())
    }
}

/// What a checkpoint keeps of a client.
#[derive(State, Clone)]
#[state(name = "tickwright::Standing")]
pub struct Registration {
    /// Each with its join data. A spectator has none.
    pub seats: Vec<(Seat, Option<Packed>)>,
    pub credential: Option<Credential>,
    /// Whether the world has been told that it has joined.
    pub has_joined: bool,
    /// Its commands up to this number have run, or been rejected.
    pub handled: u64,
}

pub enum Presence {
    Connected(Connection),
    /// It can come back to its seats until this time on the server's clock.
    Disconnected {
        reserved_until: f64,
    },
    /// Its commands are run, and then it leaves.
    Leaving,
}

/// What the server and a client have told each other on one link.
pub struct Connection {
    pub peer: Peer,
    /// Whether the client has said that it is ready to play this epoch.
    pub is_loaded: bool,
    /// What the client has said of why its player is not playing.
    pub absence: Absence,
    /// The version of the wait status that the client was last sent.
    pub sent_wait_version: Option<u64>,
    /// The same of the lobby.
    pub sent_lobby_version: u64,
    pub is_ready: bool,
    /// Whether a successor has been sent the whole of its inheritance in this epoch.
    pub has_inheritance: bool,
    pub was_told_goodbye: bool,
}

impl Connection {
    pub fn new(peer: Peer) -> Self {
        Self {
            peer,
            is_loaded: false,
            absence: Absence::default(),
            sent_wait_version: None,
            sent_lobby_version: 0,
            is_ready: false,
            has_inheritance: false,
            was_told_goodbye: false,
        }
    }
}

pub struct RemoteClient {
    registration: Registration,
    /// For the lobby. No other client has it, unless it is empty.
    pub name: String,
    /// The registration's seats, without their join data.
    seats: Vec<Seat>,
    presence: Presence,
    /// Who it last said that it is, and where it last was. One from a checkpoint has yet to show.
    occupant: Option<Occupant>,
    subnet: Option<Subnet>,
    /// When its last packet came, on the server's clock.
    heard_at: f64,
    away_since: Option<f64>,
    pub commands: CommandQueue,
    pub inputs: InputBuffer,
    notices: Notices,
    /// A tick that fails has to be run again, so a client may cause only so many.
    failure_limit: TokenBucket,
    pub chat_limit: TokenBucket,
}

/// Who it is, and whether it is here.
impl RemoteClient {
    pub(super) fn new(registration: Registration, presence: Presence) -> Self {
        Self {
            seats: registration.seats.iter().map(|(seat, _)| *seat).collect(),
            presence,
            occupant: None,
            subnet: None,
            heard_at: 0.0,
            away_since: None,
            commands: CommandQueue::new(registration.handled),
            inputs: InputBuffer::new(),
            notices: Notices::default(),
            failure_limit: TokenBucket::new(limits::FAILURES_PER_SECOND, limits::FAILURES_AT_ONCE),
            chat_limit: TokenBucket::new(limits::CHAT_LINES_PER_SECOND, limits::CHAT_LINES_AT_ONCE),
            name: String::new(),
            registration,
        }
    }

    pub fn registration(&self) -> &Registration {
        &self.registration
    }

    pub fn seats(&self) -> &[Seat] {
        &self.seats
    }

    pub fn has_seat(&self, seat: Seat) -> bool {
        self.seats.contains(&seat)
    }

    /// Its seats, for the log.
    pub fn seat_numbers(&self) -> Vec<u16> {
        self.seats.iter().map(|seat| seat.0).collect()
    }

    pub fn is_spectator(&self) -> bool {
        self.seats.is_empty()
    }

    pub fn occupant(&self) -> Option<Occupant> {
        self.occupant
    }

    pub fn subnet(&self) -> Option<Subnet> {
        self.subnet
    }

    /// Notes who a client says that it is, and where it is, as it connects.
    pub fn identify(&mut self, occupant: Occupant, subnet: Option<Subnet>) {
        self.occupant = Some(occupant);
        self.subnet = subnet;
    }

    pub fn peer(&self) -> Option<Peer> {
        Some(self.connection()?.peer)
    }

    pub fn connection(&self) -> Option<&Connection> {
        match &self.presence {
            Presence::Connected(connection) => Some(connection),
            Presence::Disconnected { .. } | Presence::Leaving => None,
        }
    }

    pub fn connection_mut(&mut self) -> Option<&mut Connection> {
        match &mut self.presence {
            Presence::Connected(connection) => Some(connection),
            Presence::Disconnected { .. } | Presence::Leaving => None,
        }
    }

    /// Only the roster changes this, since it also lists the clients by peer.
    pub(super) fn set_presence(&mut self, presence: Presence) {
        self.presence = presence;
    }

    pub fn is_leaving(&self) -> bool {
        matches!(self.presence, Presence::Leaving)
    }

    /// Whether it has nothing left to do but leave its seats, which it does in the next tick.
    pub fn leaves_next_tick(&self) -> bool {
        self.is_leaving() && self.commands.is_empty()
    }

    /// Whether it has commands to run, or seats that the world takes it to be in.
    pub(super) fn has_business_in_the_world(&self) -> bool {
        !self.commands.is_empty() || (self.registration.has_joined && !self.is_spectator())
    }

    pub(super) fn expire_reservation(&mut self, now: f64) {
        if let Presence::Disconnected { reserved_until } = self.presence
            && now > reserved_until
        {
            self.presence = Presence::Leaving;
        }
    }

    pub fn heard_at(&self) -> f64 {
        self.heard_at
    }

    /// Whether the world is to take its player as away.
    pub fn is_away(&self) -> bool {
        self.away_since.is_some()
    }

    pub fn away_since(&self) -> Option<f64> {
        self.away_since
    }

    pub(super) fn update_away(
        &mut self,
        endpoint: &Endpoint,
        now: f64,
        patience_seconds: f64,
        is_server_behind: bool,
    ) {
        let Presence::Connected(connection) = &self.presence else {
            self.away_since.get_or_insert(now);
            return;
        };
        if let Some(link) = endpoint.link(connection.peer) {
            self.heard_at = link.heard_at;
        }
        let is_silent = now - self.heard_at > patience_seconds;
        // Everyone is out of touch with a server that has stalled.
        let is_out_of_touch = connection.absence.is_out_of_touch && !is_server_behind;
        if is_silent || is_out_of_touch || connection.absence.is_paused {
            self.away_since.get_or_insert(now);
        } else {
            self.away_since = None;
        }
    }

    pub(super) fn extend_deadlines(&mut self, seconds: f64) {
        self.heard_at += seconds;
        self.extend_reservation(seconds);
    }

    pub(super) fn extend_reservation(&mut self, seconds: f64) {
        if let Presence::Disconnected { reserved_until } = &mut self.presence {
            *reserved_until += seconds;
        }
    }

    pub fn set_credential(&mut self, credential: Option<Credential>) {
        self.registration.credential = credential;
    }

    pub fn set_joined(&mut self, has_joined: bool) {
        self.registration.has_joined = has_joined;
    }

    pub(super) fn begin_epoch(&mut self) {
        self.inputs.clear();
        if let Some(connection) = self.connection_mut() {
            connection.is_loaded = false;
        }
    }
}

/// What it sends, and what it is told of that.
impl RemoteClient {
    /// The number of its last command to have run, or been rejected.
    pub fn last_handled(&self) -> u64 {
        self.registration.handled
    }

    pub fn set_last_handled(&mut self, number: u64) {
        self.registration.handled = number;
    }

    /// For a player who has come back in a new process, which counts commands and notices from the start.
    pub fn restart_numbering(&mut self) {
        self.commands.restart_numbering();
        self.registration.handled = 0;
        self.notices = Notices::default();
    }

    pub fn accept_command(
        &mut self,
        world: &World,
        numbered: NumberedCommand,
    ) -> Result<(), Farewell> {
        if !numbered.command.seat().is_some_and(|seat| self.has_seat(seat)) {
            return Err(wrong_seat());
        }
        self.commands.push(world, numbered)
    }

    /// Says whether any input is new.
    pub fn accept_inputs(
        &mut self,
        world: &World,
        inputs: InputBatch,
        now: f64,
    ) -> Result<bool, Farewell> {
        self.inputs.insert(world, &self.seats, inputs, now)
    }

    /// Counts a failed tick against it, with this weight, and says whether it is within its limit.
    pub fn charge_failure(&mut self, now: f64, weight: f64) -> bool {
        self.failure_limit.spend(now, weight)
    }

    /// Tells it that a command of its did not run.
    pub fn reject(&mut self, endpoint: &mut Endpoint, command: Command, why: String) {
        self.notify(endpoint, |number| ToClient::Rejected { number, command, why });
    }

    /// Sends it a notice, which is given its number, or keeps that until it is back.
    pub fn notify(&mut self, endpoint: &mut Endpoint, notice: impl FnOnce(u64) -> ToClient) {
        let peer = self.peer();
        let message = self.notices.push(notice);
        if let Some(peer) = peer {
            endpoint.send(peer, message);
        }
    }

    /// Sends again the notices that came after the last that it has heard.
    pub fn resend_notices(&mut self, endpoint: &mut Endpoint, last_heard: u64) {
        let Some(peer) = self.peer() else { return };
        for message in self.notices.resume_after(last_heard) {
            endpoint.send(peer, message);
        }
    }
}

pub(super) fn wrong_seat() -> Farewell {
    Farewell::new(Reason::Malformed, "it spoke for a seat that is not its own")
}

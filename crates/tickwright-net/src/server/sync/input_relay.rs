//! Input sync: each client is sent the state once, and then what went into every tick.
//!
//! A client that joins is sent a snapshot, a few chunks at a time, so that a large one costs no tick much.
//! From the tick of that snapshot on it is also sent each tick's journal of inputs and commands, reliably,
//! with the hash that the tick came to. It runs the ticks itself. If its hash differs it says that it has
//! desynced, and is started again from a new snapshot.
//!
//! Everyone is sent the same, so a tick is encoded once, as a delta from the tick before. For the same
//! reason one client's commands take up everyone's bandwidth, and are held to a share of it.

use std::collections::BTreeMap;

use tickwright_core::Simulation;
use tickwright_core::netcode::PackedEvent;

use super::Outbound;
use super::event_log::EventLog;
use super::shared_snapshot::{LatestSnapshot, SnapshotReader};
use crate::link::Link;
use crate::protocol::{ConfirmedTick, ToClient};
use crate::rate_limit::TokenBucket;
use crate::server::endpoint::Endpoint;
use crate::server::roster::ClientId;
use crate::{Hosting, Peer, limits};

/// The most chunks of a snapshot that go to one client at a heartbeat.
const CHUNKS_AT_ONCE: usize = 16;
/// A client that keeps desyncing is sent a snapshot no more often than this.
const RESYNC_SECONDS: f64 = 1.0;

pub struct InputRelay {
    /// One for each connected client.
    streams: BTreeMap<ClientId, Stream>,
    /// One for each client that has sent a command. It outlasts a connection.
    command_limits: BTreeMap<ClientId, TokenBucket>,
    command_bytes_per_second: f64,
    snapshot: LatestSnapshot,
    /// The encoded journal that the next is a delta from.
    last_journal: Vec<u8>,
    /// A client makes the events itself as it runs the ticks, so only one that comes back is sent any.
    events: EventLog,
    /// How long a client can be gone, and still come back.
    longest_absence_seconds: f64,
}

/// What one connection has been sent.
struct Stream {
    peer: Peer,
    /// What is left to send of the snapshot that it began at.
    unsent_snapshot: Option<SnapshotReader>,
    /// On the server's clock.
    began_at: f64,
    has_desynced: bool,
    /// The number of the last command that the client has been told was handled.
    told_handled: u64,
}

/// Epochs, and clients' coming and going.
impl InputRelay {
    pub fn new(hosting: &Hosting) -> Self {
        Self {
            streams: BTreeMap::new(),
            command_limits: BTreeMap::new(),
            command_bytes_per_second: f64::from(hosting.bytes_per_second) * limits::RELAYED_SHARE,
            snapshot: LatestSnapshot::default(),
            last_journal: Vec::new(),
            events: EventLog::default(),
            longest_absence_seconds: hosting.longest_absence_seconds(),
        }
    }

    pub fn begin_epoch(&mut self) {
        self.events = EventLog::default();
        self.snapshot = LatestSnapshot::default();
    }

    /// What the first tick of a stream that starts now is a delta from.
    pub fn last_journal(&self) -> &[u8] {
        &self.last_journal
    }

    /// Starts a client from a snapshot of the simulation as it is.
    pub fn start_stream(
        &mut self,
        id: ClientId,
        peer: Peer,
        simulation: &mut Simulation,
        now: f64,
    ) {
        let stream = Stream {
            peer,
            unsent_snapshot: Some(self.snapshot.read(simulation)),
            began_at: now,
            has_desynced: false,
            told_handled: 0,
        };
        self.streams.insert(id, stream);
    }

    pub fn end_stream(&mut self, id: ClientId) {
        self.streams.remove(&id);
    }

    pub fn change_id(&mut self, old: ClientId, new: ClientId) {
        if let Some(limit) = self.command_limits.remove(&old) {
            self.command_limits.insert(new, limit);
        }
    }

    pub fn forget(&mut self, id: ClientId) {
        self.streams.remove(&id);
        self.command_limits.remove(&id);
    }

    /// Sends a client that has just connected the events from a tick on.
    pub fn resend_events(&self, endpoint: &mut Endpoint, peer: Peer, first_tick: u64) {
        self.events.resend(endpoint, peer, first_tick);
    }
}

/// What clients send.
impl InputRelay {
    /// Whether a client's command of so many bytes is within its share of the bandwidth. If not, it waits.
    pub fn may_relay_command(&mut self, id: ClientId, bytes: usize, now: f64) -> bool {
        // The bucket holds the largest command, so that any can go in the end.
        let new_limit =
            || TokenBucket::new(self.command_bytes_per_second, limits::COMMAND_BYTES as f64);
        self.command_limits.entry(id).or_insert_with(new_limit).spend(now, bytes as f64)
    }

    /// Notes that a client has desynced, and says whether that is news.
    pub fn note_desync(&mut self, id: ClientId) -> bool {
        let Some(stream) = self.streams.get_mut(&id) else { return false };
        let is_news = !stream.has_desynced;
        stream.has_desynced = true;
        is_news
    }

    /// The clients that have desynced, and can now be started again.
    pub fn due_for_resync(&self, now: f64) -> Vec<(Peer, ClientId)> {
        let mut due = Vec::new();
        for (id, stream) in &self.streams {
            let has_waited = now - stream.began_at >= RESYNC_SECONDS;
            if stream.has_desynced && stream.unsent_snapshot.is_none() && has_waited {
                due.push((stream.peer, *id));
            }
        }
        due
    }
}

/// Sending.
impl InputRelay {
    /// Logs the events of the tick that has just run.
    pub fn after_tick(&mut self, tick: u64, events: Vec<PackedEvent>, now: f64) {
        self.events.forget_older_than(now - self.longest_absence_seconds);
        if !events.is_empty() {
            self.events.add(tick, events, now);
        }
    }

    /// Whether a client has been sent all that it needs.
    pub fn is_up_to_date(&self, id: ClientId) -> bool {
        let stream = self.streams.get(&id);
        stream.is_some_and(|stream| stream.unsent_snapshot.is_none() && !stream.has_desynced)
    }

    /// Sends everyone the last tick, and the count of those before it that had nothing from outside. It
    /// gives the bytes that each client is sent.
    pub fn relay_tick(&mut self, out: &mut Outbound<'_>, empty_ticks_before: u64) -> usize {
        if self.streams.is_empty() {
            return 0;
        }
        let message = self.encode_last_tick(out.simulation, empty_ticks_before);
        for (id, stream) in &mut self.streams {
            let Some(link) = out.endpoint.link_mut(stream.peer) else { continue };
            let last_handled = out.roster.client(*id).last_handled();
            if stream.told_handled != last_handled {
                stream.told_handled = last_handled;
                link.send_reliable(&ToClient::CommandsAcked(last_handled).encode());
            }
            link.send_reliable(&message);
        }
        message.len()
    }

    fn encode_last_tick(
        &mut self,
        simulation: &mut Simulation,
        empty_ticks_before: u64,
    ) -> Vec<u8> {
        let journal = simulation.journal(simulation.tick() - 1).cloned().unwrap_or_default();
        let confirmed = ConfirmedTick { empty_ticks_before, journal, hash: simulation.hash() };
        ToClient::Tick(confirmed.encode(&mut self.last_journal)).encode()
    }

    /// Sends a little more of each snapshot that is on its way.
    pub fn send_snapshots(&mut self, out: &mut Outbound<'_>) {
        let budget_bytes = out.relay_budget_bytes();
        for stream in self.streams.values_mut() {
            if stream.unsent_snapshot.is_some()
                && let Some(link) = out.endpoint.link_mut(stream.peer)
            {
                stream.send_pieces(link, budget_bytes);
            }
        }
    }
}

impl Stream {
    /// Sends chunks of the snapshot until the link has enough to go on with.
    fn send_pieces(&mut self, link: &mut Link, budget_bytes: f64) {
        let Some(unsent) = &mut self.unsent_snapshot else { return };
        for _ in 0..CHUNKS_AT_ONCE {
            if link.backlog() as f64 >= 2.0 * budget_bytes {
                return;
            }
            if let Some(chunk) = unsent.next_chunk() {
                link.send_reliable(&chunk);
            }
            if unsent.is_at_end() {
                link.send_reliable(&ToClient::SnapshotEnd.encode());
                self.unsent_snapshot = None;
                return;
            }
        }
    }
}

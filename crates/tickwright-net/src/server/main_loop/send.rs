//! Sending: what a client is told, whatever the kind of sync.
//!
//! A client's stream starts with a message that describes the match. From then on it gets a *heartbeat*
//! after every pass that ran a tick, and about as often while none runs, until the server is idle. It carries the
//! server's clock, by which the client sets its own. It is also when the state goes, which is up to
//! `sync/`, and when a client that cannot take what it is sent is dropped.

use std::cell::LazyCell;

use tickwright_core::{LevelData, Result};

use crate::protocol::{EpochStart, ToClient, Unreliable};
use crate::server::roster::ClientId;
use crate::server::sync::{Outbound, SyncKind};
use crate::{Farewell, Peer, Reason, Server, limits};

impl Server {
    /// Borrows the kind of sync, and apart from it all that it sends with.
    pub(super) fn outbound(&mut self) -> (&mut SyncKind, Outbound<'_>) {
        let out = Outbound {
            epoch: self.epoch.number(),
            now: self.clock.now(),
            bytes_per_second: self.hosting.bytes_per_second.into(),
            interval_seconds: self.period() * f64::from(self.hosting.send_every_ticks),
            simulation: &mut self.simulation,
            roster: &self.roster,
            endpoint: &mut self.endpoint,
            workers: &mut self.workers,
        };
        (&mut self.sync, out)
    }

    /// Starts a connected client on the epoch, from where that now is.
    pub(super) fn start_stream(&mut self, peer: Peer, id: ClientId) {
        let sim = &self.simulation;
        // Whoever has the seed can work out where things began.
        let seed = if self.sync.hides_anything() { sim.name().into() } else { sim.seed().clone() };
        let start = EpochStart {
            epoch: self.epoch.number(),
            level: sim.name().into(),
            seed,
            tick_seconds: sim.rate().tick_seconds(),
            level_data: self.level_data_for_clients(),
            mode: self.hosting.mode,
            window_ticks: self.hosting.prediction_window_at(sim.rate()),
            send_every: self.hosting.send_every_ticks,
            last_journal: self.sync.last_journal().to_vec(),
        };
        self.endpoint.send(peer, &ToClient::EpochStart(start).encode());
        self.sync.start_stream(id, peer, &mut self.simulation, self.clock.now());
        if let Some(connection) = self.roster.client_mut(id).connection_mut() {
            connection.has_inheritance = false;
        }
    }

    /// The level's data, without what the rules hide or what tells of the host's folders.
    fn level_data_for_clients(&self) -> Option<LevelData> {
        let mut data = self.simulation.rules().level_data()?.clone();
        data.level = path_for_clients(&data.level).to_owned();
        // In input sync every client runs the whole world, and so needs all of each prefab.
        if let SyncKind::State(state) = &self.sync {
            state.layout().redact(self.simulation.world(), &mut data);
        }
        Some(data)
    }

    pub(super) fn send_heartbeat(&mut self) -> Result {
        for (peer, id) in self.sync.due_for_resync(self.clock.now()) {
            self.start_stream(peer, id);
        }
        let time = self.clock.take_heartbeat(self.simulation.tick(), self.is_running());
        let heartbeat = Unreliable::ServerTime(time).encode(self.epoch.number(), 0);
        let bytes_per_second = f64::from(self.hosting.bytes_per_second);
        let mut swamped = Vec::new();
        for (peer, _) in self.roster.peers() {
            let Some(link) = self.endpoint.link_mut(peer) else { continue };
            let backlog_bytes = link.backlog_besides_longest();
            if backlog_bytes > limits::BACKLOG_BYTES {
                swamped.push(peer);
            }
            // The bandwidth is for state, which can wait. Events and ticks all have to go.
            if backlog_bytes > limits::HURRIED_BACKLOG_BYTES && link.is_keeping_up() {
                link.allow_for(link.backlog() as f64 / bytes_per_second);
            }
            link.send_unreliable(&heartbeat);
        }
        for peer in swamped {
            let most = limits::BACKLOG_BYTES >> 20;
            let why = format!("it could not keep up with what it was sent: over {most} MiB waited");
            self.disconnect(peer, Farewell::new(Reason::Lost, why));
        }
        let (sync, mut out) = self.outbound();
        sync.send_state(&mut out)
    }

    /// In input sync, sends everyone the last tick, and the count of those before it that had nothing from
    /// outside. It gives the bytes that each client is sent.
    pub(super) fn relay_tick(&mut self, empty_ticks_before: u64) -> usize {
        self.send_inheritance(true);
        let (sync, mut out) = self.outbound();
        sync.relay_tick(&mut out, empty_ticks_before)
    }

    /// In fair mode, passes on the inputs that have just come.
    pub(super) fn send_hints(&mut self) {
        let (sync, mut out) = self.outbound();
        sync.send_hints(&mut out);
    }

    /// Tells each client what the server waits for, if that has changed.
    pub(super) fn send_waiting(&mut self) {
        self.wait_status.update(self.waiting(), self.roster.count(), self.clock.now());
        let version = self.wait_status.version();
        let message = LazyCell::new(|| self.wait_status.message());
        for client in self.roster.clients_mut() {
            let Some(connection) = client.connection_mut() else { continue };
            if connection.sent_wait_version != version {
                connection.sent_wait_version = version;
                self.endpoint.send(connection.peer, &message);
            }
        }
    }
}

/// A path inside the game, such as an asset's, leads to the same level for a guest, whose saves need it.
/// Of any other a guest is told only the file's name.
fn path_for_clients(path: &str) -> &str {
    let mut parts = path.split(['/', '\\']);
    // A root, a drive, a URL's scheme, or a start from the host's current folder.
    let leads_outside = |part: &str| matches!(part, "" | "." | "..") || part.contains(':');
    if parts.clone().any(leads_outside) { parts.next_back().unwrap_or_default() } else { path }
}

//! Host migration in a server: keeping its successors up to date, handing over, and taking over.
//!
//! `protocol/succession.rs` says why it is safe. The [`Room`](crate::Room) is what talks to the hub.

use tickwright_core::netcode::PackedEvent;
use tickwright_core::{Result, Simulation};

use crate::protocol::succession::{Inheritance, InheritanceChange, Settings};
use crate::protocol::{EpochStart, ToClient};
use crate::server::ClientId;
use crate::server::roster::Capacity;
use crate::server::succession::{Succession, Unsent};
use crate::{Farewell, Hosting, Mode, Reason, Server, Transport};

/// All that a guest begins a server with.
pub struct Takeover {
    /// At the last tick that came from the old host.
    pub simulation: Simulation,
    pub start: EpochStart,
    pub inheritance: Inheritance,
    pub events: Vec<MissedEvents>,
}

/// The events of one of the last ticks, which other guests may never have had.
#[derive(Clone)]
pub struct MissedEvents {
    pub tick: u64,
    pub events: Vec<PackedEvent>,
}

impl Hosting {
    /// Goes on with a match from where its last host left it. The epoch keeps its number, so the commands that
    /// the players send again are still good.
    pub(crate) fn take_over(
        self,
        takeover: Takeover,
        transport: impl Transport + 'static,
    ) -> Result<Server> {
        let Takeover { simulation, start, inheritance, events } = takeover;
        let Inheritance { roster, settings } = inheritance;
        let mut hosting = self.mode(start.mode).prediction_window(start.window_ticks);
        hosting = hosting.waive_hiding().wait_for(settings.awaited_seats);
        hosting.saved_roster = Some(roster.into_text());
        hosting.stop_after_ticks =
            settings.last_tick.map(|last_tick| last_tick.saturating_sub(simulation.tick()));

        let mut server = hosting.start(simulation, transport)?;
        let now = server.clock.now();
        server.set_speed(settings.speed)?;
        server.lobby.is_open = settings.is_lobby_open;
        for MissedEvents { tick, events } in events {
            server.sync.inherit_events(tick, events, now);
        }

        let old_host = settings.host.map(ClientId);
        let guests = server.roster.iter().filter(|(id, _)| Some(*id) != old_host);
        let guests = guests.filter(|(_, client)| !client.is_leaving());
        // Those who were away under the old host are not likely to come at once.
        let seats = guests.clone().flat_map(|(_, client)| client.seats());
        let seats = seats.filter(|seat| !server.simulation.world().is_away(**seat)).count();
        server.succession = Some(Succession::new(guests.map(|(id, _)| id), now));
        server.roster.wait_for_return(seats as u16, now);
        Ok(server)
    }
}

/// What a room asks of its server.
impl Server {
    /// Lets its guests take over, if they have the whole world. It says whether they can.
    pub(crate) fn allow_migration(&mut self) -> bool {
        if self.hosting.mode != Mode::State {
            self.succession = Some(Succession::new(std::iter::empty(), self.clock.now()));
        }
        self.succession.is_some()
    }

    /// Whether it is sure that no other host has been elected.
    pub(crate) fn is_in_power(&self) -> bool {
        self.cut_off_seconds().is_none()
    }

    /// For how long it has not been.
    pub(crate) fn cut_off_seconds(&self) -> Option<f64> {
        Some(self.clock.now() - self.succession.as_ref()?.cut_off_at()?)
    }

    /// If it needs a lease from the hub, the time to [extend](Self::extend_lease) that from.
    pub(crate) fn lease_request(&self) -> Option<f64> {
        let now = self.clock.now();
        self.succession.as_ref()?.needs_lease(now).then_some(now)
    }

    pub(crate) fn extend_lease(&mut self, asked_at: f64) {
        if let Some(succession) = &mut self.succession
            && asked_at <= self.clock.now()
        {
            succession.extend_lease(asked_at);
        }
    }

    pub(crate) fn capacity(&self) -> Capacity {
        self.roster.capacity()
    }

    /// Closes it because its own player is leaving. The guests are told that as they are any other end, once
    /// they have every tick.
    pub(crate) fn close_for_host_leaving(&mut self) -> Result {
        if self.is_finished() {
            return self.close();
        }
        if self.succession.is_none() {
            let why = "the host has left, and the match cannot go on without them";
            return self.close_with(Farewell::new(Reason::Stopped, why));
        }
        if let Some(host) = self.lobby.host.filter(|host| self.roster.may_return(*host)) {
            self.sync.end_stream(host, self.roster.client(host));
            self.roster.start_leaving(host);
        }
        self.send_inheritance(false);
        self.close_with(Farewell::new(Reason::HostGone, "the host has left"))
    }

    /// Why it is closing, if it is.
    pub(crate) fn closing_farewell(&self) -> Option<&Farewell> {
        self.shutdown.as_ref().map(|shutdown| shutdown.farewell())
    }
}

/// In each pass.
impl Server {
    pub(super) fn update_power(&mut self) {
        let Some(succession) = &mut self.succession else { return };
        let now = self.clock.now();
        // Until it is known which client is the host's own, that would pass for a successor.
        if let Some(host) = self.lobby.host {
            succession.forget(host);
            succession.send_quorum(&self.roster, &mut self.endpoint, host, now);
        }
        succession.update_power(&self.roster, &self.endpoint, now);
    }

    /// Sends the successors what has changed. A tick that has run and has yet to be sent is part of that.
    pub(super) fn send_inheritance(&mut self, is_with_next_tick: bool) {
        // To a server that is closing, every guest looks as if it were leaving the match.
        let (Some(succession), None) = (&mut self.succession, &self.shutdown) else { return };
        let settings = Settings {
            host: self.lobby.host.map(|host| host.0),
            last_tick: self.clock.last_tick(self.simulation.tick()),
            speed: self.clock.base_speed(),
            is_lobby_open: self.lobby.is_open,
            awaited_seats: self.roster.awaited_seats(),
        };
        let unsent = succession.take_unsent(&self.roster, settings);
        let encode = |change| ToClient::Inheritance { change, is_with_next_tick }.encode();
        let is_whole_due = matches!(unsent, Unsent::Everything);
        let handled = match unsent {
            Unsent::Handled(handled) if !handled.is_empty() => {
                Some(encode(InheritanceChange::Handled(handled)))
            }
            _ => None,
        };

        let mut owed_the_whole = Vec::new();
        for (id, client) in self.roster.iter_mut() {
            if client.is_spectator() || Some(id) == self.lobby.host {
                continue;
            }
            let Some(connection) = client.connection_mut() else { continue };
            if is_whole_due || !connection.has_inheritance {
                connection.has_inheritance = true;
                owed_the_whole.push(connection.peer);
            } else if let Some(message) = &handled {
                self.endpoint.send(connection.peer, message);
            }
        }
        if owed_the_whole.is_empty() {
            return;
        }
        let roster = self.saved_roster(true);
        let whole = encode(InheritanceChange::Whole(Inheritance { roster, settings }));
        for peer in owed_the_whole {
            self.endpoint.send(peer, &whole);
        }
    }
}

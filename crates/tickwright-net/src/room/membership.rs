//! Entering a room at the hub, and following its changes of host.
//!
//! The hub is needed to get in. After that its loss ends nothing: the match goes on, and the room is entered
//! again by its key when the hub is back.

use tickwright_core::{Driver, Result, Simulation};

use super::hub_connection::Event;
use super::peers::ServerEnd;
use super::{Duties, Room};
use crate::error::one_line;
use crate::hub::protocol::{Entry, FromHub, HostMessage, HostState, MemberId, Status, ToHub};
use crate::{Farewell, Hosting, Reason, Server};

/// How long a member that the hub has refused to have back waits before it asks again.
const ENTER_AGAIN_SECONDS: f64 = 5.0;

impl Room {
    pub(super) fn follow_hub(&mut self, sim: &mut Simulation, events: Vec<Event>) -> Result {
        let mut outcome = Ok(());
        for event in events {
            outcome = outcome.and(self.handle(sim, event));
        }
        let now = self.peers.lock().hub.now();
        if self.enter_again_at.take_if(|at| now >= *at).is_some() {
            self.enter();
        }
        outcome = outcome.and(self.do_duties(sim, now));
        if self.client.farewell().is_some() && !self.is_lingering() {
            self.peers.lock().hub.close();
        }
        outcome
    }

    fn handle(&mut self, sim: &mut Simulation, event: Event) -> Result {
        match event {
            Event::Connected => self.enter(),
            Event::Failed(farewell) | Event::Message(FromHub::Refused(farewell)) => {
                return self.handle_refusal(sim, farewell);
            }
            Event::Message(FromHub::Status(status)) => self.handle_status(sim, status),
            Event::Message(FromHub::Signal { from, connection, signal }) => {
                self.peers.lock().receive_signal(from, connection, signal);
            }
            Event::Message(FromHub::Probe) => {
                self.peers.lock().hub.tell(&ToHub::FromHost(HostMessage::Alive));
            }
            Event::Message(FromHub::Lease { term, asked_at }) if term == self.migrations() => {
                if let Some(server) = &mut self.server {
                    server.extend_lease(asked_at);
                }
            }
            Event::Message(FromHub::Ended(farewell)) => {
                self.is_inside = false;
                self.ending = Some(farewell);
            }
            Event::Message(_) | Event::Peer(_) => {}
        }
        Ok(())
    }

    fn enter(&mut self) {
        self.is_inside = false;
        if self.ending.is_none() {
            let Self { member, game, entry, .. } = self;
            let message =
                ToHub::Enter { member: *member, game: game.clone(), entry: entry.clone() };
            self.peers.lock().hub.ask(&message);
        }
    }

    fn handle_refusal(&mut self, sim: &mut Simulation, farewell: Farewell) -> Result {
        self.is_inside = false;
        let is_kicked = farewell.reason == Reason::Refused && self.server.is_none();
        if self.code().is_some() && !is_kicked {
            tracing::warn!("the match goes on without the hub: {}", one_line(&farewell));
            self.enter_again_at = Some(self.peers.lock().hub.now() + ENTER_AGAIN_SECONDS);
            return Ok(());
        }
        let closed =
            self.server.as_mut().map_or(Ok(()), |server| server.close_with(farewell.clone()));
        closed.and(self.client.give_up(sim, farewell))
    }

    fn handle_status(&mut self, sim: &mut Simulation, status: Status) {
        let new = status.membership;
        let old = self.membership();
        let is_another_host = old.is_none_or(|old| (old.term, old.host) != (new.term, new.host));
        // A room that does not migrate has one host, whatever a hub that has restarted has been told.
        if is_another_host && old.is_some_and(|old| !old.migrates) {
            return;
        }
        if !self.is_inside {
            self.duties.forget_hub();
        }
        self.is_inside = true;
        self.entry = Entry::Key(new);
        self.host_state = status.host;
        self.peers.lock().relay_ips = status.relay_ips;
        if self.client.farewell().is_some() {
            return;
        }

        let is_here = new.host == self.member.id();
        if is_another_host {
            let server = if is_here { self.take_over(sim) } else { None };
            if old.is_some() {
                let who = if is_here { "this machine" } else { "another player" };
                tracing::info!("the host has changed: {who} is now the host");
                self.client.announce_new_host(is_here);
            }
            self.follow(new.host, new.term, server);
        } else if status.host == HostState::Present && self.duties.has_voted() {
            // The election is off.
            self.follow(new.host, new.term, None);
        } else if !is_here {
            self.peers.lock().give_up_calling();
        }
    }

    /// Makes a server of what the client has. If that fails, the hub is told to elect another.
    fn take_over(&mut self, sim: &mut Simulation) -> Option<Server> {
        let hosting = (self.adjust_hosting)(Hosting::new());
        let takeover = self.client.take_over(sim);
        let server = takeover
            .and_then(|takeover| hosting.take_over(takeover, ServerEnd(self.peers.clone())));
        if let Err(error) = &server {
            tracing::error!("this machine cannot take over from the host: {error}");
            self.can_host = false;
            self.peers.lock().hub.tell(&ToHub::FromHost(HostMessage::Resign));
        }
        server.ok()
    }

    /// Starts afresh with a host. Any server that was here is dropped, with the ticks that only it had run.
    pub(super) fn follow(&mut self, host: MemberId, term: u32, server: Option<Server>) {
        let is_reachable = server.is_some() || host != self.member.id();
        self.peers.lock().set_host(is_reachable.then_some(host));
        self.client.is_hosting = server.is_some();
        self.client.follow_host(term);
        if let Some(mut deposed) = std::mem::replace(&mut self.server, server)
            && let Err(error) = deposed.close()
        {
            tracing::error!("the files of the match so far could not be finished: {error}");
        }
        self.duties = Duties::default();
    }
}

//! What each client is sent, from the start of its round to its goodbye.

use tickwright_core::{__net, Result, math};

use super::Server;
use super::member::Presence;
use super::relay::Relay;
use super::updates::Updates;
use crate::protocol::{Begin, Note, Stamp, ToClient};
use crate::{Farewell, Peer, Reason, limits};

pub enum Feed {
    State(Box<Updates>),
    Inputs(Relay),
}

impl Server {
    /// Starts a peer on the round, from where that is.
    pub(super) fn begin(&mut self, peer: Peer) -> Feed {
        let sim = &self.simulation;
        let is_hiding = self.scene.as_ref().is_some_and(|scene| scene.policy.hides.is_some());
        let begin = Begin {
            round: self.round,
            level: sim.name().into(),
            // Whoever has the seed can work out where things began.
            seed: if is_hiding { sim.name().into() } else { sim.seed().clone() },
            tick_seconds: sim.rate().tick_seconds(),
            mode: self.hosting.mode,
            window: self.window(),
            send_every: self.hosting.send_every,
            last_journal: self.last_journal.clone(),
        };
        self.gate.send(peer, &ToClient::Begin(begin).encode());
        match self.scene {
            Some(_) => Feed::State(Box::new(Updates::new(__net::first_new_entity(sim)))),
            None => Feed::Inputs(Relay::new(self.simulation.snapshot(), self.now)),
        }
    }

    /// Sends what goes once a tick, or as often while no tick runs.
    pub(super) fn beat(&mut self) -> Result {
        self.beat_at = self.now;
        self.heal();
        let (speed, leaping) = match (self.is_running(), self.is_leaping()) {
            (false, _) => (0.0, 0.0),
            (true, false) => (self.speed, 0.0),
            (true, true) => (0.0, self.achieved_speed),
        };
        let stamp = Stamp { tick: self.simulation.tick(), owed: self.owed, speed, leaping };
        let (stamp, budget) = (Note::Stamp(stamp).encode(self.round, 0), self.budget());
        let mut swamped = Vec::new();
        for member in self.members.values_mut() {
            let Presence::Here(connection) = &mut member.presence else { continue };
            let Some(link) = self.gate.link(connection.peer) else { continue };
            if link.backlog_besides_longest() > limits::BACKLOG_BYTES {
                swamped.push(connection.peer);
            }
            // The bandwidth is for state, which can wait. Events and ticks all have to go.
            if link.backlog_besides_longest() > limits::HURRIED_BACKLOG_BYTES
                && link.is_keeping_up()
            {
                link.allow_for(link.backlog() as f64 / f64::from(self.hosting.bandwidth));
            }
            link.note(stamp.clone());
            if let Feed::Inputs(relay) = &mut connection.feed {
                relay.send_pieces(link, budget);
            }
        }
        for peer in swamped {
            let most = limits::BACKLOG_BYTES >> 20;
            let why = format!("it could not keep up with what it was sent: over {most} MiB waited");
            self.dismiss(peer, Farewell::new(Reason::Lost, why));
        }
        let is_due = self.unsent_ticks >= self.hosting.send_every
            || self.now - self.sent_at > 1.5 * self.send_seconds();
        if is_due { self.send_state() } else { Ok(()) }
    }

    /// Tells each client what the server waits for, if that has changed.
    pub(super) fn tell_waiting(&mut self) {
        let waiting = self.waiting();
        for connection in self.members.values_mut().filter_map(|member| member.connection_mut()) {
            if connection.told_waiting != waiting {
                connection.told_waiting.clone_from(&waiting);
                self.gate.send(connection.peer, &ToClient::Waiting(waiting.clone()).encode());
            }
        }
    }

    pub(super) fn send_seconds(&self) -> f64 {
        self.period() * f64::from(self.hosting.send_every)
    }

    /// The bytes of a state that one client in input sync may be sent at a time.
    pub(super) fn budget(&self) -> f64 {
        f64::from(self.hosting.bandwidth) * math::min(self.send_seconds(), 1.0)
    }

    /// While the server is closing: says goodbye to each client that has had everything, and lets it
    /// go once that has arrived.
    pub(super) fn see_off(&mut self) {
        let Some((farewell, deadline)) = self.closing.clone() else { return };
        let mut gone = Vec::new();
        for connection in self.members.values_mut().filter_map(|member| member.connection_mut()) {
            let Some(link) = self.gate.link(connection.peer) else { continue };
            let has_all = match &connection.feed {
                Feed::State(updates) => updates.is_complete(self.simulation.tick()),
                Feed::Inputs(relay) => relay.is_complete(),
            };
            if has_all && !connection.has_had_goodbye {
                connection.has_had_goodbye = true;
                link.send(&ToClient::Goodbye(farewell.clone()).encode());
            }
            if (connection.has_had_goodbye && link.is_delivered()) || self.now > deadline {
                gone.push(connection.peer);
            }
        }
        gone.into_iter().for_each(|peer| self.dismiss(peer, farewell.clone()));
    }
}

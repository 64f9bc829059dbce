//! Keeping events for a client that may not have heard them, until it is back.

use std::collections::VecDeque;

use tickwright_core::__net::Queued;

use super::Server;
use super::feed::Feed;
use crate::limits;
use crate::protocol::{EventsHeard, ToClient};

/// The latest messages of events, of one round.
#[derive(Default)]
pub struct EventLog {
    entries: VecDeque<Entry>,
    bytes: usize,
    events: usize,
    /// The events before this tick have been dropped for want of room.
    overflowed_before: u64,
}

struct Entry {
    tick: u64,
    /// By the server's clock.
    kept_at: f64,
    events: usize,
    message: Vec<u8>,
}

impl EventLog {
    /// Keeps a tick's events, and gives their message.
    pub fn add(&mut self, tick: u64, events: Vec<Queued>, now: f64) -> &[u8] {
        let count = events.len();
        let message = ToClient::Events { tick, events }.encode();
        self.bytes += message.len();
        self.events += count;
        while (self.bytes > limits::MISSED_EVENT_BYTES || self.events > limits::MISSED_EVENTS)
            && let Some(oldest) = self.entries.front()
        {
            self.overflowed_before = oldest.tick + 1;
            self.forget_before(self.overflowed_before);
        }
        self.entries.push_back(Entry { tick, kept_at: now, events: count, message });
        &self.entries[self.entries.len() - 1].message
    }

    pub fn forget_before(&mut self, tick: u64) {
        self.forget_while(|entry| entry.tick < tick);
    }

    pub fn forget_older_than(&mut self, time: f64) {
        self.forget_while(|entry| entry.kept_at < time);
    }

    fn forget_while(&mut self, is_done: impl Fn(&Entry) -> bool) {
        while let Some(entry) = self.entries.pop_front_if(|entry| is_done(entry)) {
            self.bytes -= entry.message.len();
            self.events -= entry.events;
        }
    }
}

impl Server {
    /// Sends a client that has just been begun on the round the events that it has not heard.
    pub(super) fn repeat_events(&mut self, ticket: u128, heard: Option<EventsHeard>) {
        let first = match heard {
            Some(heard) if heard.round == self.round => heard.before_tick,
            // It has been in the match, and missed the start of this round.
            Some(_) => 0,
            None => self.simulation.tick(),
        };
        let Some(member) = self.members.get_mut(&ticket) else { return };
        let Some(peer) = member.peer() else { return };
        member.interest.events.forget_before(first);
        let log = if self.scene.is_some() { &member.interest.events } else { &self.events };
        if first < log.overflowed_before {
            tracing::warn!("peer {} has missed more events than are kept for it", peer.0);
        }
        let mut count = 0;
        for entry in log.entries.iter().filter(|entry| entry.tick >= first) {
            self.gate.send(peer, &entry.message);
            count += 1;
        }
        if let Feed::State(updates) = &mut self.connection_mut(ticket).feed {
            updates.events += count;
        }
    }
}

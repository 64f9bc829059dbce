//! The host's side of host migration: which guests could take over, and whether any may have.
//!
//! `protocol/succession.rs` has the rules. A server is *in power* while it is sure that it has not been
//! replaced, and runs ticks only then.

use std::collections::BTreeMap;

use super::ClientId;
use super::endpoint::Endpoint;
use super::roster::Roster;
use crate::protocol::ToClient;
use crate::protocol::succession::{
    FORGET_AFTER_SECONDS, Handled, LEASE_SECONDS, SUSPECT_AFTER_SECONDS, Settings, is_quorum,
};

pub struct Succession {
    successors: BTreeMap<ClientId, Successor>,
    /// On the server's clock, as are all the times here.
    lease_until: f64,
    /// Since when it has not been in power.
    cut_off_at: Option<f64>,
    has_been_in_power: bool,
    /// What the successors have last been sent of their inheritance.
    sent_settings: Option<Settings>,
    sent_entries: Vec<Entry>,
}

/// A guest that has been told that it may vote.
struct Successor {
    /// When the latest packet that it has acknowledged was sent.
    confirmed_until: f64,
    /// When it last had a link, on which it may have heard the host.
    linked_at: f64,
    /// The least quorum that it may believe in.
    quorum: u16,
    /// The last that it was sent on its present link, and that message's number.
    sent_quorum: Option<u16>,
    sent_number: u32,
}

/// What can change of a client in the roster.
#[derive(Clone, Copy, PartialEq)]
struct Entry {
    id: ClientId,
    has_joined: bool,
    is_leaving: bool,
    handled: u64,
}

/// What the successors have yet to be told.
pub enum Unsent {
    Everything,
    Handled(Vec<Handled>),
}

impl Successor {
    fn new(quorum: u16, now: f64) -> Self {
        let confirmed_until = f64::NEG_INFINITY;
        Self { confirmed_until, linked_at: now, quorum, sent_quorum: None, sent_number: 0 }
    }
}

/// Power.
impl Succession {
    /// `inherited` are the successors of an earlier host. What they were told is not known, so any one of them
    /// is taken to be a quorum.
    pub fn new(inherited: impl Iterator<Item = ClientId>, now: f64) -> Self {
        Self {
            successors: inherited.map(|id| (id, Successor::new(1, now))).collect(),
            lease_until: f64::NEG_INFINITY,
            cut_off_at: None,
            has_been_in_power: false,
            sent_settings: None,
            sent_entries: Vec::new(),
        }
    }

    pub fn cut_off_at(&self) -> Option<f64> {
        self.cut_off_at
    }

    /// Whether it is a new host that has yet to hear from its guests or the hub.
    pub fn is_taking_over(&self) -> bool {
        self.cut_off_at.is_some() && !self.has_been_in_power
    }

    /// Whether enough successors have fallen silent that it will soon need the hub's word.
    pub fn needs_lease(&self, now: f64) -> bool {
        self.could_elect(now - SUSPECT_AFTER_SECONDS)
    }

    /// The hub has granted what was asked for at this time.
    pub fn extend_lease(&mut self, asked_at: f64) {
        self.lease_until = tickwright_core::math::max(self.lease_until, asked_at + LEASE_SECONDS);
    }

    /// Whether those who have acknowledged nothing since a time are a quorum.
    fn could_elect(&self, since: f64) -> bool {
        let silent = self.successors.values().filter(|own| own.confirmed_until < since);
        is_quorum(silent.map(|successor| successor.quorum))
    }

    /// Works out whether the server is in power, after all that has come has been read.
    pub fn update_power(&mut self, roster: &Roster, endpoint: &Endpoint, now: f64) {
        for (peer, id) in roster.peers() {
            if let Some(successor) = self.successors.get_mut(&id)
                && let Some(link) = endpoint.link(peer)
            {
                successor.confirmed_until = link.confirmed_until();
                successor.linked_at = now;
            }
        }
        if now >= self.lease_until && self.could_elect(now - LEASE_SECONDS) {
            self.cut_off_at.get_or_insert(now);
            return;
        }
        self.cut_off_at = None;
        self.has_been_in_power = true;
        // Nobody has been elected, and these can vote no more. One who was cut off could not know the first.
        self.successors.retain(|_, successor| now - successor.linked_at < FORGET_AFTER_SECONDS);
    }

    /// For a guest that is known never to vote again.
    pub fn forget(&mut self, id: ClientId) {
        self.successors.remove(&id);
    }
}

/// The quorum.
impl Succession {
    /// Tells the guests that are in touch that half of them are a quorum. One that is silent is told nothing, so
    /// it alone does not become one.
    pub fn send_quorum(
        &mut self,
        roster: &Roster,
        endpoint: &mut Endpoint,
        host: ClientId,
        now: f64,
    ) {
        let mut in_touch = Vec::new();
        for (peer, id) in roster.peers() {
            let is_guest = id != host && !roster.client(id).is_spectator();
            let confirmed_until = endpoint.link(peer).map(|link| link.confirmed_until());
            if let Some(confirmed_until) = confirmed_until
                && is_guest
                && now - confirmed_until < LEASE_SECONDS - SUSPECT_AFTER_SECONDS
            {
                in_touch.push((peer, id, confirmed_until));
            }
        }
        let votes = in_touch.len().div_ceil(2) as u16;
        for (peer, id, confirmed_until) in in_touch {
            let successor = self.successors.entry(id).or_insert(Successor::new(votes, now));
            successor.confirmed_until = confirmed_until;
            if successor.sent_quorum != Some(votes) {
                successor.sent_quorum = Some(votes);
                successor.sent_number += 1;
                successor.quorum = successor.quorum.min(votes);
                let message = ToClient::Quorum { number: successor.sent_number, votes };
                endpoint.send(peer, &message.encode());
            }
        }
    }

    pub fn note_quorum_heard(&mut self, id: ClientId, number: u32) {
        if let Some(successor) = self.successors.get_mut(&id)
            && let Some(votes) = successor.sent_quorum
            && number == successor.sent_number
        {
            successor.quorum = votes;
        }
    }

    /// What was sent on a client's last link may never have come.
    pub fn note_new_link(&mut self, id: ClientId) {
        if let Some(successor) = self.successors.get_mut(&id) {
            successor.sent_quorum = None;
        }
    }
}

/// The inheritance.
impl Succession {
    /// What has changed since the last call.
    pub fn take_unsent(&mut self, roster: &Roster, settings: Settings) -> Unsent {
        // These are in the order of a saved roster's entries.
        let seated = roster.iter().filter(|(_, client)| !client.is_spectator());
        let entries = seated.map(|(id, client)| Entry {
            id,
            has_joined: client.registration().has_joined,
            is_leaving: client.is_leaving(),
            handled: client.last_handled(),
        });
        let but_for_commands = |entry: Entry| Entry { handled: 0, ..entry };
        let sent = self.sent_entries.iter().copied();
        let is_same = entries.clone().map(but_for_commands).eq(sent.map(but_for_commands));
        if !is_same || self.sent_settings != Some(settings) {
            self.sent_settings = Some(settings);
            self.sent_entries = entries.collect();
            return Unsent::Everything;
        }

        let mut handled = Vec::new();
        for (index, (sent, entry)) in self.sent_entries.iter_mut().zip(entries).enumerate() {
            if sent.handled != entry.handled {
                sent.handled = entry.handled;
                handled.push(Handled { index: index as u16, number: entry.handled });
            }
        }
        Unsent::Handled(handled)
    }
}

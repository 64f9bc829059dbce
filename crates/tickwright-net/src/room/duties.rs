//! What a host and a guest have to tell the hub, at the end of each frame.
//!
//! While all is well that is only a host's advert, when it changes. Once the two sides stop hearing each other,
//! the host asks for leases and the guest reports the silence, and in the end votes. `protocol/succession.rs`
//! has the rules.

use tickwright_core::{Result, Simulation};

use super::Room;
use crate::hub::protocol::{Advert, GuestMessage, HostMessage, HostState, TITLE_CHARS, ToHub};
use crate::protocol::succession::{SUSPECT_AFTER_SECONDS, VOTE_AFTER_SECONDS, VOTE_WITHIN_SECONDS};
use crate::text::plain_line;
use crate::{Farewell, Reason, Server};

/// How often a lease is asked for or a silence reported, while that is needed, and an advert looked at.
const REPORT_EVERY_SECONDS: f64 = 0.4;
/// A host that has been cut off for so long ends the match, unless the hub is back and will decide. Its guests
/// have given up by then, or gone on.
const CUT_OFF_SECONDS: f64 = 60.0;
/// For how long a guest waits for a host that has hung up and cannot be replaced. It may only be reconnecting.
const HUNG_UP_SECONDS: f64 = 2.0;
/// For how long a newcomer tries to reach a host that the hub says is there.
const FIRST_CONTACT_SECONDS: f64 = 30.0;

/// Of one host's term. Its times are on the hub connection's clock.
#[derive(Default)]
pub struct Duties {
    next_report_at: f64,
    advertised: Option<Advert>,
    has_announced_closing: bool,
    /// Since when the host has been both silent here and lost to the hub.
    lost_since: Option<f64>,
    /// Whether the link and the connection to the host have been given up for a vote, and that vote's round.
    has_voted: bool,
    voted_in_round: Option<u32>,
}

impl Duties {
    pub fn has_voted(&self) -> bool {
        self.has_voted
    }

    /// What was said on an earlier socket has to be said again.
    pub fn forget_hub(&mut self) {
        self.advertised = None;
        self.has_announced_closing = false;
        self.voted_in_round = None;
    }

    fn is_time_to_report(&mut self, now: f64) -> bool {
        let is_time = now >= self.next_report_at;
        if is_time {
            self.next_report_at = now + REPORT_EVERY_SECONDS;
        }
        is_time
    }
}

impl Room {
    pub(super) fn do_duties(&mut self, sim: &mut Simulation, now: f64) -> Result {
        if self.server.is_some() {
            self.do_hosts_duties(now)
        } else if self.client.farewell().is_some() || self.code().is_none() {
            Ok(())
        } else if let Some(farewell) = self.reason_to_give_up(now) {
            self.client.give_up(sim, farewell)
        } else {
            self.do_guests_duties(now);
            Ok(())
        }
    }

    fn do_hosts_duties(&mut self, now: f64) -> Result {
        let Some(server) = &mut self.server else { return Ok(()) };
        let has_hub = self.is_inside && self.peers.lock().hub.is_connected();
        if !has_hub && server.cut_off_seconds().is_some_and(|seconds| seconds > CUT_OFF_SECONDS) {
            let why = "the connection to the other players and to the hub was lost";
            server.close_with(Farewell::new(Reason::Lost, why))?;
        }
        let peers = &mut *self.peers.lock();
        peers.drop_silent_guests();
        if !self.is_inside {
            return Ok(());
        }
        if let Some(farewell) = server.closing_farewell() {
            if !self.duties.has_announced_closing {
                self.duties.has_announced_closing = true;
                peers.hub.tell(&ToHub::FromHost(match farewell.reason {
                    Reason::HostGone => HostMessage::Resign,
                    _ => HostMessage::End(farewell.clone()),
                }));
            }
        } else if self.duties.is_time_to_report(now) {
            if let Some(asked_at) = server.lease_request() {
                let is_in_power = server.is_in_power();
                peers.hub.ask(&ToHub::FromHost(HostMessage::Renew { asked_at, is_in_power }));
            }
            let advert = advert_of(server, &self.title);
            if self.duties.advertised.as_ref() != Some(&advert) {
                self.duties.advertised = Some(advert.clone());
                peers.hub.tell(&ToHub::FromHost(HostMessage::Advertise(advert)));
            }
        }
        Ok(())
    }

    fn is_host_gone(&self) -> bool {
        self.client.has_host_left() || self.client.host_silence_seconds() >= VOTE_AFTER_SECONDS
    }

    fn reason_to_give_up(&mut self, now: f64) -> Option<Farewell> {
        if !self.is_host_gone() {
            self.duties.lost_since = None;
            return None;
        }
        if self.ending.is_some() {
            return self.ending.clone();
        }
        let HostState::Lost { has_hung_up, .. } = self.host_state else {
            self.duties.lost_since = None;
            let has_never_met = self.client.ticket().is_none();
            let is_hopeless =
                has_never_met && self.client.host_silence_seconds() > FIRST_CONTACT_SECONDS;
            return is_hopeless
                .then(|| Farewell::new(Reason::Lost, "the room's host cannot be reached"));
        };
        let lost_seconds = now - *self.duties.lost_since.get_or_insert(now);
        let (patience_seconds, why) = if self.migrates() {
            (
                VOTE_WITHIN_SECONDS,
                "the host is gone and nobody could take over, so the match has ended",
            )
        } else {
            let seconds = if has_hung_up { HUNG_UP_SECONDS } else { VOTE_WITHIN_SECONDS / 2.0 };
            (seconds, "the host is gone, so the match has ended")
        };
        (lost_seconds > patience_seconds).then(|| Farewell::new(Reason::HostGone, why))
    }

    fn do_guests_duties(&mut self, now: f64) {
        if !self.is_inside {
            return;
        }
        let is_suspect = self.client.host_silence_seconds() > SUSPECT_AFTER_SECONDS;
        if is_suspect && self.duties.is_time_to_report(now) {
            self.peers.lock().hub.ask(&ToHub::FromGuest(GuestMessage::HostIsSilent));
        }
        match self.host_state {
            HostState::Present if !self.client.has_host_left() => {
                self.peers.lock().call_host_if_silent();
            }
            HostState::Lost { round, .. } if self.migrates() && self.is_host_gone() => {
                self.vote(round);
            }
            _ => {}
        }
    }

    fn vote(&mut self, round: u32) {
        if self.duties.voted_in_round.replace(round) == Some(round) {
            return;
        }
        // From here on the old host must not hear from this guest, or it might take itself to be in power.
        self.duties.has_voted = true;
        self.client.abandon_link();
        let mut peers = self.peers.lock();
        peers.set_host(None);
        let ballot = self.client.ballot().filter(|_| self.can_host);
        let is_browser = cfg!(target_family = "wasm");
        peers.hub.tell(&ToHub::FromGuest(GuestMessage::Vote { round, ballot, is_browser }));
    }
}

fn advert_of(server: &Server, title: &str) -> Advert {
    let capacity = server.capacity();
    let count = |seats: usize| seats.try_into().unwrap_or(u16::MAX);
    Advert {
        title: plain_line(title, TITLE_CHARS),
        level: plain_line(server.simulation().name(), TITLE_CHARS),
        seats: count(capacity.seats),
        free_seats: count(capacity.free_seats),
        is_in_lobby: server.is_in_lobby(),
    }
}

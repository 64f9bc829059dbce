//! What a client is waiting for, and what it tells the server when its player cannot play.

use tickwright_core::{Field, math};

use super::Client;
use super::round::Syncing;
use crate::overload::Overload;
use crate::protocol::{Absence, ToServer};
use crate::{Waiting, limits};

/// After so long without a packet, the server is said to be silent.
const SILENT_SECONDS: f64 = 1.0;
/// A command is overdue after a round trip, a tick, and so much more.
const OVERDUE_SECONDS: f64 = 0.5;
/// Two frames in a row that are longer than this mean that the machine is behind.
const LONG_FRAME_SECONDS: f64 = 0.25;

/// What is known of why the match may be held up.
#[derive(Default)]
pub struct Holdups {
    /// What the server says that it waits for, and what it has been told, on this link.
    pub of_the_server: Option<Waiting>,
    pub told: Absence,
    was_frame_long: bool,
    lateness: Overload,
}

/// Waiting.
impl Client {
    /// What keeps the match from going on here as it should, if anything does. Show it to the player
    /// for as long as it lasts. Once there is a [farewell](Self::farewell), nothing is waited for.
    pub fn waiting(&self) -> Option<Waiting> {
        if self.farewell.is_some() {
            return None;
        }
        let of_the_connection = if self.is_interrupted {
            Some(Waiting::Reconnecting)
        } else if !self.is_welcome {
            Some(Waiting::Connecting)
        } else if self.silence() > self.at_least_two_ticks(SILENT_SECONDS) {
            Some(Waiting::SilentServer)
        } else {
            (!self.is_current).then_some(Waiting::Loading)
        };
        of_the_connection.or_else(|| self.holdup_of_the_match()).or_else(|| self.overdue_commands())
    }

    /// Whether it has lost its connection, and has not got back into the match. If it ends so, this
    /// stays true, whatever its [farewell](Self::farewell) says.
    pub fn is_interrupted(&self) -> bool {
        self.is_interrupted
    }

    fn holdup_of_the_match(&self) -> Option<Waiting> {
        let is_behind = self.holdups.lateness.is_behind(self.now);
        let may_be_its_own_doing = match &self.holdups.of_the_server {
            Some(Waiting::Inputs(seats)) => seats.iter().any(|seat| self.seats.contains(seat)),
            Some(Waiting::ServerBehind) | None => true,
            Some(_) => false,
        };
        if is_behind && may_be_its_own_doing {
            return Some(Waiting::ClientBehind);
        }
        self.holdups.of_the_server.clone()
    }

    fn overdue_commands(&self) -> Option<Waiting> {
        let round = self.round.as_ref()?;
        // Word of a command comes with the state, or after any input delay.
        let ticks = u64::from(round.begin.send_every) + round.input_delay(&self.joining);
        let usual = self.stats().round_trip + ticks as f64 * self.period();
        let overdue = self.outbox.count_given_before(self.now - usual - OVERDUE_SECONDS);
        (overdue > 0).then_some(Waiting::Commands(overdue as u32))
    }

    /// Ends a frame of so many seconds: notes whether it is behind, and tells the server whether its
    /// player is away.
    pub(super) fn take_stock(&mut self, seconds: f64, is_paused: bool) {
        let is_frame_long = seconds > self.at_least_two_ticks(LONG_FRAME_SECONDS);
        let has_ticks_left = matches!(
            self.round.as_ref().map(|round| &round.sync),
            Some(Syncing::Inputs(follower)) if follower.is_behind()
        );
        let holdups = &mut self.holdups;
        if self.is_current && (has_ticks_left || (is_frame_long && holdups.was_frame_long)) {
            holdups.lateness.fall_behind(self.now);
            if holdups.lateness.is_time_to_log(self.now) {
                tracing::warn!("this client is behind: it cannot keep up with the match");
            }
        }
        holdups.was_frame_long = is_frame_long;

        let patience = self.at_least_two_ticks(limits::AWAY_SECONDS);
        let is_out_of_touch = self.silence() > patience || seconds > patience;
        // A host's pause stops the match, so they miss nothing.
        let absence = Absence { is_paused: is_paused && !self.is_hosting, is_out_of_touch };
        if let Some(link) = self.dial.link.as_mut().filter(|_| self.is_welcome)
            && absence != self.holdups.told
        {
            self.holdups.told = absence;
            link.send(&ToServer::Absence(absence).to_bytes());
        }
    }

    /// The seconds since a packet came.
    fn silence(&self) -> f64 {
        self.dial.link.as_ref().map_or(0.0, |link| self.now - link.heard_at)
    }

    /// Either side of a slow game may be moved on only once a tick.
    fn at_least_two_ticks(&self, seconds: f64) -> f64 {
        math::max(seconds, 2.0 * self.period())
    }

    /// The seconds from one tick to the next.
    fn period(&self) -> f64 {
        let Some(round) = &self.round else { return 0.0 };
        let speed = if round.clock.is_stopped() { 1.0 } else { round.clock.stamp.speed };
        round.begin.tick_seconds / speed
    }
}

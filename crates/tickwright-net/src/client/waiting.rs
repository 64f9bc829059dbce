//! What a client is waiting for, and what it tells the server when its player cannot play.
//!
//! [`Client::waiting`] gives the first that holds of three things: trouble with the connection, which only the
//! client knows of; what holds the match up, which the server says; and commands that are overdue.
//!
//! The other way, the client tells the server when it is paused or out of touch. The server then marks its
//! seats as away, so that the rules give them a neutral input and fair mode does not wait for them.

use tickwright_core::{Field, math};

use super::Client;
use super::epoch::{Epoch, Syncing};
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
    reported_absence: Absence,
    was_frame_long: bool,
    overload: Overload,
}

impl Holdups {
    /// Forgets what was said on the last link.
    pub fn forget_link(&mut self) {
        self.of_the_server = None;
        self.reported_absence = Absence::default();
    }
}

/// Waiting.
impl Client {
    /// What keeps the match from going on here as it should, if anything does. Show it to the player
    /// for as long as it lasts. Once there is a [farewell](Self::farewell), nothing is waited for.
    pub fn waiting(&self) -> Option<Waiting> {
        if self.farewell.is_some() {
            return None;
        }
        self.holdup_of_the_connection()
            .or_else(|| self.holdup_of_the_match())
            .or_else(|| self.overdue_commands())
    }

    /// Whether it has lost its connection, and has not got back into the match. If it ends so, this
    /// stays true, whatever its [farewell](Self::farewell) says.
    pub fn is_interrupted(&self) -> bool {
        self.is_interrupted
    }

    fn holdup_of_the_connection(&self) -> Option<Waiting> {
        if self.is_interrupted {
            Some(Waiting::Reconnecting)
        } else if !self.admission.is_welcome {
            Some(Waiting::Connecting)
        } else if self.silence_seconds() > self.at_least_two_ticks(SILENT_SECONDS) {
            Some(Waiting::SilentServer)
        } else if !self.is_current {
            Some(Waiting::Loading)
        } else {
            None
        }
    }

    fn holdup_of_the_match(&self) -> Option<Waiting> {
        let is_behind = self.holdups.overload.is_behind(self.now);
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
        let epoch = self.epoch.as_ref()?;
        // A command is acknowledged with the next state, or after any input delay.
        let usual_ticks = u64::from(epoch.start.send_every) + epoch.input_delays.shortest_ticks();
        let usual_seconds = self.stats().round_trip + usual_ticks as f64 * self.tick_seconds();
        let deadline = self.now - usual_seconds - OVERDUE_SECONDS;
        match self.unacked.commands.count_given_before(deadline) {
            0 => None,
            overdue => Some(Waiting::Commands(overdue as u32)),
        }
    }

    /// At the end of a frame, notes whether this machine is keeping up.
    pub(super) fn track_overload(&mut self, frame_seconds: f64) {
        let is_frame_long = frame_seconds > self.at_least_two_ticks(LONG_FRAME_SECONDS);
        let has_ticks_left = match &self.epoch {
            Some(Epoch { sync: Syncing::Inputs(sync), .. }) => sync.is_behind(),
            _ => false,
        };
        let holdups = &mut self.holdups;
        if self.is_current && (has_ticks_left || (is_frame_long && holdups.was_frame_long)) {
            holdups.overload.fall_behind(self.now);
            if holdups.overload.is_time_to_log(self.now) {
                tracing::warn!("this client is behind: it cannot keep up with the match");
            }
        }
        holdups.was_frame_long = is_frame_long;
    }

    /// At the end of a frame, tells the server if the player has gone away or come back.
    pub(super) fn report_absence(&mut self, frame_seconds: f64, is_paused: bool) {
        let away_seconds = self.at_least_two_ticks(limits::AWAY_SECONDS);
        let absence = Absence {
            // A host's pause stops the match, so they miss nothing.
            is_paused: is_paused && !self.is_hosting,
            is_out_of_touch: self.silence_seconds() > away_seconds || frame_seconds > away_seconds,
        };
        if self.admission.is_welcome
            && absence != self.holdups.reported_absence
            && let Some(link) = &mut self.connection.link
        {
            self.holdups.reported_absence = absence;
            link.send_reliable(&ToServer::Absence(absence).to_bytes());
        }
    }

    fn silence_seconds(&self) -> f64 {
        self.connection.silence_seconds(self.now)
    }

    /// Either side of a slow game may be moved on only once a tick, so no shorter time means anything.
    fn at_least_two_ticks(&self, seconds: f64) -> f64 {
        math::max(seconds, 2.0 * self.tick_seconds())
    }

    /// The real time from one tick to the next, at the server's speed.
    fn tick_seconds(&self) -> f64 {
        let Some(epoch) = &self.epoch else { return 0.0 };
        let speed = if epoch.clock.is_stopped() { 1.0 } else { epoch.clock.server_time.speed };
        epoch.start.tick_seconds / speed
    }
}

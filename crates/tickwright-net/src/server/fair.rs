//! Fair mode: waiting for every seat's input, and giving up on those who take too long.

use tickwright_core::Seat;

use super::member::{Member, Presence};
use super::{Mode, Server};
use crate::{Farewell, Reason};

/// Every tick waits for inputs that are on their way, and nobody sees that. A longer wait is a stall.
const UNNOTICED_SECONDS: f64 = 0.25;

#[derive(Default)]
pub struct InputWait {
    /// Since when the next tick has been waiting.
    since: Option<f64>,
    /// Until when the match counts as running slow, after time that it will not make up.
    slow_until: f64,
    /// The seats that the others can see that they are waiting for.
    pub late_seats: Vec<Seat>,
}

impl InputWait {
    pub fn end(&mut self) {
        self.since = None;
        self.late_seats.clear();
    }

    pub fn excuse(&mut self, seconds: f64) {
        self.since = self.since.map(|since| since + seconds);
    }
}

impl Member {
    fn is_late_for(&self, tick: u64) -> bool {
        let is_leaving = matches!(self.presence, Presence::Leaving);
        !is_leaving && self.awaited.is_some_and(|awaited| awaited <= tick)
    }
}

impl Server {
    /// Whether the next tick has every input that it waits for.
    pub(super) fn has_inputs(&self) -> bool {
        let tick = self.simulation.tick();
        self.hosting.mode != Mode::Fair
            || !self.members.values().any(|member| member.is_late_for(tick))
    }

    /// Ends a turn of so many seconds with a tick that lacks an input. `lost_seconds` of them are more
    /// than the match can catch up by.
    pub(super) fn wait_for_inputs(&mut self, seconds: f64, lost_seconds: f64) {
        let (now, tick) = (self.now, self.simulation.tick());
        let is_behind = self.is_behind();
        let wait = &mut self.input_wait;
        let waited = now - *wait.since.get_or_insert(now);
        if lost_seconds > 0.0 && !is_behind {
            wait.slow_until = now + UNNOTICED_SECONDS;
        }
        let is_stalled = waited > UNNOTICED_SECONDS;
        let is_noticed = is_stalled || now < wait.slow_until;
        let charge = if is_behind {
            0.0
        } else if is_stalled {
            seconds
        } else {
            lost_seconds
        };

        let most = 2.0 * self.hosting.timeout;
        let mut dropped = Vec::new();
        let mut cut_off = Vec::new();
        wait.late_seats.clear();
        for member in self.members.values_mut().filter(|member| member.is_late_for(tick)) {
            let is_too_often = !member.lateness.spend(now, charge);
            // Two who vanish together are waited for together, though one had sent an input more.
            let is_too_long = waited > most || now - member.heard_at > most;
            if !is_too_often && !is_too_long {
                wait.late_seats.extend(member.seats.iter().filter(|_| is_noticed));
                continue;
            }
            match member.connection().filter(|connection| connection.is_loaded) {
                Some(connection) if is_too_often => dropped.push(connection.peer),
                // It keeps its seats for the grace period, and is awaited again once it has loaded.
                loaded => {
                    cut_off.extend(loaded.map(|connection| connection.peer));
                    let numbers: Vec<_> = member.seats.iter().map(|seat| seat.0).collect();
                    tracing::warn!("the match goes on without the seats {numbers:?}");
                    member.awaited = None;
                }
            }
        }
        wait.late_seats.sort();
        for peer in cut_off {
            // A client that has lost its link opens another, and loads the match again.
            self.dismiss(peer, Farewell::new(Reason::Lost, "its input did not come in time"));
        }
        for peer in dropped {
            let units = "s at a stretch, or half of the time";
            self.dismiss(
                peer,
                Farewell::over("it kept the others waiting for its input", most, units),
            );
        }
    }
}

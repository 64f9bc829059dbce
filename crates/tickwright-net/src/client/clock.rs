//! A client's clock, which runs just far enough ahead of the server's for its inputs to be in time.

use tickwright_core::math;

use crate::limits;
use crate::link::Quality;
use crate::protocol::Stamp;

#[derive(Clone)]
pub struct Clock {
    /// The tick that the next input is for, and how far the time has gone towards it.
    pub next: u64,
    pub phase: f64,
    /// The server's latest word.
    pub stamp: Stamp,
    /// By how many ticks it is behind where it should be.
    error: f64,
    tick_seconds: f64,
    /// The usual time between calls, by which an input can be late.
    frame_seconds: f64,
}

/// How much faster or slower it runs to get back in step.
const STEERING: f64 = 0.1;

impl Clock {
    pub fn new(tick: u64, tick_seconds: f64) -> Self {
        Self {
            next: tick,
            phase: 0.0,
            stamp: Stamp { tick, owed: 0.0, speed: 0.0, leaping: 0.0 },
            error: 0.0,
            tick_seconds,
            frame_seconds: 0.0,
        }
    }

    pub fn is_stopped(&self) -> bool {
        self.stamp.speed == 0.0
    }

    /// While the server leaps: whether the feeds are due, which they are as often as ticks would be.
    pub fn beat(&mut self, seconds: f64) -> bool {
        self.phase += if self.stamp.leaping > 0.0 { seconds / self.tick_seconds } else { 0.0 };
        let is_due = self.phase >= 1.0;
        self.phase = self.phase.fract();
        is_due
    }

    /// How many ticks pass in so many seconds.
    pub fn ticks_in(&self, seconds: f64) -> f64 {
        seconds * self.stamp.speed / self.tick_seconds
    }

    /// How many ticks it is ahead of a boundary.
    pub fn since(&self, tick: u64) -> f64 {
        self.next.wrapping_sub(tick) as i64 as f64 + self.phase
    }

    /// The ticks that it takes word of a tick to come, and an input to get back with time to spare.
    pub fn round_trip(&self, link: &Quality) -> f64 {
        // An input that is lost comes again with the next.
        let second_chances = f64::from(u8::from(link.loss > 0.02) + u8::from(link.loss > 0.15));
        self.ticks_in(link.round_trip + 2.0 * link.jitter + self.frame_seconds)
            + 0.5
            + second_chances
    }

    /// Takes the server's word. `lead` gives how many ticks ahead of that it is to be.
    pub fn observe(&mut self, stamp: Stamp, lead: impl FnOnce(&Self) -> f64) {
        let was_stopped = std::mem::replace(&mut self.stamp, stamp).speed == 0.0;
        let error = stamp.owed + lead(self) - self.since(stamp.tick);
        self.error += (error - self.error) * if was_stopped { 1.0 } else { 0.15 };
        let is_far = |error: f64| error > self.ticks_in(0.25) + 2.0;
        if !self.is_stopped()
            && self.error > 0.0
            && (was_stopped || (is_far(self.error) && is_far(error)))
        {
            let whole = if was_stopped { self.error.round() } else { error.round() };
            (self.next, self.error) = (self.next.saturating_add(whole as u64), error - whole);
        }
    }

    /// Moves on by elapsed time, and gives how many ticks are due. It is for the caller to count them.
    pub fn advance(&mut self, seconds: f64) -> u64 {
        /// After a long frame so many are given inputs, and the rest none.
        const MOST_AT_ONCE: u64 = 16;
        self.frame_seconds += (math::min(seconds, 0.1) - self.frame_seconds) / 16.0;
        let (passed, is_far_ahead) =
            (self.ticks_in(seconds), self.error < -(self.ticks_in(0.25) + 2.0));
        let steered =
            if is_far_ahead { -1.0 } else { (self.error / 10.0).clamp(-STEERING, STEERING) };
        let room = math::max(
            f64::from(limits::WINDOW_TICKS) + self.stamp.owed - self.since(self.stamp.tick),
            0.0,
        );
        let moved = math::min(passed * (1.0 + steered), room);
        (self.phase, self.error) = (self.phase + moved, self.error - (moved - passed));
        // A server that has not been heard from may have stopped as well.
        self.error = math::min(self.error, f64::from(limits::WINDOW_TICKS));
        let due = (self.phase as u64).min(u64::MAX - self.next);
        self.phase = self.phase.fract();
        self.next += due.saturating_sub(MOST_AT_ONCE);
        due.min(MOST_AT_ONCE)
    }
}

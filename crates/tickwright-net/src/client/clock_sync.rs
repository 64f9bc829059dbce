//! Clock sync: the client's clock runs just far enough ahead of the server's for its inputs to be in time.
//!
//! The clock counts ticks, and says which tick the player's next input is for. Each time that the server's
//! time comes, the clock works out where it should be: at that time, plus a lead of about a round trip. Half
//! of that is the age of the server's message, and half is for an input to get back.
//!
//! The difference is the clock's error. It is smoothed, and then worked off by running up to a tenth faster
//! or slower, which a player does not notice. A clock that is far behind jumps forward, and one that is far
//! ahead stands still. It never goes back, since inputs have been sent for the ticks that it has passed.

use tickwright_core::math;

use crate::limits;
use crate::link::Quality;
use crate::protocol::ServerTime;

/// The most that the clock runs faster or slower to get back in step, as a share of its speed.
const MOST_STEERING: f64 = 0.1;
/// An error of so many ticks would steer by the whole speed, were there no limit.
const STEERING_TICKS: f64 = 10.0;
/// The weight of each new measurement of the error.
const ERROR_GAIN: f64 = 0.15;
/// After a long frame only so many ticks are due. The rest are passed over, and have no inputs.
const MOST_TICKS_PER_FRAME: u64 = 16;

#[derive(Clone)]
pub struct Clock {
    /// The tick that the next input is for.
    pub next_tick: u64,
    /// How far the time has gone towards that tick, from 0 up to 1.
    pub fraction: f64,
    /// The latest to have come.
    pub server_time: ServerTime,
    /// How far the clock is behind where it should be. It is negative when the clock is ahead.
    error_ticks: f64,
    tick_seconds: f64,
    /// The usual time between frames, by which an input can be late.
    frame_seconds: f64,
}

impl Clock {
    /// A clock that stands at `tick` until the server's time comes.
    pub fn new(tick: u64, tick_seconds: f64) -> Self {
        Self {
            next_tick: tick,
            fraction: 0.0,
            server_time: ServerTime { tick, ticks_owed: 0.0, speed: 0.0, warp_speed: 0.0 },
            error_ticks: 0.0,
            tick_seconds,
            frame_seconds: 0.0,
        }
    }

    /// Whether the server is paused, waiting or in time warp.
    pub fn is_stopped(&self) -> bool {
        self.server_time.speed == 0.0
    }

    /// How many ticks pass in so many seconds, at the server's speed.
    pub fn ticks_in(&self, seconds: f64) -> f64 {
        seconds * self.server_time.speed / self.tick_seconds
    }

    /// How many ticks the clock is ahead of this one. It is negative for a tick that is yet to come.
    pub fn ticks_since(&self, tick: u64) -> f64 {
        self.next_tick.wrapping_sub(tick).cast_signed() as f64 + self.fraction
    }

    /// The ticks that it takes for the server's time to come, and an input to get back with time to spare.
    pub fn round_trip_ticks(&self, link: Quality) -> f64 {
        const MARGIN_TICKS: f64 = 0.5;
        let seconds = link.round_trip_seconds + 2.0 * link.jitter_seconds + self.frame_seconds;
        // An input that is lost comes again with the next tick's, so a lossy link leaves time for that.
        let retry_ticks = if link.loss > 0.15 {
            2.0
        } else if link.loss > 0.02 {
            1.0
        } else {
            0.0
        };
        self.ticks_in(seconds) + MARGIN_TICKS + retry_ticks
    }

    /// Takes the server's time. `lead_ticks` gives how far ahead of that the clock should be, and is shown
    /// the clock at the server's new speed.
    pub fn sync(&mut self, time: ServerTime, lead_ticks: impl FnOnce(&Self) -> f64) {
        let was_stopped = self.is_stopped();
        self.server_time = time;
        let measured_error = time.ticks_owed + lead_ticks(self) - self.ticks_since(time.tick);
        // What was measured before a stop says nothing of now.
        let gain = if was_stopped { 1.0 } else { ERROR_GAIN };
        self.error_ticks += (measured_error - self.error_ticks) * gain;

        if self.is_stopped() {
            return;
        }
        // Both have to agree, so that one stray measurement causes no jump.
        let is_far_behind =
            self.error_ticks > self.far_ticks() && measured_error > self.far_ticks();
        if was_stopped && self.error_ticks > 0.0 {
            self.jump(self.error_ticks.round(), measured_error);
        } else if is_far_behind {
            self.jump(measured_error.round(), measured_error);
        }
    }

    fn jump(&mut self, whole_ticks: f64, measured_error: f64) {
        self.next_tick = self.next_tick.saturating_add(whole_ticks as u64);
        self.error_ticks = measured_error - whole_ticks;
    }

    /// An error beyond this would take too long to steer out.
    fn far_ticks(&self) -> f64 {
        self.ticks_in(0.25) + 2.0
    }

    /// Moves on by a frame, and gives how many ticks are due. The caller adds one to `next_tick` as it
    /// gives each its inputs.
    pub fn advance(&mut self, seconds: f64) -> u64 {
        // A stall is not a usual frame, so it counts as no more than a tenth of a second.
        self.frame_seconds += (math::min(seconds, 0.1) - self.frame_seconds) / 16.0;

        let passed_ticks = self.ticks_in(seconds);
        let moved_ticks = math::min(passed_ticks * (1.0 + self.steering()), self.room_ticks());
        self.fraction += moved_ticks;
        self.error_ticks -= moved_ticks - passed_ticks;
        // A server that has not been heard from may have stopped as well.
        self.error_ticks = math::min(self.error_ticks, f64::from(limits::WINDOW_TICKS));

        let due = (self.fraction as u64).min(u64::MAX - self.next_tick);
        self.fraction = self.fraction.fract();
        self.next_tick += due.saturating_sub(MOST_TICKS_PER_FRAME);
        due.min(MOST_TICKS_PER_FRAME)
    }

    /// The share of its speed that the clock adds to work off its error. At -1 it stands still.
    fn steering(&self) -> f64 {
        if self.error_ticks < -self.far_ticks() {
            return -1.0;
        }
        (self.error_ticks / STEERING_TICKS).clamp(-MOST_STEERING, MOST_STEERING)
    }

    /// How much further the clock may run with no word from the server.
    fn room_ticks(&self) -> f64 {
        let limit = f64::from(limits::WINDOW_TICKS) + self.server_time.ticks_owed;
        math::max(limit - self.ticks_since(self.server_time.tick), 0.0)
    }

    /// In time warp no ticks come due, but the feeds are still asked as often as they would be
    /// at normal speed. This moves on by a frame, and says whether it is time for that.
    pub fn advance_during_warp(&mut self, seconds: f64) -> bool {
        if !self.server_time.is_warping() {
            return false;
        }
        self.fraction += seconds / self.tick_seconds;
        let is_due = self.fraction >= 1.0;
        self.fraction = self.fraction.fract();
        is_due
    }
}

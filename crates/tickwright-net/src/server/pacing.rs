//! Turning elapsed time into ticks.

use std::cell::Cell;

use tickwright_core::{__net, Result, math};

use super::Server;
use super::tick::Taking;
use crate::error::error;
use crate::{Farewell, Reason};

/// How many of the ticks that are due one turn runs.
#[derive(Clone, Copy)]
pub enum Stride<'a> {
    OneTick,
    /// One, and more for as long as this says that there is time.
    While(&'a dyn Fn() -> bool),
}

/// A server that has to leave so much undone at the end of a turn is behind.
const BEHIND_SECONDS: f64 = 0.25;
/// Enough for a host that draws 8 frames a second to catch up at 60 ticks a second.
const TICKS_IN_A_LATE_FRAME: u32 = 8;

/// Moving on.
impl Server {
    /// A sum that rounding leaves this near to a whole tick is one.
    pub(super) const SLACK: f64 = 1e-9;

    /// Takes in what has come, runs the ticks that are due after so many more seconds, and sends.
    /// It returns the ticks run.
    ///
    /// # Errors
    /// A command whose handling fails is rejected, and is no error. After any other failure or panic
    /// the server has written its checkpoint, and is [closing](Self::close).
    pub fn advance(&mut self, seconds: f64) -> Result<u64> {
        if !(seconds.is_finite() && seconds >= 0.0) {
            return Err(error!(
                Argument,
                "elapsed time must be finite and not negative, not {seconds}"
            ));
        }
        self.advance_by(seconds, Stride::While(&|| true))
    }

    /// The same, within the frame of a player who hosts. There is no clock to tell how long the ticks
    /// take, so once it is behind it runs only a few, and then the clients and the screen have a turn.
    pub(crate) fn advance_in_frame(&mut self, seconds: f64) -> Result<u64> {
        if !self.is_behind() {
            return self.advance(seconds);
        }
        let ticks = Cell::new(1);
        let has_time = || ticks.replace(ticks.get() + 1) < TICKS_IN_A_LATE_FRAME;
        self.advance_by(seconds, Stride::While(&has_time))
    }

    /// Runs exactly one tick, or one leap above a [speed](Self::set_speed) of 8, unless it is paused,
    /// waiting or closing, and says whether the game goes on. For everything else it takes one tick's
    /// time to have passed.
    pub fn step(&mut self) -> Result<bool> {
        self.advance_by(self.period(), Stride::OneTick)?;
        Ok(!self.simulation.is_over() && self.closing.is_none())
    }

    /// The seconds until it next has something to do, unless a datagram comes sooner.
    pub fn seconds_until_due(&self) -> f64 {
        match self.is_running() && self.owed < 1.0 {
            true => (1.0 - self.owed) * self.period(),
            false => math::max(self.beat_at + self.period() - self.now, 0.0),
        }
    }

    /// The seconds from one tick to the next, or one leap.
    pub(super) fn period(&self) -> f64 {
        self.simulation.rate().tick_seconds() / if self.is_leaping() { 1.0 } else { self.speed }
    }

    pub(super) fn is_running(&self) -> bool {
        let is_paused = self.is_paused || self.is_host_paused;
        let is_held = is_paused || self.gathering.is_some() || self.closing.is_some();
        !is_held && !self.simulation.is_over() && self.hosting.ticks != Some(0)
    }

    pub(super) fn advance_by(&mut self, seconds: f64, stride: Stride<'_>) -> Result<u64> {
        self.now += seconds;
        self.make_up_for(seconds);
        let outcome = __net::catch(|| self.work(seconds, stride)).flatten();
        if let Err(error) = &outcome {
            // What went wrong may tell of what is hidden, so it stays in the server's log.
            let closed = self.close_with(Farewell::new(Reason::Failed, "the server has failed"));
            closed.unwrap_or_else(|second| tracing::error!("after `{error}`: {second}"));
        }
        self.see_off();
        self.gate.flush(self.now);
        self.publish();
        outcome
    }

    fn work(&mut self, seconds: f64, stride: Stride<'_>) -> Result<u64> {
        self.do_errands()?;
        self.follow_rewind()?;
        self.receive()?;
        let ran = self.run_due(seconds, stride)?;
        self.follow_rewind()?;
        let is_a_step = matches!(stride, Stride::OneTick);
        if ran > 0 || is_a_step || self.now - self.beat_at >= self.period() * 1.01 {
            self.beat()?;
        }
        self.send_hints();
        self.tell_waiting();
        self.keep_checkpoint();
        if self.hosting.ticks == Some(0) {
            self.close()?;
        }
        self.go_on_if_over().map(|()| ran)
    }

    fn run_due(&mut self, seconds: f64, stride: Stride<'_>) -> Result<u64> {
        if !self.is_running() {
            self.input_wait.end();
            if self.missing_from_gathering().is_none() {
                self.gathering = None;
            }
            return Ok(0);
        }
        if self.is_leaping() {
            return self.leap(seconds, stride);
        }
        // After a stall it catches up by a second at most, and gives up the rest.
        let rate = self.speed / self.simulation.rate().tick_seconds();
        let most_owed = rate.clamp(2.0, 60.0);
        let owed = self.owed + seconds * rate;
        let lost_seconds = math::max(owed - most_owed, 0.0) / rate;
        self.owed = math::min(owed, most_owed);
        if seconds * rate > most_owed + Self::SLACK {
            self.fall_behind();
        }

        let allowed = self.ticks_allowed();
        let mut ran = 0;
        while self.owed + Self::SLACK >= 1.0 && self.is_running() {
            if !self.has_inputs() {
                self.wait_for_inputs(seconds, lost_seconds);
                break;
            }
            self.input_wait.end();
            let has_time = match stride {
                _ if ran == 0 => true,
                Stride::OneTick => break,
                Stride::While(has_time) => has_time(),
            };
            if !has_time || ran == allowed {
                if self.owed / rate > BEHIND_SECONDS || lost_seconds > 0.0 {
                    self.fall_behind();
                }
                break;
            }
            self.run_step(1, Taking::Everything)?;
            ran += 1;
            if self.has_left_the_round() {
                break;
            }
            self.relay(0);
            self.owed -= 1.0;
        }
        Ok(ran)
    }
}

//! Turning elapsed time into ticks.

use tickwright_core::{__net, Result, math};

use super::tick::Taking;
use super::{Server, round};
use crate::error::error;
use crate::{Farewell, Reason};

#[derive(Clone, Copy, PartialEq)]
enum Stride {
    OneTick,
    AllThatAreDue,
}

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
        self.advance_by(seconds, Stride::AllThatAreDue)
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
        let is_held = self.is_paused || self.gathering.is_some() || self.closing.is_some();
        !is_held && !self.simulation.is_over() && self.hosting.ticks != Some(0)
    }

    fn advance_by(&mut self, seconds: f64, stride: Stride) -> Result<u64> {
        self.now += seconds;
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

    fn work(&mut self, seconds: f64, stride: Stride) -> Result<u64> {
        self.do_errands()?;
        if round::progress(&self.simulation) != self.reached {
            self.follow_rewind()?;
        }
        self.receive()?;
        let ran = self.run_due(seconds, stride)?;
        if ran > 0 || stride == Stride::OneTick || self.now - self.beat_at >= self.period() * 1.01 {
            self.beat()?;
        }
        self.send_hints();
        self.keep_checkpoint();
        if self.hosting.ticks == Some(0) {
            self.close()?;
        }
        self.go_on_if_over().map(|()| ran)
    }

    fn run_due(&mut self, seconds: f64, stride: Stride) -> Result<u64> {
        if !self.is_running() {
            self.members.values_mut().for_each(|member| member.late_since = None);
            if self.has_gathered() {
                self.gathering = None;
            }
            return Ok(0);
        }
        if self.is_leaping() {
            return self.leap(seconds);
        }
        // After a stall it catches up by a second at most, and gives up the rest.
        let rate = self.speed / self.simulation.rate().tick_seconds();
        self.owed = math::min(self.owed + seconds * rate, rate.clamp(2.0, 60.0));
        let mut ran = 0;
        while self.owed + Self::SLACK >= 1.0 && self.is_running() && self.has_inputs(seconds) {
            self.run_step(1, Taking::Everything)?;
            self.relay(0);
            self.owed -= 1.0;
            ran += 1;
            if stride == Stride::OneTick {
                break;
            }
        }
        Ok(ran)
    }
}

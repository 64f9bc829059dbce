//! Running an engine on the system's clock.

#![expect(clippy::disallowed_types, reason = "the clock paces the frames from outside the ticks")]

use std::pin::pin;
use std::task::{Context, Poll, Waker};
use std::time::{Duration, Instant};

use tickwright_core::Result;

use super::Engine;

const FRAME: Duration = Duration::from_nanos(1_000_000_000 / 60);

/// Running.
impl Engine {
    /// Starts it, runs 60 frames a second until it [quits](Self::quit) or fails, and stops it. This
    /// blocks, so a browser has none: there, call [`frame`](Self::frame) for each of the page's.
    pub fn run(&self) -> Result {
        let ran = self.run_frames();
        if self.has_stopped() {
            return ran;
        }
        let mut stop = pin!(self.stop());
        loop {
            match stop.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
                Poll::Ready(stopped) => return ran.and(stopped),
                Poll::Pending => std::thread::sleep(Duration::from_millis(1)),
            }
            // A teardown hook may be waiting for a task.
            self.frame(0.0)?;
        }
    }

    fn run_frames(&self) -> Result {
        let (mut start, mut last) = (Some(Box::pin(self.start())), None);
        loop {
            let context = &mut Context::from_waker(Waker::noop());
            if let Some(Poll::Ready(started)) = start.as_mut().map(|own| own.as_mut().poll(context))
            {
                start = None;
                started?;
            }
            if (self.has_quit() && !self.is_stopping()) || self.has_stopped() {
                return Ok(());
            }
            // However long the hooks took before the first frame, none of that is game time.
            let before = last.unwrap_or_else(Instant::now);
            std::thread::sleep(FRAME.saturating_sub(before.elapsed()));
            let now = Instant::now();
            last = self.is_running().then_some(now);
            self.frame((now - before).as_secs_f64())?;
        }
    }
}

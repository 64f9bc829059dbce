//! Timers in game time, for what is outside the simulation.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use tickwright_core::Result;

use crate::error::{check_amount, error, forgive};
use crate::hooks::Hooks;
use crate::{Engine, Handle};

/// After a long frame an interval rings so many times at most, and gives up the rest.
const MOST_RINGS: u32 = 64;
/// A sum of frames that rounding leaves this near to a timer's end has reached it.
const SLACK_SECONDS: f64 = 1e-9;

/// Timers that follow pause and the time scale, and ring just before a frame's callbacks.
///
/// They are not state. For one that affects play, put a [`Timer`](tickwright_core::Timer) in the world.
#[derive(Default)]
pub struct Timers(Hooks<Countdown>);

struct Countdown {
    seconds_left: Cell<f64>,
    period: Option<f64>,
    ring: RefCell<Box<dyn FnMut(&Engine) -> Result>>,
}

impl Timers {
    /// Calls `ring` once, after so many seconds.
    pub fn delay(
        &self,
        seconds: f64,
        ring: impl FnOnce(&Engine) -> Result + 'static,
    ) -> Result<Handle> {
        let mut ring = Some(ring);
        self.add(seconds, None, move |engine| ring.take().map_or(Ok(()), |ring| ring(engine)))
    }

    /// Calls `ring` once in every so many seconds, with no drift.
    pub fn interval(
        &self,
        seconds: f64,
        ring: impl FnMut(&Engine) -> Result + 'static,
    ) -> Result<Handle> {
        if seconds == 0.0 {
            return Err(error!(Argument, "an interval must be longer than 0 seconds"));
        }
        self.add(seconds, Some(seconds), ring)
    }

    /// A handle that [is active](Handle::is_active) for so many seconds.
    pub fn cooldown(&self, seconds: f64) -> Result<Handle> {
        self.delay(seconds, |_| Ok(()))
    }

    /// Cancels every timer.
    pub fn cancel_all(&self) {
        self.0.clear();
    }

    fn add(
        &self,
        seconds: f64,
        period: Option<f64>,
        ring: impl FnMut(&Engine) -> Result + 'static,
    ) -> Result<Handle> {
        check_amount("a timer's seconds", seconds)?;
        let ring = RefCell::new(Box::new(ring) as Box<_>);
        Ok(self.0.add(Rc::new(Countdown { seconds_left: Cell::new(seconds), period, ring })))
    }

    pub(crate) fn advance(&self, engine: &Engine, seconds: f64) {
        for (handle, timer) in self.0.iter() {
            let left = &timer.seconds_left;
            left.set(left.get() - seconds);
            let mut rings = 0;
            while left.get() <= SLACK_SECONDS && handle.is_active() && !engine.is_paused() {
                rings += 1;
                match timer.period {
                    Some(period) if rings < MOST_RINGS => left.set(left.get() + period),
                    Some(period) => left.set(period + SLACK_SECONDS * 2.0),
                    None => handle.cancel(),
                }
                forgive("a timer", || timer.ring.borrow_mut()(engine));
            }
        }
    }
}

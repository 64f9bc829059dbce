//! The time since something began, as state.

use tickwright_core::{State, Tick, Timer};

/// About 2,000 years.
const COUNTDOWN_SECONDS: f64 = (1u64 << 36) as f64;

/// It writes nothing while it runs. The default one began with the level.
///
/// It is a timer that rings long after its start, because a campaign moves a traveller's timers to the
/// next level's clock, and this way can reach before that level's first tick.
#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[state(name = "scene::Stopwatch")]
pub struct Stopwatch(Timer);

impl Stopwatch {
    pub fn start(now: Tick) -> Self {
        Self(Timer::delay(now, COUNTDOWN_SECONDS))
    }

    /// The time from the start of the tick in which it began to the start of this one.
    pub fn seconds(self, now: Tick) -> f64 {
        let ticks = match self.0.next_ring(now) {
            Some(ring) => {
                now.rate().ticks_in(COUNTDOWN_SECONDS) as f64 - (ring - now.number()) as f64
            }
            None => now.number() as f64,
        };
        ticks * now.rate().tick_seconds()
    }
}

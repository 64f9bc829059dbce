//! The moment that a frame shows. It comes from the tick alone, so a rewind takes animations back too.

use tickwright_core::{Simulation, Tick, math};

use super::Sprite;
use crate::sheet::whole_milliseconds;

/// With no simulation, no time passes.
#[derive(Clone, Copy, Default)]
pub struct Clock {
    /// The next one to run.
    tick: Option<Tick>,
    /// How long before that the frame is, since places are blended from the tick before.
    lag_seconds: f64,
}

impl Clock {
    pub fn of(sim: &Simulation) -> Self {
        let tick = sim.world().tick();
        let lag_seconds = (1.0 - sim.step_fraction()) * tick.rate().tick_seconds();
        Self { tick: Some(tick), lag_seconds }
    }

    pub fn is_after(&self, sim: &Simulation) -> bool {
        self.tick.is_some_and(|tick| tick.number() > sim.tick())
    }

    /// How far into its animation a sprite is.
    pub fn animation_seconds(&self, sprite: &Sprite) -> f64 {
        let played = self.tick.map_or(0.0, |tick| sprite.seconds_played(tick));
        let shown = math::max(played - self.lag_seconds, 0.0);
        shown * f64::from(sprite.speed) + f64::from(sprite.phase)
    }

    /// Since the level began, for animated tiles.
    pub fn milliseconds(&self) -> u64 {
        let seconds =
            self.tick.map_or(0.0, |tick| tick.number() as f64 * tick.rate().tick_seconds());
        whole_milliseconds(seconds - self.lag_seconds).max(0).cast_unsigned()
    }

    pub fn is_flashing(&self, sprite: &Sprite) -> bool {
        self.tick.is_some_and(|tick| sprite.flash.next_ring(tick).is_some())
    }
}

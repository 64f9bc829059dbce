//! Measuring the jump that a rollback makes, so that it can be faded out of what is drawn.
//!
//! The error of a prediction is the difference between one tick as it was shown and the same tick as it is
//! run again. So the world is captured just before a rollback, and again when the re-run gets back to that
//! tick. Both kinds of sync do this. The core's `Smoothing` does the fading.

use tickwright_core::netcode::{Capture, Correction};
use tickwright_core::{Entity, Simulation};

/// The first half of a correction, while a rollback is under way.
#[derive(Default)]
pub struct PendingCorrection(Option<Shown>);

struct Shown {
    tick: u64,
    world: Capture,
}

impl PendingCorrection {
    /// Captures what is shown, before a rollback. If one is under way already, that capture stands.
    pub fn begin(&mut self, sim: &mut Simulation) {
        if self.0.is_none() {
            self.0 = Some(Shown { tick: sim.tick(), world: sim.capture() });
        }
    }

    /// Names the entities that have teleported, whose jump is no error.
    pub fn exempt(&mut self, teleported: &[Entity]) {
        if let Some(shown) = &mut self.0 {
            shown.world.set_teleported(teleported.to_vec());
        }
    }

    /// The correction, if the simulation is now back at the tick that was shown.
    pub fn finish_if_reached(&mut self, sim: &mut Simulation) -> Option<Correction> {
        let shown = self.0.take_if(|shown| shown.tick == sim.tick())?;
        Some(Correction::new(shown.world, sim.capture()))
    }
}

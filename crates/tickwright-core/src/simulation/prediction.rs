//! Predicted ticks, which simulate only some entities and are always taken back.
//!
//! A prediction starts from a boundary, its *base*. History holds on to that, with the opaque state as
//! it was there, and a plugin may put a smaller state in its place meanwhile. The only way to a real tick
//! is back through the base, so nothing that was predicted can reach one.

use super::Simulation;
use crate::error::error;
use crate::matching::Simulated;
use crate::{Entity, Result, panics};

/// Prediction, for a [network driver](crate::netcode).
impl Simulation {
    /// Makes the ticks from here on [predicted](crate::Tick::is_predicted), until
    /// [`end_prediction`](Self::end_prediction) or a rewind to before here takes them back. They
    /// [simulate](crate::World::simulate) these entities, and any that they spawn:
    ///
    /// - A query that writes visits only those. Reading, `get` and `get_mut` find every entity.
    /// - A per-entity system that writes its data or takes `Deferred` is called only for those, and so
    ///   is a behaviour's update hook.
    /// - A system that is [never predicted](crate::Rules::never_predicted) does not run.
    ///
    /// ```
    /// # use tickwright_core::*;
    /// # #[derive(State, Clone)] struct Steps(u32);
    /// fn walk(mut walkers: Query<&mut Steps>) {
    ///     walkers.each(|_, steps| steps.0 += 1);
    /// }
    ///
    /// let mut sim = Simulation::new("park", TickRate::hz(60), Rules::new().system(walk))?;
    /// let near = sim.spawn(Steps(0))?;
    /// let far = sim.spawn(Steps(0))?;
    /// let steps = |sim: &Simulation| [near, far].map(|own| sim.world().get::<Steps>(own).unwrap().0);
    /// sim.run_ticks(1)?;
    ///
    /// sim.begin_prediction([near])?;
    /// sim.run_ticks(8)?;
    /// assert_eq!(steps(&sim), [9, 1]);
    /// sim.end_prediction()?;
    /// assert_eq!(steps(&sim), [1, 1]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// It is an error if history is off, or if a prediction is under way. History keeps every predicted
    /// tick, whatever its length.
    pub fn begin_prediction(&mut self, entities: impl IntoIterator<Item = Entity>) -> Result {
        self.check_running()?;
        if !self.history.is_on() {
            return Err(error!(OutOfReach, "cannot predict: history is off"));
        }
        if self.history.prediction().is_some() {
            return Err(error!(Argument, "a prediction is under way; end that one first"));
        }
        let mut simulated = Simulated::new(self.world.sealed_counter);
        for entity in entities {
            self.world.add_family(entity, &mut simulated);
        }
        self.history.begin_prediction(&self.world, simulated);
        let started = self.start_from_base();
        if started.is_err() {
            self.end_prediction()?;
        }
        started
    }

    /// Rewinds to where the prediction began, if one is under way. Ticks are then real again.
    pub fn end_prediction(&mut self) -> Result {
        let Some(base_tick) = self.history.prediction().map(|base| base.tick) else {
            return Ok(());
        };
        self.world.set_simulated(None);
        let rewound = self.rewind_to(base_tick);
        self.history.end_prediction();
        rewound
    }

    /// Readies the world, which is at the base, for the first predicted tick.
    pub(super) fn start_from_base(&mut self) -> Result {
        let Some(base) = self.history.prediction() else { return Ok(()) };
        let world = &mut self.world;
        world.set_simulated(Some(base.simulated.clone()));
        for (slot, whole) in base.opaques.iter().enumerate() {
            let smaller = panics::catch(|| whole.for_prediction(world));
            if let Some(smaller) = smaller.map_err(panics::Panic::into_error)? {
                world.opaques[slot] = smaller;
            }
        }
        Ok(())
    }
}

//! Reconciliation in state sync: taking the prediction back to each new state from the server.
//!
//! The predicting simulation is a *base*, which is a state that the server sent, and some predicted ticks on
//! top. When updates have come, those ticks are rewound, and the updates are written over the old base to
//! make a new one. `prediction.rs` then runs the commands and inputs that the server has yet to acknowledge
//! again from there.
//!
//! Nothing is compared: this is done for every update, whether or not the prediction was right. If it was,
//! the re-run comes to the same place, and the correction is nothing.

use tickwright_core::__replication::{Batch, Layout, Replica, Written};
use tickwright_core::{Result, Simulation};

use crate::client::correction::PendingCorrection;
use crate::client::unacked::Unacked;
use crate::replication::Update;

pub struct Reconciler {
    /// Writes into the predicting simulation.
    replica: Replica,
    /// The tick of the base, once there is one.
    base_tick: Option<u64>,
    /// What has changed on the server since the base, and the tick that those changes reach.
    changes: Batch,
    pub latest_tick: u64,
    smooths_corrections: bool,
    pub rollbacks: u64,
}

impl Reconciler {
    pub fn new(layout: Layout, smooths_corrections: bool) -> Self {
        Self {
            replica: Replica::new(layout),
            base_tick: None,
            changes: Batch::default(),
            latest_tick: 0,
            smooths_corrections,
            rollbacks: 0,
        }
    }

    /// Updates are only gathered as they come, so that a frame reconciles once however many it gets.
    pub fn receive(&mut self, update: &Update) {
        update.add_to(&mut self.changes);
        self.latest_tick = update.head.tick;
    }

    /// A state can be new at the same tick, as when the host edits a paused match.
    pub fn has_new_state(&self) -> bool {
        self.base_tick != Some(self.latest_tick) || !self.changes.is_empty()
    }

    /// Makes the server's latest state the base, and begins the correction for what that changes.
    pub fn reconcile(
        &mut self,
        sim: &mut Simulation,
        unacked: &Unacked,
        correction: &mut PendingCorrection,
    ) -> Result<Written> {
        if let Some(old_base_tick) = self.base_tick.replace(self.latest_tick) {
            if self.smooths_corrections {
                correction.begin(sim);
            }
            if sim.tick() > old_base_tick {
                self.rollbacks += 1;
            }
            sim.end_prediction()?;
        }
        let written = self.replica.write(sim, std::mem::take(&mut self.changes))?;
        correction.exempt(&written.jumped);
        // Inputs are not in the server's state, and the rules need the last ones to make stand-ins from.
        sim.begin_partial_prediction(self.latest_tick, &unacked.inputs.last_acked())?;
        Ok(written)
    }
}

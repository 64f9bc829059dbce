//! Reconciliation in input sync: checking the predicted ticks against the server's, and rolling back.
//!
//! A tick's *journal* is all that went into it from outside: its commands, inputs and edits.
//!
//! The server's ticks are taken in order, and each is compared with the oldest predicted tick. If the two
//! journals are the same, the prediction was right. Ticks are deterministic, so that tick stands as it was
//! run, and confirming it costs nothing. If they differ, the simulation is rewound to the last confirmed
//! tick, which drops every prediction, and the server's journal is run in their place. `prediction.rs` then
//! runs ahead again. A tick that simulated only a region never stands, however right its journal was.

use tickwright_core::{Result, Simulation};

use super::tick_queue::QueuedTick;
use super::{InputSync, TickResult};
use crate::client::unacked::Unacked;
use crate::limits;
use crate::protocol::ConfirmedTick;

impl InputSync {
    /// Confirms the ticks that have come, until `goal_tick` is reached or the frame's budget is spent.
    pub(super) fn reconcile(
        &mut self,
        sim: &mut Simulation,
        unacked: &mut Unacked,
        goal_tick: u64,
        keep_alive: &mut dyn FnMut(),
    ) {
        let confirmed_before = self.confirmed_ticks;
        while self.confirmed_ticks < goal_tick
            && !self.budget.is_spent()
            && let Some(QueuedTick { tick, commands_acked, .. }) = self.queue.pop()
        {
            self.budget.spend_message();
            if self.budget.is_keep_alive_due() {
                keep_alive();
            }
            // A failure is a desync like any other, and does not end the client.
            let mut result = self.confirm(sim, &tick);
            self.has_failed = result.is_err();
            if let Some(region) = &mut self.region {
                region.note_confirmed_tick(sim);
            }

            let span = tick.span();
            if let Ok(result) = &mut result {
                let number = self.confirmed_ticks.saturating_add(tick.empty_ticks_before);
                self.queue.heir.keep_events(number, std::mem::take(&mut result.events));
            }
            self.remote_inputs.confirm(self.confirmed_ticks, &tick.journal);
            self.desync.check(self.confirmed_ticks, tick, result);
            self.confirmed_ticks = self.confirmed_ticks.saturating_add(span);
            unacked.acknowledge(commands_acked, self.confirmed_ticks);
        }
        if let Some(region) = &mut self.region
            && self.confirmed_ticks > confirmed_before
        {
            region.take_confirmed_state(sim);
        }
    }

    /// Makes the simulation's first tick after the confirmed ones the server's.
    fn confirm(&mut self, sim: &mut Simulation, tick: &ConfirmedTick) -> Result<TickResult> {
        let follows_empty_ticks = tick.empty_ticks_before > 0;
        let right_prediction = self.predicted.pop_front_if(|predicted| {
            let whole = predicted.result.as_ref();
            !follows_empty_ticks && whole.is_some_and(|result| result.journal == tick.journal)
        });
        if let Some(result) = right_prediction.and_then(|predicted| predicted.result) {
            return Ok(result);
        }
        if self.has_failed {
            return Err("an earlier tick failed".into());
        }
        self.roll_back(sim, 0)?;
        // A region's prediction may have been begun, and have no ticks to roll back.
        sim.end_prediction()?;
        if follows_empty_ticks {
            self.run_after_empty_ticks(sim, tick)
        } else {
            self.run_whole_tick(sim, tick.journal.clone())
        }
    }

    /// Undoes all but the first `kept` of the predicted ticks.
    pub(super) fn roll_back(&mut self, sim: &mut Simulation, kept: usize) -> Result {
        if self.predicted.len() <= kept {
            return Ok(());
        }
        if self.smooths_corrections {
            self.correction.begin(sim);
        }
        self.rollbacks += 1;
        self.predicted.truncate(kept);
        if self.region.is_some() {
            debug_assert_eq!(kept, 0, "a region is predicted again only from a confirmed tick");
            return sim.end_prediction();
        }
        sim.rewind_to(self.confirmed_ticks + kept as u64)
    }

    /// Runs a tick after the empty ones that the server ran before it in time warp.
    fn run_after_empty_ticks(
        &mut self,
        sim: &mut Simulation,
        tick: &ConfirmedTick,
    ) -> Result<TickResult> {
        let steps = sim.run_empty_journals(tick.empty_ticks_before, limits::WARP_BATCH_STEPS)?;
        self.budget.spend_steps(steps);
        let mut result = self.run_whole_tick(sim, tick.journal.clone())?;
        // A replay cannot hold a run of empty ticks, so the desync detector starts again from here.
        result.snapshot = Some(sim.snapshot());
        Ok(result)
    }
}

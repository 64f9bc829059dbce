//! The client's side of input sync: it runs the whole simulation, and predicts the ticks that have yet to come.
//!
//! The server sends each tick's journal and hash. The client's simulation is always some *confirmed* ticks,
//! run with those journals, and then some *predicted* ones, run with the client's own inputs and a guess at
//! everyone else's. In each frame it first reconciles: it checks the predictions against the ticks that have
//! come, and rolls back at the first that was wrong. It then predicts again, as far as its clock.
//!
//! If the rules give a region of prediction, the predicted ticks simulate only that. None of them can then
//! be kept, so each confirmed tick is a rollback.
//!
//! | File | Job |
//! |---|---|
//! | `tick_queue.rs` | the server's ticks that have come and have yet to be run |
//! | `reconciliation.rs` | confirming those, and rolling back when a prediction was wrong |
//! | `prediction.rs` | guessing the other players' inputs, and running ahead on the guess |
//! | `region.rs` | with a region: when confirmed ticks are run, and how the outside is drawn |
//! | `catch_up.rs` | how much of a backlog one frame may run |
//! | `desync.rs` | checking the hashes, and keeping what a report of a desync needs |
//! | `inheritance.rs` | what it keeps in case it has to take over from its host |

mod catch_up;
mod desync;
mod inheritance;
mod prediction;
mod reconciliation;
mod region;
mod tick_queue;

use std::collections::VecDeque;

pub use catch_up::KEEP_ALIVES_PER_FRAME;
pub use inheritance::Heir;
pub use region::DrawnTime;
pub use tick_queue::TickQueue;
use tickwright_core::netcode::{PackedEvent, Smoothing};
use tickwright_core::{Confirm, Hash, Journal, Result, Seat, Simulation, Snapshot};

use self::catch_up::Budget;
use self::desync::DesyncDetector;
use self::prediction::{PredictedTick, RemoteInputs};
use self::region::PredictedRegion;
use super::DesyncReport;
use super::clock_sync::Clock;
use super::correction::PendingCorrection;
use super::unacked::Unacked;
use crate::protocol::{EpochStart, InputBatch};
use crate::sharing::Policy;

pub struct InputSync {
    epoch: u32,
    window_ticks: u32,
    /// How many ticks are final.
    pub confirmed_ticks: u64,
    queue: TickQueue,
    region: Option<PredictedRegion>,
    /// The ticks after the confirmed ones that the simulation has run, in order.
    predicted: VecDeque<PredictedTick>,
    remote_inputs: RemoteInputs,
    /// A predicted tick failed when so many were confirmed. Nothing is predicted until more are.
    prediction_failed_at: Option<u64>,
    /// A confirmed tick has failed here, so there is nothing to do but wait for the server's state.
    has_failed: bool,
    smooths_corrections: bool,
    correction: PendingCorrection,
    desync: DesyncDetector,
    budget: Budget,
    pub rollbacks: u64,
}

/// Where the simulation is to be brought to.
#[derive(Clone, Copy)]
pub struct Goal<'a> {
    pub tick: u64,
    pub clock: &'a Clock,
    /// With none, it is for a feed to look at.
    pub drawn: Option<DrawnTime>,
}

/// What came of running a tick here.
struct TickResult {
    journal: Journal,
    hash: Hash,
    /// The state after it, now and then, for the desync detector.
    snapshot: Option<Snapshot>,
    /// Only a successor collects them.
    events: Vec<PackedEvent>,
}

impl InputSync {
    /// For a simulation that has just been restored from the server's snapshot, and the ticks after that.
    pub fn new(
        sim: &mut Simulation,
        start: &EpochStart,
        smooths_corrections: bool,
        queue: TickQueue,
    ) -> Result<Self> {
        let confirmed_ticks = sim.tick();
        let desync = DesyncDetector::new(sim.snapshot());
        sim.confirm(Confirm::Before(confirmed_ticks))?;
        // In lockstep nothing is predicted, near or far.
        let has_region = Policy::of(&sim.rules()).region.is_some() && start.window_ticks > 0;
        let region =
            if has_region { Some(PredictedRegion::new(sim, smooths_corrections)) } else { None };
        Ok(Self {
            epoch: start.epoch,
            window_ticks: start.window_ticks,
            confirmed_ticks,
            queue,
            region,
            predicted: VecDeque::new(),
            remote_inputs: RemoteInputs::default(),
            prediction_failed_at: None,
            has_failed: false,
            smooths_corrections,
            correction: PendingCorrection::default(),
            desync,
            budget: Budget::FRAME,
            rollbacks: 0,
        })
    }

    /// How many ticks the server has sent, whether or not they have been run.
    pub fn received_ticks(&self) -> u64 {
        self.confirmed_ticks.saturating_add(self.queue.span_ticks())
    }

    /// Takes one of the server's ticks, as [`TickQueue::push`] does.
    pub fn receive_tick(
        &mut self,
        clock: &Clock,
        encoded: &[u8],
        last_journal: &mut Vec<u8>,
        commands_acked: u64,
    ) -> Result {
        let previous_tick = self.received_ticks();
        self.queue.push(encoded, last_journal, commands_acked)?;
        let tick = self.received_ticks();
        if let Some(region) = &mut self.region {
            region.measure_arrival(clock, previous_tick, tick);
        }
        Ok(())
    }

    pub fn heir(&self) -> &Heir {
        &self.queue.heir
    }

    pub fn heir_mut(&mut self) -> &mut Heir {
        &mut self.queue.heir
    }

    /// Takes other players' inputs that the server has passed on ahead of their ticks.
    pub fn receive_hints(&mut self, batch: InputBatch) {
        self.remote_inputs.add_hints(batch, self.confirmed_ticks);
    }

    pub fn begin_frame(&mut self, sim: &mut Simulation, clock: &Clock, seconds: f64) {
        let is_server_warping = clock.server_time.is_warping();
        self.budget = if is_server_warping { Budget::FRAME_IN_WARP } else { Budget::FRAME };
        if let Some(region) = &mut self.region {
            region.pass_time(sim, clock, seconds);
        }
    }

    /// Whether more of the server's ticks have come than this frame could run.
    pub fn is_behind(&self) -> bool {
        self.budget.is_spent() && !self.queue.is_empty()
    }

    /// Brings the simulation as near to the goal as what has come and the window allow.
    pub fn run_to(
        &mut self,
        sim: &mut Simulation,
        unacked: &mut Unacked,
        seats: &[Seat],
        goal: Goal<'_>,
        keep_alive: &mut dyn FnMut(),
    ) -> Result {
        // What has been shown is never taken back, even if the input delay grows.
        let goal_tick = goal.tick.max(sim.tick());
        let due_ticks = match &self.region {
            Some(region) => region.due_ticks(goal.clock, goal.drawn, self.received_ticks()),
            None => self.received_ticks(),
        };
        self.reconcile(sim, unacked, due_ticks.min(goal_tick), keep_alive);

        let is_stuck = self.has_failed || self.prediction_failed_at == Some(self.confirmed_ticks);
        let is_caught_up = self.confirmed_ticks >= due_ticks.min(self.received_ticks());
        if is_caught_up && !is_stuck {
            let window_end = self.received_ticks().saturating_add(self.window_ticks.into());
            self.predict(sim, unacked, seats, goal_tick.min(window_end))?;
        }
        // A rollback that did not get back to the tick that was shown has nothing to compare.
        self.correction = PendingCorrection::default();
        if let Some(region) = &mut self.region {
            region.show(sim, goal.clock, goal.drawn);
        }

        let settled = sim.settle_events();
        let confirmed = sim.confirm(Confirm::Before(self.confirmed_ticks));
        settled.and(confirmed)
    }

    /// Runs all that has come, and takes back all that was predicted.
    pub fn finish(&mut self, sim: &mut Simulation, unacked: &mut Unacked) -> Result {
        self.budget = Budget::UNLIMITED;
        self.reconcile(sim, unacked, u64::MAX, &mut || {});
        sim.confirm(Confirm::Before(self.confirmed_ticks))?;
        self.predicted.clear();
        if self.region.take().is_some() {
            *sim.smoothing_mut() = Smoothing::default();
            sim.end_prediction()?;
        }
        sim.rewind_to(sim.tick().min(self.confirmed_ticks))
    }

    /// The first tick that did not give the server's hash.
    pub fn desync_tick(&self) -> Option<u64> {
        self.desync.first_bad_tick()
    }

    /// The report of that, once it has [finished](Self::finish).
    pub fn desync_report(
        &self,
        sim: &mut Simulation,
        server_state: Option<&Snapshot>,
    ) -> Result<Option<DesyncReport>> {
        self.desync.report(sim, server_state)
    }

    /// Runs the next tick, of whichever kind.
    fn run_tick(&mut self, sim: &mut Simulation, journal: &Journal) -> Result {
        sim.run_journal(journal)?;
        if let Some(correction) = self.correction.finish_if_reached(sim) {
            sim.smoothing_mut().add_correction(correction);
        }
        Ok(())
    }

    /// Runs the next tick for the whole world, as one that is confirmed or may be.
    fn run_whole_tick(&mut self, sim: &mut Simulation, journal: Journal) -> Result<TickResult> {
        debug_assert!(!sim.world().tick().is_predicted(), "a partial tick is never kept");
        let is_successor = self.heir().inheritance().is_some();
        if is_successor {
            // Any that are there are of ticks that simulated only a region.
            sim.take_events();
        }
        self.run_tick(sim, &journal)?;
        let events = if is_successor { sim.take_events() } else { Vec::new() };
        // A predicted tick that proves right is not run again, so its snapshot has to be taken now.
        let wants_snapshot = sim.tick().is_multiple_of(DesyncDetector::SNAPSHOT_EVERY_TICKS);
        let snapshot = if wants_snapshot { Some(sim.snapshot()) } else { None };
        Ok(TickResult { journal, hash: sim.hash(), snapshot, events })
    }
}

//! Prediction in state sync: a hidden simulation, which is the server's latest state run on with the
//! client's own commands and inputs.
//!
//! It has all that the client can see, but its ticks simulate only what `selection.rs` chooses, as far as the
//! client's clock. Only the entities that the rules name as predicted are taken from it, with their events.
//! Between updates it just runs a tick further each time that the clock does. When an update comes it starts
//! again from that: see `reconciliation.rs`.
//!
//! It has none of what is hidden from the client, and none of the other players' inputs, so its rules may
//! well fail. That only stops the prediction until the next update.

use std::collections::BTreeSet;

use tickwright_core::__replication::{Header, Key, Layout, Record, Written};
use tickwright_core::netcode::{Capture, Correction};
use tickwright_core::{Entity, Journal, Result, Seat, Simulation};

use super::overlay::Overlay;
use super::platforms::{self, Platform};
use super::reconciliation::Reconciler;
use super::unconfirmed_events::TimedEvent;
use crate::client::Joining;
use crate::client::correction::PendingCorrection;
use crate::client::selection::Selection;
use crate::client::unacked::Unacked;
use crate::protocol::EpochStart;
use crate::replication::Update;

pub struct Predictor {
    sim: Simulation,
    reconciler: Reconciler,
    layout: Layout,
    selection: Selection,
    epoch: u32,
    window_ticks: u32,
    ticks_per_update: u32,
    /// The furthest that the simulation has been run. Only a tick's first run gives events.
    furthest_tick: u64,
    /// Whether a tick has failed since the last update.
    has_failed: bool,
    /// The entities that were predicted in the server's latest state.
    predicted_at_base: BTreeSet<Entity>,
    /// What they rode on at the end of the last prediction.
    platforms: Vec<Entity>,
}

/// What has come of predicting.
pub struct PredictedState {
    /// Those that are predicted now, or were in the server's state. One that is only in the second has been
    /// predicted to go.
    pub entities: BTreeSet<Entity>,
    pub before_last_tick: Capture,
    pub correction: Option<Correction>,
    /// The new events of those entities.
    pub events: Vec<TimedEvent>,
    /// What came into view or left it with the server's state, if there was a new one.
    pub written: Written,
    /// What those entities ride on, where that is not predicted.
    pub platforms: Vec<Platform>,
}

/// What has come of running ticks.
#[derive(Default)]
struct Run {
    before_last_tick: Option<Capture>,
    correction: Option<Correction>,
    events: Vec<TimedEvent>,
}

impl Predictor {
    pub fn new(joining: &Joining, start: &EpochStart, layout: Layout) -> Result<Self> {
        // History keeps every predicted tick, however short it is.
        let mut sim = joining.setup_for(start, 1)?.build(&start.level)?;
        // The first call starts the keeping of events.
        sim.take_events();
        Ok(Self {
            selection: Selection::new(&sim.rules()),
            sim,
            reconciler: Reconciler::new(layout.clone(), joining.smooths_corrections()),
            layout,
            epoch: start.epoch,
            window_ticks: start.window_ticks,
            ticks_per_update: start.send_every,
            furthest_tick: 0,
            has_failed: false,
            predicted_at_base: BTreeSet::new(),
            platforms: Vec::new(),
        })
    }

    pub fn receive(&mut self, update: &Update) {
        self.reconciler.receive(update);
    }

    /// The tick of the server's latest state.
    pub fn latest_tick(&self) -> u64 {
        self.reconciler.latest_tick
    }

    pub fn rollbacks(&self) -> u64 {
        self.reconciler.rollbacks
    }

    /// An entity as it is predicted to be, if it is predicted to be there at all.
    pub fn record(&self, entity: Entity) -> Option<Record> {
        let world = self.sim.world();
        if !world.contains(entity) {
            return None;
        }
        // All that is in this world has been sent to the client, so nothing of it is hidden.
        let header = Header { is_owner: true, jumps: 0 };
        let mut bytes = Vec::new();
        self.layout.read(world, Key::Entity(entity), header, &mut |_| true, &mut bytes);
        Some(bytes[..].into())
    }

    /// Runs to as near `goal_tick` as the window allows. It gives nothing if there is nothing new to show.
    pub fn run_to(
        &mut self,
        unacked: &Unacked,
        seats: &[Seat],
        overlay: &Overlay,
        goal_tick: u64,
    ) -> Result<Option<PredictedState>> {
        let window_end = self.latest_tick().saturating_add(self.window_ticks.into());
        let goal_tick = goal_tick.clamp(self.latest_tick(), window_end);

        let mut correction = PendingCorrection::default();
        let mut written = Written::default();
        if self.reconciler.has_new_state() {
            written = self.reconciler.reconcile(&mut self.sim, unacked, &mut correction)?;
            self.begin_prediction(seats, overlay, goal_tick)?;
        } else if goal_tick <= self.sim.tick() || self.has_failed {
            return Ok(None);
        }
        let run = self.run_ticks(unacked, goal_tick, correction);
        Ok(Some(self.collect(run, written, seats)))
    }

    /// Chooses what to simulate from the server's new state.
    fn begin_prediction(&mut self, seats: &[Seat], overlay: &Overlay, goal_tick: u64) -> Result {
        self.has_failed = false;
        self.predicted_at_base = self.selection.policy.all_predicted(self.sim.world(), seats);
        // One that is no longer named is still shown from here, until it is handed back.
        let mut named = self.predicted_at_base.clone();
        named.extend(overlay.entities().filter(|entity| self.sim.world().contains(*entity)));
        let ticks = goal_tick - self.latest_tick() + u64::from(self.ticks_per_update);
        let mut simulated = self.selection.choose(&mut self.sim, seats, &named, ticks);
        // The server has yet to see a rider land, and the platform has to be there when it does.
        simulated.extend(&self.platforms);
        self.sim.begin_prediction(simulated)
    }

    fn run_ticks(
        &mut self,
        unacked: &Unacked,
        goal_tick: u64,
        mut correction: PendingCorrection,
    ) -> Run {
        let mut run = Run::default();
        loop {
            if let Some(correction) = correction.finish_if_reached(&mut self.sim) {
                run.correction = Some(correction);
            }
            let tick = self.sim.tick();
            if tick >= goal_tick || self.has_failed {
                break;
            }
            if tick + 1 == goal_tick {
                run.before_last_tick = Some(self.sim.capture());
            }
            let is_first = tick == self.latest_tick();
            let commands = unacked.commands.resolve_due(self.sim.world(), self.epoch, is_first);
            let journal = Journal::new(commands, unacked.inputs.at(tick).to_vec());
            self.has_failed = self.sim.run_journal(&journal).is_err();

            let events = self.sim.take_events();
            if tick >= self.furthest_tick {
                run.events.extend(events.into_iter().map(|event| TimedEvent { tick, event }));
            }
        }
        self.furthest_tick = self.furthest_tick.max(self.sim.tick());
        run
    }

    /// Picks out of a run what concerns the predicted entities.
    fn collect(&mut self, run: Run, written: Written, seats: &[Seat]) -> PredictedState {
        // If the goal's tick was not run, the entities are drawn where they are.
        let mut before_last_tick = run.before_last_tick.unwrap_or_else(|| self.sim.capture());
        before_last_tick.set_teleported(self.sim.teleported().to_vec());

        let entities = &self.predicted_entities(seats) | &self.predicted_at_base;
        let mut events = run.events;
        events.retain(|TimedEvent { event, .. }| {
            [event.sender, event.target].iter().flatten().any(|entity| entities.contains(entity))
        });
        let platforms = platforms::find_all(&mut self.sim, &entities);
        self.platforms = platforms.iter().map(|platform| platform.entity).collect();
        let correction = run.correction;
        PredictedState { entities, before_last_tick, correction, events, written, platforms }
    }

    /// Those of the simulated entities that the rules name now.
    fn predicted_entities(&self, seats: &[Seat]) -> BTreeSet<Entity> {
        let (world, policy) = (self.sim.world(), &self.selection.policy);
        let simulated = world.simulated().into_iter().flatten();
        simulated.filter(|entity| policy.predicts(world, seats, *entity)).collect()
    }
}

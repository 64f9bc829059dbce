//! The client's side of state sync: it shows the server's states a little late, with what is predicted laid
//! over them.
//!
//! The game's simulation runs no ticks here. It is a replica, and records are written into it from two
//! sources. Most entities are *interpolated*: the server's updates wait in a buffer, and are written when
//! their time comes. The entities that the rules name are *predicted*: a second, hidden simulation takes each
//! update as soon as it comes, and runs on from it to the client's clock. Their records come from there.
//!
//! | File | Job |
//! |---|---|
//! | `interpolation.rs` | the buffer of updates that are yet to be shown |
//! | `prediction.rs` | the hidden simulation, and running it ahead |
//! | `reconciliation.rs` | taking that back to each new state from the server |
//! | `overlay.rs` | putting predicted records in place of the server's, and handing them back |
//! | `platforms.rs` | drawing a predicted rider on an interpolated platform |
//! | `unconfirmed_events.rs` | matching predicted events with the server's |

mod interpolation;
mod overlay;
mod platforms;
mod prediction;
mod reconciliation;
mod unconfirmed_events;

use std::sync::Arc;

use tickwright_core::__replication::{Batch, EarlierReports, Replica};
use tickwright_core::netcode::Smoothing;
use tickwright_core::{Entity, Result, Seat, Simulation};

use self::interpolation::Interpolation;
use self::overlay::Overlay;
use self::platforms::Riders;
use self::prediction::{PredictedState, Predictor};
use self::unconfirmed_events::UnconfirmedEvents;
use super::Joining;
use super::clock_sync::Clock;
use super::unacked::Unacked;
use crate::Codec;
use crate::protocol::{EpochStart, Unreliable};
use crate::replication::{Assembly, Receiver, Shard};
use crate::sharing::Policy;

pub struct StateSync {
    shards: Assembly,
    receiver: Receiver,
    /// The tick of the last update to have come.
    pub latest_tick: Option<u64>,
    interpolation: Interpolation,
    predictor: Option<Predictor>,
    overlay: Overlay,
    pub riders: Riders,
    pub events: UnconfirmedEvents,

    /// Writes into the game's simulation.
    replica: Replica,
    codec: Option<Arc<dyn Codec>>,
    /// In order: the entities that came into view in this frame, and those that left it.
    pub entered_view: Vec<Entity>,
    pub left_view: Vec<Entity>,
    /// What the next write does with the monitors' reports. The game reads them after the frame, so a
    /// frame's first write replaces them, and any later one adds to them.
    earlier_reports: EarlierReports,
}

impl StateSync {
    pub fn new(joining: &Joining, start: &EpochStart, is_seated: bool) -> Result<Self> {
        let policy = Policy::of(&joining.rules);
        let layout = policy.layout(&joining.rules)?;
        let predicts = joining.predicts && is_seated && policy.predicts_any();
        let predictor =
            if predicts { Some(Predictor::new(joining, start, layout.clone())?) } else { None };
        Ok(Self {
            shards: Assembly::default(),
            receiver: Receiver::new(layout.clone(), policy.codec.is_some()),
            latest_tick: None,
            interpolation: Interpolation::new(start.send_every),
            predictor,
            overlay: Overlay::default(),
            riders: Riders::default(),
            events: UnconfirmedEvents::default(),
            replica: Replica::new(layout),
            codec: policy.codec.clone(),
            entered_view: Vec::new(),
            left_view: Vec::new(),
            earlier_reports: EarlierReports::Dropped,
        })
    }

    pub fn begin_frame(&mut self) {
        self.entered_view.clear();
        self.left_view.clear();
        self.earlier_reports = EarlierReports::Dropped;
    }

    /// Moves on what follows real time: the interpolation delay, and the riders' fading.
    pub fn pass_time(&mut self, ticks: f64, faded_share: f64) {
        self.interpolation.playout.adjust_delay(ticks);
        self.riders.fade(faded_share);
    }

    /// By how many ticks the interpolated entities are shown behind the clock.
    pub fn delay_ticks(&self) -> f64 {
        self.interpolation.playout.delay_ticks()
    }

    pub fn rollbacks(&self) -> u64 {
        self.predictor.as_ref().map_or(0, Predictor::rollbacks)
    }

    /// What tells the server which updates and events have come.
    pub fn ack(&self) -> Unreliable<'static> {
        Unreliable::Ack { updates: self.receiver.ack, events_before: self.events.heard_before_tick }
    }

    /// Takes a shard, and gives the update that it completes, if it does and that is still of use.
    pub fn receive_shard(&mut self, shard: Shard<'_>) -> Result<Option<Vec<u8>>> {
        if shard.update <= self.receiver.ack.latest {
            return Ok(None);
        }
        self.shards.add(shard)
    }

    /// Takes an update, unless a later one has come. There is no clock until the first has.
    pub fn receive_update(
        &mut self,
        bytes: &[u8],
        clock: Option<&Clock>,
        unacked: &mut Unacked,
    ) -> Result {
        let Some(update) = self.receiver.read(bytes, self.interpolation.buffered_bytes())? else {
            return Ok(());
        };
        let tick = update.head.tick;
        if let Some(clock) = clock
            && let Some(previous_tick) = self.latest_tick
        {
            self.interpolation.playout.measure_arrival(clock, previous_tick, tick);
        }
        self.latest_tick = Some(tick);
        unacked.acknowledge(update.head.handled, tick);
        self.events.expect_messages(tick, update.head.events);
        if let Some(predictor) = &mut self.predictor {
            predictor.receive(&update);
        }
        self.interpolation.push(update);
        Ok(())
    }

    /// Makes the game's simulation what is to be seen `offset_ticks` after the clock's last whole tick.
    pub fn show(
        &mut self,
        sim: &mut Simulation,
        clock: &Clock,
        offset_ticks: f64,
        unacked: &Unacked,
        seats: &[Seat],
    ) -> Result {
        let is_first = !sim.smoothing_mut().is_interpolating();
        let mut changes = Batch::default();
        let has_new_tick = self.interpolation.take_due(clock, offset_ticks, is_first, |update| {
            self.overlay.add_update(&update, &mut changes);
        });
        // The world as it is now is what the new state is interpolated from.
        let has_new_state = is_first || has_new_tick || !changes.is_empty();
        let earlier_state = if has_new_state { Some(sim.capture()) } else { None };

        let predicted = self.predict(clock, unacked, seats, &mut changes)?;
        let mut teleported = Vec::new();
        if has_new_tick || !changes.is_empty() || sim.tick() != clock.next_tick {
            teleported = self.write(sim, changes, clock.next_tick)?;
        }

        let smoothing = sim.smoothing_mut();
        if let Some(mut earlier_state) = earlier_state {
            earlier_state.set_teleported(teleported);
            smoothing.interpolate_from(earlier_state);
        }
        smoothing
            .set_interpolation_fraction(self.interpolation.playout.fraction(clock, offset_ticks));
        if let Some(predicted) = predicted {
            self.show_predicted(sim, predicted);
        }
        self.events.deliver_before(sim, self.interpolation.playout.shown_tick());
        sim.bus().drain()
    }

    /// Runs the prediction up to the clock, and puts its records among the changes.
    fn predict(
        &mut self,
        clock: &Clock,
        unacked: &Unacked,
        seats: &[Seat],
        changes: &mut Batch,
    ) -> Result<Option<PredictedState>> {
        let Some(predictor) = &mut self.predictor else { return Ok(None) };
        let Some(predicted) = predictor.run_to(unacked, seats, &self.overlay, clock.next_tick)?
        else {
            return Ok(None);
        };
        self.overlay.take_over(&predicted.entities, &self.replica, changes);
        self.overlay.write(&predicted, predictor, self.interpolation.playout.shown_tick(), changes);
        Ok(Some(predicted))
    }

    /// Tells the game's simulation how to draw what is predicted, and lets its subscribers hear of it.
    fn show_predicted(&mut self, sim: &mut Simulation, predicted: PredictedState) {
        self.riders.set_platforms(predicted.platforms);
        let smoothing = sim.smoothing_mut();
        smoothing.set_predicted(self.overlay.entities().collect(), predicted.before_last_tick);
        if let Some(correction) = predicted.correction {
            smoothing.add_correction(correction);
        }
        self.events.predict(sim, predicted.events);
    }

    /// Shows the last state to have come, as it came, with nothing predicted.
    pub fn finish(&mut self, sim: &mut Simulation) -> Result {
        let Some(latest_tick) = self.latest_tick else { return Ok(()) };
        let mut changes = Batch::default();
        self.interpolation.take_all(latest_tick, |update| {
            self.overlay.add_update(&update, &mut changes);
        });
        self.overlay.hand_all_back(&mut changes);
        self.riders = Riders::default();
        *sim.smoothing_mut() = Smoothing::default();
        self.write(sim, changes, latest_tick)?;
        self.events.finish(sim);
        sim.bus().drain()
    }

    /// Writes changes into the game's simulation, which is then at `tick`. It gives the entities that have
    /// teleported.
    fn write(
        &mut self,
        sim: &mut Simulation,
        mut changes: Batch,
        tick: u64,
    ) -> Result<Vec<Entity>> {
        if let Some(codec) = &self.codec {
            // With a game's own codec, the whole state is one record.
            if let Some(state) = changes.take_records().next() {
                codec.decode(self.interpolation.playout.shown_tick(), &state, sim.world_mut())?;
            }
        }
        let written = self.replica.write(sim, changes)?;
        self.entered_view.extend(written.entered_view);
        self.entered_view.sort();
        self.left_view.extend(written.left_view);
        self.left_view.sort();
        Replica::commit(sim, tick, self.earlier_reports)?;
        self.earlier_reports = EarlierReports::Kept;
        Ok(written.jumped)
    }
}

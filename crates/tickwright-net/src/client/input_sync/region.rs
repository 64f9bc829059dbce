//! Input sync with a region of prediction: pacing the confirmed ticks, and drawing a world that is at two times.
//!
//! The world that the game sees is the last confirmed tick, with the region run on to the clock. What is
//! outside the region moves only when a confirmed tick is run. Those come unevenly, so they wait in their
//! queue and are played out by the clock, as state sync's updates are. That also spreads their cost evenly
//! over the frames. The outside is then drawn between the last two confirmed states.
//!
//! An entity that crosses the region's edge goes from the one time to the other, and is eased across.

use std::collections::BTreeSet;

use tickwright_core::netcode::{Capture, Correction};
use tickwright_core::{Entity, Result, Seat, Simulation, math};

use crate::Ownership;
use crate::client::clock_sync::Clock;
use crate::client::playout::Playout;
use crate::client::selection::Selection;

/// The longest that one of the server's ticks is held back, however uneven the connection has been.
const MOST_HELD_SECONDS: f64 = 0.25;
/// A crossing takes so many times as long as the region is ahead. The entity's speed is then a third out.
const CROSSING_SLOWNESS: f64 = 3.0;
/// Only so many of the latest spawns are eased out of the region.
const MOST_EASED_SPAWNS: usize = 256;

pub struct PredictedRegion {
    selection: Selection,
    playout: Playout,
    /// The world after the last confirmed tick.
    confirmed: Confirmed,
    /// The entities that have teleported in the confirmed ticks since that.
    teleported: Vec<Entity>,
    /// What was last drawn as predicted, unless nothing was or crossings are not eased.
    shown: Option<Shown>,
    /// The simulation's tick then. It is none if confirmed ticks have run since.
    shown_tick: Option<u64>,
    eases_crossings: bool,
}

#[derive(Clone)]
struct Confirmed {
    world: Capture,
    /// A number from here on may be another entity's in another prediction.
    next_entity: Entity,
}

struct Shown {
    entities: BTreeSet<Entity>,
    predicted: Capture,
    /// What it was predicted from.
    base: Confirmed,
    /// The entities that have teleported in confirmed ticks since, whose jump is no crossing.
    teleported: Vec<Entity>,
}

impl Confirmed {
    fn of(sim: &mut Simulation) -> Self {
        Self { world: sim.capture(), next_entity: sim.world().next_entity() }
    }
}

/// Pacing.
impl PredictedRegion {
    /// For a simulation that is at a confirmed tick.
    pub fn new(sim: &mut Simulation, eases_crossings: bool) -> Self {
        let mut playout = Playout::new(1);
        playout.jump_to(sim.tick());
        let confirmed = Confirmed::of(sim);
        sim.smoothing_mut().interpolate_between(confirmed.world.clone(), confirmed.world.clone());
        Self {
            selection: Selection::new(&sim.rules()),
            playout,
            confirmed,
            teleported: Vec::new(),
            shown: None,
            shown_tick: None,
            eases_crossings,
        }
    }

    /// Takes note that the server's ticks, which had come up to `previous_tick`, have now come up to `tick`.
    pub fn measure_arrival(&mut self, clock: &Clock, previous_tick: u64, tick: u64) {
        self.playout.measure_arrival(clock, previous_tick, tick);
    }

    /// Moves on what follows real time: the delay, and the easing of crossings.
    pub fn pass_time(&mut self, sim: &mut Simulation, clock: &Clock, seconds: f64) {
        self.playout.adjust_delay(clock.ticks_in(seconds));
        let lead_ticks = sim.tick().saturating_sub(self.playout.shown_tick()).max(1);
        let lead_seconds = lead_ticks as f64 * sim.rate().tick_seconds();
        sim.smoothing_mut().fade_handovers(seconds / (CROSSING_SLOWNESS * lead_seconds));
    }

    /// How many of the ticks that have come should be confirmed by now. With no time to draw at, that is as
    /// few as may be, since each costs a new prediction.
    pub fn due_ticks(&self, clock: &Clock, drawn: Option<DrawnTime>, received_ticks: u64) -> u64 {
        if clock.is_stopped() {
            return received_ticks;
        }
        let most_held_ticks = clock.ticks_in(MOST_HELD_SECONDS) as u64 + 2;
        let overdue_ticks = received_ticks.saturating_sub(most_held_ticks);
        let Some(drawn) = drawn else { return overdue_ticks };
        self.playout.due_tick(clock, self.offset_ticks(drawn)).max(overdue_ticks)
    }

    /// What is confirmed is never drawn ahead of what is predicted, so a long input delay holds it back too.
    fn offset_ticks(&self, drawn: DrawnTime) -> f64 {
        let excess_ticks = drawn.input_delay_ticks as f64 - self.playout.delay_ticks();
        drawn.offset_ticks - math::max(excess_ticks, 0.0)
    }
}

/// The time that a frame is drawn at.
#[derive(Clone, Copy)]
pub struct DrawnTime {
    /// From the clock's last whole tick.
    pub offset_ticks: f64,
    pub input_delay_ticks: u64,
}

/// Predicting and drawing.
impl PredictedRegion {
    /// Takes note of a confirmed tick that has just run.
    pub fn note_confirmed_tick(&mut self, sim: &Simulation) {
        self.teleported.extend(sim.teleported());
    }

    /// Takes the world, in which confirmed ticks have just run, as the state to draw the outside towards.
    pub fn take_confirmed_state(&mut self, sim: &mut Simulation) {
        let mut earlier = std::mem::replace(&mut self.confirmed, Confirmed::of(sim)).world;
        if let Some(shown) = &mut self.shown {
            shown.teleported.extend(&self.teleported);
        }
        earlier.set_teleported(std::mem::take(&mut self.teleported));
        sim.smoothing_mut().interpolate_between(earlier, self.confirmed.world.clone());
        self.playout.move_to(sim.tick());
        self.shown_tick = None;
    }

    /// Begins to predict the region for so many ticks, from the last confirmed one.
    pub fn begin_prediction(&mut self, sim: &mut Simulation, seats: &[Seat], ticks: u64) -> Result {
        let world = sim.world();
        let mut named = self.selection.policy.all_predicted(world, seats);
        named.extend(seats.iter().flat_map(|seat| world.entities_of(*seat)));
        let simulated = self.selection.choose(sim, seats, &named, ticks);
        sim.begin_prediction(simulated)
    }

    /// Tells the simulation how to draw the world as it now is.
    pub fn show(&mut self, sim: &mut Simulation, clock: &Clock, drawn: Option<DrawnTime>) {
        let fraction = drawn.map(|drawn| self.playout.fraction(clock, self.offset_ticks(drawn)));
        sim.smoothing_mut().set_interpolation_fraction(fraction.unwrap_or(1.0));
        if self.shown_tick == Some(sim.tick()) {
            return;
        }
        let entities = sim.world().simulated().map(BTreeSet::from_iter);
        sim.smoothing_mut().set_predicted(entities.clone().unwrap_or_default(), None);
        if drawn.is_none() {
            return;
        }
        self.shown_tick = Some(sim.tick());
        let before = self.shown.take();
        let Some(entities) = entities.filter(|_| self.eases_crossings) else { return };
        let base = self.confirmed.clone();
        let now = Shown { entities, predicted: sim.capture(), base, teleported: Vec::new() };
        if let Some(before) = before {
            ease_crossings(sim, &before, &now);
        }
        self.shown = Some(now);
    }
}

/// Hides the jumps of the entities that are predicted in only one of two frames.
fn ease_crossings(sim: &mut Simulation, before: &Shown, now: &Shown) {
    let first_new = before.base.next_entity;
    let can_cross = |entity: &&Entity| **entity < first_new && !before.teleported.contains(entity);

    let entered = now.entities.difference(&before.entities).filter(can_cross).copied().collect();
    ease(sim, &entered, &now.base.world, &now.predicted);
    let left = before.entities.difference(&now.entities).filter(can_cross).copied().collect();
    ease(sim, &left, &before.predicted, &before.base.world);

    // A spawn is simulated wherever it is, for as long as it is only predicted.
    let numbers = (first_new.number()..now.base.next_entity.number()).rev();
    let spawned = numbers.take(MOST_EASED_SPAWNS).map(Entity::from_number);
    let spawned_outside = spawned.filter(|entity| !now.entities.contains(entity)).collect();
    ease(sim, &spawned_outside, &before.predicted, &now.base.world);
}

/// Has some entities drawn from where one capture has them, on their way to where another does.
fn ease(sim: &mut Simulation, entities: &BTreeSet<Entity>, from: &Capture, to: &Capture) {
    if !entities.is_empty() {
        let [from, to] = [from, to].map(|capture| capture.only(sim.world(), entities));
        sim.smoothing_mut().add_handover(entities, Correction::new(from, to));
    }
}

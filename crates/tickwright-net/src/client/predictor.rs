//! Prediction in state sync: a second simulation, which is the server's latest state run on with the
//! client's own commands and inputs.

use std::collections::BTreeSet;
use std::sync::Arc;

use tickwright_core::__net::{
    self, Batch, Correction, EarlierReports, Header, Key, Layout, Queued, Record, Replica, Still,
    Written,
};
use tickwright_core::math::Transform;
use tickwright_core::{Entity, Result, Seat, Simulation};

use super::outbox::{self, Outbox};
use super::riders::Platform;
use crate::replication::Update;
use crate::sharing::Policy;

pub struct Predictor {
    sim: Simulation,
    replica: Replica,
    layout: Layout,
    policy: Arc<Policy>,
    round: u32,
    window: u32,
    fades: bool,
    /// The server's tick that it is run on from, and what has changed on the server since.
    base: Option<u64>,
    changes: Batch,
    latest: u64,
    /// The furthest that it has been run. Only a tick's first run is heard.
    furthest: u64,
    is_stuck: bool,
    /// What it predicted at the base.
    at_base: BTreeSet<Entity>,
    pub rollbacks: u64,
}

/// What has come of predicting.
pub struct Forecast {
    /// What is predicted at the base or now, and the world before the last tick.
    pub entities: BTreeSet<Entity>,
    pub previous: Still,
    pub correction: Option<Correction>,
    /// The new events of those entities, each with its tick.
    pub events: Vec<(u64, Queued)>,
    /// What the server's state came to, if there was a new one.
    pub written: Written,
    /// Those entities that ride on one that is not predicted.
    pub riders: Vec<(Entity, Platform)>,
}

impl Predictor {
    pub fn new(mut sim: Simulation, layout: Layout, round: u32, window: u32, fades: bool) -> Self {
        __net::take_events(&mut sim);
        let (policy, replica) = (Policy::of(&sim.rules()), Replica::new(layout.clone()));
        Self {
            sim,
            replica,
            layout,
            policy,
            round,
            window,
            fades,
            base: None,
            changes: Batch::default(),
            latest: 0,
            furthest: 0,
            is_stuck: false,
            at_base: BTreeSet::new(),
            rollbacks: 0,
        }
    }

    /// Takes note of a state from the server.
    pub fn receive(&mut self, update: &Update) {
        update.add_to(&mut self.changes);
        self.latest = update.head.tick;
    }

    /// An entity as it is predicted to be, if it is predicted to be at all.
    pub fn record(&self, entity: Entity) -> Option<Record> {
        let (world, mut bytes) = (self.sim.world(), Vec::new());
        world.contains(entity).then(|| {
            let header = Header { is_owner: true, jumps: 0 };
            self.layout.read(world, Key::Entity(entity), header, &mut |_| true, &mut bytes);
            bytes[..].into()
        })
    }

    /// Runs to as near a boundary as the window allows, unless there is nothing new to show.
    pub fn run_to(
        &mut self,
        outbox: &Outbox,
        seats: &[Seat],
        goal: u64,
    ) -> Result<Option<Forecast>> {
        let shown = self.sim.tick();
        let goal = goal.clamp(self.latest, self.latest.saturating_add(self.window.into()));
        let is_news = self.base != Some(self.latest) || !self.changes.records.is_empty();
        if !is_news && (goal <= shown || self.is_stuck) {
            return Ok(None);
        }
        let mut wrong =
            (is_news && self.fades && self.base.is_some()).then(|| Still::of(&mut self.sim));
        let written = if is_news { self.rebase(outbox, seats)? } else { Written::default() };
        if let Some(wrong) = &mut wrong {
            wrong.jumped.clone_from(&written.jumped);
        }
        let (mut previous, mut correction, mut events) = (None, None, Vec::new());
        loop {
            let tick = self.sim.tick();
            if let Some(wrong) = wrong.take_if(|_| tick == shown) {
                correction =
                    Some(Correction { wrong, right: Still::of(&mut self.sim), weight: 1.0 });
            }
            if tick >= goal || self.is_stuck {
                break;
            }
            previous = (tick + 1 == goal).then(|| Still::of(&mut self.sim));
            let orders = outbox.orders_at(self.round, tick, tick == self.latest);
            let journal =
                outbox::predicted(self.sim.world(), orders, outbox.inputs_at(tick).to_vec());
            // The rules may well fail on a world with parts missing. That only ends the prediction.
            self.is_stuck = __net::run_journal(&mut self.sim, &journal).is_err();
            let emitted = __net::take_events(&mut self.sim).into_iter();
            events.extend(emitted.filter(|_| tick >= self.furthest).map(|event| (tick, event)));
        }
        self.furthest = self.furthest.max(self.sim.tick());

        let mut previous = previous.unwrap_or_else(|| Still::of(&mut self.sim));
        previous.jumped = __net::teleported(&self.sim).to_vec();
        let entities = &self.predicted(seats) | &self.at_base;
        events.retain(|(_, event)| {
            [event.sender, event.target].iter().flatten().any(|end| entities.contains(end))
        });
        let rider = |own: &Entity| Some((*own, self.late_platform_of(*own, &entities)?));
        let riders = entities.iter().filter_map(rider).collect();
        Ok(Some(Forecast { entities, previous, correction, events, written, riders }))
    }

    /// The first thing under a rider that is not predicted, and so is drawn late. For a deck that is
    /// part of a ship, it is the ship that moves.
    fn late_platform_of(
        &mut self,
        rider: Entity,
        predicted: &BTreeSet<Entity>,
    ) -> Option<Platform> {
        let mut entity = rider;
        // A game's own rule for platforms may go round in a circle.
        for _ in 0..predicted.len() {
            let deck = __net::platform_of(&mut self.sim, entity)?;
            let world = self.sim.world();
            let lineage = world.lineage(deck);
            entity = lineage.filter(|own| world.get::<Transform>(*own).is_some()).last()?;
            if !predicted.contains(&entity) {
                return Some(Platform { entity, predicted: *world.get::<Transform>(entity)? });
            }
        }
        None
    }

    /// Goes back to the server's state.
    fn rebase(&mut self, outbox: &Outbox, seats: &[Seat]) -> Result<Written> {
        if let Some(base) = self.base.replace(self.latest) {
            self.rollbacks += u64::from(self.sim.tick() > base);
            self.sim.rewind_to(base)?;
        }
        let written = self.replica.write(&mut self.sim, std::mem::take(&mut self.changes))?;
        let inputs =
            outbox.last_inputs.iter().map(|(seat, input)| (*seat, input.clone())).collect();
        __net::rebase(&mut self.sim, self.latest, Some(&inputs), EarlierReports::Dropped)?;
        self.at_base = self.predicted(seats);
        self.is_stuck = false;
        Ok(written)
    }

    fn predicted(&self, seats: &[Seat]) -> BTreeSet<Entity> {
        let world = self.sim.world();
        world.entities().filter(|entity| self.policy.predicts(world, seats, *entity)).collect()
    }
}

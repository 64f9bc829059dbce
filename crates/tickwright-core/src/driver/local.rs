//! The driver for play on one machine.

use std::collections::BTreeMap;

use super::{Controls, Driver, Feed};
use crate::{Occupant, Result, Seat, Simulation};

/// The driver for play on one machine, which may feed any number of seats.
///
/// When several send commands for one tick, which seat's come first is drawn by lot.
#[derive(Default)]
pub struct Local {
    feeds: BTreeMap<Seat, Assigned>,
    fed_at: Option<Boundary>,
}

/// One boundary between ticks, told apart from the same tick of another world or after a rewind.
#[derive(Clone, Copy, PartialEq)]
struct Boundary {
    world: u64,
    rewinds: u64,
    tick: u64,
}

struct Assigned {
    feed: Box<dyn Feed>,
    /// With none, it joins as a person, and takes over a seat as whatever was there.
    occupant: Option<Occupant>,
}

impl Local {
    /// A driver that feeds no seat.
    pub fn new() -> Self {
        Self::default()
    }

    /// Has `feed` play a seat from now on, and returns what played it before.
    pub fn assign(&mut self, seat: Seat, feed: impl Feed + 'static) -> Option<Box<dyn Feed>> {
        let assigned = Assigned { feed: Box::new(feed), occupant: None };
        self.feeds.insert(seat, assigned).map(|old| old.feed)
    }

    /// The same, and tells the rules what [sort of player](crate::World::occupant) it is.
    pub fn assign_as(
        &mut self,
        seat: Seat,
        occupant: Occupant,
        feed: impl Feed + 'static,
    ) -> Option<Box<dyn Feed>> {
        let assigned = Assigned { feed: Box::new(feed), occupant: Some(occupant) };
        self.feeds.insert(seat, assigned).map(|old| old.feed)
    }

    /// Stops feeding a seat, and returns what played it.
    pub fn release(&mut self, seat: Seat) -> Option<Box<dyn Feed>> {
        self.feeds.remove(&seat).map(|old| old.feed)
    }

    /// Runs a count of ticks, feeding the seats before each, and returns the ticks run.
    pub fn run_ticks(&mut self, simulation: &mut Simulation, count: u64) -> Result<u64> {
        if self.feeds.is_empty() {
            return simulation.run_ticks(count);
        }
        let mut ran = 0;
        while ran < count && !simulation.is_over() {
            ran += self.step(simulation, count - ran)?;
        }
        Ok(ran)
    }

    /// Feeds the seats and takes one step: it runs one tick, or skips as many as are idle, up to
    /// `most`. It returns how many that was.
    pub fn step(&mut self, simulation: &mut Simulation, most: u64) -> Result<u64> {
        if most == 0 || simulation.is_over() {
            return Ok(0);
        }
        // A tick that failed and was resumed still has what it was fed.
        let now = Boundary {
            world: simulation.world().identity,
            rewinds: simulation.metrics().rewinds,
            tick: simulation.tick(),
        };
        if self.fed_at != Some(now) {
            self.feed(simulation)?;
            self.fed_at = Some(now);
        }
        let idles = self.feeds.values().map(|assigned| assigned.feed.idle(simulation.world()));
        let skippable = match idles.min() {
            Some(idle) => idle.ticks_from(simulation.tick()).clamp(1, most),
            None => most,
        };
        simulation.step(skippable)
    }

    pub(crate) fn feed(&mut self, simulation: &mut Simulation) -> Result {
        simulation.check_running()?;
        let first_fed = simulation.count_commands();
        for (&seat, Assigned { feed, occupant }) in &mut self.feeds {
            // A save may have had another sort of player here, or one who was away.
            simulation.queue_all(simulation.world().changes_for_seat(seat, *occupant, false));
            let occupant = occupant.unwrap_or_default();
            feed.feed(&mut Controls::new(simulation, seat).played_by(occupant))?;
        }
        simulation.break_ties_from(first_fed);
        Ok(())
    }
}

impl Driver for Local {
    fn advance(&mut self, simulation: &mut Simulation, seconds: f64) -> Result<u64> {
        let due = simulation.accumulate(seconds)?;
        if simulation.warp() > 1.0 {
            return simulation.run_within_budget(due, |sim, most| self.step(sim, most));
        }
        self.run_ticks(simulation, due)
    }

    /// The seats that it feeds, but for those that were assigned to bots.
    fn local_seats(&self) -> Vec<Seat> {
        let is_person =
            |assigned: &Assigned| assigned.occupant.unwrap_or_default() == Occupant::Person;
        self.feeds
            .iter()
            .filter(|(_, assigned)| is_person(assigned))
            .map(|(seat, _)| *seat)
            .collect()
    }
}

//! What moves a simulation on, and what feeds its seats.

use std::collections::BTreeMap;

use crate::{Blend, Derivation, Entity, Idle, Occupant, Result, Seat, Simulation, State, World};

/// Decides which ticks a simulation runs as time passes, and with what from outside: local play, a
/// replay, a host or a network client.
pub trait Driver {
    /// Moves the simulation on by elapsed seconds, and returns the ticks run.
    fn advance(&mut self, simulation: &mut Simulation, seconds: f64) -> Result<u64>;

    /// Is told how fast its caller would have time pass, and gives what to multiply the seconds by.
    /// One that shares a clock with other machines needs real seconds, and so gives 1.
    fn scale_time(&mut self, scale: f64) -> f64 {
        scale
    }

    /// Is called in place of [`advance`](Self::advance) while its caller is paused, with real seconds.
    /// One that has connections keeps them alive here.
    fn wait(&mut self, _simulation: &mut Simulation, _seconds: f64) -> Result {
        Ok(())
    }
}

/// What plays a seat: a device or a bot. A function that takes [`Controls`] is one.
///
/// It is outside the simulation, so it may keep what it likes. Only what it sends is recorded.
pub trait Feed: Send {
    /// Called before each tick, and before each skip of idle ones.
    fn feed(&mut self, controls: &mut Controls<'_>) -> Result;

    /// How long it has nothing to do while the world stays as it is, so that ticks can be skipped. It
    /// is asked after each [`feed`](Self::feed), and may be fed sooner than it says.
    fn idle(&self, _: &World) -> Idle {
        Idle::No
    }
}

impl<F: FnMut(&mut Controls<'_>) -> Result + Send> Feed for F {
    fn feed(&mut self, controls: &mut Controls<'_>) -> Result {
        self(controls)
    }
}

impl Feed for Box<dyn Feed> {
    fn feed(&mut self, controls: &mut Controls<'_>) -> Result {
        (**self).feed(controls)
    }

    fn idle(&self, world: &World) -> Idle {
        (**self).idle(world)
    }
}

/// All that a player can do: look at the world, and act for one seat in the next tick.
pub struct Controls<'a> {
    simulation: &'a mut Simulation,
    seat: Seat,
    occupant: Occupant,
}

impl<'a> Controls<'a> {
    /// The controls of a seat, for a [`Driver`] to give its feed.
    pub fn new(simulation: &'a mut Simulation, seat: Seat) -> Self {
        Self { simulation, seat, occupant: Occupant::Person }
    }

    /// Says what sort of player [joins](Self::join) through them. The default is a person.
    #[must_use]
    pub fn played_by(self, occupant: Occupant) -> Self {
        Self { occupant, ..self }
    }

    /// The seat.
    pub fn seat(&self) -> Seat {
        self.seat
    }

    /// The world.
    pub fn world(&self) -> &World {
        self.simulation.world()
    }

    /// A component as it is drawn. See [`Simulation::blended`].
    pub fn blended<T: State + Blend>(&self, entity: Entity) -> Option<T> {
        self.simulation.blended(entity)
    }

    /// See [`Simulation::derived`].
    pub fn derived<D: Derivation>(&mut self) -> Result<&D> {
        self.simulation.derived()
    }

    /// See [`Simulation::join`].
    pub fn join(&mut self, data: impl State) -> Result {
        self.simulation.join_as(self.seat, self.occupant, data)
    }

    /// See [`Simulation::send`].
    pub fn send(&mut self, command: impl State) -> Result {
        self.simulation.send(self.seat, command)
    }

    /// See [`Simulation::set_input`].
    pub fn set_input(&mut self, input: impl State) -> Result {
        self.simulation.set_input(self.seat, input)
    }
}

/// The driver for play on one machine, which may feed any number of seats.
///
/// When several send commands for one tick, which seat's come first is drawn by lot.
#[derive(Default)]
pub struct Local {
    feeds: BTreeMap<Seat, Assigned>,
    /// When it last fed them: the world, its count of rewinds, and the tick.
    fed_at: Option<[u64; 3]>,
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

    /// The same, and tells the rules what [sort of player](World::occupant) it is.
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
        let now = [simulation.world().identity, simulation.metrics().rewinds, simulation.tick()];
        if self.fed_at != Some(now) {
            self.feed(simulation)?;
            self.fed_at = Some(now);
        }
        let idle = self.feeds.values().map(|own| own.feed.idle(simulation.world())).min();
        simulation.step(idle.map_or(most, |idle| idle.ticks_from(simulation.tick()).clamp(1, most)))
    }

    pub(crate) fn feed(&mut self, simulation: &mut Simulation) -> Result {
        simulation.check_running()?;
        let first_fed = simulation.count_commands();
        for (&seat, Assigned { feed, occupant }) in &mut self.feeds {
            // A save may have had another sort of player here, or one who was away.
            simulation.queue_all(simulation.world().changes_for_seat(seat, *occupant, false));
            feed.feed(&mut Controls { simulation, seat, occupant: occupant.unwrap_or_default() })?;
        }
        simulation.break_ties_from(first_fed);
        Ok(())
    }
}

impl Driver for Local {
    fn advance(&mut self, simulation: &mut Simulation, seconds: f64) -> Result<u64> {
        let due = simulation.accumulate(seconds)?;
        match simulation.warp() > 1.0 {
            true => simulation.run_within_budget(due, |sim, most| self.step(sim, most)),
            false => self.run_ticks(simulation, due),
        }
    }
}

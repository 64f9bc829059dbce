//! What a feed sees and acts through.

use crate::{Blend, Derivation, Entity, Occupant, Result, Seat, Simulation, State, World};

/// All that a player can do: look at the world, and act for one seat in the next tick.
pub struct Controls<'a> {
    simulation: &'a mut Simulation,
    seat: Seat,
    occupant: Occupant,
}

impl<'a> Controls<'a> {
    /// The controls of a seat, for a [`Driver`](crate::Driver) to give its feed.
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

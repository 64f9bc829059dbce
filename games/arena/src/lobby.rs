//! Waiting for a player, and counting down.

use tickwright::prelude::*;

use crate::score::Playing;

/// The seconds that a person has to find their bearings.
pub const COUNTDOWN: f32 = 5.0;

/// When play begins. Until then runners can only look around.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
pub enum KickOff {
    /// There are only bots that fill seats.
    Waiting,
    /// In the tick with this number.
    At(u64),
}

impl KickOff {
    /// Whether play has begun.
    pub fn has_come(self, tick: Tick) -> bool {
        matches!(self, Self::At(start) if tick.number() >= start)
    }

    /// The seconds since play began, which are negative in the countdown.
    pub fn seconds_since(self, tick: Tick) -> Option<f64> {
        let Self::At(start) = self else { return None };
        Some((tick.number() as f64 - start as f64) * tick.rate().tick_seconds())
    }
}

/// The first phase, which lasts until a person or a test bot has a seat.
#[derive(State, Clone)]
pub struct Lobby;

impl Phase for Lobby {
    fn tick(&mut self, world: &mut World) -> Result<Next> {
        if world.players().next().is_none() {
            world.insert_resource(KickOff::Waiting)?;
            return Ok(Next::stay());
        }
        let tick = world.tick();
        let start =
            if people(world).next().is_some() { tick.after(COUNTDOWN) } else { tick.number() };
        world.insert_resource(KickOff::At(start))?;
        Ok(Next::replace(Playing))
    }
}

/// The seats that people have.
pub fn people(world: &World) -> impl Iterator<Item = Seat> {
    world.seats().filter(|seat| world.occupant(*seat) == Some(Occupant::Person))
}

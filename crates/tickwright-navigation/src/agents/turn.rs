//! The ticks in which agents steer.

use tickwright_core::{Error, ErrorKind, Result, State, World};

/// Agents steer once in so many ticks. It is a constant, so that rules with another are not taken for the same.
#[derive(State, Clone, Copy)]
#[state(name = "tickwright::AgentTurn")]
pub struct TurnLength(pub u32);

/// A tick in which agents steer, with those after it in which they keep their velocities.
#[derive(Clone, Copy)]
pub struct Turn {
    /// How many there have been before it.
    pub number: u64,
    /// How many ticks it has.
    pub ticks: u32,
    /// How long it lasts.
    pub seconds: f64,
    /// How long each of its ticks does.
    pub tick_seconds: f64,
    /// Whether the world is at its first tick.
    pub is_beginning: bool,
}

impl Turn {
    /// The one that the world's tick is in.
    pub fn of(world: &World) -> Result<Self> {
        let TurnLength(ticks) = *world.constant()?;
        if ticks == 0 {
            let message = "`tickwright::AgentTurn` is 0; agents steer once in so many ticks, so it has to be 1 or more";
            return Err(Error::new(ErrorKind::Argument, message));
        }
        let tick = world.tick();
        let tick_seconds = f64::from(tick.seconds());
        Ok(Self {
            number: tick.number() / u64::from(ticks),
            ticks,
            seconds: tick_seconds * f64::from(ticks),
            tick_seconds,
            is_beginning: tick.number().is_multiple_of(ticks.into()),
        })
    }
}

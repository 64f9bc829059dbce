//! The three ways of moving, as state. An entity has one of these components.

use tickwright_core::math::{DQuat, DVec3};
use tickwright_core::{Entity, Result, State, World};

use crate::places::{Kinematics, turned};
use crate::surroundings::Surroundings;
use crate::{Address, Clock, Conic, Motion, ReferenceFrame, Site};

/// It is integrated.
#[derive(State, Clone, Copy, Debug, PartialEq)]
#[state(name = "space::Flying")]
pub struct Flying {
    pub sphere: ReferenceFrame,
    /// The boundary that the state is of. A client may be showing a later one.
    pub tick: u64,
    pub state: Kinematics,
    /// What the last tick added to its velocity, from which all of that tick follows.
    pub kick: DVec3,
}

/// Its state is a function of the tick.
#[derive(State, Clone, Copy, Debug, PartialEq)]
#[state(name = "space::Rails")]
pub struct Rails {
    pub sphere: ReferenceFrame,
    pub epoch: u64,
    pub state: Kinematics,
}

/// It is still, in the frame that turns with a body.
#[derive(State, Clone, Copy, Debug, PartialEq)]
#[state(name = "space::Landed")]
pub struct Landed {
    pub body: Address,
    pub position: DVec3,
    pub rotation: DQuat,
}

/// On one that has landed: it leaves the ground in the next tick.
#[derive(State, Clone)]
#[state(name = "space::Leaving")]
pub struct Leaving;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Course {
    Flying(Flying),
    Rails(Rails),
    Landed(Landed),
}

impl Flying {
    pub fn new(sphere: ReferenceFrame, tick: u64, state: Kinematics) -> Self {
        Self { sphere, tick, state, kick: DVec3::ZERO }
    }

    fn after(&self, ticks: f64, tick_seconds: f64) -> Kinematics {
        let (Kinematics { position, velocity, rotation, spin }, seconds) =
            (self.state, ticks * tick_seconds);
        Kinematics {
            position: position + (velocity + self.kick * (ticks / 2.0)) * seconds,
            velocity: velocity + self.kick * ticks,
            rotation: turned(rotation, spin * seconds),
            spin,
        }
    }
}

impl Rails {
    pub fn conic(&self, gravity: f64) -> Conic {
        Conic::through(gravity, self.state.position, self.state.velocity)
    }

    pub fn seconds_to(&self, clock: Clock, tick: u64, fraction: f64) -> f64 {
        (Clock::ticks_between(self.epoch, tick) + fraction) * clock.tick_seconds()
    }

    pub fn after(&self, conic: &Conic, seconds: f64) -> Kinematics {
        let ((position, velocity), Kinematics { rotation, spin, .. }) =
            (conic.at(seconds), self.state);
        Kinematics { position, velocity, rotation: turned(rotation, spin * seconds), spin }
    }
}

impl Landed {
    pub fn site(&self) -> Site {
        Site::under(self.body, self.position)
    }
}

impl Course {
    pub fn of(world: &World, entity: Entity) -> Option<Self> {
        (world.get(entity).copied().map(Self::Rails))
            .or_else(|| world.get(entity).copied().map(Self::Flying))
            .or_else(|| world.get(entity).copied().map(Self::Landed))
    }

    /// Makes it an entity's, in place of any other.
    pub fn store(self, world: &mut World, entity: Entity) -> Result {
        match (Self::of(world, entity), self) {
            (Some(Self::Flying(_)), Self::Rails(_) | Self::Landed(_)) => {
                world.remove::<Flying>(entity)?
            }
            (Some(Self::Rails(_)), Self::Flying(_) | Self::Landed(_)) => {
                world.remove::<Rails>(entity)?
            }
            (Some(Self::Landed(_)), Self::Flying(_) | Self::Rails(_)) => {
                world.remove::<Leaving>(entity)? | world.remove::<Landed>(entity)?
            }
            _ => false,
        };
        match self {
            Self::Flying(own) => world.insert(entity, own),
            Self::Rails(own) => world.insert(entity, own),
            Self::Landed(own) => world.insert(entity, own),
        }
    }

    /// The frame that its state is in.
    pub fn frame(&self) -> ReferenceFrame {
        match self {
            Self::Flying(Flying { sphere, .. }) | Self::Rails(Rails { sphere, .. }) => *sphere,
            Self::Landed(landed) => ReferenceFrame::fixed_to(landed.body),
        }
    }

    pub fn motion(&self, around: &Surroundings, tick: u64, fraction: f64) -> Result<Motion> {
        let state = match self {
            Self::Flying(own) => own.after(
                Clock::ticks_between(own.tick, tick) + fraction,
                around.clock.tick_seconds(),
            ),
            Self::Rails(own) => {
                let conic = own.conic(around.galaxy.sphere(own.sphere)?.gravitational_parameter());
                own.after(&conic, own.seconds_to(around.clock, tick, fraction))
            }
            Self::Landed(own) => Kinematics::still(own.position, own.rotation),
        };
        Ok(state.within(self.frame()))
    }
}

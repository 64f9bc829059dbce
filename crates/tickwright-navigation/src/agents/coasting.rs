//! The ticks in which nobody steers. They are most of a horde's, so they read only what a step needs.

use tickwright_core::math::{DVec3, Vec3};
use tickwright_core::{Entity, Inanimate, Result, World};

use super::agent::{Agent, Route, Stride};
use super::ground::Ground;
use super::roster::Roster;
use super::turn::Turn;
use super::walker::{self, Outcome, Walker};
use super::{routes, stepping};

/// All that such a tick has to write.
#[derive(Default)]
pub struct Moves {
    steps: Vec<Step>,
    /// Of those that are on a link.
    flights: Vec<Outcome>,
}

struct Step {
    entity: Entity,
    /// In the world.
    place: DVec3,
}

impl Moves {
    pub fn of<G: Ground>(world: &World, turn: Turn, roster: &Roster, ground: &G) -> Result<Self> {
        let mut moves =
            Self { steps: Vec::with_capacity(roster.awake().len()), flights: Vec::new() };
        for entity in roster.awake() {
            if !world.is_simulated(entity) || world.get::<Inanimate>(entity).is_some() {
                continue;
            }
            if G::HAS_HEIGHT && world.get::<Route>(entity).is_some_and(Route::is_jumping) {
                let mut walker = Walker::read(world, ground, entity)?;
                routes::fly(&mut walker, turn.tick_seconds);
                moves.flights.extend(walker.into_outcome());
            } else if let Some(place) = next_place(world, turn, ground, entity)? {
                moves.steps.push(Step { entity, place });
            }
        }
        Ok(moves)
    }

    pub fn write(self, world: &mut World) -> Result {
        for Step { entity, place } in self.steps {
            walker::put_at(world, entity, place);
        }
        self.flights.into_iter().try_for_each(|flight| flight.write(world))
    }
}

/// Where an agent's velocity takes it in one tick, if that is anywhere.
#[inline]
fn next_place<G: Ground>(
    world: &World,
    turn: Turn,
    ground: &G,
    entity: Entity,
) -> Result<Option<DVec3>> {
    let agent = world.require::<Agent>(entity)?;
    let velocity = world.get::<Stride>(entity).map_or(Vec3::ZERO, Stride::velocity);
    if velocity == Vec3::ZERO || !agent.is_moved {
        return Ok(None);
    }
    let place = walker::place_of(world, entity)?;
    let Ok(start) = ground.locate_agent(place - Walker::<G>::lift(agent), agent.radius.into())
    else {
        return Ok(None);
    };
    let feet = stepping::after_one_tick(turn, ground, &start, velocity);
    let next = stepping::place_on(ground, agent, place, feet);
    Ok((next != place && next.is_finite()).then_some(next))
}

//! The ticks in which nobody steers. They are most of a horde's, so they read only what a step needs.

use tickwright_core::math::{Transform, Vec3};
use tickwright_core::{Inanimate, Not, Result, World};

use super::agent::{Agent, Route, Stride};
use super::ground::Ground;
use super::places::{self, Moves};
use super::roster::Roster;
use super::turn::Turn;
use super::walker::{Outcome, Walker};
use super::{routes, stepping};

/// All that such a tick has to write.
pub struct Coasting {
    moves: Moves,
    /// Of those that are on a link.
    flights: Vec<Outcome>,
}

impl Coasting {
    pub fn of<G: Ground>(world: &World, turn: Turn, roster: &Roster, ground: &G) -> Result<Self> {
        let mut moves = Moves::with_capacity(roster.awake().len());
        let mut flights = Vec::new();
        let agents = world.query::<(&Agent, Option<&Stride>, &Transform), Not<Inanimate>>()?;
        let mut coast =
            |entity, (agent, stride, own): (&Agent, Option<&Stride>, &Transform)| -> Result {
                if agent.is_resting || !world.is_simulated(entity) {
                    return Ok(());
                }
                let velocity = stride.map_or(Vec3::ZERO, Stride::velocity);
                if G::HAS_HEIGHT && world.get::<Route>(entity).is_some_and(Route::is_jumping) {
                    let mut walker = Walker::read(world, ground, entity)?;
                    routes::fly(&mut walker, turn.tick_seconds);
                    flights.extend(walker.take_outcome(world, &mut moves));
                } else if velocity != Vec3::ZERO && agent.is_moved {
                    let place = places::in_world(world, entity, own);
                    let next = stepping::coast(turn, ground, agent, place, velocity);
                    if next != place && next.is_finite() {
                        moves.add(world, entity, next);
                    }
                }
                Ok(())
            };
        // Walking them all in order beats looking up half.
        if 2 * roster.awake().len() >= agents.count() {
            agents.iter().try_for_each(|(entity, state)| coast(entity, state))?;
        } else {
            let mut awake = roster.awake().filter_map(|entity| Some((entity, agents.get(entity)?)));
            awake.try_for_each(|(entity, state)| coast(entity, state))?;
        }
        Ok(Self { moves, flights })
    }

    pub fn write(self, world: &mut World) -> Result {
        self.moves.write(world)?;
        self.flights.into_iter().try_for_each(|flight| flight.write(world))
    }
}

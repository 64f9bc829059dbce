//! The course of a match: deploy, battle, result.

use std::collections::BTreeSet;

use tickwright::prelude::*;

use crate::fleets::{Admiral, Fleet, Fleets};
use crate::gunnery::Truce;
use crate::orders::Order;
use crate::ships::Side;

/// The terms of a match, which a level can set.
#[derive(State, Clone, Debug, PartialEq)]
pub struct Terms {
    /// The seconds that the sides have to deploy, unless all are ready sooner.
    pub deploy_time: f32,
    /// The seconds after which the side with the lightest losses wins.
    pub battle_time: f32,
    /// The seconds that the result stays up, unless a side has had enough of it sooner.
    pub result_time: f32,
    /// The share of its tonnage that a side can lose before it breaks.
    pub breaking_point: f64,
}

impl Default for Terms {
    fn default() -> Self {
        Self { deploy_time: 10.0, battle_time: 300.0, result_time: 60.0, breaking_point: 0.6 }
    }
}

/// Ships take orders, and nobody shoots. While there are only bots that fill seats, it stands still.
#[derive(State, Clone, Debug, Default, PartialEq)]
pub struct Deploy {
    ready: BTreeSet<Side>,
    /// The ticks in which it has waited for a player, which do not count against the time to deploy.
    waited: u64,
}

/// The fight, until one side is left standing or time runs out.
#[derive(State, Clone, Debug, PartialEq)]
pub struct Battle {
    /// The number of its last tick.
    pub ends_at: u64,
}

/// The result is shown.
#[derive(State, Clone, Debug, PartialEq)]
pub struct Aftermath {
    ends_at: u64,
}

/// How the battle came out, and in which tick.
#[derive(State, Clone, Copy, Debug, PartialEq)]
pub enum Decision {
    /// It is not over.
    Open,
    /// One side won.
    Victory(Side, u64),
    /// None did.
    Draw(u64),
}

impl Deploy {
    /// Whether seats are taken, and none by a player who is there. With no seat taken at all, the orders
    /// come from a tool, and there is nobody to wait for.
    pub fn is_waiting(world: &World) -> bool {
        world.seats().next().is_some() && world.players().next().is_none()
    }

    /// The number of the tick in which the battle begins, unless all are ready sooner.
    pub fn ends_at(&self, tick: Tick, terms: &Terms) -> u64 {
        self.waited.saturating_add(tick.rate().ticks_in(terms.deploy_time))
    }
}

impl Phase for Deploy {
    fn command(&mut self, world: &mut World, command: &Command) -> Result<Next> {
        // Whoever takes a seat from a bot is to find its fleet where the level put it, and not yet ready.
        if Self::is_waiting(world) {
            return Ok(Next::stay());
        }
        if let Some(seat) = command.joined() {
            self.ready.remove(&Side(seat));
        }
        match Order::of(command) {
            Some((side, Order::Ready)) => _ = self.ready.insert(side),
            Some((side, order)) => order.obey(world, side)?,
            None => {}
        }
        Ok(Next::stay())
    }

    fn tick(&mut self, world: &mut World) -> Result<Next> {
        if Self::is_waiting(world) {
            self.waited += 1;
            return Ok(Next::stay());
        }
        let (tick, terms) = (world.tick(), world.resource::<Terms>()?);
        if tick.number() < self.ends_at(tick, terms) && !all_in(world, &self.ready)? {
            return Ok(Next::stay());
        }
        let ends_at = tick.after(terms.battle_time);
        world.insert_resource(Truce(false))?;
        Ok(Next::replace(Battle { ends_at }))
    }
}

impl Phase for Battle {
    fn command(&mut self, world: &mut World, command: &Command) -> Result<Next> {
        if let Some((side, order)) = Order::of(command) {
            order.obey(world, side)?;
        }
        Ok(Next::stay())
    }

    fn tick(&mut self, world: &mut World) -> Result<Next> {
        let (now, limit) = (world.tick().number(), world.resource::<Terms>()?.breaking_point);
        let Fleets(fleets) = world.resource()?;
        let stands =
            |fleet: &Fleet| !fleet.surrendered && fleet.ships > 0 && fleet.losses() < limit;
        let standing = || fleets.iter().filter(|(_, fleet)| stands(fleet));
        if standing().count() > 1 && now < self.ends_at {
            return Ok(Next::stay());
        }
        let lightest = standing().map(|(_, fleet)| fleet.losses()).fold(f64::INFINITY, math::min);
        let mut best = standing().filter(|(_, fleet)| fleet.losses() == lightest);
        let winner = best.next().filter(|_| best.next().is_none()).map(|(side, _)| *side);
        let ends_at = world.tick().after(world.resource::<Terms>()?.result_time);
        world.insert_resource(Truce(true))?;
        world.insert_resource(
            winner.map_or(Decision::Draw(now), |side| Decision::Victory(side, now)),
        )?;
        Ok(Next::replace(Aftermath { ends_at }))
    }
}

impl Phase for Aftermath {
    fn command(&mut self, _: &mut World, command: &Command) -> Result<Next> {
        Ok(if let Some((_, Order::Ready)) = Order::of(command) {
            Next::done()
        } else {
            Next::stay()
        })
    }

    fn tick(&mut self, world: &mut World) -> Result<Next> {
        Ok(if world.tick().number() < self.ends_at { Next::stay() } else { Next::done() })
    }
}

fn all_in(world: &World, sides: &BTreeSet<Side>) -> Result<bool> {
    Ok(world.resource::<Fleets>()?.0.keys().all(|side| sides.contains(side)))
}

/// What to call a side.
pub fn name_of(world: &World, side: Side) -> String {
    world.join_data::<Admiral>(side.0).map_or_else(|| side.name(), |admiral| admiral.name)
}

/// How the match stands, in a few words.
pub fn headline(world: &World) -> String {
    match world.resource() {
        Ok(Decision::Victory(side, _)) => format!("{} wins", name_of(world, *side)),
        Ok(Decision::Draw(_)) => "A draw".into(),
        _ if world.phase::<Deploy>().is_none() => "Still fighting".into(),
        _ if Deploy::is_waiting(world) => "Waiting for a player".into(),
        _ => "Still deploying".into(),
    }
}

/// The same, and how each side stands, in a line.
pub fn outcome(world: &World) -> String {
    let mut parts = vec![headline(world)];
    for (side, fleet) in world.resource::<Fleets>().into_iter().flat_map(|fleets| &fleets.0) {
        let name = name_of(world, *side);
        parts.push(if fleet.surrendered {
            format!("{name} has surrendered")
        } else {
            let lost = fleet.losses() * 100.0;
            format!("{name} has {} and lost {lost:.0}% of its tonnage", fleet.ships_in_words())
        });
    }
    parts.join("; ")
}

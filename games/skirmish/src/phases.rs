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

/// Ships take orders, and nobody shoots.
#[derive(State, Clone, Debug, Default, PartialEq)]
pub struct Deploy {
    ready: BTreeSet<Side>,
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

impl Phase for Deploy {
    fn command(&mut self, world: &mut World, command: &Command) -> Result<Next> {
        match Order::of(command) {
            Some((side, Order::Ready)) => _ = self.ready.insert(side),
            Some((side, order)) => order.obey(world, side)?,
            None => {}
        }
        Ok(Next::stay())
    }

    fn tick(&mut self, world: &mut World) -> Result<Next> {
        let (tick, terms) = (world.tick(), world.resource::<Terms>()?);
        if tick.number() < tick.rate().ticks_in(terms.deploy_time) && !all_in(world, &self.ready)? {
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
pub fn name_of(world: &World, Side(seat): Side) -> String {
    world
        .join_data::<Admiral>(seat)
        .map_or_else(|| format!("Side {}", seat.0), |admiral| admiral.name)
}

/// How the match stands, in a line.
pub fn outcome(world: &World) -> String {
    let name = |side| name_of(world, side);
    let headline = match world.resource() {
        Ok(Decision::Victory(side, tick)) => format!("{} wins at tick {tick}", name(*side)),
        Ok(Decision::Draw(tick)) => format!("A draw at tick {tick}"),
        _ if world.phase::<Deploy>().is_some() => "Still deploying".into(),
        _ => "Still fighting".into(),
    };
    let fleets = world.resource::<Fleets>().into_iter().flat_map(|fleets| &fleets.0);
    fleets.fold(headline, |line, (side, fleet)| {
        let (name, ships, lost) = (name(*side), fleet.ships, fleet.losses() * 100.0);
        format!("{line}; {name} has {ships} ships and lost {lost:.0}% of its tonnage")
    })
}

//! What players can tell their fleets.

use tickwright::prelude::*;

use crate::fleets::Fleets;
use crate::flight::Course;
use crate::gunnery::Targeting;
use crate::hangar::{DockedIn, Hangar, Scramble};
use crate::radar::Radar;
use crate::ships::{Position, Side, is_on_field};

/// The game's one command. An order that makes no sense, or is for another's ships, does nothing.
#[derive(State, Clone, Debug, PartialEq)]
pub enum Order {
    /// Go to a place in formation, stopping to fight on the way.
    Advance(Selection, Vec2),
    /// Go to a place in formation, whatever happens.
    Move(Selection, Vec2),
    /// Stay.
    Hold(Selection),
    /// Go for one enemy.
    Attack(Selection, Entity),
    /// Launch the fighters of the carriers among these.
    Launch(Selection),
    /// While deploying: start the battle once all sides are ready. After it: leave the result.
    Ready,
    /// Give up.
    Surrender,
}

/// Some of a side's flying ships.
#[derive(State, Clone, Debug, PartialEq)]
pub enum Selection {
    /// All of them.
    All,
    /// Those in a square.
    Area {
        /// Its middle.
        centre: Vec2,
        /// Half its width.
        reach: f32,
    },
    /// These.
    Ships(Vec<Entity>),
}

impl Order {
    /// The order in a command, and the side that gave it.
    pub fn of(command: &Command) -> Option<(Side, Self)> {
        Some((Side(command.seat()?), command.get()?))
    }

    /// Carries it out.
    pub fn obey(&self, world: &mut World, side: Side) -> Result {
        match self {
            Self::Advance(ships, goal) => send(world, side, ships, *goal, Course::Advance),
            Self::Move(ships, goal) => send(world, side, ships, *goal, Course::Move),
            Self::Hold(ships) => {
                ships.each(world, side, |world, ship| world.insert(ship, Course::Hold))
            }
            Self::Attack(ships, enemy) => attack(world, side, ships, *enemy),
            Self::Launch(ships) => {
                ships.each(world, side, |world, ship| match world.get::<Hangar>(ship) {
                    Some(_) => world.call(ship, Scramble).map(drop),
                    None => Ok(()),
                })
            }
            Self::Surrender => {
                let fleet = world.resource_mut::<Fleets>()?.0.get_mut(&side);
                fleet.into_iter().for_each(|fleet| fleet.surrendered = true);
                Ok(())
            }
            Self::Ready => Ok(()),
        }
    }
}

impl Selection {
    /// The ships, in spawn order.
    fn resolve(&self, world: &mut World, side: Side) -> Result<Vec<Entity>> {
        let (centre, reach) = match self {
            Self::All => (Vec2::ZERO, f32::MAX),
            Self::Area { centre, reach } if centre.is_finite() && *reach >= 0.0 => {
                (*centre, *reach)
            }
            Self::Area { .. } => return Ok(Vec::new()),
            Self::Ships(ships) => {
                let mut own = ships.clone();
                own.retain(|ship| side_if_flying(world, *ship) == Some(side));
                own.sort();
                own.dedup();
                return Ok(own);
            }
        };
        let ships = world.derived::<Radar>()?.ships_in(|other| other == side, centre, reach);
        Ok(ships.map(|blip| blip.entity).collect())
    }

    fn each(
        &self,
        world: &mut World,
        side: Side,
        act: impl Fn(&mut World, Entity) -> Result,
    ) -> Result {
        self.resolve(world, side)?.into_iter().try_for_each(|ship| act(world, ship))
    }
}

fn side_if_flying(world: &World, ship: Entity) -> Option<Side> {
    world.get(ship).copied().filter(|_| world.objects::<DockedIn>(ship).next().is_none())
}

/// Moves the middle of the selection to the goal. Each ship keeps its place around that.
fn send(
    world: &mut World,
    side: Side,
    ships: &Selection,
    goal: Vec2,
    course: fn(Vec2) -> Course,
) -> Result {
    if !is_on_field(goal) {
        return Ok(());
    }
    let ships = ships.resolve(world, side)?;
    let place = |ship: &Entity| world.require::<Position>(*ship).map(|position| position.0);
    let places = ships.iter().map(place).collect::<Result<Vec<_>>>()?;
    let sum: math::DVec2 = places.iter().map(|place| place.as_dvec2()).sum();
    let shift = goal - (sum / places.len() as f64).as_vec2();
    ships.into_iter().zip(places).try_for_each(|(ship, at)| world.insert(ship, course(at + shift)))
}

fn attack(world: &mut World, side: Side, ships: &Selection, enemy: Entity) -> Result {
    if side_if_flying(world, enemy).is_none_or(|owner| owner == side) {
        return Ok(());
    }
    // A ship that is too far away to keep the target still goes to where it was.
    let course = Course::Advance(world.require::<Position>(enemy)?.0);
    ships.each(world, side, |world, ship| {
        world.insert(ship, course)?;
        world.reparent(ship, Targeting::default(), enemy)
    })
}

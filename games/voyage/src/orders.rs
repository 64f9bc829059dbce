//! All that a player can do. These are commands and not inputs, so that a player who does nothing costs no
//! tick, and can still act while the host warps.

use tickwright::prelude::*;
use tickwright::space::{Helm, InSpace, Motion, Ship, Situation};

use crate::building;
use crate::crew::{self, Pilot};
use crate::helmsman::{Aim, Burn};

/// What the star drive gives, in m/s²: the speed of light in a hundred seconds.
pub const STAR_DRIVE: f64 = 3e6;
/// It cannot be switched on nearer to the ground than this.
const STAR_DRIVE_ALTITUDE: f64 = 1e7;
/// How near to its ship a character has to be to board.
const BOARDING_REACH: f64 = 20.0;
const MOST_BURN: f64 = 1e12;
const MOST_HUTS: u32 = 100;

/// A player's command.
#[derive(State, Clone, Copy, Debug, PartialEq)]
pub enum Order {
    /// Sets the throttle, and drops any burn that is planned.
    Throttle(f64),
    /// Sets the thrusters and the attitude. Turning by hand ends any aim.
    Helm(Helm),
    /// Has the helmsman turn the ship, and hold it so while its drive is on.
    Aim(Aim),
    /// Has the helmsman make a burn, or drop the one that is planned.
    Plan(Option<Burn>),
    /// Switches the flight assist.
    Assist(bool),
    /// Switches the star drive, and shuts the throttle.
    StarDrive(bool),
    /// Leaves a ship that has landed.
    StepOut,
    /// Walks.
    Walk(Stride),
    /// Puts a hut in front of the character, or as near to that as there is room.
    Build,
    /// Goes back into the ship.
    Board,
}

/// How a character is to walk: see [`Gait`](tickwright::space::Gait). Nobody here can fly.
#[derive(State, Clone, Copy, Debug, Default, PartialEq)]
#[expect(missing_docs, reason = "they are a gait's")]
pub struct Stride {
    pub forward: f64,
    pub right: f64,
    pub heading: f64,
    pub jump: bool,
    pub sprint: bool,
    pub crouch: bool,
}

/// An event of a ship's: why an order was not obeyed.
#[derive(State, Clone, Debug, PartialEq)]
pub struct Refused(pub String);

/// Carries out an order, or changes nothing and says why not.
pub fn obey(world: &mut World, ship: Entity, mut pilot: Pilot, order: Order) -> Result {
    match pilot.walker {
        None => aboard(world, ship, &mut pilot, order)?,
        Some(walker) => outside(world, walker, &mut pilot, order)?,
    }
    world.insert(ship, pilot)
}

/// Lets go of all that a player who has left was holding, which would keep the others from warping.
pub fn let_go(world: &mut World, ship: Entity, pilot: Pilot) -> Result {
    match pilot.walker {
        Some(_) => obey(world, ship, pilot, Order::Walk(Stride::default())),
        None => {
            world.verbs().set_helm(ship, Helm::default())?;
            world.verbs().set_assist(ship, true)?;
            obey(world, ship, pilot, Order::Throttle(0.0))
        }
    }
}

fn aboard(world: &mut World, ship: Entity, pilot: &mut Pilot, order: Order) -> Result {
    match order {
        Order::Throttle(throttle) => {
            world.verbs().set_throttle(ship, throttle).map(|()| pilot.burn = None)?;
        }
        Order::Helm(helm) => {
            world.verbs().set_helm(ship, helm)?;
            if helm.turn != DVec3::ZERO {
                (pilot.aim, pilot.is_turning) = (None, false);
            }
        }
        Order::Aim(aim) => {
            aim.direction(&world.chart()?, ship)?;
            (pilot.aim, pilot.is_turning) = (Some(aim), true);
        }
        Order::Plan(Some(burn)) if !(0.0..=MOST_BURN).contains(&burn.change.length()) => {
            return Err("a burn has to be finite, and at most 1e12 m/s".into());
        }
        Order::Plan(Some(_)) if world.chart()?.situation(ship) == Some(Situation::Landed) => {
            return Err("the ship has to lift off first".into());
        }
        Order::Plan(burn) => {
            if std::mem::replace(&mut pilot.burn, burn).is_some() {
                world.verbs().set_throttle(ship, 0.0)?;
            }
        }
        Order::Assist(is_on) => world.verbs().set_assist(ship, is_on)?,
        Order::StarDrive(is_on) => {
            if is_on && world.chart()?.altitude(ship)?.is_some_and(|own| own < STAR_DRIVE_ALTITUDE)
            {
                return Err("the star drive needs 10,000 km of room".into());
            }
            let usual = Ship::default();
            world.verbs().set_throttle(ship, 0.0)?;
            world.verbs().refit(ship, if is_on { usual.main_drive(STAR_DRIVE) } else { usual })?;
            pilot.burn = None;
        }
        Order::StepOut => {
            let chart = world.chart()?;
            if chart.situation(ship) != Some(Situation::Landed) {
                return Err("the ship has to land first".into());
            }
            let under = chart.motion(ship)?;
            let hatch =
                crew::beside(&chart, Motion::at(under.frame, under.position), DVec3::Z * 7.0)?;
            world.verbs().set_throttle(ship, 0.0)?;
            world.verbs().set_helm(ship, Helm::default())?;
            (pilot.walker, pilot.burn) = (Some(world.verbs().spawn_character(ship, hatch)?), None);
        }
        Order::Walk(_) => {}
        Order::Build | Order::Board => return Err("step out first".into()),
    }
    Ok(())
}

fn outside(world: &mut World, walker: Entity, pilot: &mut Pilot, order: Order) -> Result {
    match order {
        Order::Walk(Stride { forward, right, heading, jump, sprint, crouch }) => {
            world.verbs().set_gait(walker, |gait| {
                (gait.forward, gait.right, gait.heading) = (forward, right, heading);
                (gait.jump, gait.sprint, gait.crouch) = (jump, sprint, crouch);
            })?;
        }
        Order::Build if pilot.huts == MOST_HUTS => {
            return Err("there is nothing left to build with".into());
        }
        Order::Build => {
            let id = format!("hut {}.{}", pilot.seat.0, pilot.huts);
            let hut = building::hut(&world.chart()?, id, walker)?;
            world.verbs().place(hut)?;
            pilot.huts += 1;
        }
        Order::Board => {
            let chart = world.chart()?;
            if chart.position(walker)?.distance(chart.position(chart.character(walker)?.vessel)?)
                > BOARDING_REACH
            {
                return Err("the ship is too far away".into());
            }
            world.verbs().remove_character(walker)?;
            pilot.walker = None;
        }
        // Keys that were let go on the way out.
        Order::Helm(_) => {}
        _ => return Err("board the ship first".into()),
    }
    Ok(())
}

//! The players: each has a pad, a ship, and while they are outside, a character.

use tickwright::prelude::*;
use tickwright::space::{Address, Chart, InSpace, Motion, Ship, Site, Situation};

use crate::building;
use crate::helmsman::{Aim, Burn};
use crate::orders::{self, Order, Refused};

/// From one pad to the next, in metres.
const PAD_SPACING: f64 = 120.0;

/// What a player joins with.
#[derive(State, Clone, Debug)]
pub struct Name(pub String);

/// Where the pads are.
#[derive(State, Clone, Copy, Debug)]
pub struct Spaceport {
    /// Its body.
    pub body: Address,
    /// In degrees north.
    pub latitude: f64,
    /// In degrees east.
    pub longitude: f64,
}

impl Default for Spaceport {
    fn default() -> Self {
        Self { body: Address::EARTH, latitude: 0.0, longitude: 0.0 }
    }
}

/// On a ship: whose it is, and what its helmsman is doing.
#[derive(State, Clone, Copy, Debug, PartialEq)]
pub struct Pilot {
    /// Its player's.
    pub seat: Seat,
    /// Their character, while they are outside.
    pub walker: Option<Entity>,
    /// The way that the ship is to face, unless it is steered by hand.
    pub aim: Option<Aim>,
    /// Whether it has yet to come round to that.
    pub is_turning: bool,
    /// What is left of the burn that is planned.
    pub burn: Option<Burn>,
    /// The speed over the ground at which it last landed.
    pub touchdown: Option<f64>,
    /// How many huts they have built.
    pub huts: u32,
}

/// The one phase, which never ends.
#[derive(State, Clone)]
pub struct Voyage;

impl Phase for Voyage {
    fn command(&mut self, world: &mut World, command: &Command) -> Result<Next> {
        if let Some(seat) = command.joined().filter(|seat| ship_of(world, *seat).is_none()) {
            welcome(world, seat)?;
        }
        if let Some((ship, pilot)) = command.left().and_then(|seat| ship_of(world, seat)) {
            orders::let_go(world, ship, pilot)?;
        }
        let own = command.seat().and_then(|seat| ship_of(world, seat));
        if let Some(((ship, pilot), order)) = own.zip(command.get::<Order>())
            && let Err(why) = orders::obey(world, ship, pilot, order)
        {
            world.emit(Event::new(Refused(why.message().into())).by(ship))?;
        }
        Ok(Next::stay())
    }

    fn idle(&self, _: &World) -> Idle {
        Idle::Always
    }
}

/// A seat's ship. It outlasts its player, and waits for the next.
pub fn ship_of(world: &World, seat: Seat) -> Option<(Entity, Pilot)> {
    let ship = world.entity_of(seat)?;
    Some((ship, *world.get(ship)?))
}

fn welcome(world: &mut World, seat: Seat) -> Result {
    let Spaceport { body, latitude, longitude } = *world.resource()?;
    let chart = world.chart()?;
    let site = beside(
        &chart,
        Motion::at(Site::new(body, latitude, longitude)?, DVec3::ZERO),
        DVec3::X * PAD_SPACING * f64::from(seat.0),
    )?;
    let pad = building::pad(&chart, format!("pad {}", seat.0), site)?;
    let start = Motion::at(site, DVec3::Y * pad.height);
    world.verbs().place(pad)?;
    let ship = world.verbs().spawn_ship(start, Ship::default())?;
    let (walker, aim, burn, touchdown) = Default::default();
    world.insert(ship, Pilot { seat, walker, aim, is_turning: false, burn, touchdown, huts: 0 })
}

/// The site under a point that is given along something's own axes.
pub fn beside(chart: &Chart<'_>, motion: Motion, offset: DVec3) -> Result<Site> {
    let body = motion.frame.body().ok_or("there is no ground here")?;
    let point = Motion::at(motion.frame, motion.position + motion.rotation * offset);
    let fixed = tickwright::space::ReferenceFrame::fixed_to(body);
    Ok(Site::under(body, chart.galaxy().reframe(point, fixed, chart.seconds())?.position))
}

/// Where each ship is.
pub fn outcome(world: &World) -> String {
    let lines = || -> Result<Vec<String>> {
        let (chart, pilots) = (world.chart()?, world.query::<&Pilot, ()>()?);
        pilots
            .iter()
            .map(|(ship, pilot)| {
                Ok(format!("ship {} is {}", pilot.seat.0, standing(&chart, ship, pilot)?))
            })
            .collect()
    };
    lines().map_or_else(
        |error| error.to_string(),
        |lines| if lines.is_empty() { "nobody has come".into() } else { lines.join("; ") },
    )
}

/// Where a ship is, in a few words.
pub fn standing(chart: &Chart<'_>, ship: Entity, pilot: &Pilot) -> Result<String> {
    let Some(body) = chart.body_of(ship) else { return Ok("between the stars".into()) };
    let body = chart.galaxy().body(body)?;
    Ok(match (chart.situation(ship), pilot.touchdown, body.name()) {
        (Some(Situation::Landed), None, name) => format!("on its pad on {name}"),
        (Some(Situation::Landed), Some(speed @ ..12.0), name) => {
            format!("on {name}, after a soft landing at {speed:.1} m/s")
        }
        (Some(Situation::Landed), Some(speed), name) => {
            format!("on {name}, after a hard landing at {speed:.0} m/s")
        }
        (Some(Situation::Coasting), _, name) => format!("coasting near {name}"),
        (.., name) => format!("flying near {name}"),
    })
}

//! A bot that flies from the Earth to a soft landing on the Moon, steps out, and builds a hut, with only the
//! orders that a person has.
//!
//! It remembers nothing, so it carries on from a save or from wherever a person has left the ship. It acts
//! only on its beat, so it does the same however many other ticks it is fed in, and thus at any warp.

mod guidance;
mod planning;

use tickwright::prelude::*;
use tickwright::space::{Address, Chart, Conic, InSpace, Situation};

use crate::crew::{self, Name, Pilot};
use crate::helmsman::{self, Aim};
use crate::orders::{Order, Stride};

/// It acts in the ticks whose numbers are multiples of this.
pub const BEAT: u64 = 16;
/// The heights of the orbits that it parks in.
const EARTH_PARKING: f64 = 200e3;
const MOON_PARKING: f64 = 40e3;

/// It takes the first seat, and any other that is in the world.
pub fn bots(world: &World) -> Vec<(Seat, impl Feed + use<>)> {
    let others = world.seats().filter(|seat| *seat != Seat(0));
    [Seat(0)].into_iter().chain(others).map(|seat| (seat, seated(seat))).collect()
}

/// An autopilot that takes its seat.
pub fn seated(seat: Seat) -> impl Feed {
    Autopilot(seat).joins_as(Name("Autopilot".into()))
}

/// The bot, with the seat that it was last fed for.
pub struct Autopilot(pub Seat);

impl Autopilot {
    /// Gives the orders that are called for now, on the beat or off it.
    pub fn act(&mut self, controls: &mut Controls) -> Result {
        self.0 = controls.seat();
        let Some((ship, pilot)) = crew::ship_of(controls.world(), self.0) else { return Ok(()) };
        let orders = Flight::of(controls.world(), ship, pilot)?.orders()?;
        orders.into_iter().try_for_each(|order| controls.send(order))
    }
}

impl Feed for Autopilot {
    fn feed(&mut self, controls: &mut Controls) -> Result {
        self.0 = controls.seat();
        let is_on_the_beat = controls.world().tick().number().is_multiple_of(BEAT);
        if is_on_the_beat { self.act(controls) } else { Ok(()) }
    }

    fn idle(&self, world: &World) -> Idle {
        let is_busy = |(ship, pilot)| {
            Flight::of(world, ship, pilot).is_ok_and(|own| own.step() != Step::Wait)
        };
        match crew::ship_of(world, self.0).is_some_and(is_busy) {
            true => Idle::Until((world.tick().number() + 1).next_multiple_of(BEAT)),
            false => Idle::Always,
        }
    }
}

/// What there is to do next. Only a tick that runs can end a wait, so none is slept through.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Step {
    Wait,
    Climb,
    CutOff,
    LeaveTheEarth,
    AimAtTheMoon,
    Capture,
    Brake,
    Descend,
    Explore,
}

/// A ship, as the bot sees it.
struct Flight<'w> {
    world: &'w World,
    chart: Chart<'w>,
    ship: Entity,
    pilot: Pilot,
    body: Option<Address>,
    /// The radius of that body.
    radius: f64,
    orbit: Conic,
    throttle: f64,
}

impl<'w> Flight<'w> {
    fn of(world: &'w World, ship: Entity, pilot: Pilot) -> Result<Self> {
        let chart = world.chart()?;
        let motion = helmsman::inertial(&chart, ship)?;
        let (gravity, radius) = chart
            .galaxy()
            .binding(motion.frame)?
            .map_or((0.0, 0.0), |own| (own.gravitational_parameter(), own.radius()));
        let orbit = Conic::new(gravity, motion.position, motion.velocity)?;
        Ok(Self {
            world,
            body: chart.body_of(ship),
            throttle: chart.drive(ship)?.throttle,
            chart,
            ship,
            pilot,
            radius,
            orbit,
        })
    }

    fn step(&self) -> Step {
        let (lowest, highest) = (
            self.orbit.periapsis() - self.radius,
            self.orbit.apoapsis().map_or(f64::INFINITY, |own| own - self.radius),
        );
        let is_landed = self.chart.situation(self.ship) == Some(Situation::Landed);
        match self.body {
            _ if self.pilot.walker.is_some() && self.pilot.huts > 0 => Step::Wait,
            Some(Address::MOON) if is_landed && self.pilot.touchdown.is_none() => Step::Wait,
            Some(Address::MOON) if is_landed => Step::Explore,
            _ if self.pilot.walker.is_some() || self.pilot.burn.is_some() => Step::Wait,
            Some(Address::EARTH)
                if lowest < 0.9 * EARTH_PARKING && highest < 10.0 * EARTH_PARKING =>
            {
                Step::Climb
            }
            Some(Address::MOON) if lowest < -0.5 * self.radius && highest < 5.0 * MOON_PARKING => {
                Step::Descend
            }
            Some(Address::EARTH | Address::MOON) if self.throttle > 0.0 => Step::CutOff,
            Some(Address::EARTH) if highest < 2e8 => Step::LeaveTheEarth,
            Some(Address::EARTH) if self.meets_the_moon() => Step::Wait,
            Some(Address::EARTH) => Step::AimAtTheMoon,
            Some(Address::MOON) if lowest > MOON_PARKING / 2.0 && highest < 2.0 * MOON_PARKING => {
                Step::Brake
            }
            Some(Address::MOON) => Step::Capture,
            _ => Step::Wait,
        }
    }

    fn orders(&self) -> Result<Vec<Order>> {
        let plan = |burn| vec![Order::Plan(Some(burn))];
        Ok(match self.step() {
            Step::Wait => Vec::new(),
            Step::CutOff => vec![Order::Throttle(0.0)],
            Step::Climb => self.thrust(self.climb()?)?,
            Step::Descend => self.thrust(self.descend()?)?,
            Step::LeaveTheEarth => plan(self.leave_the_earth()?),
            Step::AimAtTheMoon => plan(self.aim_at_the_moon()?),
            Step::Capture => plan(self.capture()?),
            Step::Brake => plan(self.brake()?),
            Step::Explore => self.explore()?,
        })
    }

    /// The orders that come nearest to an acceleration.
    fn thrust(&self, wanted: DVec3) -> Result<Vec<Order>> {
        if wanted == DVec3::ZERO {
            let is_ready = self.pilot.aim == Some(Aim::Up);
            return Ok(if is_ready {
                Vec::new()
            } else {
                vec![Order::Aim(Aim::Up), Order::Throttle(0.0)]
            });
        }
        let forward = helmsman::inertial(&self.chart, self.ship)?.forward();
        let along =
            if forward.dot(wanted.normalize_or_zero()) > 0.8 { forward.dot(wanted) } else { 0.0 };
        Ok(vec![
            Order::Aim(Aim::Along(wanted)),
            Order::Throttle(along / self.chart.drive(self.ship)?.ship.main_drive),
        ])
    }

    /// It walks south until it is clear of the ship, and builds looking back past it.
    fn explore(&self) -> Result<Vec<Order>> {
        let Some(walker) = self.pilot.walker else { return Ok(vec![Order::StepOut]) };
        let is_clear =
            self.chart.position(walker)?.distance(self.chart.position(self.ship)?) > 30.0;
        let has_set_out = self.chart.character(walker)?.gait.forward > 0.0;
        let is_blocked = has_set_out && self.chart.motion(walker)?.velocity == DVec3::ZERO;
        Ok(match is_clear || is_blocked {
            true => vec![
                Order::Walk(Stride { heading: 35.0, ..Stride::default() }),
                Order::Build,
                Order::Walk(Stride::default()),
            ],
            false => {
                vec![Order::Walk(Stride { forward: 1.0, heading: 180.0, ..Stride::default() })]
            }
        })
    }
}

//! A ship's own computer, which turns it and makes its burns. It is in the rules, so it acts on the very
//! tick, whatever the warp or the lag.

use tickwright::prelude::*;
use tickwright::space::{
    Address, Chart, Happening, Helm, InSpace, Motion, ReferenceFrame, Situation,
};

use crate::crew::Pilot;

/// It begins to turn for a burn so many seconds before that.
const LEAD: f64 = 10.0;
/// The angles, in radians, within which a ship has come round, and within which it may burn.
const ON_AIM: f64 = 1e-5;
const NEAR_ENOUGH: f64 = 0.02;
/// Below this height, motion is taken over the ground.
const LOW: f64 = 40e3;

/// A way to face.
#[derive(State, Clone, Copy, Debug, PartialEq)]
pub enum Aim {
    /// The way that it is going.
    Forwards,
    /// Against that.
    Backwards,
    /// Away from the body.
    Up,
    /// At a body.
    At(Address),
    /// Along a line that does not turn.
    Along(DVec3),
}

/// A change of velocity that is planned.
#[derive(State, Clone, Copy, Debug, PartialEq)]
pub struct Burn {
    /// The tick that is in the middle of it.
    pub tick: u64,
    /// In metres a second, along the axes that do not turn.
    pub change: DVec3,
}

impl Aim {
    /// Where that is now, along the axes that do not turn. It is zero if there is no telling.
    pub fn direction(self, chart: &Chart<'_>, ship: Entity) -> Result<DVec3> {
        let direction = match self {
            Self::Forwards => travel(chart, ship)?,
            Self::Backwards => -travel(chart, ship)?,
            Self::Up => inertial(chart, ship)?.position,
            Self::At(body) => -chart.motion_in(ship, body)?.position,
            Self::Along(direction) if direction.is_finite() => direction,
            Self::Along(_) => return Err("a direction has to be finite".into()),
        };
        Ok(direction.normalize_or_zero())
    }
}

/// A ship's motion in the frame of its sphere.
pub fn inertial(chart: &Chart<'_>, ship: Entity) -> Result<Motion> {
    chart.body_of(ship).map_or_else(|| chart.motion(ship), |body| chart.motion_in(ship, body))
}

/// Its velocity over the ground if it is low, and otherwise in its sphere.
pub fn travel(chart: &Chart<'_>, ship: Entity) -> Result<DVec3> {
    let Motion { position, velocity, frame, .. } = inertial(chart, ship)?;
    Ok(match chart.galaxy().binding(frame)? {
        Some(body) if position.length() < body.radius() + LOW => {
            velocity - body.turning().cross(position)
        }
        _ => velocity,
    })
}

/// Its motion in the frame that turns with its body.
pub fn over_the_ground(chart: &Chart<'_>, ship: Entity) -> Result<Motion> {
    chart.motion_in(
        ship,
        ReferenceFrame::fixed_to(chart.body_of(ship).ok_or("there is no ground here")?),
    )
}

/// What the helmsman makes of a tick.
struct Work {
    pilot: Pilot,
    turn: DVec3,
    throttle: Option<f64>,
}

/// Turns and burns.
pub fn steer(world: &mut World) -> Result {
    let pilots: Vec<_> =
        world.query::<&Pilot, ()>()?.iter().map(|(ship, pilot)| (ship, *pilot)).collect();
    for (ship, pilot) in pilots {
        let chart = world.chart()?;
        if needed(world, &chart, ship, &pilot)?.ticks_from(world.tick().number()) > 0 {
            continue;
        }
        let (Work { pilot, turn, throttle }, helm) =
            (work(world, &chart, ship, pilot)?, chart.drive(ship)?.helm);
        world.verbs().set_helm(ship, Helm { turn, ..helm })?;
        throttle.map_or(Ok(()), |throttle| world.verbs().set_throttle(ship, throttle))?;
        world.insert(ship, pilot)?;
    }
    Ok(())
}

/// Until the first ship needs it.
pub fn idle(world: &World) -> Idle {
    let soonest = || -> Result<Idle> {
        let (chart, pilots) = (world.chart()?, world.query::<&Pilot, ()>()?);
        pilots.iter().try_fold(Idle::Always, |idle, (ship, pilot)| {
            Ok(idle.min(needed(world, &chart, ship, pilot)?))
        })
    };
    soonest().unwrap_or(Idle::No)
}

/// Shuts everything off as a ship lands, so that it stays down.
pub fn shut_down(world: &mut World, event: &Event<Happening>) -> Result {
    let (Some(ship), Happening::Landed { speed, .. }) = (event.sender, event.data) else {
        return Ok(());
    };
    let Some(pilot) = world.get_mut::<Pilot>(ship) else { return Ok(()) };
    *pilot = Pilot { aim: None, is_turning: false, burn: None, touchdown: Some(speed), ..*pilot };
    world.verbs().set_throttle(ship, 0.0)?;
    world.verbs().set_helm(ship, Helm::default())
}

fn needed(world: &World, chart: &Chart<'_>, ship: Entity, pilot: &Pilot) -> Result<Idle> {
    let drive = chart.drive(ship)?;
    let is_holding = pilot.is_turning || (pilot.aim.is_some() && drive.throttle > 0.0);
    Ok(match pilot.burn {
        _ if chart.situation(ship) == Some(Situation::Landed) => Idle::Always,
        _ if is_holding => Idle::No,
        Some(burn) => Idle::Until(burn.start(world, drive.ship.main_drive, LEAD)),
        None => Idle::Always,
    })
}

impl Burn {
    /// The tick that is so many seconds before it begins, with this drive.
    pub fn start(&self, world: &World, drive: f64, lead: f64) -> u64 {
        self.tick
            .saturating_sub(world.tick().rate().ticks_in(self.change.length() / drive / 2.0 + lead))
    }
}

fn work(world: &World, chart: &Chart<'_>, ship: Entity, mut pilot: Pilot) -> Result<Work> {
    let (motion, drive, tick) = (inertial(chart, ship)?, chart.drive(ship)?, world.tick());
    let (seconds, main_drive) = (tick.rate().tick_seconds(), drive.ship.main_drive);
    let burn = pilot.burn.filter(|burn| tick.number() >= burn.start(world, main_drive, LEAD));
    let aim = burn.map(|burn| Aim::Along(burn.change)).or(pilot.aim);
    let wanted = aim.map_or(Ok(DVec3::ZERO), |aim| aim.direction(chart, ship))?;

    // The way to turn, along the ship's own axes. It slows as it comes round, at half of what it can.
    let own = motion.rotation.conjugate() * wanted;
    let axis = DVec3::NEG_Z.cross(own);
    let angle = if wanted == DVec3::ZERO { 0.0 } else { math::atan2(axis.length(), -own.z) };
    let rate = math::min(math::min((drive.ship.turning * angle).sqrt(), 4.0 * angle), 1.0);
    let turn = (axis.normalize_or(DVec3::X) * rate - motion.spin) / (drive.ship.turning * seconds);

    let mut throttle = None;
    if let Some(burn) = burn
        .filter(|burn| tick.number() >= burn.start(world, main_drive, 0.0) && angle < NEAR_ENOUGH)
    {
        let (left, most) = (burn.change.length(), main_drive * seconds);
        // What is left is then due at once. The tick after the last of it shuts the throttle.
        let rest = Burn { tick: tick.number(), change: wanted * math::max(left - most, 0.0) };
        (throttle, pilot.burn, pilot.aim) = (Some(left / most), (left > 0.0).then_some(rest), None);
    }
    let is_thrusting = throttle.unwrap_or(drive.throttle) > 0.0;
    pilot.is_turning =
        aim.is_some() && (is_thrusting || angle > ON_AIM || motion.spin.length() > 10.0 * ON_AIM);
    Ok(Work { pilot, turn: if pilot.is_turning { turn } else { DVec3::ZERO }, throttle })
}

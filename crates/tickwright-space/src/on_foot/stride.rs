//! The system that walks the characters.

use tickwright_core::math::{self, DVec3};
use tickwright_core::{Entity, Idle, Not, Result, World};

use super::{Stranded, Walker};
use crate::ground::Supports;
use crate::surroundings::Surroundings;
use crate::{Body, Happening, log};

const JUMP_SPEED: f64 = 5.0;
const HIGHEST_STEP: f64 = 0.35;
/// The tangent of 50 degrees.
const STEEPEST: f64 = 1.191_753_592_594_21;
/// Heights within this are equal but for rounding.
const LEVEL: f64 = 1e-6;

pub fn walk(world: &mut World) -> Result {
    for (entity, vessel) in without_a_vessel(world)? {
        log::report(world, entity, Happening::VesselLost { vessel })?;
        world.insert(entity, Stranded)?;
    }
    for (entity, walker) in strides(world)? {
        world.insert(entity, walker)?;
    }
    Ok(())
}

pub fn idle(world: &World) -> Idle {
    let is_still = strides(world).is_ok_and(|strides| strides.is_empty());
    let have_vessels = without_a_vessel(world).is_ok_and(|lost| lost.is_empty());
    if is_still && have_vessels { Idle::Always } else { Idle::No }
}

/// Each character whose vessel has been despawned, with that vessel, until that is reported.
fn without_a_vessel(world: &World) -> Result<Vec<(Entity, Entity)>> {
    // A vessel that a client lacks may only be out of its sight.
    if world.is_partial() {
        return Ok(Vec::new());
    }
    let walkers = world.query::<&Walker, Not<Stranded>>()?;
    let vessels = walkers.iter().map(|(entity, walker)| (entity, walker.character.vessel));
    Ok(vessels.filter(|(_, vessel)| !world.contains(*vessel)).collect())
}

/// Those that the next tick changes, as it leaves them.
fn strides(world: &World) -> Result<Vec<(Entity, Walker)>> {
    let (walkers, mut strides) = (world.query::<&Walker, ()>()?, Vec::new());
    if walkers.count() == 0 {
        return Ok(strides);
    }
    let around = Surroundings::of(world)?;
    for (entity, walker) in walkers.iter().filter(|(entity, _)| world.is_simulated(*entity)) {
        let ground =
            Ground { body: &*around.galaxy.body(walker.body)?, supports: &around.supports };
        let next = ground.stride(walker, around.clock.tick_seconds());
        strides.extend((next != *walker).then_some((entity, next)));
    }
    Ok(strides)
}

struct Ground<'a> {
    body: &'a Body,
    supports: &'a Supports,
}

impl Ground<'_> {
    fn stride(&self, walker: &Walker, seconds: f64) -> Walker {
        let (mut next, gait, radius) = (*walker, walker.character.gait, walker.position.length());
        let flies = gait.fly && walker.character.may_fly;
        let wish = DVec3::new(gait.right, if flies { gait.up } else { 0.0 }, -gait.forward);
        let wish = wish.clamp_length_max(1.0) * super::Gait { fly: flies, ..gait }.speed();
        let (axes, stands) = (walker.axes(), walker.character.is_grounded && !flies && !gait.jump);

        let aside = axes * DVec3::new(wish.x, 0.0, wish.z) * seconds;
        let ahead = Some(aside)
            .filter(|own| *own != DVec3::ZERO)
            .map(|own| (walker.position + own).normalize());
        let ahead = ahead.filter(|ahead| self.lets_pass(axes.y_axis, *ahead, radius));
        let up = ahead.unwrap_or(axes.y_axis);
        let support = self.supports.radius(self.body, up);

        let launch =
            if walker.character.is_grounded && gait.jump { JUMP_SPEED } else { walker.rising };
        let fall = self.body.gravitational_parameter() / (radius * radius) * seconds;
        let (mean, last) = if flies { (wish.y, 0.0) } else { (launch - fall / 2.0, launch - fall) };
        let free = radius + mean * seconds;
        let is_grounded = free <= support + LEVEL || (stands && radius - support <= HIGHEST_STEP);
        let height = if is_grounded { support } else { free };
        // One that stands still keeps its very bits, so that its ticks can be skipped.
        if ahead.is_some() || (height - radius).abs() > LEVEL {
            next.position = up * height;
        }
        next.velocity = (next.position - walker.position) / seconds;
        (next.character.is_grounded, next.rising) =
            (is_grounded, if is_grounded { 0.0 } else { last });
        next
    }

    /// Whether feet at this distance from the centre can go from one direction to another. A disk's edge is
    /// a step, and terrain is a slope.
    fn lets_pass(&self, from: DVec3, to: DVec3, radius: f64) -> bool {
        let (terrain, run) = (self.body.terrain_radius(to), from.distance(to) * radius);
        let is_too_steep =
            || terrain - math::min(self.body.terrain_radius(from), radius) > STEEPEST * run;
        self.supports.disk_radius(self.body, to) <= radius + HIGHEST_STEP + LEVEL
            && !(terrain > radius && is_too_steep())
    }
}

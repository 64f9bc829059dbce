//! How long one that coasts can be left alone.
//!
//! Each bound keeps the path on the far side of a plane, or inside a ball. Both are convex, so the lines
//! between its ticks, which are what is tested, stay there too. A bound that is too short costs only time.

use tickwright_core::math::{self, DVec3};

use super::airspace::Airspace;
use crate::places::{Anchor, Kinematics, Sphere};
use crate::{Body, Conic, LIGHT_YEAR};

/// How far ahead one between the stars looks.
const HORIZON: f64 = 8.0 * LIGHT_YEAR;

/// What is allowed for rounding at a distance.
fn slack(distance: f64) -> f64 {
    1.0 + 1e-9 * distance
}

impl Airspace<'_> {
    /// Where one on this conic stops coasting. A conic that only grazes the floor is given a higher one,
    /// which it clearly goes below, or it would have to be looked at in every tick for ever.
    pub fn floor_for(&self, conic: &Conic) -> f64 {
        let Sphere::Of(body) = &self.sphere else { return self.floor };
        let doubt = 2.0 * (slack(self.floor) + self.sag(body));
        if conic.periapsis() > self.floor + doubt { self.floor } else { self.floor + 2.0 * doubt }
    }

    /// The most that a tick's line cuts inside a path.
    fn sag(&self, body: &Body) -> f64 {
        let seconds = self.around.clock.tick_seconds();
        body.gravitational_parameter() / (self.floor * self.floor) * seconds * seconds
    }

    /// The seconds from a boundary for which nothing can happen to what is then in this state.
    pub fn quiet_seconds(&self, conic: &Conic, state: &Kinematics, tick: u64) -> f64 {
        match &self.sphere {
            Sphere::Of(body) => self.around_a_body(body, conic, state, tick),
            Sphere::Void(anchor) => self.between_stars(*anchor, state),
        }
    }

    fn around_a_body(&self, body: &Body, conic: &Conic, state: &Kinematics, tick: u64) -> f64 {
        let (radius, floor) = (state.position.length(), self.floor_for(conic));
        let seconds = self.around.clock.seconds(tick, 0.0);
        let pull_at = |radius: f64| body.gravitational_parameter() / (radius * radius);
        let lowest = conic.periapsis() - slack(radius) - self.sag(body);
        let highest = conic.apoapsis().map_or(f64::INFINITY, |own| own + slack(own));
        let exit = Body::EXIT * body.sphere_radius();
        let is_in_reach =
            |own: &&std::sync::Arc<Body>| lowest < own.reach().end && own.reach().start < highest;
        let mut satellites = body.satellites().iter().filter(is_in_reach).peekable();
        if lowest > floor && highest < exit && satellites.peek().is_none() {
            return f64::INFINITY;
        }

        // The rest holds for as long as it stays above this, which bounds its pull.
        let low = math::max(math::max(lowest, floor), radius / 2.0);
        let (pull, rising) = (pull_at(low), state.velocity.dot(state.position) / radius);
        let mut quiet = if low == lowest {
            f64::INFINITY
        } else {
            to_close(radius - low - slack(radius), -rising, pull)
        };
        if highest >= exit {
            let swing = conic.momentum().length_squared() / (low * low * low);
            quiet = math::min(quiet, to_close(exit - radius - slack(exit), rising, swing));
        }
        for (satellite, orbit) in satellites.filter_map(|own| Some((own, own.orbit()?))) {
            let (position, velocity) = orbit.at(seconds);
            // Late in a game the clock itself is coarse.
            let jitter = velocity.length() * seconds.abs() * 4.0 * f64::EPSILON;
            let clearance = Body::ENTRY * satellite.sphere_radius()
                + slack(radius + position.length())
                + jitter;
            let pull = pull + satellite.strongest_pull(body.gravitational_parameter());
            quiet = math::min(
                quiet,
                to_meet(state.position - position, state.velocity - velocity, clearance, pull),
            );
        }
        quiet
    }

    fn between_stars(&self, anchor: Anchor, state: &Kinematics) -> f64 {
        let (place, clearance) =
            (anchor.position() + state.position, 1.001 * Body::ENTRY * LIGHT_YEAR);
        let mut quiet = (HORIZON - clearance) / state.velocity.length();
        self.around.galaxy.visit_stars(place, HORIZON, |_, star| {
            let clearance = Body::ENTRY * LIGHT_YEAR + 1e3 + 1e-15 * state.position.length();
            quiet = math::min(quiet, to_meet(place - star, state.velocity, clearance, 0.0));
        });
        quiet
    }
}

/// The least time in which what is so far off, and moving so, can come within a clearance.
fn to_meet(offset: DVec3, velocity: DVec3, clearance: f64, acceleration: f64) -> f64 {
    let distance = offset.length();
    to_close(distance - clearance, -velocity.dot(offset) / distance, acceleration)
}

/// The time in which a gap closes, from this speed and with this acceleration.
fn to_close(gap: f64, speed: f64, acceleration: f64) -> f64 {
    let last_speed = (speed * speed + 2.0 * acceleration * gap).sqrt();
    match gap > 0.0 {
        false => 0.0,
        true if speed > 0.0 => 2.0 * gap / (last_speed + speed),
        true if acceleration > 0.0 => (last_speed - speed) / acceleration,
        true => f64::INFINITY,
    }
}

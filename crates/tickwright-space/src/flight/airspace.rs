//! One tick of flight, under power or on rails.

use tickwright_core::Result;
use tickwright_core::math::{self, DVec3};

use super::Drive;
use super::course::{Course, Flying, Landed, Rails};
use crate::ground::Approach;
use crate::places::{Anchor, Kinematics, Sphere, turned};
use crate::surroundings::Surroundings;
use crate::{Body, Conic, Happening, Motion, ReferenceFrame};

/// Between the stars, what is this far from its anchor is given a nearer one.
const ADRIFT: f64 = 1e9;

/// A sphere, with the distances from its centre at which something can happen.
pub struct Airspace<'a> {
    pub around: &'a Surroundings,
    pub sphere: Sphere,
    pub frame: ReferenceFrame,
    gravity: f64,
    /// Below this is air, or the ground is near, and nothing coasts.
    pub floor: f64,
    /// From the floor up to this there is nothing to meet.
    ceiling: f64,
}

/// How a tick has changed an entity's way of moving, or its sphere.
pub struct Arrival {
    pub course: Course,
    pub happenings: Vec<Happening>,
}

/// What a tick holds for one that is on rails.
pub enum Coast {
    /// Nothing, and nor does any before the one with this number.
    Sleeps(u64),
    /// It would go below the floor, so it has to be flown, from here.
    Descends(Flying),
    Arrives(Arrival),
}

impl<'a> Airspace<'a> {
    pub fn of(around: &'a Surroundings, frame: ReferenceFrame) -> Result<Self> {
        Ok(Self::new(around, around.galaxy.sphere(frame)?))
    }

    pub fn new(around: &'a Surroundings, sphere: Sphere) -> Self {
        let (floor, ceiling) = sphere.body().map_or((0.0, 0.0), |body| {
            let air = body.facts().atmosphere.map_or(0.0, |air| air.top);
            let height = math::max(air, around.supports.contact_height(body) + Body::CLEARANCE);
            let nearest = body.satellites().iter().map(|satellite| satellite.reach().start);
            (body.radius() + height, nearest.fold(body.sphere_radius(), math::min))
        });
        Self {
            around,
            frame: sphere.frame(),
            gravity: sphere.gravitational_parameter(),
            sphere,
            floor,
            ceiling,
        }
    }

    /// Integrates a tick by the leapfrog method: half of a drift, a kick, and the other half.
    // Inlined, the usual answer is never written out as a large `Option<Arrival>`.
    #[inline(always)]
    pub fn fly(&self, flying: &mut Flying, drive: &Drive, tick: u64) -> Result<Option<Arrival>> {
        let (before, seconds) = (flying.state, self.around.clock.tick_seconds());
        let spin = drive.steer(before.spin, seconds);
        let rotation = turned(before.rotation, spin * seconds);
        let middle = before.position + before.velocity * (seconds / 2.0);
        let radius = middle.length();
        let pull = self.gravity / math::max(radius * radius * radius, 1e-30);
        let mut velocity = before.velocity + (rotation * drive.thrust() - middle * pull) * seconds;
        if radius < self.floor {
            velocity = self.dragged(middle, velocity, drive);
        }
        let position = middle + velocity * (seconds / 2.0);
        let state = Kinematics { position, velocity, rotation, spin };
        (flying.tick, flying.state, flying.kick) = (tick + 1, state, velocity - before.velocity);

        let stride = (before.velocity.abs() + velocity.abs()).element_sum() * seconds;
        let is_clear = radius - stride > self.floor && radius + stride < self.ceiling;
        match is_clear && !drive.is_quiet(spin) {
            true => Ok(None),
            false => self.arrive(before.position, flying, drive, tick),
        }
    }

    /// Implicit, so that it cannot overshoot however thick the air is.
    fn dragged(&self, position: DVec3, velocity: DVec3, drive: &Drive) -> DVec3 {
        let Some(body) = self.sphere.body() else { return velocity };
        // The middle of a fast tick may be underground, where the air would be a cushion.
        let height = math::max(position.length() - body.radius(), -body.facts().relief);
        let (density, wind) = (body.air_density(height), body.turning().cross(position));
        let drag = density * (velocity - wind).length() / (2.0 * drive.ship.ballistic_coefficient);
        if density > 0.0 {
            wind + (velocity - wind) / (1.0 + drag * self.around.clock.tick_seconds())
        } else {
            velocity
        }
    }

    #[inline(never)]
    fn arrive(
        &self,
        from: DVec3,
        flying: &Flying,
        drive: &Drive,
        tick: u64,
    ) -> Result<Option<Arrival>> {
        if let Some(arrival) = self.cross(from, flying.state, drive, tick)? {
            return Ok(Some(arrival));
        }
        let course = match self.course(flying.state, drive, tick + 1) {
            Course::Flying(own) if own.sphere == self.frame => return Ok(None),
            Course::Flying(own) => Course::Flying(Flying { kick: flying.kick, ..own }),
            other => other,
        };
        Ok(Some(Arrival { course, happenings: Vec::new() }))
    }

    /// Looks at one tick of rails. What it finds there does not depend on when it was last asked.
    pub fn coast(&self, rails: &Rails, drive: &Drive, tick: u64) -> Result<Coast> {
        let conic = rails.conic(self.gravity);
        let at = |tick| rails.after(&conic, rails.seconds_to(self.around.clock, tick, 0.0));
        let (from, to) = (at(tick), at(tick + 1));
        if super::crossing::entry(from.position, to.position, self.floor_for(&conic)).is_some() {
            return Ok(Coast::Descends(Flying::new(self.frame, tick, from)));
        }
        Ok(match self.cross(from.position, to, drive, tick)? {
            Some(arrival) => Coast::Arrives(arrival),
            None => {
                let ticks =
                    self.quiet_seconds(&conic, &to, tick + 1) / self.around.clock.tick_seconds();
                Coast::Sleeps((tick + 1).saturating_add(ticks as u64))
            }
        })
    }

    /// The way of moving for what is off the ground here, at a boundary.
    pub fn course(&self, mut state: Kinematics, drive: &Drive, tick: u64) -> Course {
        let mut sphere = self.frame;
        if let Sphere::Void(anchor) = self.sphere
            && state.position.length() > ADRIFT
        {
            let place = anchor.position() + state.position;
            let anchor = Anchor::near(place);
            (sphere, state.position) = (Sphere::Void(anchor).frame(), place - anchor.position());
        }
        let conic = || Conic::through(self.gravity, state.position, state.velocity);
        let is_above = |floor| state.position.length() >= floor;
        match drive.is_quiet(state.spin)
            && is_above(self.floor)
            && is_above(self.floor_for(&conic()))
        {
            true => Course::Rails(Rails { sphere, epoch: tick, state }),
            false => Course::Flying(Flying::new(sphere, tick, state)),
        }
    }

    /// Whether what has landed here leaves: its drive beats its weight, or its support has gone.
    pub fn lets_go(&self, landed: &Landed, drive: &Drive) -> bool {
        let is_borne =
            |body| self.around.supports.altitude(body, landed.position) < Approach::TOUCH;
        let upwards = (landed.rotation * drive.thrust()).dot(landed.position.normalize_or_zero());
        upwards * landed.position.length_squared() > self.gravity
            || !self.sphere.body().is_some_and(is_borne)
    }

    /// How it starts, at a boundary.
    pub fn release(&self, landed: Landed, tick: u64) -> Result<Course> {
        let state = self.state_of(Course::Landed(landed).motion(self.around, tick, 0.0)?, tick);
        Ok(Course::Flying(Flying::new(self.frame, tick, state)))
    }

    /// A motion in this sphere or a frame beneath it, as it is in the sphere's own.
    pub fn state_of(&self, motion: Motion, tick: u64) -> Kinematics {
        self.sphere.stop_turning(
            motion.kinematics(),
            motion.frame,
            self.around.clock.seconds(tick, 0.0),
        )
    }
}

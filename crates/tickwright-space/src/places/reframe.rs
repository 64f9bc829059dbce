//! Taking motion from one frame to another.

use std::sync::Arc;

use tickwright_core::Result;
use tickwright_core::math::DVec3;

use super::{Anchor, Kind, Kinematics, Motion, Position, ReferenceFrame};
use crate::error::{require, require_finite};
use crate::{Body, Galaxy};

/// A frame that does not turn, with what is there: a body's sphere of influence, or the void.
#[derive(Clone)]
pub enum Sphere {
    Void(Anchor),
    Of(Arc<Body>),
}

impl Sphere {
    pub fn frame(&self) -> ReferenceFrame {
        match self {
            Self::Void(anchor) => ReferenceFrame(Kind::Void(*anchor)),
            Self::Of(body) => body.address().into(),
        }
    }

    pub fn body(&self) -> Option<&Body> {
        if let Self::Of(body) = self { Some(body) } else { None }
    }

    pub fn gravitational_parameter(&self) -> f64 {
        self.body().map_or(0.0, Body::gravitational_parameter)
    }

    /// What to add to a position and a velocity in this one to have them in another. The way is through
    /// the nearest frame that has both beneath it, so that nothing large is added and taken away again.
    pub fn shift_to(&self, other: &Self, seconds: f64) -> (DVec3, DVec3) {
        let (ours, theirs) = (self.orbits(), other.orbits());
        let between = self.origin() - other.origin();
        let shared = match between == DVec3::ZERO {
            true => ours.iter().zip(theirs).take_while(|(a, b)| a == b).count(),
            false => 0,
        };
        let signed = |sign: f64| move |orbit| (sign, orbit);
        let steps =
            ours[shared..].iter().map(signed(1.0)).chain(theirs[shared..].iter().map(signed(-1.0)));
        steps.fold((between, DVec3::ZERO), |(position, velocity), (sign, orbit)| {
            let step = orbit.at(seconds);
            (position + sign * step.0, velocity + sign * step.1)
        })
    }

    /// Where a point of its own is in the universe.
    pub fn locate(&self, point: DVec3, seconds: f64) -> Position {
        self.orbits().iter().fold(self.origin(), |sum, orbit| sum + orbit.at(seconds).0) + point
    }

    fn origin(&self) -> Position {
        match self {
            Self::Void(anchor) => anchor.position(),
            Self::Of(body) => body.star_position(),
        }
    }

    fn orbits(&self) -> &[crate::Conic] {
        self.body().map_or(&[], Body::orbits)
    }
}

/// Reframing. Times are seconds since J2000.
impl Galaxy {
    /// The same place and motion, as they are in another frame at that time.
    pub fn reframe(
        &self,
        motion: Motion,
        frame: impl Into<ReferenceFrame>,
        seconds: f64,
    ) -> Result<Motion> {
        require_a_moment(motion, seconds)?;
        let frame = frame.into();
        let (from, to) = (self.sphere(motion.frame)?, self.sphere(frame)?);
        let (own, body) = (motion.kinematics(), frame.body());
        let is_turning = |frame: ReferenceFrame| matches!(frame.0, Kind::Fixed(_) | Kind::Site(_));
        Ok(match &to {
            _ if motion.frame == frame => motion,
            Sphere::Of(turning)
                if motion.frame.body() == body && is_turning(motion.frame) && is_turning(frame) =>
            {
                turning.onto_site(turning.off_site(own, motion.frame), frame).within(frame)
            }
            _ => {
                let inertial = from.stop_turning(own, motion.frame, seconds);
                to.start_turning(inertial.shifted(from.shift_to(&to, seconds)), frame, seconds)
                    .within(frame)
            }
        })
    }

    /// Where a motion's place is in the universe.
    pub fn position(&self, motion: Motion, seconds: f64) -> Result<Position> {
        require_a_moment(motion, seconds)?;
        let sphere = self.sphere(motion.frame)?;
        Ok(sphere.locate(
            sphere.stop_turning(motion.kinematics(), motion.frame, seconds).position,
            seconds,
        ))
    }

    /// That of the nearest frame up the tree that does not turn.
    pub(crate) fn sphere(&self, frame: ReferenceFrame) -> Result<Sphere> {
        match frame.0 {
            Kind::Void(anchor) => Ok(Sphere::Void(anchor)),
            Kind::Body(body) | Kind::Fixed(body) => self.body(body).map(Sphere::Of),
            Kind::Site(site) => self.body(site.body()).map(Sphere::Of),
        }
    }
}

fn require_a_moment(motion: Motion, seconds: f64) -> Result {
    let Kinematics { position, velocity, rotation, spin } = motion.kinematics();
    let is_finite = [position, velocity, spin].iter().all(|own| own.is_finite());
    require(is_finite && rotation.is_finite(), "a motion", "finite", motion)?;
    require_finite("a time", seconds)
}

impl Sphere {
    /// From a frame beneath this one, to this one.
    pub fn stop_turning(&self, own: Kinematics, frame: ReferenceFrame, seconds: f64) -> Kinematics {
        match (self, frame.0) {
            (Self::Of(body), Kind::Fixed(_) | Kind::Site(_)) => {
                body.off_site(own, frame).out_of(body.rotation(seconds), body.turning())
            }
            _ => own,
        }
    }

    fn start_turning(&self, own: Kinematics, frame: ReferenceFrame, seconds: f64) -> Kinematics {
        match (self, frame.0) {
            (Self::Of(body), Kind::Fixed(_) | Kind::Site(_)) => {
                body.onto_site(own.into_turning(body.rotation(seconds), body.turning()), frame)
            }
            _ => own,
        }
    }
}

/// Between the frame that turns with it and a site's, if `frame` is one.
impl Body {
    fn off_site(&self, own: Kinematics, frame: ReferenceFrame) -> Kinematics {
        let Some(site) = frame.site() else { return own };
        let origin = site.up() * self.terrain_radius(site.up());
        own.out_of(site.rotation(), DVec3::ZERO).shifted((origin, DVec3::ZERO))
    }

    fn onto_site(&self, own: Kinematics, frame: ReferenceFrame) -> Kinematics {
        let Some(site) = frame.site() else { return own };
        let origin = site.up() * self.terrain_radius(site.up());
        own.shifted((-origin, DVec3::ZERO)).into_turning(site.rotation(), DVec3::ZERO)
    }
}

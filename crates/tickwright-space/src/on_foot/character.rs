//! A character's state.

use tickwright_core::math::{self, DMat3, DQuat, DVec3};
use tickwright_core::{Entity, Result, Rules, State};

use crate::error::require_finite;
use crate::places::Kinematics;
use crate::{Address, Motion, ReferenceFrame};

/// A character's input. It stays as it is set.
#[derive(State, Clone, Copy, Debug, Default, PartialEq)]
#[state(name = "space::Gait")]
#[non_exhaustive]
pub struct Gait {
    /// Forwards, from -1 to 1.
    pub forward: f64,
    /// To the right, likewise.
    pub right: f64,
    /// Upwards, while flying.
    pub up: f64,
    /// The way that it faces, in degrees from north towards east.
    pub heading: f64,
    /// Whether it jumps whenever it is on the ground.
    pub jump: bool,
    /// Whether it sprints.
    pub sprint: bool,
    /// Whether it crouches, which wins over sprinting.
    pub crouch: bool,
    /// Whether it flies, which needs [permission](crate::Verbs::permit_flight).
    pub fly: bool,
}

/// What there is to know of a character, besides its motion.
#[derive(State, Clone, Copy, Debug, PartialEq)]
#[state(name = "space::Character")]
#[non_exhaustive]
pub struct Character {
    /// What it belongs to.
    pub vessel: Entity,
    /// Its input.
    pub gait: Gait,
    /// Whether it is standing on something.
    pub is_grounded: bool,
    /// Whether the host lets it fly.
    pub may_fly: bool,
}

#[derive(State, Clone, Copy, PartialEq)]
#[state(name = "space::Walker")]
pub struct Walker {
    pub character: Character,
    pub body: Address,
    /// That of its feet.
    pub position: DVec3,
    /// How it moved in the last tick, steps included.
    pub velocity: DVec3,
    /// How fast a jump or a fall is taking it upwards.
    pub rising: f64,
}

/// Marks a character whose vessel has been reported lost.
#[derive(State, Clone, Copy)]
#[state(name = "space::Stranded")]
pub struct Stranded;

pub fn register(rules: Rules) -> Rules {
    rules.component::<Walker>().component::<Stranded>()
}

impl Gait {
    pub(super) fn checked(self) -> Result<Self> {
        let axis =
            |what, value: f64| require_finite(what, value).map(|()| value.clamp(-1.0, 1.0) + 0.0);
        require_finite("a gait's heading", self.heading)?;
        Ok(Self {
            forward: axis("a gait's forward", self.forward)?,
            right: axis("a gait's right", self.right)?,
            up: axis("a gait's up", self.up)?,
            heading: self.heading.rem_euclid(360.0) + 0.0,
            ..self
        })
    }

    /// In metres a second.
    pub(super) fn speed(&self) -> f64 {
        match *self {
            Self { fly: true, sprint: true, .. } => 18.0,
            Self { fly: true, .. } => 9.0,
            Self { crouch: true, .. } => 1.5,
            Self { sprint: true, .. } => 5.6,
            _ => 2.8,
        }
    }
}

impl Walker {
    /// Its own right, up and backwards.
    pub fn axes(&self) -> DMat3 {
        let (up, heading) =
            (self.position.normalize_or(DVec3::Z), self.character.gait.heading.to_radians());
        let east = DVec3::Z.cross(up).normalize_or(DVec3::Y);
        let right = east * math::cos(heading) + east.cross(up) * math::sin(heading);
        DMat3::from_cols(right, up, right.cross(up))
    }

    /// Turns it to a direction of length 1, unless that is straight up or down.
    pub fn face(&mut self, direction: DVec3) {
        let up = self.position.normalize_or(DVec3::Z);
        let east = DVec3::Z.cross(up).normalize_or(DVec3::Y);
        let eastwards = direction.dot(east);
        let northwards = direction.dot(up.cross(east));
        if math::hypot(eastwards, northwards) > 1e-6 {
            let heading = math::atan2(eastwards, northwards).to_degrees();
            // Rounded, so that a hair west of north is 0 and not 360.
            self.character.gait.heading = ((heading * 1e9).round() / 1e9).rem_euclid(360.0) + 0.0;
        }
    }

    /// After so many seconds.
    pub fn motion(&self, seconds: f64) -> Motion {
        let still = Kinematics::still(
            self.position + self.velocity * seconds,
            DQuat::from_mat3(&self.axes()),
        );
        still.within(ReferenceFrame::fixed_to(self.body)).moving(self.velocity)
    }
}

//! What a ship can do, and what it has been told to.

use tickwright_core::math::DVec3;
use tickwright_core::{Result, State};

use crate::error::require_within;

/// What a ship can do.
#[derive(State, Clone, Copy, Debug, PartialEq)]
#[state(name = "space::Ship")]
#[non_exhaustive]
pub struct Ship {
    /// In kilograms. It is for the game to use, since the rest are accelerations.
    pub mass: f64,
    /// What its main drive gives at full throttle, forwards, in m/s².
    pub main_drive: f64,
    /// What its thrusters give along each axis.
    pub thrusters: f64,
    /// How fast its spin can change about each, in rad/s².
    pub turning: f64,
    /// Its mass over its area and its coefficient of drag, in kg/m².
    pub ballistic_coefficient: f64,
}

/// Setters.
impl Ship {
    /// Returns this ship with [`mass`](#structfield.mass) changed.
    #[must_use]
    pub const fn mass(mut self, mass: f64) -> Self {
        self.mass = mass;
        self
    }

    /// Returns this ship with [`main_drive`](#structfield.main_drive) changed.
    #[must_use]
    pub const fn main_drive(mut self, main_drive: f64) -> Self {
        self.main_drive = main_drive;
        self
    }

    /// Returns this ship with [`thrusters`](#structfield.thrusters) changed.
    #[must_use]
    pub const fn thrusters(mut self, thrusters: f64) -> Self {
        self.thrusters = thrusters;
        self
    }

    /// Returns this ship with [`turning`](#structfield.turning) changed.
    #[must_use]
    pub const fn turning(mut self, turning: f64) -> Self {
        self.turning = turning;
        self
    }

    /// Returns this ship with [`ballistic_coefficient`](#structfield.ballistic_coefficient) changed.
    #[must_use]
    pub const fn ballistic_coefficient(mut self, ballistic_coefficient: f64) -> Self {
        self.ballistic_coefficient = ballistic_coefficient;
        self
    }
}

impl Ship {
    const USUAL: Self = Self {
        mass: 40e3,
        main_drive: 30.0,
        thrusters: 8.0,
        turning: 1.2,
        ballistic_coefficient: 320.0,
    };

    pub(super) fn check(&self) -> Result {
        require_within("a ship's mass", self.mass, 1e-6, 1e30)?;
        require_within("a ship's main drive", self.main_drive, 0.0, 1e9)?;
        require_within("a ship's thrusters", self.thrusters, 0.0, 1e9)?;
        require_within("a ship's turning", self.turning, 0.0, 1e3)?;
        require_within("a ship's ballistic coefficient", self.ballistic_coefficient, 1e-3, 1e30)
    }
}

/// 40 t, a main drive of 30 m/s², thrusters of 8 m/s², turning at 1.2 rad/s², and 320 kg/m².
impl Default for Ship {
    fn default() -> Self {
        Self::USUAL
    }
}

/// A ship's controls, each from -1 to 1 along or about its own axes.
#[derive(State, Clone, Copy, Debug, Default, PartialEq)]
#[state(name = "space::Helm")]
pub struct Helm {
    /// Its thrusters: to its right, up and backwards.
    pub thrust: DVec3,
    /// Its attitude: nose up, nose left, and rolling left.
    pub turn: DVec3,
}

/// A ship, and how it is set.
#[derive(Clone, Copy, Debug, PartialEq, State)]
#[state(name = "space::DriveSettings")]
#[non_exhaustive]
pub struct Drive {
    /// What it can do.
    pub ship: Ship,
    /// Its controls.
    pub helm: Helm,
    /// The share of its main drive that is on.
    pub throttle: f64,
    /// Whether spin is damped about the axes that the helm is not turning it about.
    pub assist: bool,
}

/// The component, which a game cannot name, and so cannot borrow.
#[derive(State, Clone)]
#[state(name = "space::Drive")]
pub struct Fitted(pub Drive);

impl Drive {
    /// What a plain entity has.
    pub(super) const INERT: Self = Self {
        ship: Ship::USUAL,
        helm: Helm { thrust: DVec3::ZERO, turn: DVec3::ZERO },
        throttle: 0.0,
        assist: false,
    };

    pub(super) fn or_inert(fitted: Option<&Fitted>) -> &Self {
        fitted.map_or(&Self::INERT, |fitted| &fitted.0)
    }

    /// Its acceleration, along its own axes.
    #[inline]
    pub fn thrust(&self) -> DVec3 {
        self.helm.thrust * self.ship.thrusters
            + DVec3::NEG_Z * (self.throttle * self.ship.main_drive)
    }

    /// A spin, after so many seconds under the helm and the assist.
    #[inline]
    pub(super) fn steer(&self, spin: DVec3, seconds: f64) -> DVec3 {
        let most = self.ship.turning * seconds;
        let axis = |spin: f64, turn: f64| match turn == 0.0 && self.assist {
            true if spin > most => spin - most,
            true if spin < -most => spin + most,
            true => 0.0,
            false => spin + turn * most,
        };
        let turn = self.helm.turn;
        DVec3::new(axis(spin.x, turn.x), axis(spin.y, turn.y), axis(spin.z, turn.z))
    }

    /// Whether it does nothing to what has this spin.
    #[inline]
    pub(super) fn is_quiet(&self, spin: DVec3) -> bool {
        let is_damping = self.assist && spin != DVec3::ZERO;
        self.thrust() == DVec3::ZERO
            && (self.ship.turning == 0.0 || (self.helm.turn == DVec3::ZERO && !is_damping))
    }
}

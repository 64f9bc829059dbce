//! The motors and limits of joints, in 2D and 3D alike.

use std::f32::consts::TAU;

use tickwright_core::State;

use crate::limits::{self, Checked};

/// Drives a hinge or a slider.
#[derive(State, Clone, Copy, Debug, Default, PartialEq)]
#[state(name = "physics::Motor")]
#[non_exhaustive]
pub struct Motor {
    /// The speed that it aims for, in radians or metres a second.
    pub speed: f32,
    /// The most torque or force that it has for that.
    pub strength: f32,
}

pub fn check_drive(range: Option<[f32; 2]>, motor: Option<Motor>) -> Checked {
    if let Some([least, most]) = range {
        limits::number("lower limit", least)?;
        limits::amount("range between limits", most - least)?;
    }
    if let Some(Motor { speed, strength }) = motor {
        limits::number("motor's speed", speed)?;
        limits::amount("motor's strength", strength)?;
    }
    Ok(())
}

pub fn check_hinge([least, most]: [f32; 2]) -> Checked {
    if most - least < TAU {
        return Ok(());
    }
    Err(format!("a hinge's limits must be less than a full turn apart, not {least:?} and {most:?}"))
}

//! Which numbers the solver may be given.

use tickwright_core::math::{Quat, Transform, Vec3};

/// Nothing, or why something cannot be simulated.
pub type Checked<T = ()> = Result<T, String>;

/// The solver multiplies three lengths for a volume, and that has to stay finite in `f32`.
const LARGEST: f32 = 1e12;
/// It multiplies five for an inertia, which has to be neither zero nor infinite.
const SIZES: std::ops::RangeInclusive<f32> = 1e-4..=1e7;

#[inline]
pub fn number(name: &str, value: f32) -> Checked {
    match value.abs() <= LARGEST {
        true => Ok(()),
        false => Err(format!("its {name} must be finite and within {LARGEST:e}, not {value:?}")),
    }
}

pub fn amount(name: &str, value: f32) -> Checked {
    number(name, value)?;
    match value >= 0.0 {
        true => Ok(()),
        false => Err(format!("its {name} must be zero or more, not {value:?}")),
    }
}

pub fn size(name: &str, metres: f32) -> Checked {
    match SIZES.contains(&metres) {
        true => Ok(()),
        false => Err(format!("its {name} must be from 0.1 mm to 10,000 km, not {metres:?} m")),
    }
}

#[inline]
pub fn vector<const AXES: usize>(name: &str, value: impl AsRef<[f32; AXES]>) -> Checked {
    let parts = value.as_ref();
    if parts.iter().all(|part| part.abs() <= LARGEST) {
        return Ok(());
    }
    parts.iter().try_for_each(|part| number(name, *part))
}

#[inline]
pub fn point<const AXES: usize>(name: &str, value: impl AsRef<[f64; AXES]>) -> Checked {
    value.as_ref().iter().try_for_each(|part| number(name, *part as f32))
}

pub fn direction(name: &str, value: Vec3) -> Checked {
    match value.try_normalize() {
        Some(_) => Ok(()),
        None => Err(format!("its {name} must be finite and not zero, not {value}")),
    }
}

pub fn rotation(name: &str, value: Quat) -> Checked {
    match value.length_squared().is_normal() {
        true => Ok(()),
        false => Err(format!("its {name} must be finite and not zero, not {value}")),
    }
}

/// The scale is judged with the shape that it stretches.
pub fn pose(transform: &Transform) -> Checked {
    point("translation", transform.translation)?;
    rotation("rotation", transform.rotation)
}

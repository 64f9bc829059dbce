//! The vectors that an index can be of.

use std::fmt::Debug;
use std::ops::{Add, Div, Mul, Sub};

use tickwright_core::math::{DVec2, DVec3, Float, Vec2, Vec3};

/// `Vec2`, `Vec3`, `DVec2` or `DVec3`. Distances are worked out in its own precision, so a search
/// agrees to the last bit with `distance_squared`.
pub trait Point:
    Copy
    + Debug
    + PartialEq
    + Send
    + Sync
    + 'static
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Self::Scalar, Output = Self>
    + Vector<Self::Scalar>
{
    /// `f32` or `f64`.
    type Scalar: Float
        + Debug
        + Default
        + From<f32>
        + Send
        + Sync
        + Add<Output = Self::Scalar>
        + Mul<Output = Self::Scalar>
        + Div<Output = Self::Scalar>;
}

/// What the searches need of glam's vectors, which share no trait. It seals [`Point`].
pub trait Vector<Scalar>: Copy {
    const ZERO: Self;
    const NAN: Self;
    const IS_FLAT: bool;
    /// More than a few operations can be out by, as a share of their operands.
    const ROUNDING: f64;

    /// A flat one gets a `z` of zero.
    fn widen(self) -> DVec3;
    fn is_finite(self) -> bool;
    fn dot(self, other: Self) -> Scalar;
    fn min(self, other: Self) -> Self;
    fn max(self, other: Self) -> Self;
    fn is_between(self, low: Self, high: Self) -> bool;
    /// On each axis `forwards` if this is not negative, and else `backwards`.
    fn choose(self, forwards: Self, backwards: Self) -> Self;
}

macro_rules! points {
    ($($vector:ident of $scalar:ident, flat: $is_flat:literal, $widen:expr;)*) => {$(
        impl Point for $vector {
            type Scalar = $scalar;
        }

        impl Vector<$scalar> for $vector {
            const ZERO: Self = $vector::ZERO;
            const NAN: Self = $vector::NAN;
            const IS_FLAT: bool = $is_flat;
            const ROUNDING: f64 = 16.0 * $scalar::EPSILON as f64;

            #[inline]
            fn widen(self) -> DVec3 {
                $widen(self)
            }
            #[inline]
            fn is_finite(self) -> bool {
                $vector::is_finite(self)
            }
            #[inline]
            fn dot(self, other: Self) -> $scalar {
                $vector::dot(self, other)
            }
            #[inline]
            fn min(self, other: Self) -> Self {
                $vector::min(self, other)
            }
            #[inline]
            fn max(self, other: Self) -> Self {
                $vector::max(self, other)
            }
            #[inline]
            fn is_between(self, low: Self, high: Self) -> bool {
                (self.cmpge(low) & self.cmple(high)).all()
            }
            #[inline]
            fn choose(self, forwards: Self, backwards: Self) -> Self {
                $vector::select(self.cmpge($vector::ZERO), forwards, backwards)
            }
        }
    )*};
}

points! {
    Vec2 of f32, flat: true, |point: Vec2| point.as_dvec2().extend(0.0);
    Vec3 of f32, flat: false, |point: Vec3| point.as_dvec3();
    DVec2 of f64, flat: true, |point: DVec2| point.extend(0.0);
    DVec3 of f64, flat: false, |point: DVec3| point;
}

/// It is widened after it has been worked out, which changes no comparison.
#[inline]
pub fn distance_squared<P: Point>(one: P, other: P) -> f64 {
    let offset = one - other;
    offset.dot(offset).into()
}

//! Functions of floats. The sign and payload of a NaN differ between machines, so nothing here
//! lets them show.

use std::cmp::Ordering;

use libm::Libm;

use crate::state::CanonicalBits;

mod sealed {
    pub trait Sealed {}
}

/// Declares each function once, as a method of [`Float`] for both types and as a free function.
macro_rules! functions {
    ($($(#[$doc:meta])* $name:ident($($argument:ident),*) = $libm:ident;)*) => {
        /// `f32` or `f64`.
        pub trait Float: sealed::Sealed + Copy + PartialOrd + Into<f64> {
            /// The unsigned integer of the same size.
            type Bits;

            #[doc(hidden)]
            fn canonical_bits(self) -> Self::Bits;
            #[doc(hidden)]
            fn rank(self) -> i64;
            #[doc(hidden)]
            fn with_sign(self, negative: bool) -> Self;
            #[doc(hidden)]
            fn narrow(wide: f64) -> Self;
            #[doc(hidden)]
            fn before(self) -> Self;
            $(#[doc(hidden)] fn $name($($argument: Self),*) -> Self;)*
        }

        functions!(@for f32: u32, i32; $($name($($argument),*) = $libm;)*);
        functions!(@for f64: u64, i64; $($name($($argument),*) = $libm;)*);

        $(
            $(#[$doc])*
            #[inline]
            pub fn $name<F: Float>($($argument: F),*) -> F {
                <F as Float>::$name($($argument),*)
            }
        )*
    };
    (@for $float:ty: $bits:ty, $signed:ty; $($name:ident($($argument:ident),*) = $libm:ident;)*) => {
        impl sealed::Sealed for $float {}

        #[allow(clippy::disallowed_methods, reason = "these are the safe versions")]
        impl Float for $float {
            type Bits = $bits;

            #[inline]
            fn canonical_bits(self) -> $bits {
                self.canonical()
            }
            /// A key that orders as the floats do, with -0 below +0 and NaN above all.
            #[inline]
            fn rank(self) -> i64 {
                let bits = self.canonical_bits() as $signed;
                (if bits < 0 { bits ^ <$signed>::MAX } else { bits }).into()
            }
            #[inline]
            fn with_sign(self, negative: bool) -> Self {
                if negative { -self.abs() } else { self.abs() }
            }
            #[inline]
            fn narrow(wide: f64) -> Self {
                wide as Self
            }
            fn before(self) -> Self {
                self.next_down()
            }
            $(
                #[inline]
                fn $name($($argument: Self),*) -> Self {
                    Libm::<$float>::$libm($($argument),*)
                }
            )*
        }
    };
}

functions! {
    /// The sine of an angle in radians.
    sin(x) = sin;
    /// The cosine of an angle in radians.
    cos(x) = cos;
    /// The tangent of an angle in radians.
    tan(x) = tan;
    /// The arcsine.
    asin(x) = asin;
    /// The arccosine.
    acos(x) = acos;
    /// The arctangent.
    atan(x) = atan;
    /// The angle from the x axis to the point (x, y).
    atan2(y, x) = atan2;
    /// The hyperbolic sine.
    sinh(x) = sinh;
    /// The hyperbolic cosine.
    cosh(x) = cosh;
    /// The hyperbolic tangent.
    tanh(x) = tanh;
    /// The inverse hyperbolic sine.
    asinh(x) = asinh;
    /// The inverse hyperbolic cosine.
    acosh(x) = acosh;
    /// The inverse hyperbolic tangent.
    atanh(x) = atanh;
    /// e to the power x.
    exp(x) = exp;
    /// 2 to the power x.
    exp2(x) = exp2;
    /// `exp(x) - 1`, exact near zero.
    exp_m1(x) = expm1;
    /// The natural logarithm.
    ln(x) = log;
    /// `ln(1 + x)`, exact near zero.
    ln_1p(x) = log1p;
    /// The logarithm to base 2.
    log2(x) = log2;
    /// The logarithm to base 10.
    log10(x) = log10;
    /// x to the power y.
    pow(x, y) = pow;
    /// The cube root.
    cbrt(x) = cbrt;
    /// The length of the vector (x, y).
    hypot(x, y) = hypot;
}

/// The lesser. -0 is less than +0, and a NaN loses to a number.
#[inline]
pub fn min<F: Float>(a: F, b: F) -> F {
    match a.partial_cmp(&b) {
        Some(Ordering::Less) => a,
        Some(Ordering::Greater) => b,
        _ if a.rank() <= b.rank() => a,
        _ => b,
    }
}

/// The greater. +0 is greater than -0, and a NaN loses to a number.
#[inline]
pub fn max<F: Float>(a: F, b: F) -> F {
    match a.partial_cmp(&b) {
        Some(Ordering::Greater) => a,
        Some(Ordering::Less) => b,
        Some(Ordering::Equal) if is_sign_negative(b) => a,
        Some(Ordering::Equal) => b,
        None => min(a, b),
    }
}

/// Orders any two floats: -0 is below +0, and every NaN is equal to the others and above all else.
#[inline]
pub fn total_cmp<F: Float>(a: F, b: F) -> Ordering {
    a.rank().cmp(&b.rank())
}

/// The float's bits, with every NaN as the same one.
#[inline]
pub fn to_bits<F: Float>(x: F) -> F::Bits {
    x.canonical_bits()
}

/// Whether it is below zero, or is -0. No NaN is.
#[inline]
pub fn is_sign_negative<F: Float>(x: F) -> bool {
    x.rank() < 0
}

/// `x` with the sign of `sign`, for which a NaN counts as positive.
#[inline]
pub fn copysign<F: Float>(x: F, sign: F) -> F {
    x.with_sign(is_sign_negative(sign))
}

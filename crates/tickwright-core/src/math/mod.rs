//! Arithmetic that gives the same bits on every target.
//!
//! The operators of `f32` and `f64` do already, as do `sqrt`, `abs`, `mul_add`, `clamp` and the
//! roundings. The standard library's other functions call the platform's, which differ; use the
//! ones here. The project's `clippy.toml` forbids the rest.
//!
//! The vectors, quaternions and matrices are those of [`glam`].

mod float;
mod transform;

pub use float::*;
pub use glam::{
    self, DAffine3, DMat2, DMat3, DMat4, DQuat, DVec2, DVec3, DVec4, EulerRot, I64Vec2, I64Vec3,
    IVec2, IVec3, IVec4, Mat2, Mat3, Mat4, Quat, UVec2, UVec3, UVec4, Vec2, Vec3, Vec4,
};
pub use transform::Transform;

/// Whether glam's own arithmetic gives the same bits on every target, as `scalar-math` makes it.
/// Any crate in a build can turn on glam's features, so this asks glam and not ours.
pub(crate) fn is_glam_portable() -> bool {
    // Only the scalar build leaves a quaternion without the alignment of a SIMD register.
    let is_scalar = align_of::<Quat>() == align_of::<f32>();
    // A platform's own `exp` differs from libm's in the last bit for several of these.
    let mut exponents = (1..=256).map(|step| std::hint::black_box(f64::from(step) / 37.0));
    is_scalar && exponents.all(|exponent| DVec2::splat(exponent).exp().x == libm::exp(exponent))
}

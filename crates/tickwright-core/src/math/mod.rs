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

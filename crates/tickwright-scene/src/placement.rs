//! Between transforms and matrices. Only a matrix composes exactly under mirrored or stretched
//! ancestors, so places in the world are kept as those.

use tickwright_core::math::glam::DAffine3;
use tickwright_core::math::{DMat3, DQuat, DVec3, Mat3, Transform, Vec3};

#[inline]
pub fn matrix(transform: &Transform) -> DAffine3 {
    let Transform { translation, rotation, scale } = *transform;
    DAffine3::from_scale_rotation_translation(scale.as_dvec3(), rotation.as_dquat(), translation)
}

#[inline(always)]
pub fn axes(Transform { rotation, scale, .. }: &Transform) -> Mat3 {
    let Mat3 { x_axis, y_axis, z_axis } = Mat3::from_quat(*rotation);
    Mat3::from_cols(x_axis * scale.x, y_axis * scale.y, z_axis * scale.z)
}

pub fn is_mirrored(matrix: &DAffine3) -> bool {
    matrix.matrix3.determinant() < 0.0
}

/// The nearest transform, in which any mirroring is a negative scale along X.
pub fn decompose(matrix: &DAffine3) -> Transform {
    let DMat3 { x_axis, y_axis, z_axis } = matrix.matrix3;
    let sign = if is_mirrored(matrix) { -1.0 } else { 1.0 };
    Transform {
        translation: matrix.translation,
        rotation: facing(&matrix.matrix3).as_quat(),
        scale: DVec3::new(sign * x_axis.length(), y_axis.length(), z_axis.length()).as_vec3(),
    }
}

/// The place and facing, with a true rotation and a scale above zero.
pub fn canonical(matrix: &DAffine3) -> Transform {
    let transform = decompose(matrix);
    Transform { scale: transform.scale.abs().max(Vec3::splat(f32::MIN_POSITIVE)), ..transform }
}

/// The rotation that keeps forward, and then up, where the axes have them. A mirror has to be
/// taken out of some axis, and left for right is the one that leaves a marker facing as it looks.
pub fn facing(axes: &DMat3) -> DQuat {
    // An axis that is scaled to nothing is found from the other two.
    let back = axes.z_axis.normalize_or(axes.x_axis.cross(axes.y_axis).normalize_or(DVec3::Z));
    let upright = |up: DVec3| up.cross(back).try_normalize();
    let right = upright(axes.y_axis)
        .or_else(|| upright(back.cross(axes.x_axis)))
        .or_else(|| upright(DVec3::Y))
        .unwrap_or(DVec3::X);
    DQuat::from_mat3(&DMat3::from_cols(right, back.cross(right), back)).normalize()
}

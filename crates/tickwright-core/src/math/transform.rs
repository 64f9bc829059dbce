//! Where something is, which way it faces, and how large it is.

use super::{DVec3, Quat, Vec3};
use crate::state::State;

/// A place, a rotation and a scale. The place is in `f64`, so that it stays exact far from the origin.
#[derive(State, Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    /// The place.
    pub translation: DVec3,
    /// The rotation.
    pub rotation: Quat,
    /// The scale along each of its own axes.
    pub scale: Vec3,
}

impl Transform {
    /// At the origin, unturned, at its own size.
    pub const IDENTITY: Self = Self::at(DVec3::ZERO);

    /// At a place, unturned, at its own size.
    pub const fn at(translation: DVec3) -> Self {
        Self { translation, rotation: Quat::IDENTITY, scale: Vec3::ONE }
    }

    /// The way that it faces: its own -Z.
    pub fn forward(&self) -> Vec3 {
        self.rotation * Vec3::NEG_Z
    }

    /// Where a point of its own is.
    pub fn transform_point(&self, point: DVec3) -> DVec3 {
        self.translation + self.rotation.as_dquat() * (self.scale.as_dvec3() * point)
    }

    /// The same as seen from `parent`, so that `parent * child.relative_to(&parent)` is `child` again.
    /// It is not finite if the parent is scaled to nothing.
    #[must_use]
    pub fn relative_to(&self, parent: &Self) -> Self {
        let offset = self.translation - parent.translation;
        let unturned = parent.rotation.as_dquat().normalize().inverse() * offset;
        let rotation = parent.mirror(parent.rotation.normalize().inverse() * self.rotation);
        Self {
            translation: unturned / parent.scale.as_dvec3(),
            rotation,
            scale: self.scale / parent.scale_along(rotation),
        }
    }

    /// How much it stretches each axis of a child that has this rotation.
    fn scale_along(&self, rotation: Quat) -> Vec3 {
        let stretch = self.scale.abs();
        if stretch == Vec3::splat(stretch.x) || rotation == Quat::IDENTITY {
            return self.scale;
        }
        Vec3::from(Vec3::AXES.map(|axis| stretch_along(stretch, rotation * axis))) * self.signs()
    }

    fn signs(&self) -> Vec3 {
        Vec3::select(self.scale.cmplt(Vec3::ZERO), Vec3::NEG_ONE, Vec3::ONE)
    }

    /// A rotation as it looks through the negative parts of its scale: a mirror turns the other way.
    fn mirror(&self, rotation: Quat) -> Quat {
        let signs = self.signs();
        let Vec3 { x, y, z } = rotation.xyz() * signs * signs.element_product();
        Quat::from_xyzw(x, y, z, rotation.w)
    }
}

/// How long a stretch makes a direction. It goes in steps of under 1%, so that a child which trembles
/// keeps its size, and with that its collider. Along an axis it is exact.
fn stretch_along(stretch: Vec3, direction: Vec3) -> f32 {
    /// Of an `f32`'s 23 bits of fraction, this leaves 7.
    const STEP: u32 = 1 << 16;
    let stretched = stretch * direction;
    let main = stretch[stretched.abs().max_position()];
    let share = stretched.length() / main;
    if !share.is_finite() {
        return stretched.length();
    }
    main * f32::from_bits((super::to_bits(share) + STEP / 2) / STEP * STEP)
}

impl Default for Transform {
    fn default() -> Self {
        Self::IDENTITY
    }
}

/// `parent * child` is the child's transform in the parent's surroundings. A parent that is stretched
/// unevenly shears a child that is turned by other than right angles. A transform has no shear, so
/// then the child keeps its place and, to 0.4%, the lengths of its axes, and they stay square.
impl std::ops::Mul for Transform {
    type Output = Self;

    fn mul(self, child: Self) -> Self {
        Self {
            translation: self.transform_point(child.translation),
            rotation: self.rotation * self.mirror(child.rotation),
            scale: self.scale_along(child.rotation) * child.scale,
        }
    }
}

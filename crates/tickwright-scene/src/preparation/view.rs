//! What the camera sees. Everything that is drawn is placed relative to its eye, in the world's axes.

use crate::{Camera, Node, Perspective, Scene};
use tickwright_core::math::{self, DVec3, Mat3, Mat4, UVec2, Vec2, Vec3, Vec4};

/// What a camera sees: its eye, its axes and its frustum.
#[derive(Clone, Copy, Debug)]
pub struct View {
    /// Where the camera is in the world.
    pub eye: DVec3,
    /// The unit vector to the right of the picture.
    pub right: Vec3,
    /// The unit vector to the top of the picture.
    pub up: Vec3,
    /// The unit vector along which the camera looks.
    pub forward: Vec3,
    near: f32,
    far: f32,
    /// Half the width and height that are seen at a depth are `girth + spread * depth`.
    pub(super) girth: Vec2,
    /// How much half the width and half the height that are seen grow with each unit of depth.
    pub spread: Vec2,
    /// By how much a sphere that touches a side reaches across it, for its radius.
    slant: Vec2,
}

impl View {
    /// The view of a scene's active camera, for a picture of this size in pixels. With no camera, it
    /// looks along -Z from the origin.
    pub fn of(scene: Option<&Scene>, size: UVec2) -> Self {
        let node = scene.and_then(|scene| scene.node(scene.active_camera()?).ok());
        let place = node.map(|node| node.canonical()).unwrap_or_default();
        let shape = Vec2::new(size.x as f32 / size.y as f32, 1.0);
        let camera = node.and_then(Node::camera);
        let (near, far, girth, spread) =
            match camera.unwrap_or(Camera::Perspective(Perspective::default())) {
                Camera::Perspective(lens) => {
                    (lens.near, lens.far, Vec2::ZERO, shape * math::tan(lens.fov_y / 2.0))
                }
                Camera::Orthographic(lens) => {
                    (lens.near, lens.far, shape * lens.height / 2.0, Vec2::ZERO)
                }
            };
        let Mat3 { x_axis: right, y_axis: up, z_axis: back } = Mat3::from_quat(place.rotation);
        let slant = spread.map(|spread| (1.0 + spread * spread).sqrt());
        Self { eye: place.translation, right, up, forward: -back, near, far, girth, spread, slant }
    }

    /// Whether the camera's rays are parallel.
    pub fn is_orthographic(&self) -> bool {
        self.spread == Vec2::ZERO
    }

    /// The matrix from places relative to the eye to clip space.
    ///
    /// Depth goes from 1 at the nearest down to 0, where a float has most of its values. So it tells
    /// apart what differs by a ten-millionth of its distance, whatever that is.
    pub fn to_clip(self) -> Mat4 {
        let Self { right, up, forward, near, far, .. } = self;
        let half = self.girth + self.spread;
        let (z, w) = match self.is_orthographic() {
            true => ((-forward).extend(far) / (far - near), Vec4::W),
            false if far.is_infinite() => (Vec4::W * near, forward.extend(0.0)),
            false => ((-forward).extend(far) * (near / (far - near)), forward.extend(0.0)),
        };
        Mat4::from_cols((right / half.x).extend(0.0), (up / half.y).extend(0.0), z, w).transpose()
    }

    /// The least and the greatest X and Y that it sees, if those are the same at every depth.
    #[cfg(feature = "sprites")]
    pub(crate) fn footprint(&self) -> Option<[math::DVec2; 2]> {
        let is_head_on = self.forward.truncate().length() * (self.far - self.near) < 1e-3;
        let half = self.right.abs() * self.girth.x + self.up.abs() * self.girth.y;
        let (middle, half) = (self.eye.truncate(), half.truncate().as_dvec2());
        (self.is_orthographic() && is_head_on).then_some([middle - half, middle + half])
    }

    /// The least and the greatest X and Y that it may see where Z is 0, unless it sees that plane's horizon.
    #[cfg(feature = "sprites")]
    pub(crate) fn footprint_on_plane(&self) -> Option<[math::DVec2; 2]> {
        let [right, up, forward] = [self.right, self.up, self.forward].map(|own| own.as_dvec3());
        let aside = |half: Vec2| right * f64::from(half.x) + up * f64::from(half.y);
        let mut min = math::DVec2::INFINITY;
        let mut max = math::DVec2::NEG_INFINITY;
        for corner in [Vec2::ONE, Vec2::NEG_ONE, Vec2::new(1.0, -1.0), Vec2::new(-1.0, 1.0)] {
            let origin = self.eye + aside(corner * self.girth);
            let step = forward + aside(corner * self.spread);
            let depth = -origin.z / step.z;
            if !depth.is_finite() || (depth < 0.0 && !self.is_orthographic()) {
                return None;
            }
            min = min.min((origin + step * depth).truncate());
            max = max.max((origin + step * depth).truncate());
        }
        Some([min, max])
    }

    /// Whether any of a polygon may be seen: it is not if all its corners are beyond one side of the view.
    #[cfg(feature = "sprites")]
    pub(crate) fn sees_polygon(&self, corners: [Vec3; 4]) -> bool {
        let mut least = Vec3::INFINITY;
        let mut most = Vec3::NEG_INFINITY;
        for corner in corners {
            let depth = corner.dot(self.forward);
            let aside = Vec2::new(corner.dot(self.right), corner.dot(self.up));
            let half = self.girth + self.spread * depth;
            least = least.min((aside - half).extend(depth - self.far));
            most = most.max((aside + half).extend(depth - self.near));
        }
        least.max_element() <= 0.0 && most.min_element() >= 0.0
    }

    /// Whether any of a sphere may be seen. Its centre is relative to the eye.
    #[inline]
    pub fn sees(&self, centre: Vec3, radius: f32) -> bool {
        let depth = centre.dot(self.forward);
        let aside = Vec2::new(centre.dot(self.right), centre.dot(self.up)).abs();
        let reach = self.girth + self.spread * depth + self.slant * radius;
        aside.cmple(reach).all() & (depth + radius >= self.near) & (depth - radius <= self.far)
    }
}

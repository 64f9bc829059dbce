//! Rays, and where they meet boxes and triangles.

use tickwright_core::Result;
use tickwright_core::math::{self, DVec2, DVec3, Vec2};

use super::{NodeId, Scene};
use crate::error::error;
use crate::{Bounds, placement};

/// A line from a point, to [pick](Scene::pick) along.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ray {
    /// Where it starts.
    pub origin: DVec3,
    /// Which way it goes. Its length does not matter.
    pub direction: DVec3,
    /// The distance at which it starts to meet things.
    pub near: f64,
    /// The distance at which it ends.
    pub far: f64,
}

impl Ray {
    /// A ray with no end.
    pub fn new(origin: DVec3, direction: DVec3) -> Self {
        Self { origin, direction, near: 0.0, far: f64::INFINITY }
    }

    /// Ends it at a distance.
    #[must_use]
    pub fn up_to(self, far: f64) -> Self {
        Self { far, ..self }
    }

    /// Whether it passes through a box. Here and below, distances are in lengths of `direction`.
    pub(super) fn meets_box(&self, bounds: Bounds) -> bool {
        let (mut enters, mut leaves) = (self.near, self.far);
        for axis in 0..3 {
            let low = f64::from(bounds.min[axis]) - self.origin[axis];
            let high = f64::from(bounds.max[axis]) - self.origin[axis];
            let speed = self.direction[axis];
            if speed != 0.0 {
                enters = math::max(enters, math::min(low / speed, high / speed));
                leaves = math::min(leaves, math::max(low / speed, high / speed));
            } else if low > 0.0 || high < 0.0 {
                return false;
            }
        }
        enters <= leaves + leaves.abs() * SLACK
    }

    /// The distance to a triangle, and the normal of the side that it meets, at any length.
    pub(super) fn meets_triangle(
        &self,
        [a, b, c]: [DVec3; 3],
        double_sided: bool,
    ) -> Option<(f64, DVec3)> {
        let normal = (b - a).cross(c - a);
        let facing = -self.direction.dot(normal);
        if facing == 0.0 || facing < 0.0 && !double_sided {
            return None;
        }
        let across = (self.origin - a).cross(self.direction);
        let (u, v) = ((c - a).dot(across) / facing, (a - b).dot(across) / facing);
        let distance = (self.origin - a).dot(normal) / facing;
        let is_inside = u >= -SLACK && v >= -SLACK && u + v <= 1.0 + SLACK;
        (is_inside && (self.near..=self.far).contains(&distance))
            .then(|| (distance, normal * facing.signum()))
    }
}

/// Keeps rounding from letting a ray through the edge between two triangles, or past a flat box.
const SLACK: f64 = 1e-9;

/// Rays from cameras. They meet only what lies between the camera's least and greatest depth.
impl Scene {
    /// The ray through a point of a surface that shows the active camera's view. Both are in
    /// pixels, from the top left corner.
    pub fn screen_ray(&self, point: Vec2, surface: Vec2) -> Result<Ray> {
        let camera = self.active_camera().ok_or_else(|| error!(Missing, "no camera is active"))?;
        if !(surface.is_finite() && surface.cmpgt(Vec2::ZERO).all()) {
            return Err(error!(Argument, "a surface of {surface} pixels has no points"));
        }
        let offset = (2.0 * point.as_dvec2() - surface.as_dvec2()) / f64::from(surface.y);
        self.camera_ray(camera, DVec2::new(offset.x, -offset.y))
    }

    /// The reverse: where on that surface a point of the world is, unless it is behind the camera.
    pub fn project(&self, point: DVec3, surface: Vec2) -> Option<Vec2> {
        let node = &self.tree[self.active_camera()?];
        let world = node.matrix();
        let own = placement::facing(&world.matrix3).inverse() * (point - world.translation);
        let (origin, step) = node.camera()?.ray_through(DVec2::ONE);
        let offset = own.truncate() / (origin - step * own.z).truncate();
        let pixel = (DVec2::new(offset.x, -offset.y) * f64::from(surface.y)).as_vec2() + surface;
        (own.z < 0.0).then_some(pixel / 2.0)
    }

    /// The ray through the middle of any camera's view.
    pub fn forward_ray(&self, camera: NodeId) -> Result<Ray> {
        self.camera_ray(camera, DVec2::ZERO)
    }

    fn camera_ray(&self, id: NodeId, point: DVec2) -> Result<Ray> {
        let camera = self.camera(id)?;
        // A camera takes neither scale nor mirroring from its ancestors.
        let world = self.tree[id].matrix();
        let rotation = placement::facing(&world.matrix3);
        let (origin, step) = camera.ray_through(point);
        let [near, far] = camera.depths().map(|depth| f64::from(depth) * step.length());
        let direction = rotation * step.normalize();
        Ok(Ray { origin: world.translation + rotation * origin, direction, near, far })
    }
}

//! Giving a body the mass of its colliders.

use super::engine::Engine;
use super::precision::rapier::parry::bounding_volume::BoundingVolume;
use super::precision::rapier::parry::transformation::try_convex_hull;
use super::rp;
use crate::limits::Checked;

/// In kilograms. Rapier takes what is far outside these for no mass, which gravity does not pull.
const MASSES: std::ops::RangeInclusive<rp::Real> = 1e-15..=1e18;

impl Engine {
    /// Rapier would do this in the step, which is too late for this tick's impulses.
    pub fn weigh(&mut self, handle: rp::RigidBodyHandle) -> Checked {
        let body = &mut self.bodies[handle];
        if body.mass_properties().additional_local_mprops.is_some() {
            body.set_additional_mass_properties(rp::MassProperties::default(), false);
        }
        body.recompute_mass_properties_from_colliders(&self.colliders);
        if !body.is_dynamic() {
            return Ok(());
        }
        let parts = || body.colliders().iter().map(|part| &self.colliders[*part]);
        let kilograms = body.mass();
        if parts().all(|part| part.density() == 0.0) {
            body.set_additional_mass_properties(one_kilogram(parts()), false);
            body.recompute_mass_properties_from_colliders(&self.colliders);
        } else if !MASSES.contains(&kilograms) {
            return Err(format!("its mass must be from 1e-15 to 1e18 kg, not {kilograms:e}"));
        }
        Ok(())
    }
}

/// A kilogram that fills the box around the colliders, or a cubic metre if there are none.
fn one_kilogram<'a>(parts: impl Iterator<Item = &'a rp::Collider>) -> rp::MassProperties {
    let boxes =
        parts.filter_map(|part| Some(part.shape().compute_aabb(part.position_wrt_parent()?)));
    let unit = rp::Aabb::from_half_extents(rp::Vector::ZERO, rp::Vector::splat(0.5));
    let bounds = boxes.reduce(|all, one| all.merged(&one)).unwrap_or(unit);
    let squares = bounds.extents() * bounds.extents();
    let inertia = (rp::Vector::splat(squares.element_sum()) - squares) / 12.0;
    rp::MassProperties::new(bounds.center(), 1.0, inertia)
}

/// Whether a shape encloses more than rounding does. A flat mesh does not.
pub fn has_volume(shape: &dyn rp::Shape) -> bool {
    let Some(mesh) = shape.as_trimesh() else { return true };
    let width = mesh.local_aabb().extents().length();
    shape.mass_properties(1.0).mass() > 1e-6 * width * width * width
}

/// The true mass of a hull that Rapier would weigh short. It takes triangles that lie within 1.5° of
/// each other for one flat face, and so leaves out the corners of a gentle curve.
pub fn of_curved_hull(shape: &dyn rp::Shape, density: rp::Real) -> Option<rp::MassProperties> {
    let hull = shape.as_convex_polyhedron()?;
    let has_lost_corners = hull.vertices().iter().any(|corner| corner.num_adj_faces_or_edge == 0);
    if !has_lost_corners || density == 0.0 {
        return None;
    }
    // The search for a hull asserts what rounding can make untrue.
    let (corners, triangles) =
        std::panic::catch_unwind(|| try_convex_hull(hull.points())).ok()?.ok()?;
    Some(rp::MassProperties::from_convex_polyhedron(density, &corners, &triangles))
}

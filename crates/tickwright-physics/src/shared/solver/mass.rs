//! Giving a body the mass of its colliders.

use super::engine::Engine;
use super::rapier::parry::bounding_volume::BoundingVolume;
use super::{rp, specifics};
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

/// A kilogram that fills the box around the colliders, or one a metre wide if there are none.
fn one_kilogram<'a>(parts: impl Iterator<Item = &'a rp::Collider>) -> rp::MassProperties {
    let boxes =
        parts.filter_map(|part| Some(part.shape().compute_aabb(part.position_wrt_parent()?)));
    let unit = rp::Aabb::from_half_extents(rp::Vector::ZERO, rp::Vector::splat(0.5));
    let bounds = boxes.reduce(|all, one| all.merged(&one)).unwrap_or(unit);
    let inertia = specifics::mass::inertia_of_box(bounds.extents());
    rp::MassProperties::new(bounds.center(), 1.0, inertia)
}

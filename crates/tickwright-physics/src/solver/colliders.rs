//! Adding, moving and removing colliders.

use tickwright_core::{Entity, Field};

use super::{Step, body_handle, collider_handle, pose, real, rp, shapes};
use crate::limits::{self, Checked};
use crate::roster::Handle;
use crate::survey::{ColliderSpec, Mount, Role};

impl Step<'_, '_> {
    pub(super) fn update_colliders(&mut self) {
        let present = self.survey.colliders(&self.known.bodies);
        let mut reshaped = Vec::new();
        for (entity, spec) in self.known.colliders.differences(present) {
            let old = self.known.colliders.get(entity);
            let old_spec = old.as_ref().map(|(old, _)| old);
            for either in old_spec.into_iter().chain(&spec) {
                if either.role != Role::Silent {
                    self.outcome.touches.entry(entity).or_default();
                }
                if let Mount::Body(body) = either.mount {
                    reshaped.push(body_handle(body));
                }
            }
            let handle = self.replace_collider(entity, old, spec.as_ref());
            self.misplaced.extend(handle.map(collider_handle));
            self.known.colliders.set(entity, spec, handle);
        }
        // Rapier would do this in the step, which is too late for this tick's impulses.
        reshaped.dedup();
        for handle in reshaped {
            if let Some(body) = self.engine.bodies.get_mut(handle) {
                body.recompute_mass_properties_from_colliders(&self.engine.colliders);
                if !body.is_fixed() {
                    body.wake_up(true);
                }
            }
        }
    }

    fn replace_collider(
        &mut self,
        entity: Entity,
        old: Option<(ColliderSpec, Handle)>,
        new: Option<&ColliderSpec>,
    ) -> Option<Handle> {
        if let Some((old, handle)) = old {
            if let Some(new) = new.filter(|new| has_only_moved(&old, new)) {
                self.engine.colliders[collider_handle(handle)].set_position(pose(&new.place));
                return Some(handle);
            }
            self.engine.remove_collider(collider_handle(handle));
        }
        let new = new?;
        let collider = build(entity, new)
            .inspect_err(|problem| self.outcome.error(entity, "its collider is left out", problem))
            .ok()?;
        let handle = match new.mount {
            Mount::World => self.engine.colliders.insert(collider),
            Mount::Body(body) => {
                let bodies = &mut self.engine.bodies;
                self.engine.colliders.insert_with_parent(collider, body_handle(body), bodies)
            }
            Mount::Absent | Mount::NotABody => return None,
        };
        Some(handle.into_raw_parts())
    }
}

/// Whether it stands alone, and is the same but for where. It can then keep its contacts.
fn has_only_moved(old: &ColliderSpec, new: &ColliderSpec) -> bool {
    old.mount == Mount::World
        && new.mount == Mount::World
        && old.role == new.role
        && old.collider.same(&new.collider)
        && old.place.scale == new.place.scale
        && limits::pose(&new.place).is_ok()
}

fn build(entity: Entity, spec: &ColliderSpec) -> Checked<rp::ColliderBuilder> {
    let ColliderSpec { collider, role, place, .. } = spec;
    collider.check()?;
    let shape = shapes::build(&collider.shape, place.scale)?;
    limits::pose(place)?;
    let groups = rp::InteractionGroups::all()
        .with_memberships(rp::Group::from_bits_retain(collider.groups))
        .with_filter(rp::Group::from_bits_retain(collider.meets));
    let builder = rp::ColliderBuilder::new(shape)
        .position(pose(place))
        .friction(real(collider.friction.into()))
        .restitution(real(collider.restitution.into()))
        .restitution_combine_rule(rp::CoefficientCombineRule::Max)
        .density(real(collider.density.into()))
        .collision_groups(groups)
        .user_data(entity.number().into());
    Ok(match role {
        Role::Silent => builder,
        Role::Reporting => builder.active_events(rp::ActiveEvents::COLLISION_EVENTS),
        Role::Sensor => builder
            .sensor(true)
            .density(0.0)
            .active_events(rp::ActiveEvents::COLLISION_EVENTS)
            .active_collision_types(!rp::ActiveCollisionTypes::FIXED_FIXED),
    })
}

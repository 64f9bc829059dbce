//! Adding, moving and removing colliders.

use tickwright_core::{Entity, Field};

use super::engine::Engine;
use super::{Step, body_handle, collider_handle, entity_of, hooks, mass, pose, real, rp, shapes};
use crate::limits::{self, Checked};
use crate::roster::Handle;
use crate::survey::{ColliderSpec, Mount, Role};

impl Step<'_, '_> {
    pub(super) fn update_colliders(&mut self) {
        let present = self.survey.colliders(&self.known.bodies);
        for (entity, spec) in self.known.colliders.differences(present) {
            let old = self.known.colliders.get(entity);
            let old_spec = old.as_ref().map(|(old, _)| old);
            for either in old_spec.into_iter().chain(&spec) {
                if either.role != Role::Silent {
                    self.outcome.touches.entry(entity).or_default();
                }
                if let Mount::Body(body) = either.mount {
                    self.reshaped.push(body_handle(body));
                }
            }
            let handle = self.replace_collider(entity, old, spec.as_ref());
            self.misplaced.extend(handle.map(collider_handle));
            self.known.colliders.set(entity, spec, handle);
        }
        self.engine.place_scenery(&self.misplaced);
        self.refit_reshaped_bodies();
    }

    fn refit_reshaped_bodies(&mut self) {
        self.reshaped.sort_by_key(|handle| handle.into_raw_parts());
        self.reshaped.dedup();
        for handle in self.reshaped.drain(..) {
            let Some(body) = self.engine.bodies.get_mut(handle) else { continue };
            if !body.is_fixed() {
                body.wake_up(true);
            }
            let entity = entity_of(body.user_data);
            for collider in body.colliders().to_vec() {
                self.engine.fit_collider(collider);
            }
            if let Err(problem) = self.engine.weigh(handle) {
                self.outcome.error(entity, "it may not answer to forces", &problem);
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

impl Engine {
    /// Takes note of where some colliders have been put. Those that have gone since are passed over.
    pub fn place_scenery(&mut self, handles: &[rp::ColliderHandle]) {
        for handle in handles {
            if let Some(collider) = self.colliders.get(*handle) {
                self.scenery.place(*handle, collider, &self.bodies);
            }
        }
        // Only now does the tree have them all, as one that was built anew would.
        for handle in handles {
            if self.colliders.contains(*handle) {
                self.fit_with_neighbours(*handle);
            }
        }
    }

    /// Sets what depends on the body that a collider is part of, and on whether it reports.
    pub fn fit_collider(&mut self, handle: rp::ColliderHandle) {
        let collider = &self.colliders[handle];
        let hooks = hooks::needed_by(collider, self.may_have_seams(handle));
        // Rapier looks only for contacts that it has to solve, unless it is told otherwise.
        let pairs = if collider.active_events().is_empty() {
            rp::ActiveCollisionTypes::default()
        } else {
            !rp::ActiveCollisionTypes::FIXED_FIXED
        };
        if collider.active_hooks() != hooks || collider.active_collision_types() != pairs {
            let collider = &mut self.colliders[handle];
            collider.set_active_hooks(hooks);
            collider.set_active_collision_types(pairs);
        }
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
    let shape = match role {
        Role::Sensor => shapes::build_region(&collider.shape, place.scale)?,
        Role::Silent | Role::Reporting => shapes::build(&collider.shape, place.scale)?,
    };
    limits::pose(place)?;
    let groups = rp::InteractionGroups::all()
        .with_memberships(rp::Group::from_bits_retain(collider.groups))
        .with_filter(rp::Group::from_bits_retain(collider.meets));
    let is_weighed =
        spec.mount != Mount::World && *role != Role::Sensor && mass::has_volume(&*shape);
    let density = if is_weighed { real(collider.density.into()) } else { 0.0 };
    let true_mass = mass::of_curved_hull(&*shape, density);
    let mut builder = rp::ColliderBuilder::new(shape)
        .position(pose(place))
        .friction(real(collider.friction.into()))
        .restitution(real(collider.restitution.into()))
        .restitution_combine_rule(rp::CoefficientCombineRule::Max)
        .density(density)
        .collision_groups(groups)
        .user_data(entity.number().into());
    if let Some(true_mass) = true_mass {
        builder = builder.mass_properties(true_mass);
    }
    Ok(match role {
        Role::Silent => builder,
        Role::Reporting => builder.active_events(rp::ActiveEvents::COLLISION_EVENTS),
        Role::Sensor => builder.sensor(true).active_events(rp::ActiveEvents::COLLISION_EVENTS),
    })
}

//! Adding, moving and removing colliders.

use tickwright_core::math::Transform;
use tickwright_core::{Entity, Field};

use super::dim::index::Bounds;
use super::dim::placement::{self, Placement};
use super::dim::survey::{ColliderSpec, Mount, Role};
use super::dim::{Collider, Tiles};
use super::engine::Engine;
use super::specifics::{mass, shapes};
use super::stand_ins::is_moving;
use super::{
    Step, body_handle, collider_handle, entity_of, hooks, one_way, pose, real, rp, world_bounds,
};
use crate::complaints::Fault;
use crate::limits::{self, Checked};
use crate::roster::{Handle, Held};

impl Step<'_, '_> {
    /// Has the engine hold a collider as its components now say, if it can. Its body comes with it.
    pub(super) fn update_collider(&mut self, entity: Entity) -> Option<Handle> {
        let Some(new) = self.read_collider(entity) else {
            self.memory.complaints.withdraw(entity, Fault::Collider);
            self.remove_collider(entity);
            return None;
        };
        let handle = match self.known.colliders.get(entity) {
            Some(old) if old.spec.same(&new) => return Some(old.handle),
            Some(old) if has_only_moved(&old.spec, &new) => {
                self.engine.colliders[collider_handle(old.handle)].set_position(pose(&new.place));
                old.handle
            }
            _ => {
                self.remove_collider(entity);
                self.add_collider(entity, &new)?
            }
        };
        if new.role.reports() {
            self.review(entity);
        }
        self.misplaced.add(&[collider_handle(handle)]);
        self.known.colliders.insert(entity, new, handle);
        Some(handle)
    }

    fn read_collider(&mut self, entity: Entity) -> Option<ColliderSpec> {
        if Tiles::is_piece(entity) {
            return self.index.tiles.spec(entity);
        }
        let (collider, role) = self.survey.collider(entity)?;
        let Placement { body, local } = Placement::of(self.survey.world, entity);
        let mount = body.map_or(Mount::World, |body| self.mount(body));
        let place = placement::of_shape(collider, &local);
        Some(ColliderSpec { collider: collider.clone(), role, mount, place })
    }

    /// Has the engine hold a body that something is fastened to.
    pub(super) fn mount(&mut self, body: Entity) -> Mount {
        let world = self.survey.world;
        match self.hold_body(body) {
            Some(handle) => Mount::Body(handle),
            None if placement::is_body(world, body) || !world.contains(body) => Mount::Absent,
            None => Mount::NotABody,
        }
    }

    fn add_collider(&mut self, entity: Entity, spec: &ColliderSpec) -> Option<Handle> {
        let body = spec.mount.handle().map(body_handle);
        // Weighing a level's mesh takes long, and what is fixed has no use for it.
        let needs_mass = body.is_some_and(|body| !self.engine.bodies[body].is_fixed());
        let collider = self.accept(entity, Fault::Collider, build(entity, spec, needs_mass))?;
        let Engine { colliders, bodies, .. } = &mut *self.engine;
        let handle = match body {
            Some(body) => colliders.insert_with_parent(collider, body, bodies),
            None if spec.mount == Mount::World => colliders.insert(collider),
            None => return None,
        };
        self.reshaped.extend(body);
        Some(handle.into_raw_parts())
    }

    pub(super) fn remove_collider(&mut self, entity: Entity) {
        let Some(Held { spec, handle }) = self.known.colliders.remove(entity) else { return };
        if spec.role.reports() {
            self.review(entity);
        }
        self.reshaped.extend(spec.mount.handle().map(body_handle));
        self.engine.remove_collider(collider_handle(handle));
    }

    /// Readies for a step the colliders that have been added or moved, and their bodies.
    pub(super) fn fit_additions(&mut self) {
        self.engine.place_scenery(self.misplaced.take_for_scenery());

        let mut reshaped = std::mem::take(&mut self.reshaped);
        reshaped.sort_by_key(|handle| handle.into_raw_parts());
        reshaped.dedup();
        for handle in reshaped {
            self.refit_body(handle);
        }
    }

    fn refit_body(&mut self, handle: rp::RigidBodyHandle) {
        if !self.engine.bodies.get(handle).is_some_and(is_moving) {
            return;
        }
        let body = &mut self.engine.bodies[handle];
        body.wake_up(true);
        let entity = entity_of(body.user_data);
        self.disturbed.insert(entity);
        for collider in body.colliders().to_vec() {
            self.engine.fit_collider(collider);
        }
        let weighed = self.engine.weigh(handle);
        self.accept(entity, Fault::Mass, weighed);
    }

    /// Lets casts in the engine see what has been added or made to jump, as its next step has yet to.
    pub(super) fn place_misplaced(&mut self) {
        self.fit_additions();
        let misplaced = self.misplaced.take_for_tree();
        if misplaced.is_empty() {
            return;
        }
        let engine = &mut *self.engine;
        engine.bodies.propagate_modified_body_positions_to_colliders(&mut engine.colliders);
        for handle in misplaced.iter().copied() {
            if let Some(collider) = engine.colliders.get(handle) {
                let bounds = collider.compute_broad_phase_aabb(&engine.parameters, &engine.bodies);
                engine.broad_phase.set_aabb(&engine.parameters, handle, bounds);
            }
        }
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

/// The box around a collider whose shape is at a place in the world, unless it is not valid.
pub fn measure(collider: &Collider, role: Role, place: &Transform) -> Option<Bounds> {
    let shape = checked_shape(collider, role, place).ok()?;
    Some(world_bounds(&shape.compute_aabb(&pose(place))))
}

fn checked_shape(collider: &Collider, role: Role, place: &Transform) -> Checked<rp::SharedShape> {
    collider.check()?;
    let shape = match role {
        Role::Sensor => shapes::build_region(&collider.shape, place.scale)?,
        Role::Silent | Role::Reporting => shapes::build(&collider.shape, place.scale)?,
    };
    limits::pose(place)?;
    Ok(shape)
}

fn build(entity: Entity, spec: &ColliderSpec, needs_mass: bool) -> Checked<rp::ColliderBuilder> {
    let ColliderSpec { collider, role, place, .. } = spec;
    let shape = checked_shape(collider, *role, place)?;
    let groups = rp::InteractionGroups::all()
        .with_memberships(rp::Group::from_bits_retain(collider.groups))
        .with_filter(rp::Group::from_bits_retain(collider.meets));
    let is_weighed = needs_mass && *role != Role::Sensor && mass::has_volume(&*shape);
    let density = if is_weighed { real(collider.density.into()) } else { 0.0 };
    let true_mass = mass::correction(&*shape, density);
    let mut builder = rp::ColliderBuilder::new(shape)
        .position(pose(place))
        .friction(real(collider.friction.into()))
        .restitution(real(collider.restitution.into()))
        .restitution_combine_rule(rp::CoefficientCombineRule::Max)
        .density(density)
        .collision_groups(groups)
        .user_data(u128::from(entity.number()) | one_way::mark(collider.is_one_way()));
    if let Some(true_mass) = true_mass {
        builder = builder.mass_properties(true_mass);
    }
    Ok(match role {
        Role::Silent => builder,
        Role::Reporting => builder.active_events(rp::ActiveEvents::COLLISION_EVENTS),
        Role::Sensor => builder.sensor(true).active_events(rp::ActiveEvents::COLLISION_EVENTS),
    })
}

//! Moving characters, and shoving what is in their way.

use tickwright_core::{Entity, Field, math};

use super::touches::impact;
use super::walker::{Obstacle, Walker};
use super::{Step, body_handle, collider_handle, entity_of, pose, real, rp, vector, world_vector};
use crate::survey::BodySpec;
use crate::{Character, Velocity};

impl Step<'_, '_> {
    pub(super) fn move_characters(&mut self) {
        let bodies = self.known.bodies.iter_mut();
        let characters: Vec<_> = bodies
            .filter_map(|(entity, spec, handle)| Some((entity, spec.character?, *spec, handle)))
            .collect();
        if !characters.is_empty() {
            self.place_misplaced();
        }
        for (entity, mut character, old, handle) in characters {
            let moved = self.walk(entity, body_handle(handle), &mut character);
            let mut new = BodySpec { character: Some(character), velocity: Velocity::ZERO, ..old };
            if moved != rp::Vector::ZERO {
                new.transform.translation += world_vector(moved);
                new.velocity.linear = (world_vector(moved) / self.survey.tick_seconds()).as_vec3();
                self.travel(entity, handle, pose(&new.transform), rp::Vector::ZERO);
            }
            if !new.same(&old) {
                self.outcome.write(entity, &new);
                self.known.bodies.set(entity, Some(new), Some(handle));
            }
        }
    }

    /// Lets characters see what was added or made to jump in this tick, as the step has yet to.
    fn place_misplaced(&mut self) {
        let engine = &mut *self.engine;
        engine.bodies.propagate_modified_body_positions_to_colliders(&mut engine.colliders);
        for handle in self.misplaced.iter().copied() {
            if let Some(collider) = engine.colliders.get(handle) {
                let bounds = collider.compute_broad_phase_aabb(&engine.parameters, &engine.bodies);
                engine.broad_phase.set_aabb(&engine.parameters, handle, bounds);
            }
        }
    }

    /// How far the character gets in this tick.
    fn walk(
        &mut self,
        entity: Entity,
        body: rp::RigidBodyHandle,
        character: &mut Character,
    ) -> rp::Vector {
        let wanted = vector(character.wanted.into()) * self.engine.parameters.dt;
        let Some(own) = self.walking_collider(entity, body) else {
            character.grounded = false;
            return wanted;
        };
        let mut filter = rp::QueryFilter::new().exclude_sensors().groups(own.collision_groups());
        filter.exclude_rigid_body = own.parent();
        let mut walker = Walker::new(self.engine.queries(filter), own, character);
        walker.walk(wanted);

        let part = entity_of(own.user_data);
        let Walker { moved, is_grounded, shoved, .. } = walker;
        character.grounded = is_grounded;
        for obstacle in &shoved {
            self.shove(part, character, obstacle);
        }
        moved
    }

    /// The character's own if that is solid. Otherwise it is its largest solid part, which stays the
    /// same one as limbs and weapons move. With none of those, it is its own sensor.
    fn walking_collider(&self, entity: Entity, body: rp::RigidBodyHandle) -> Option<&rp::Collider> {
        let colliders = &self.engine.colliders;
        let own = self.known.colliders.handle(entity).map(|own| &colliders[collider_handle(own)]);
        if own.is_some_and(|own| !own.is_sensor()) {
            return own;
        }
        let parts = self.engine.bodies[body].colliders().iter().map(|part| &colliders[*part]);
        let size = |part: &rp::Collider| part.shape().compute_local_aabb().volume();
        let largest = parts.filter(|part| !part.is_sensor()).min_by(|one, other| {
            let by_size = math::total_cmp(size(other), size(one));
            by_size.then(entity_of(one.user_data).cmp(&entity_of(other.user_data)))
        });
        largest.or(own)
    }

    /// Gives a body what a collision with the character's mass would, with no bounce.
    fn shove(&mut self, part: Entity, character: &Character, obstacle: &Obstacle) {
        let Obstacle { collider, point, normal, .. } = *obstacle;
        let collider = &self.engine.colliders[collider];
        let Some(body) = collider.parent() else { return };
        let body = &mut self.engine.bodies[body];
        let closing = body.velocity_at_point(point) - vector(character.wanted.into()).with_y(0.0);
        let speed = closing.dot(normal);
        let mass = real(character.mass.into());
        if speed > 0.0 && mass > 0.0 {
            let reduced_mass = mass * body.mass() / (mass + body.mass());
            body.apply_impulse_at_point(-normal * speed * reduced_mass, point, true);
        }
        let other = entity_of(collider.user_data);
        self.known.brief_touches.push((part, other));
        self.outcome.impact(part, other, impact(point, normal, closing));
    }
}

//! Moving characters, and shoving what is in their way.

use tickwright_core::{Entity, Field, math};

use super::dim::index::Mover;
use super::dim::survey::BodySpec;
use super::dim::{Character, Vector, Velocity, narrow, raise};
use super::reach::REACH;
use super::specifics::walking;
use super::stand_ins::is_stand_in;
use super::step::MovingBody;
use super::touches::impact;
use super::walker::{Obstacle, Walker};
use super::{
    Step, body_handle, collider_handle, entity_of, pose, real, rp, sleep, vector, world_vector,
};
use crate::roster::Held;

/// In metres. Apart from a step up or down, a walk meets nothing that is further than this from where it ends.
const WALK_REACH: f64 = 0.4;
/// In metres. A walk that is longer than was expected by more than this may have missed something.
const UNEXPECTED: f64 = 0.1;

/// What came of a character's attempt to move.
struct Walk {
    moved: rp::Vector,
    /// As the move leaves it.
    character: Character,
    shoved: Vec<Obstacle>,
    bumped: Vec<Obstacle>,
}

impl Step<'_, '_> {
    pub(super) fn move_characters(&mut self) {
        for character in self.moved_by(Mover::Character) {
            self.move_character(character);
        }
        self.explore();
    }

    fn move_character(&mut self, entity: Entity) {
        let Some(Held { spec: old, handle }) = self.known.bodies.get(entity).cloned() else {
            return;
        };
        let Some(mut character) = old.character else { return };
        let body = body_handle(handle);
        let moved = self.walk(entity, body, &mut character, &old.velocity);

        let mut new = BodySpec { character: Some(character), velocity: Velocity::ZERO, ..old };
        if moved != rp::Vector::ZERO {
            new.transform.translation += raise(world_vector(moved));
            new.velocity.linear = narrow(world_vector(moved) / self.survey.tick_seconds());
            self.travel(entity, body, pose(&new.transform), rp::AngVector::default());
            self.unexplored.push(MovingBody { entity, handle: body, mover: Mover::Character });
        } else if !character.wants_to_walk()
            && sleep::has_waited(&self.engine.bodies[body])
            && !self.is_near_movement(body)
        {
            self.resting_characters.push(entity);
        }
        if !new.same(&old) {
            self.outcome.write(entity, &new);
            self.known.bodies.insert(entity, new, handle);
        }
    }

    /// How far the character gets in this tick. `last` is how it moved in the one before.
    fn walk(
        &mut self,
        entity: Entity,
        body: rp::RigidBodyHandle,
        character: &mut Character,
        last: &Velocity,
    ) -> rp::Vector {
        let wanted = character.set_off(self.survey.tick_seconds() as f32);
        let wanted_move = vector(wanted.into()) * self.engine.parameters.dt;
        let Some(own) = self.walking_collider(entity, body) else {
            character.leave_ground();
            return wanted_move;
        };
        let speed = math::max(wanted.length(), last.linear.length());
        let mut expected = f64::from(speed) * self.survey.tick_seconds();
        let walk = loop {
            let reach = expected + f64::from(character.furthest_step()) + WALK_REACH;
            self.admit_around(own, self.engine.bounds_of(own).loosened(reach));
            self.place_misplaced();
            let walk = self.try_walk(own, *character, wanted_move);
            // A platform or a slope has taken it further than the engine has the level.
            let distance = world_vector(walk.moved).length();
            if distance > expected + UNEXPECTED && distance.is_finite() {
                expected = 2.0 * distance;
            } else {
                break walk;
            }
        };

        *character = walk.character;
        let part = entity_of(self.engine.colliders[own].user_data);
        for obstacle in &walk.shoved {
            self.shove(part, character, wanted, obstacle);
        }
        if walking::REPORTS_SCENERY {
            for obstacle in &walk.bumped {
                self.note_bump(own, wanted, obstacle);
            }
        }
        walk.moved
    }

    fn try_walk(
        &self,
        own: rp::ColliderHandle,
        mut character: Character,
        wanted: rp::Vector,
    ) -> Walk {
        let own = &self.engine.colliders[own];
        let mut filter = rp::QueryFilter::new().exclude_sensors().groups(own.collision_groups());
        filter.exclude_rigid_body = own.parent();
        let is_character = |body: &rp::RigidBody| self.is_character(body);
        let mut walker =
            Walker::new(self.engine.queries(filter), &is_character, own, character.gait());
        walking::walk(&mut walker, &mut character, wanted, self.engine.parameters.dt);
        let Walker { moved, shoved, bumped, .. } = walker;
        Walk { moved, character, shoved, bumped }
    }

    /// Has what a character has run into be reported in this tick, and with the speed that it had.
    fn note_bump(&mut self, own: rp::ColliderHandle, wanted: Vector, obstacle: &Obstacle) {
        let pair = [own, obstacle.collider].map(|one| &self.engine.colliders[one]);
        if pair.iter().all(|one| one.active_events().is_empty()) {
            return;
        }
        let [part, other] = pair.map(|one| entity_of(one.user_data));
        self.memory.brief_touches.push((part, other));
        let closing = -vector(wanted.into());
        self.outcome.impact(part, other, impact(obstacle.point, obstacle.normal, closing));
    }

    /// Whether something that moves is within its reach, and so might leave it standing on nothing.
    fn is_near_movement(&self, body: rp::RigidBodyHandle) -> bool {
        let engine = &*self.engine;
        let queries =
            engine.queries(rp::QueryFilter::new().exclude_sensors().exclude_rigid_body(body));
        let moves = |other: rp::RigidBodyHandle| {
            let other = &engine.bodies[other];
            other.is_dynamic() || self.travels.contains_key(&entity_of(other.user_data))
        };
        engine.bodies[body].colliders().iter().any(|part| {
            let bounds = engine.colliders[*part].compute_collision_aabb(real(REACH));
            let mut near = queries.intersect_aabb_conservative(bounds);
            near.any(|(_, other)| other.parent().is_some_and(moves))
        })
    }

    /// The character's own if that is solid. Otherwise it is its largest solid part, which stays the
    /// same one as limbs and weapons move. With none of those, it is its own sensor.
    fn walking_collider(
        &self,
        entity: Entity,
        body: rp::RigidBodyHandle,
    ) -> Option<rp::ColliderHandle> {
        let colliders = &self.engine.colliders;
        let own = self.known.colliders.handle(entity).map(collider_handle);
        if own.is_some_and(|own| !colliders[own].is_sensor()) {
            return own;
        }
        let parts = self.engine.bodies[body].colliders().iter().copied();
        let size = |part: &rp::Collider| part.shape().compute_local_aabb().volume();
        let largest = parts.filter(|part| !colliders[*part].is_sensor()).min_by(|one, other| {
            let (one, other) = (&colliders[*one], &colliders[*other]);
            let by_size = math::total_cmp(size(other), size(one));
            by_size.then(entity_of(one.user_data).cmp(&entity_of(other.user_data)))
        });
        largest.or(own)
    }

    /// Gives a body what a collision with the character's mass would, with no bounce.
    fn shove(&mut self, part: Entity, character: &Character, wanted: Vector, obstacle: &Obstacle) {
        let Obstacle { collider, point, normal, .. } = *obstacle;
        let collider = &self.engine.colliders[collider];
        let other = entity_of(collider.user_data);
        let Some(body) = collider.parent() else { return };
        if is_stand_in(&self.engine.bodies[body]) && character.kilograms() > 0.0 {
            self.wake(entity_of(self.engine.bodies[body].user_data));
            self.explore();
        }
        let body = &mut self.engine.bodies[body];
        let closing = body.velocity_at_point(point) - vector(character.shoving_part(wanted).into());
        let speed = closing.dot(normal);
        let mass = real(character.kilograms().into());
        if speed > 0.0 && mass > 0.0 {
            let reduced_mass = mass * body.mass() / (mass + body.mass());
            body.apply_impulse_at_point(-normal * speed * reduced_mass, point, true);
        }
        self.memory.brief_touches.push((part, other));
        self.outcome.impact(part, other, impact(point, normal, closing));
    }
}

//! Walking characters through what is around them.

use tickwright_core::{Entity, Field, math};

use super::precision::rapier::control::{
    CharacterAutostep, CharacterCollision, CharacterLength, KinematicCharacterController,
};
use super::precision::rapier::parry::bounding_volume::BoundingVolume;
use super::precision::rapier::parry::query::{DefaultQueryDispatcher, PersistentQueryDispatcher};
use super::touches::impact;
use super::{Step, body_handle, collider_handle, entity_of, pose, real, rp, vector, world_vector};
use crate::outcome::Impact;
use crate::survey::BodySpec;
use crate::{Character, Velocity};

/// The gap that a character keeps from everything, in metres.
const SKIN: rp::Real = 0.01;
/// How near the ground has to be for it to stand on it.
const GROUND_REACH: rp::Real = 0.05;
/// Rapier nudges a character off what it leans on. A move as small as that is dropped, so that one
/// who stands still can sleep.
const LEAST_MOVE: rp::Real = 2e-4;

impl Step<'_, '_> {
    pub(super) fn move_characters(&mut self) {
        self.forget_shoves();
        let bodies = self.known.bodies.iter_mut();
        let characters: Vec<_> = bodies
            .filter_map(|(entity, spec, handle)| Some((entity, spec.character?, *spec, handle)))
            .collect();
        if !characters.is_empty() {
            self.place_misplaced();
        }
        for (entity, mut character, old, handle) in characters {
            let moved = self.walk(entity, &mut character);
            let mut new = BodySpec { character: Some(character), velocity: Velocity::ZERO, ..old };
            if moved.length() > LEAST_MOVE {
                new.transform.translation += world_vector(moved);
                new.velocity.linear = (world_vector(moved) / self.survey.tick_seconds()).as_vec3();
                let body = &mut self.engine.bodies[body_handle(handle)];
                body.set_next_kinematic_position(pose(&new.transform));
            }
            if !new.same(&old) {
                self.outcome.write(entity, &new);
                self.known.bodies.set(entity, Some(new), Some(handle));
            }
        }
    }

    fn forget_shoves(&mut self) {
        for (character, shoved) in self.known.shoves.drain(..) {
            self.outcome.touches.entry(character).or_default();
            self.outcome.touches.entry(shoved).or_default();
        }
    }

    /// Lets characters see what was added or made to jump in this tick, as the step has yet to.
    fn place_misplaced(&mut self) {
        let engine = &mut *self.engine;
        engine.bodies.propagate_modified_body_positions_to_colliders(&mut engine.colliders);
        for handle in self.misplaced.drain(..) {
            if let Some(collider) = engine.colliders.get(handle) {
                let bounds = collider.compute_broad_phase_aabb(&engine.parameters, &engine.bodies);
                engine.broad_phase.set_aabb(&engine.parameters, handle, bounds);
            }
        }
    }

    /// How far the character gets in this tick.
    fn walk(&mut self, entity: Entity, character: &mut Character) -> rp::Vector {
        let seconds = self.engine.parameters.dt;
        let wanted = vector(character.wanted.into()) * seconds;
        let Some(handle) = self.known.colliders.handle(entity) else {
            character.grounded = false;
            return wanted;
        };
        let own = self.engine.colliders[collider_handle(handle)].clone();
        let mut filter = rp::QueryFilter::new().exclude_sensors().groups(own.collision_groups());
        filter.exclude_rigid_body = own.parent();
        let mut around = self.engine.queries(filter);

        let controller = controller(character);
        let mut hits = Vec::new();
        let (shape, start) = (own.shape(), own.position());
        let moved = controller
            .move_shape(seconds, &around.as_ref(), shape, start, wanted, |hit| hits.push(hit))
            .translation;
        let end = rp::Pose::from_translation(moved) * *start;
        character.grounded = has_footing(&around.as_ref(), shape, &end, character.max_slope);

        for hit in &hits {
            if let Some((other, impact)) = shove(&around.as_ref(), hit, wanted / seconds) {
                self.known.shoves.push((entity, other));
                self.outcome.impact(entity, other, impact);
            }
        }
        if character.mass > 0.0 {
            let mass = real(character.mass.into());
            controller.solve_character_collision_impulses(seconds, &mut around, shape, mass, &hits);
        }
        moved
    }
}

fn controller(character: &Character) -> KinematicCharacterController {
    let step_height = CharacterLength::Absolute(real(character.step_height.into()));
    let has_steps = character.step_height > 0.0;
    let autostep = CharacterAutostep {
        max_height: step_height,
        min_width: CharacterLength::Relative(0.25),
        include_dynamic_bodies: false,
    };
    KinematicCharacterController {
        offset: CharacterLength::Absolute(SKIN),
        autostep: has_steps.then_some(autostep),
        snap_to_ground: has_steps.then_some(step_height),
        max_slope_climb_angle: real(character.max_slope.into()),
        min_slope_slide_angle: real(character.max_slope.into()),
        ..Default::default()
    }
}

/// Rapier's own answer takes anything short of a wall for ground, so a player could jump up a cliff.
fn has_footing(
    around: &rp::QueryPipeline<'_>,
    shape: &dyn rp::Shape,
    at: &rp::Pose,
    max_slope: f32,
) -> bool {
    let least_upness = real(math::cos(max_slope).into());
    let bounds = shape.compute_aabb(at).loosened(GROUND_REACH);
    around.intersect_aabb_conservative(bounds).any(|(_, ground)| {
        let mut manifolds: Vec<rp::ContactManifold> = Vec::new();
        let found = DefaultQueryDispatcher.contact_manifolds(
            &at.inv_mul(ground.position()),
            shape,
            ground.shape(),
            GROUND_REACH,
            &mut manifolds,
            &mut None,
        );
        let holds = |manifold: &rp::ContactManifold| {
            -(at.rotation * manifold.local_n1).y >= least_upness
                && manifold.points.iter().any(|point| point.dist <= GROUND_REACH)
        };
        found.is_ok() && manifolds.iter().any(holds)
    })
}

/// The collider that was hit and how, if it is of a dynamic body.
fn shove(
    around: &rp::QueryPipeline<'_>,
    collision: &CharacterCollision,
    velocity: rp::Vector,
) -> Option<(Entity, Impact)> {
    let collider = &around.colliders[collision.handle];
    let body = around.bodies.get(collider.parent()?).filter(|body| body.is_dynamic())?;
    let point = collision.hit.witness1;
    let closing = body.velocity_at_point(point) - velocity;
    Some((entity_of(collider.user_data), impact(point, collision.hit.normal1, closing)))
}

//! Taking into the engine what a moving body can reach, and waking the sleepers that it touches.
//!
//! A body that is woken is explored in its turn, so a whole heap wakes before the step, by its contacts and its
//! joints. Nothing has to remember which sleepers belong together.

use tickwright_core::Entity;

use super::dim::Velocity;
use super::dim::index::{Activity, Bounds, Entry, Mover};
use super::engine::Engine;
use super::rapier::parry::bounding_volume::BoundingVolume;
use super::rapier::parry::query::sweep_toi::Sweep;
use super::stand_ins::{is_loose, is_stand_in};
use super::step::MovingBody;
use super::time_of_impact::{Moving, time_of_impact};
use super::{Step, collider_handle, entity_of, measure, rp, world_bounds};

/// In metres. It is more than the engine's tree adds to two boxes, so what is out of reach has no pair there.
pub const REACH: f64 = 0.2;
/// In metres a second. What a client predicts has not hit a sleeper unless it closes on it faster.
const LEAST_HIT_SPEED: rp::Real = 0.1;
/// The least downward part of the normal towards something that is stood on.
const UNDERFOOT: rp::Real = 0.7;

/// A collider of a moving body.
#[derive(Clone, Copy)]
struct Explorer {
    body: Entity,
    collider: rp::ColliderHandle,
    /// Whether it can disturb a sleeper. A kinematic body that stands still cannot, or else the two would
    /// wake each other for ever.
    is_stirring: bool,
}

/// Where two colliders are close enough for the engine to solve a contact.
struct Touch {
    /// From the first to the second.
    normal: rp::Vector,
    closing_speed: rp::Real,
}

impl Step<'_, '_> {
    pub(super) fn explore_around_all(&mut self) {
        self.unexplored.clone_from(&self.moving);
        self.explore();
    }

    /// Explores around each body that is waiting for that, and around all that those wake.
    pub(super) fn explore(&mut self) {
        while let Some(body) = self.unexplored.pop() {
            self.complete_bodies();
            self.explore_around(body);
        }
        self.fit_additions();
    }

    fn explore_around(&mut self, MovingBody { entity: body, handle, mover }: MovingBody) {
        let is_stirring = mover == Mover::Solver
            || self.travels.contains_key(&body)
            || self.disturbed.contains(&body);
        if is_stirring && self.engine.is_joined(handle) {
            self.wake_joined(handle);
        }
        if !self.index.has_still_colliders(self.survey.world) {
            return;
        }
        for part in 0..self.engine.bodies[handle].colliders().len() {
            let collider = self.engine.bodies[handle].colliders()[part];
            let explorer = Explorer { body, collider, is_stirring };
            let bounds = match self.coming_move(explorer) {
                Some(moving) => world_bounds(&moving.bounds()),
                None => self.engine.bounds_of(collider),
            };
            let bounds = bounds.loosened(REACH);
            for other in self.needed_by(collider, bounds) {
                self.meet(explorer, other);
            }
            self.admit_tiles(collider, &bounds);
        }
    }

    fn wake_joined(&mut self, body: rp::RigidBodyHandle) {
        let joints = self.engine.joints.attached_joints(body);
        let ends = joints.flat_map(|(one, other, ..)| [one, other]);
        let ends = ends.map(|end| &self.engine.bodies[end]);
        let sleepers = ends.filter(|end| is_stand_in(end) && is_loose(end));
        for sleeper in Vec::from_iter(sleepers.map(|end| entity_of(end.user_data))) {
            self.wake(sleeper);
        }
    }

    /// The colliders that this tick does not move and whose boxes overlap one, in spawn order.
    pub(super) fn still_colliders(&self, within: Bounds) -> Vec<Entity> {
        self.index.still_colliders(self.survey, measure, within)
    }

    /// Takes in the still colliders within a box that matter to a moving one.
    pub(super) fn admit_around(&mut self, collider: rp::ColliderHandle, bounds: Bounds) {
        for other in self.needed_by(collider, bounds) {
            self.admit(other);
        }
        self.admit_tiles(collider, &bounds);
    }

    fn admit_tiles(&mut self, collider: rp::ColliderHandle, bounds: &Bounds) {
        let tiles = &self.index.tiles;
        if !tiles.is_empty() && !self.passes_through_level(collider) {
            tiles.each_within(bounds, |piece| _ = self.admit(piece));
        }
    }

    /// The still colliders within a box that matter to a moving one, in spawn order.
    fn needed_by(&self, collider: rp::ColliderHandle, bounds: Bounds) -> Vec<Entity> {
        let mut near = self.still_colliders(bounds);
        if !near.is_empty() && self.passes_through_level(collider) {
            let matters = |own: &Entry| {
                own.reports() || matches!(own.mover, Mover::Solver | Mover::Character)
            };
            near.retain(|other| self.index.entries.get(*other).is_some_and(matters));
        }
        near
    }

    /// A platform does, unless it reports what it touches. It may have much of the level within its box.
    fn passes_through_level(&self, collider: rp::ColliderHandle) -> bool {
        let collider = &self.engine.colliders[collider];
        let is_platform = |body: rp::RigidBodyHandle| {
            let body = &self.engine.bodies[body];
            body.is_kinematic() && !self.is_character(body)
        };
        collider.active_events().is_empty() && collider.parent().is_some_and(is_platform)
    }

    /// Has the engine hold a collider, if that is valid, and keep it through this tick.
    pub(super) fn admit(&mut self, entity: Entity) -> Option<rp::ColliderHandle> {
        if let Some(needed) = &mut self.needed {
            needed.insert(entity);
        }
        let held = self.known.colliders.handle(entity);
        held.or_else(|| self.update_collider(entity)).map(collider_handle)
    }

    /// Takes in a still collider that is near a moving one, and wakes its body if it should.
    fn meet(&mut self, explorer: Explorer, entity: Entity) {
        let index = self.index;
        let (Some(other), Some(entry)) = (self.admit(entity), index.entries.get(entity)) else {
            return;
        };
        if entry.reports() && self.outcome.woken.contains(&explorer.body) {
            // It may list the sleeper, which the engine has never seen it touch.
            self.review(entity);
        }
        let Some(body) = entry.body.filter(|body| !self.outcome.woken.contains(body)) else {
            return;
        };
        if entry.activity == Activity::Fixed || self.engine.colliders[explorer.collider].is_sensor()
        {
            return;
        }
        if self.should_wake(explorer, other, entry, body) {
            self.wake(body);
            if entry.mover == Mover::Game && self.elapsed == 0.0 {
                self.drive(body);
            }
        }
    }

    fn should_wake(
        &self,
        explorer: Explorer,
        other: rp::ColliderHandle,
        entry: &Entry,
        body: Entity,
    ) -> bool {
        // What is awake and still is so only because a prediction has left it out.
        let is_asleep = entry.activity == Activity::Asleep;
        match entry.mover {
            Mover::Solver if is_asleep => explorer.is_stirring && self.hits(explorer, other),
            Mover::Solver => self.touch(explorer.collider, other).is_some(),
            // It goes by casts and not by contacts, and has to look again when anything moves near it.
            Mover::Character => {
                is_asleep && explorer.is_stirring && self.survey.world.is_simulated(body)
            }
            Mover::Game => {
                let spec = self.known.bodies.spec(body);
                spec.is_some_and(|spec| spec.velocity != Velocity::ZERO)
            }
            Mover::Nothing => false,
        }
    }

    /// Whether it disturbs a dynamic sleeper in the coming step.
    fn hits(&self, explorer: Explorer, sleeper: rp::ColliderHandle) -> bool {
        let Some(touch) = self.touch(explorer.collider, sleeper) else {
            return self.sweeps_into(explorer, sleeper);
        };
        if !self.survey.world.is_partial() {
            return true;
        }
        // A client may have its sleepers rounded, and then they would jostle each other. So one stays
        // asleep under what stands on it, and beside what only lies against it.
        let is_underfoot = touch.normal.dot(self.engine.gravity.normalize_or_zero()) > UNDERFOOT;
        let is_pushed = touch.closing_speed > LEAST_HIT_SPEED
            || self.travels.contains_key(&explorer.body)
            || self.outcome.woken.contains(&explorer.body);
        is_pushed && !is_underfoot
    }

    fn touch(&self, one: rp::ColliderHandle, other: rp::ColliderHandle) -> Option<Touch> {
        self.can_collide(one, other).then(|| self.engine.touch(one, other))?
    }

    /// Whether a platform runs into a sleeper. A dynamic body would be stopped at it, and a character stops itself.
    fn sweeps_into(&self, explorer: Explorer, sleeper: rp::ColliderHandle) -> bool {
        let is_driven = self.known.bodies.spec(explorer.body).is_some_and(|spec| spec.is_driven());
        let Some(platform) = self.coming_move(explorer).filter(|_| is_driven) else { return false };
        let sweep = Sweep::constant(&self.engine.pose_of(sleeper), rp::Vector::ZERO);
        let shape = self.engine.colliders[sleeper].shape();
        let mut pair = [platform, Moving { shape, sweep, is_dynamic: true }];
        if pair[0].radius() > pair[1].radius() {
            pair.swap(0, 1);
        }
        self.can_collide(explorer.collider, sleeper)
            && time_of_impact(&pair[0], &pair[1], false).is_some()
    }

    fn can_collide(&self, one: rp::ColliderHandle, other: rp::ColliderHandle) -> bool {
        let [one, other] = [one, other].map(|handle| &self.engine.colliders[handle]);
        !other.is_sensor() && one.collision_groups().test(other.collision_groups())
    }

    /// How a part of a kinematic body is to move in the coming step, if it is.
    fn coming_move(&self, explorer: Explorer) -> Option<Moving<'_>> {
        let body = &self.engine.bodies[self.travels.get(&explorer.body)?.body];
        let collider = &self.engine.colliders[explorer.collider];
        let local = collider.position_wrt_parent()?;
        let (start, end) = (body.position() * local, body.next_position() * local);
        let centre = local.inverse_transform_point(body.local_center_of_mass());
        let sweep = Sweep::from_poses(&start, &end, centre);
        Some(Moving { shape: collider.shape(), sweep, is_dynamic: false })
    }
}

impl Engine {
    /// It asks what the narrow phase is about to, so two that touch here are one island there.
    fn touch(&self, one: rp::ColliderHandle, other: rp::ColliderHandle) -> Option<Touch> {
        let [first, second] = [one, other].map(|handle| &self.colliders[handle]);
        let [first_pose, second_pose] = [one, other].map(|handle| self.pose_of(handle));
        let prediction = self.parameters.prediction_distance();
        let reach = first.shape().compute_aabb(&first_pose).loosened(prediction);
        if !reach.intersects(&second.shape().compute_aabb(&second_pose)) {
            return None;
        }
        let mut manifolds = Vec::new();
        let relative = first_pose.inv_mul(&second_pose);
        let found = self.narrow_phase.query_dispatcher().contact_manifolds(
            &relative,
            first.shape(),
            second.shape(),
            prediction,
            &mut manifolds,
            &mut None,
        );
        found.ok()?;

        let body = &self.bodies[first.parent()?];
        let mut fastest: Option<Touch> = None;
        for manifold in &manifolds {
            let normal = first_pose.rotation * manifold.local_n1;
            for contact in &manifold.points {
                let closing_speed =
                    body.velocity_at_point(first_pose * contact.local_p1).dot(normal);
                let later = contact.dist - closing_speed * self.parameters.dt;
                let is_solved = contact.dist < prediction || later < prediction;
                if is_solved && fastest.as_ref().is_none_or(|own| closing_speed > own.closing_speed)
                {
                    fastest = Some(Touch { normal, closing_speed });
                }
            }
        }
        fastest
    }
}

//! Stopping fast bodies where they would have passed through something.
//!
//! After each step, the way that each fast body came is swept. One that met something is put back
//! to where it did, with its speed, and the next step solves that contact like any other.
//!
//! Rapier's own sweeps are turned off. They leave out meshes, kinematic bodies and pairs of bullets,
//! take what is hit to be standing still, and stop at seams.

use std::collections::{BTreeMap, BTreeSet};

use tickwright_core::math;

use super::motion::acceleration;
use super::rapier::parry::partitioning::{Bvh, BvhBuildStrategy};
use super::rapier::parry::query::{self, sweep_toi::Sweep};
use super::stand_ins::is_moving;
use super::time_of_impact::{Moving, time_of_impact};
use super::travel::furthest_move;
use super::{Step, body_handle, collider_handle, entity_of, one_way, rp, world_bounds};
use crate::roster::Handle;

/// In metres. Rapier looks twice this far ahead for contacts, so no two that move less can miss.
const SAFE_MOVE: rp::Real = 0.01;
/// A body that has this many times the mass of another is not held up by it.
const HEAVIER: rp::Real = 10.0;

/// A contact is soft, so what is thinner than that move can be pressed right through a surface.
fn safe_move(shape: &dyn rp::Shape) -> rp::Real {
    let thickness = shape.ccd_thickness();
    if thickness > 0.0 { math::min(SAFE_MOVE, thickness / 2.0) } else { SAFE_MOVE }
}

/// Two colliders that met in a step.
struct Meeting {
    fraction: rp::Real,
    colliders: [rp::ColliderHandle; 2],
}

/// The end of a body's step, when something has cut it short.
struct Stop {
    fraction: rp::Real,
    pose: rp::Pose,
}

/// Reads a step that has just been taken.
struct Sweeper<'a, 's, 'w> {
    step: &'a Step<'s, 'w>,
    stops: BTreeMap<Handle, Stop>,
}

impl Step<'_, '_> {
    pub(super) fn stop_tunnelling(&mut self) {
        let fast = Sweeper { step: self, stops: BTreeMap::new() }.fast_colliders();
        if fast.is_empty() {
            return;
        }
        for (collider, bounds) in &fast {
            self.admit_around(*collider, world_bounds(bounds));
        }
        self.place_misplaced();

        let mut sweeper = Sweeper { step: self, stops: BTreeMap::new() };
        let mut crossings = Vec::new();
        for meeting in sweeper.meetings(&fast) {
            if meeting.colliders.iter().any(|one| self.engine.colliders[*one].is_sensor()) {
                crossings.push(meeting);
            } else {
                sweeper.stop_at(&meeting);
            }
        }
        crossings.retain(|crossing| sweeper.has_passed_through(crossing));
        let stopped = |(handle, stop): (&Handle, &Stop)| {
            let handle = body_handle(*handle);
            (handle, stop.pose, sweeper.velocity_at(handle, stop.fraction))
        };
        let stops: Vec<_> = sweeper.stops.iter().map(stopped).collect();

        for (handle, pose, velocity) in stops {
            let body = &mut self.engine.bodies[handle];
            body.set_position(pose, true);
            body.set_linvel(velocity, true);
        }
        for crossing in crossings {
            let [one, other] = crossing.colliders.map(|one| self.engine.colliders[one].user_data);
            self.memory.brief_touches.push((entity_of(one), entity_of(other)));
        }
    }
}

impl Sweeper<'_, '_, '_> {
    /// Earliest first.
    fn meetings(&self, fast: &[(rp::ColliderHandle, rp::Aabb)]) -> Vec<Meeting> {
        let meeting = |pair: [Handle; 2]| self.meeting(pair.map(collider_handle));
        let mut meetings: Vec<_> = self.candidates(fast).into_iter().filter_map(meeting).collect();
        meetings.sort_by(|a, b| math::total_cmp(a.fraction, b.fraction));
        meetings
    }

    /// Each with the box around its way.
    fn fast_colliders(&self) -> Vec<(rp::ColliderHandle, rp::Aabb)> {
        let engine = &*self.step.engine;
        let mut fast = Vec::new();
        for (_, spec, handle) in self.step.known.bodies.iter() {
            let body = &engine.bodies[body_handle(handle)];
            if is_moving(body) && self.is_fast_along(body, &self.step.path_from(body, Some(spec))) {
                let parts = body.colliders().iter();
                fast.extend(parts.map(|part| (*part, self.moving(*part).bounds())));
            }
        }
        fast
    }

    /// The pairs of a fast collider and one that it may have met.
    fn candidates(&self, fast: &[(rp::ColliderHandle, rp::Aabb)]) -> BTreeSet<[Handle; 2]> {
        let engine = &*self.step.engine;
        // Rapier's tree has only where each ended up. This has the whole way of those that can meet
        // something that is fast too, which ordinary dynamic bodies cannot do among themselves.
        let can_cross = |collider: rp::ColliderHandle| {
            let is_swept = |body: &rp::RigidBody| body.is_ccd_enabled() || body.is_kinematic();
            engine.colliders[collider].is_sensor() || self.body_of(collider).is_some_and(is_swept)
        };
        let (crossers, ways): (Vec<_>, Vec<_>) =
            fast.iter().copied().filter(|(collider, _)| can_cross(*collider)).unzip();
        let ways = Bvh::from_leaves(BvhBuildStrategy::Binned, &ways);

        let queries = engine.queries(rp::QueryFilter::new());
        let mut pairs = BTreeSet::new();
        for (collider, bounds) in fast {
            let near = queries.intersect_aabb_conservative(*bounds).map(|(other, _)| other);
            let crossing = ways.intersect_aabb(bounds).map(|index| crossers[index as usize]);
            for other in near.chain(crossing).filter(|other| self.can_meet(*collider, *other)) {
                let (one, other) = (collider.into_raw_parts(), other.into_raw_parts());
                pairs.insert([one.min(other), one.max(other)]);
            }
        }
        pairs
    }

    fn is_fast(&self, handle: rp::RigidBodyHandle) -> bool {
        self.is_fast_along(&self.step.engine.bodies[handle], &self.step.path(handle))
    }

    /// Whether some part of it has moved by more than a quarter of the width of its thinnest.
    fn is_fast_along(&self, body: &rp::RigidBody, path: &Sweep) -> bool {
        let moved = furthest_move(path, body.mass_properties().max_extent());
        let mut parts = body.colliders().iter().map(|part| &self.step.engine.colliders[*part]);
        parts.any(|part| {
            moved > math::max(safe_move(part.shape()), part.shape().ccd_thickness() / 2.0)
        })
    }

    fn can_meet(&self, fast: rp::ColliderHandle, other: rp::ColliderHandle) -> bool {
        let engine = &*self.step.engine;
        let (first, second) = (&engine.colliders[fast], &engine.colliders[other]);
        let Some(handle) = first.parent().filter(|own| Some(*own) != second.parent()) else {
            return false;
        };
        if !first.collision_groups().test(second.collision_groups()) {
            return false;
        }
        if first.is_sensor() || second.is_sensor() {
            return first.is_sensor() != second.is_sensor();
        }
        let body = &engine.bodies[handle];
        let is_swept = match self.body_of(other).filter(|other| other.is_dynamic()) {
            Some(other) if body.is_dynamic() => body.is_ccd_enabled() || other.is_ccd_enabled(),
            // A character has looked where it was going.
            Some(_) => !self.step.is_character(body),
            None => body.is_dynamic(),
        };
        let is_joined = |other| engine.joints.joints_between(handle, other).next().is_some();
        is_swept && !second.parent().is_some_and(is_joined)
    }

    fn meeting(&self, colliders: [rp::ColliderHandle; 2]) -> Option<Meeting> {
        let [mut first, mut second] = colliders.map(|collider| self.moving(collider));
        if first.radius() > second.radius() {
            std::mem::swap(&mut first, &mut second);
        }
        // What rides on something fast has hardly moved against it.
        let relative = |at| second.sweep.transform_at(at).inv_mul(&first.sweep.transform_at(at));
        let path = Sweep::from_poses(&relative(0.0), &relative(1.0), rp::Vector::ZERO);
        let sphere = first.shape.compute_local_bounding_sphere();
        if furthest_move(&path, sphere.center.length() + sphere.radius) <= safe_move(first.shape) {
            return None;
        }
        let contacts = self.step.engine.narrow_phase.contact_pair(colliders[0], colliders[1]);
        let is_touching = contacts.is_some_and(rp::ContactPair::has_any_active_contact);
        let fraction = time_of_impact(&first, &second, is_touching)?;
        let meeting = Meeting { fraction, colliders };
        (!self.is_let_through(&meeting)).then_some(meeting)
    }

    /// Whether one of the two is one-way, and the other has not come down on it.
    fn is_let_through(&self, meeting: &Meeting) -> bool {
        let [first, second] = meeting.colliders;
        let colliders = &self.step.engine.colliders;
        let pose = |collider| self.moving(collider).sweep.transform_at(meeting.fraction);
        [(first, second), (second, first)].into_iter().any(|(platform, mover)| {
            let (own, other) = (&colliders[platform], &colliders[mover]);
            one_way::is_one_way(own)
                && !own.is_sensor()
                && !other.is_sensor()
                && (self.body_of(mover).is_some_and(one_way::drops_through)
                    || !one_way::has_landed(own, &pose(platform), other, &pose(mover)))
        })
    }

    /// Keeps the two as they met for the rest of the step. Where one goes on, the other goes with it.
    fn stop_at(&mut self, meeting: &Meeting) {
        let fraction = meeting.fraction;
        let [first, second] = meeting.colliders.map(|one| self.step.engine.colliders[one].parent());
        // One that was stopped earlier never got this far.
        if [first, second].into_iter().flatten().any(|body| self.stopped_before(body, fraction)) {
            return;
        }
        let mut stops = Vec::new();
        for (own, other) in [(first, second), (second, first)] {
            let Some(own) = own.filter(|own| self.gives_way(*own, other)) else { continue };
            let mut pose = self.step.path(own).transform_at(fraction);
            if let Some(leader) = other.filter(|other| !self.gives_way(*other, Some(own))) {
                pose = self.rest_of_move(leader, fraction) * pose;
            }
            stops.push((own.into_raw_parts(), Stop { fraction, pose }));
        }
        self.stops.extend(stops);
    }

    /// Whether a body's move is cut short by meeting another.
    fn gives_way(&self, own: rp::RigidBodyHandle, other: Option<rp::RigidBodyHandle>) -> bool {
        if !self.is_yet_to_stop(own) {
            return false;
        }
        let Some(other) = other else { return true };
        let bodies = &self.step.engine.bodies;
        if !bodies[other].is_dynamic() {
            return true;
        }
        let is_far_heavier = bodies[own].mass() >= HEAVIER * bodies[other].mass();
        self.is_fast(own) && !(is_far_heavier && self.is_fast(other))
    }

    fn is_yet_to_stop(&self, body: rp::RigidBodyHandle) -> bool {
        self.step.engine.bodies[body].is_dynamic()
            && !self.stops.contains_key(&body.into_raw_parts())
    }

    fn stopped_before(&self, body: rp::RigidBodyHandle, fraction: rp::Real) -> bool {
        self.stops.get(&body.into_raw_parts()).is_some_and(|stop| stop.fraction < fraction)
    }

    /// What a body does to one that it takes along, from a point in the step to its end.
    fn rest_of_move(&self, handle: rp::RigidBodyHandle, fraction: rp::Real) -> rp::Pose {
        let body = &self.step.engine.bodies[handle];
        let path = self.step.path(handle);
        let (then, end) = (path.transform_at(fraction), self.final_pose(handle));
        if body.is_kinematic() {
            return end * then.inverse();
        }
        // A spinning ball does not swing what hits it around to its other side.
        rp::Pose::from_translation(end * path.local_center - then * path.local_center)
    }

    /// Its velocity without what gravity has added since, or each stop would give it energy.
    fn velocity_at(&self, handle: rp::RigidBodyHandle, fraction: rp::Real) -> rp::Vector {
        let engine = &*self.step.engine;
        let body = &engine.bodies[handle];
        let acceleration = acceleration(body, engine.gravity);
        let Some(down) = acceleration.try_normalize() else { return body.linvel() };
        let path = self.step.path(handle);
        let fall_undone = (path.c2 - path.c1) * (1.0 - fraction);

        // Rapier's speeds are half a substep behind its places.
        let substeps =
            engine.parameters.num_solver_iterations + body.additional_solver_iterations();
        let lag = acceleration.length() * engine.parameters.dt / substeps as rp::Real / 2.0;
        let speed = body.linvel().dot(down) + lag;
        let earlier = math::max(speed * speed - 2.0 * acceleration.dot(fall_undone), 0.0).sqrt();
        body.linvel() + down * (math::copysign(earlier, speed) - speed)
    }

    /// Whether it has gone in and come out again, and so would not be found by the next step.
    fn has_passed_through(&self, crossing: &Meeting) -> bool {
        let [first, second] = crossing.colliders.map(|one| &self.step.engine.colliders[one]);
        let mut bodies = [first, second].into_iter().filter_map(rp::Collider::parent);
        if bodies.any(|body| self.stopped_before(body, crossing.fraction)) {
            return false;
        }
        let [one, other] = [first, second].map(|collider| {
            match collider.parent().zip(collider.position_wrt_parent()) {
                Some((body, local)) => self.final_pose(body) * local,
                None => *collider.position(),
            }
        });
        let test = query::intersection_test(&one, first.shape(), &other, second.shape());
        test.is_ok_and(|overlap| !overlap.intersecting)
    }

    fn final_pose(&self, body: rp::RigidBodyHandle) -> rp::Pose {
        match self.stops.get(&body.into_raw_parts()) {
            Some(stop) => stop.pose,
            None => *self.step.engine.bodies[body].position(),
        }
    }

    fn moving(&self, handle: rp::ColliderHandle) -> Moving<'_> {
        let collider = &self.step.engine.colliders[handle];
        let sweep = match collider.parent().zip(collider.position_wrt_parent()) {
            Some((body, local)) => {
                let path = self.step.path(body);
                let local_center = local.inverse_transform_point(path.local_center);
                let (q1, q2) = (path.q1 * local.rotation, path.q2 * local.rotation);
                Sweep { local_center, q1, q2, ..path }
            }
            None => Sweep::constant(collider.position(), rp::Vector::ZERO),
        };
        let is_dynamic = self.body_of(handle).is_some_and(rp::RigidBody::is_dynamic);
        Moving { shape: collider.shape(), sweep, is_dynamic }
    }

    fn body_of(&self, collider: rp::ColliderHandle) -> Option<&rp::RigidBody> {
        let engine = &*self.step.engine;
        engine.bodies.get(engine.colliders[collider].parent()?)
    }
}

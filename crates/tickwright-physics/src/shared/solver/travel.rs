//! Where a body is on its way through a tick.

use tickwright_core::Entity;

use super::dim::survey::BodySpec;
use super::rapier::parry::bounding_volume::BoundingVolume;
use super::rapier::parry::query::sweep_toi::Sweep;
use super::specifics::turning;
use super::{Step, entity_of, pose, rp};

/// One tick's move of a kinematic body.
pub struct Travel {
    pub body: rp::RigidBodyHandle,
    from: rp::Pose,
    to: rp::Pose,
    /// The axis times the angle that its `Velocity` turns it by. The poses cannot show whole turns.
    pub turn: rp::AngVector,
}

impl Travel {
    /// Its pose when this much of the tick has gone.
    pub fn at(&self, fraction: rp::Real) -> rp::Pose {
        if fraction == 0.0 {
            return self.from;
        }
        if fraction == 1.0 {
            return self.to;
        }
        let unturned = turning::by(-self.turn) * self.to.rotation;
        let turned = turning::by(self.turn * fraction);
        let rotation = turned * self.from.rotation.lerp(unturned, fraction);
        let translation = self.from.translation.lerp(self.to.translation, fraction);
        rp::Pose::from_parts(translation, rotation.normalize())
    }
}

impl Step<'_, '_> {
    /// Has a kinematic body reach a pose by the end of the tick.
    pub(super) fn travel(
        &mut self,
        entity: Entity,
        handle: rp::RigidBodyHandle,
        to: rp::Pose,
        turn: rp::AngVector,
    ) {
        let body = &mut self.engine.bodies[handle];
        body.set_next_kinematic_position(to);
        body.wake_up(true);
        let from = *body.position();
        self.travels.insert(entity, Travel { body: handle, from, to, turn });
    }

    /// Whether a move leaves a body clear of where it was, as when a platform is put back to its start.
    pub(super) fn is_a_jump(&self, handle: rp::RigidBodyHandle, to: rp::Pose) -> bool {
        let body = &self.engine.bodies[handle];
        let boxes = body.colliders().iter().map(|part| self.engine.colliders[*part].compute_aabb());
        let bounds = boxes.reduce(|all, one| all.merged(&one));
        let distance = body.translation().distance(to.translation);
        bounds.is_some_and(|bounds| distance > bounds.extents().length())
    }

    /// Has each go only this much of its way by the end of the next step.
    pub(super) fn aim_travellers(&mut self, fraction: rp::Real) {
        for travel in self.travels.values() {
            self.engine.bodies[travel.body].set_next_kinematic_position(travel.at(fraction));
        }
    }

    /// Keeps the scenery up with where the latest step has left them.
    pub(super) fn place_travellers(&mut self) {
        let bodies = self.travels.values().map(|travel| &self.engine.bodies[travel.body]);
        let parts: Vec<_> = bodies.flat_map(rp::RigidBody::colliders).copied().collect();
        self.engine.place_scenery(&parts);
    }

    /// How a body has moved in the latest step. The roster must not have been told of it yet.
    pub(super) fn path(&self, handle: rp::RigidBodyHandle) -> Sweep {
        let body = &self.engine.bodies[handle];
        self.path_from(body, self.known.bodies.spec(entity_of(body.user_data)))
    }

    /// The same, given what the roster has for it.
    pub(super) fn path_from(&self, body: &rp::RigidBody, spec: Option<&BodySpec>) -> Sweep {
        let start = if body.is_dynamic() {
            spec.map(|spec| pose(&spec.transform))
        } else {
            self.travels.get(&entity_of(body.user_data)).map(|travel| travel.at(self.elapsed))
        };
        let end = body.position();
        Sweep::from_poses(start.as_ref().unwrap_or(end), end, body.local_center_of_mass())
    }
}

/// How far any point within a radius of the centre can have moved.
pub fn furthest_move(path: &Sweep, radius: rp::Real) -> rp::Real {
    path.c1.distance(path.c2) + turning::chord(path) * radius
}

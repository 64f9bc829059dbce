//! Rapier's own state, in one value that can be cloned.

use serde::{Deserialize, Serialize};

use super::dim::Tiles;
use super::dim::index::Bounds;
use super::hooks::Hooks;
use super::seams::Scenery;
use super::specifics::dispatcher;
use super::{rp, world_bounds};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Engine {
    pub gravity: rp::Vector,
    pub parameters: rp::IntegrationParameters,
    pub islands: rp::IslandManager,
    pub broad_phase: rp::BroadPhaseBvh,
    pub narrow_phase: rp::NarrowPhase,
    pub bodies: rp::RigidBodySet,
    pub colliders: rp::ColliderSet,
    pub joints: rp::ImpulseJointSet,
    multibodies: rp::MultibodyJointSet,
    soft_bodies: rp::SoftBodySet,
    #[serde(skip)]
    pub scenery: Scenery,
    #[serde(skip)]
    workspace: Workspace,
}

/// Buffers and memos that change no result. They describe the engine that filled them, so a clone
/// starts with none.
#[derive(Default)]
struct Workspace {
    pipeline: rp::PhysicsPipeline,
    ccd: rp::CCDSolver,
}

impl Clone for Workspace {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Engine {
    pub fn set_parameters(&mut self, tick_seconds: rp::Real) {
        self.parameters.dt = tick_seconds;
        self.parameters.normalized_max_linear_velocity = rp::Real::MAX;
        // We sweep fast bodies ourselves.
        self.parameters.max_ccd_substeps = 0;
        // Rapier's bytes do not hold this, so an engine that was loaded has lost it.
        self.narrow_phase.set_query_dispatcher(dispatcher::ours_then_rapiers());
    }

    pub fn step(&mut self, tiles: &Tiles, events: &dyn rp::EventHandler) {
        let hooks = Hooks {
            tiles,
            scenery: &self.scenery,
            gravity: self.gravity,
            parameters: &self.parameters,
        };
        self.workspace.pipeline.step(
            self.gravity,
            &self.parameters,
            &mut self.islands,
            &mut self.broad_phase,
            &mut self.narrow_phase,
            &mut self.bodies,
            &mut self.colliders,
            &mut self.joints,
            &mut self.multibodies,
            &mut self.soft_bodies,
            &mut self.workspace.ccd,
            &hooks,
            events,
        );
    }

    /// The bodies whose motion overflowed in the last step.
    pub fn runaways(&self) -> &[rp::RigidBodyHandle] {
        self.workspace.pipeline.quarantine().bodies()
    }

    pub fn remove_body(&mut self, handle: rp::RigidBodyHandle) {
        let Self { bodies, islands, colliders, joints, multibodies, soft_bodies, .. } = self;
        bodies.remove(handle, islands, colliders, joints, multibodies, soft_bodies, true);
    }

    pub fn remove_collider(&mut self, handle: rp::ColliderHandle) {
        let Self { bodies, islands, colliders, soft_bodies, .. } = self;
        colliders.remove(handle, islands, bodies, soft_bodies, true);
    }

    /// Wakes a body and all that rests on it, or starts its wait for sleep again.
    pub fn wake(&mut self, body: rp::RigidBodyHandle) {
        self.islands.wake_up(&mut self.bodies, body, true);
    }

    /// Where a collider is. Its own position lags behind a body that has been made to jump.
    pub fn pose_of(&self, collider: rp::ColliderHandle) -> rp::Pose {
        let collider = &self.colliders[collider];
        match collider.parent().zip(collider.position_wrt_parent()) {
            Some((body, local)) => self.bodies[body].position() * local,
            None => *collider.position(),
        }
    }

    pub fn bounds_of(&self, collider: rp::ColliderHandle) -> Bounds {
        world_bounds(&self.colliders[collider].shape().compute_aabb(&self.pose_of(collider)))
    }

    pub fn is_joined(&self, body: rp::RigidBodyHandle) -> bool {
        self.joints.attached_joints(body).next().is_some()
    }

    pub fn is_touching(&self, body: &rp::RigidBody) -> bool {
        self.contact_pairs(body).any(rp::ContactPair::has_any_active_contact)
    }

    /// Whether the box around one of its colliders overlapped another's in the last step.
    pub fn is_near_something(&self, body: &rp::RigidBody) -> bool {
        self.contact_pairs(body).next().is_some()
    }

    pub fn contact_pairs(&self, body: &rp::RigidBody) -> impl Iterator<Item = &rp::ContactPair> {
        body.colliders().iter().flat_map(|part| self.narrow_phase.contact_pairs_with(*part))
    }

    pub fn queries<'a>(&'a self, filter: rp::QueryFilter<'a>) -> rp::QueryPipeline<'a> {
        let dispatcher = self.narrow_phase.query_dispatcher();
        self.broad_phase.as_query_pipeline(dispatcher, &self.bodies, &self.colliders, filter)
    }
}

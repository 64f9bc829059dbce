//! Rapier's own state, in one value that can be cloned.

use serde::{Deserialize, Serialize};

use super::rp;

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
    pub fn step(&mut self, events: &dyn rp::EventHandler) {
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
            &(),
            events,
        );
    }

    /// The bodies whose motion overflowed in the last step.
    pub fn runaways(&self) -> &[rp::RigidBodyHandle] {
        self.workspace.pipeline.quarantine().bodies()
    }

    /// Takes the body's colliders and joints with it.
    pub fn remove_body(&mut self, handle: rp::RigidBodyHandle) {
        let Self { bodies, islands, colliders, joints, multibodies, soft_bodies, .. } = self;
        bodies.remove(handle, islands, colliders, joints, multibodies, soft_bodies, true);
    }

    /// Does nothing if it has gone with its body.
    pub fn remove_collider(&mut self, handle: rp::ColliderHandle) {
        let Self { bodies, islands, colliders, soft_bodies, .. } = self;
        colliders.remove(handle, islands, bodies, soft_bodies, true);
    }

    pub fn queries<'a>(&'a self, filter: rp::QueryFilter<'a>) -> rp::QueryPipeline<'a> {
        let dispatcher = self.narrow_phase.query_dispatcher();
        self.broad_phase.as_query_pipeline(dispatcher, &self.bodies, &self.colliders, filter)
    }
}

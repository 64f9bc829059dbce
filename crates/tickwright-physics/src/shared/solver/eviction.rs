//! Letting go of what no moving body can reach any more.

use tickwright_core::Tick;

use super::dim::survey::Mount;
use super::engine::Engine;
use super::stand_ins::is_moving;
use super::{Known, Step, body_handle};

/// Any removal has Rapier sort all of its contacts again, so removals are saved up for this many ticks.
const INTERVAL_TICKS: u64 = 16;
/// An engine is renewed once it has held this many times what it now does, and [`SPARE`] more.
const MOST_SHRINKAGE: u64 = 4;
const SPARE: u64 = 64;

pub fn is_due(tick: Tick) -> bool {
    tick.number().is_multiple_of(INTERVAL_TICKS)
}

impl Known {
    fn held(&self) -> u64 {
        (self.bodies.len() + self.colliders.len()) as u64
    }
}

impl Step<'_, '_> {
    /// It has to come just before a step, since Rapier's bytes do not hold all the work that a removal queues.
    pub(super) fn evict(&mut self) {
        self.known.most_held = self.known.most_held.max(self.known.held());
        let Some(needed) = self.needed.take() else { return };

        let joints = self.known.joints.select(|_, spec, _| {
            !self.is_moving_mount(spec.own) && !self.is_moving_mount(spec.other)
        });
        for joint in joints {
            self.remove_joint(joint);
        }
        let colliders = self.known.colliders.select(|entity, spec, _| {
            !self.is_moving_mount(spec.mount) && !needed.contains(&entity)
        });
        for collider in colliders {
            self.remove_collider(collider);
        }
        let bodies = self.known.bodies.select(|_, _, handle| {
            let handle = body_handle(handle);
            let body = &self.engine.bodies[handle];
            !is_moving(body) && body.colliders().is_empty() && !self.engine.is_joined(handle)
        });
        for body in bodies {
            self.remove_body(body);
        }
        self.fit_additions();
    }

    fn is_moving_mount(&self, mount: Mount) -> bool {
        matches!(mount, Mount::Body(body) if is_moving(&self.engine.bodies[body_handle(body)]))
    }

    /// Rapier's arrays never shrink, and a clone copies them whole. So once most of what it held has fallen
    /// asleep, the moving bodies go to a new engine. They lose only what they have learnt of their contacts.
    pub(super) fn renew_engine_if_worn(&mut self) {
        let is_oversized = self.known.most_held > MOST_SHRINKAGE * self.known.held() + SPARE;
        if !is_oversized && !self.known.has_runaways {
            return;
        }
        for reporter in self.known.colliders.select(|_, spec, _| spec.role.reports()) {
            self.review(reporter);
        }
        let moving = self.find_moving();
        let old = self.empty_engine();
        self.set_up_engine();
        for body in moving.into_iter().map(|body| body.entity) {
            if let Some(spec) = old.bodies.spec(body) {
                self.add_body(body, *spec);
            }
        }
    }

    /// Gives what it held.
    pub(super) fn empty_engine(&mut self) -> Known {
        *self.engine = Engine::default();
        self.reshaped.clear();
        self.misplaced.clear();
        std::mem::take(self.known)
    }
}

//! Finding out what the colliders that report are touching.
//!
//! The engine judges each pair in which one has moved or changed. Where neither has, it may hold neither, and
//! what a collider's list says stands.

use std::sync::{Mutex, PoisonError};

use tickwright_core::{Entity, math};

use super::dim::index::{self, Activity, Bounds, Entry};
use super::dim::outcome::{Impact, TileTouch, Touches};
use super::dim::{Tiles, narrow};
use super::reach::REACH;
use super::specifics::walking;
use super::stand_ins::is_loose;
use super::{Step, collider_handle, entity_of, rp, world_vector};

/// Hears of the pairs that meet or part. Rapier tells before it solves, while the speeds are still
/// those of the approach.
#[derive(Default)]
pub struct Listener(Mutex<Heard>);

#[derive(Default)]
struct Heard {
    colliders: Vec<Entity>,
    meetings: Vec<(Entity, Entity)>,
    impacts: Vec<(Entity, Entity, Impact)>,
}

impl Listener {
    /// The pairs that have met since this was last called.
    pub fn take_meetings(&self) -> Vec<(Entity, Entity)> {
        std::mem::take(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner).meetings)
    }
}

impl rp::EventHandler for Listener {
    fn handle_collision_event(
        &self,
        bodies: &rp::RigidBodySet,
        colliders: &rp::ColliderSet,
        event: rp::CollisionEvent,
        pair: Option<&rp::ContactPair>,
    ) {
        let mut heard = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let [first, second] = [event.collider1(), event.collider2()]
            .map(|handle| colliders.get(handle).map(|collider| entity_of(collider.user_data)));
        heard.colliders.extend(first.into_iter().chain(second));
        if event.started() {
            heard.meetings.extend(first.zip(second));
        }
        if let Some(pair) = pair.filter(|_| event.started()) {
            heard.impacts.extend(meeting(bodies, colliders, pair));
        }
    }

    fn handle_contact_force_event(
        &self,
        _: rp::Real,
        _: &rp::RigidBodySet,
        _: &rp::ColliderSet,
        _: &rp::ContactPair,
        _: rp::Real,
    ) {
    }

    fn handle_soft_body_tear_event(&self, _: &rp::SoftBodySet, _: &rp::SoftBodyTearEvent) {}
}

fn meeting(
    bodies: &rp::RigidBodySet,
    colliders: &rp::ColliderSet,
    pair: &rp::ContactPair,
) -> Option<(Entity, Entity, Impact)> {
    let first = colliders.get(pair.collider1)?;
    let second = colliders.get(pair.collider2)?;
    let (manifold, contact) = pair.find_deepest_contact()?;
    let point = first.position() * contact.local_p1;
    let velocity = |collider: &rp::Collider| match collider.parent() {
        Some(body) => bodies[body].velocity_at_point(point),
        None => rp::Vector::ZERO,
    };
    let normal = first.rotation() * -manifold.local_n1;
    let impact = impact(point, normal, velocity(second) - velocity(first));
    Some((entity_of(first.user_data), entity_of(second.user_data), impact))
}

/// As seen by the collider that `normal` points into. `closing` is the other's velocity less its own.
pub fn impact(point: rp::Vector, normal: rp::Vector, closing: rp::Vector) -> Impact {
    let normal = world_vector(normal);
    let speed = math::max(world_vector(closing).dot(normal), 0.0) as f32;
    Impact { point: world_vector(point), normal: narrow(normal), speed }
}

impl Step<'_, '_> {
    pub(super) fn forget_brief_touches(&mut self) {
        for (one, other) in std::mem::take(&mut self.memory.brief_touches) {
            self.review(one);
            self.review(other);
        }
    }

    /// Has a collider's list worked out again after this tick's steps.
    pub(super) fn review(&mut self, collider: Entity) {
        self.reviewed.push(collider);
    }

    /// The same for each still collider that may list one which was in this box.
    pub(super) fn review_around(&mut self, bounds: Bounds) {
        let near = self.still_colliders(bounds.loosened(REACH));
        self.reviewed.extend(near);
    }

    /// Has the engine judge the pairs that a changed, dormant collider is in, if either of the two reports.
    pub(super) fn admit_reporting_pairs(&mut self, entity: Entity) {
        let index = self.index;
        let Some(own @ Entry { bounds: Some(bounds), .. }) = index.entries.get(entity) else {
            return;
        };
        for near in self.still_colliders(bounds.loosened(REACH)) {
            let Some(other) = index.entries.get(near).filter(|_| near != entity) else { continue };
            let are_fixed = own.activity == Activity::Fixed && other.activity == Activity::Fixed;
            if (own.reports() || other.reports()) && !are_fixed {
                for either in [entity, near] {
                    self.admit(either);
                    self.review(either);
                }
            }
        }
    }

    pub(super) fn read_touches(&mut self, listener: Listener) {
        let heard = listener.0.into_inner().unwrap_or_else(PoisonError::into_inner);
        for (first, second, impact) in heard.impacts {
            self.outcome.impact(first, second, impact);
        }
        let mut colliders = heard.colliders;
        colliders.append(&mut self.reviewed);
        colliders.extend(self.memory.brief_touches.iter().flat_map(|(one, other)| [one, other]));
        index::put_in_order(&mut colliders);
        for collider in colliders {
            if let Some(listed) = self.survey.listed(collider) {
                let mut others = self.touching(collider, listed);
                let pieces = Vec::from_iter(others.extract_if(.., |other| Tiles::is_piece(*other)));
                let tiles = self.tile_touch(collider, &pieces);
                self.outcome.touches.push(Touches { collider, others, tiles });
            }
        }
    }

    /// Where a collider touches the tiles, given the pieces of them that the engine has it touching.
    fn tile_touch(&self, collider: Entity, pieces: &[Entity]) -> TileTouch {
        if self.is_unchanged(collider) {
            return TileTouch::Unchanged;
        }
        let impacts = pieces.iter().filter_map(|piece| self.outcome.impact_of(collider, *piece));
        let hardest = impacts.max_by(|one, other| math::total_cmp(one.speed, other.speed));
        let impact = hardest.or_else(|| self.nearest_point(collider, *pieces.first()?));
        impact.map_or(TileTouch::Apart, TileTouch::At)
    }

    /// What stands for an impact where Rapier tells of none, as for a sensor.
    fn nearest_point(&self, collider: Entity, other: Entity) -> Option<Impact> {
        let handle = |entity| self.known.colliders.handle(entity).map(collider_handle);
        let middle = self.engine.pose_of(handle(collider)?).translation;
        let other = &self.engine.colliders[handle(other)?];
        let point = other.shape().project_point(other.position(), middle, true).point;
        Some(impact(point, (middle - point).normalize_or_zero(), rp::Vector::ZERO))
    }

    /// What is to take the place of a collider's list, in spawn order.
    fn touching(&self, entity: Entity, listed: &[Entity]) -> Vec<Entity> {
        let mut touching = self.touching_in_engine(entity);
        if self.is_unchanged(entity) {
            touching.retain(|other| !self.is_unchanged(*other));
            touching.extend(listed.iter().filter(|other| self.is_unchanged(**other)));
        }
        index::put_in_order(&mut touching);
        touching
    }

    /// Whether a collider is as the last tick left it, and this one does not move it.
    fn is_unchanged(&self, collider: Entity) -> bool {
        let Some(entry) = self.index.entries.get(collider) else { return false };
        (entry.is_dormant() || index::is_paused(self.survey.world, entry))
            && self.work.changed.binary_search(&collider).is_err()
            && entry.body.is_none_or(|body| !self.outcome.woken.contains(&body))
    }

    /// In no order. It is empty for a collider that does not report.
    fn touching_in_engine(&self, entity: Entity) -> Vec<Entity> {
        let colliders = &self.engine.colliders;
        let Some(own) = self.known.colliders.handle(entity).map(collider_handle) else {
            return Vec::new();
        };
        if colliders[own].active_events().is_empty() {
            return Vec::new();
        }
        let narrow_phase = &self.engine.narrow_phase;
        let mut met = Vec::new();
        for (first, second, overlap) in narrow_phase.intersection_pairs_with(own) {
            if overlap {
                met.extend([first, second]);
            }
        }
        for pair in narrow_phase.contact_pairs_with(own) {
            if pair.has_any_active_contact() {
                met.extend([pair.collider1, pair.collider2]);
            }
        }
        for (first, second) in &self.memory.brief_touches {
            if [*first, *second].contains(&entity) {
                let pair = [first, second].map(|one| self.known.colliders.handle(*one));
                met.extend(pair.into_iter().flatten().map(collider_handle));
            }
        }
        met.retain(|other| *other != own && self.reports(&colliders[own], &colliders[*other]));
        met.iter().map(|one| entity_of(colliders[*one].user_data)).collect()
    }

    /// Nothing reports a sensor. A character keeps a gap from all but dynamic bodies, so in 3D it
    /// touches only those.
    fn reports(&self, own: &rp::Collider, other: &rp::Collider) -> bool {
        if own.is_sensor() || other.is_sensor() {
            return !other.is_sensor();
        }
        if walking::REPORTS_SCENERY {
            return true;
        }
        let bodies = [own, other].map(|one| self.engine.bodies.get(one.parent()?));
        let mut bodies = bodies.into_iter().flatten();
        bodies.clone().any(is_loose) || !bodies.any(|body| self.is_character(body))
    }
}

//! Rapier, kept equal to the components. This folder is compiled once for each of its crates.
//!
//! The engine holds the bodies that are awake, and what those can reach. All else is only in the
//! [`Index`]. So a step, and the clone that history keeps, cost the same in a level of any size.
//! What differs between 2D and 3D is in `specifics`, of which each has its own.
//!
//! | In a tick | File |
//! |---|---|
//! | the game's changes are passed on, and wake what they disturb | `changes.rs` |
//! | what is near a moving body is taken in, and woken if it is touched | `reach.rs`, `stand_ins.rs` |
//! | what is near none any more is let go | `eviction.rs` |
//! | the engine steps, and what has come to rest falls asleep | `step.rs`, `sleep.rs` |

mod blob;
mod bodies;
mod bounce;
mod changes;
mod characters;
mod colliders;
pub mod engine;
mod eviction;
pub mod hooks;
mod joints;
mod mass;
mod misplaced;
mod motion;
mod neighbours;
pub mod one_way;
mod predicting;
mod reach;
mod seams;
mod sleep;
mod spin;
mod stand_ins;
mod step;
pub mod time_of_impact;
mod touches;
mod travel;
mod tunnelling;
pub mod walker;

use std::panic::{AssertUnwindSafe, catch_unwind};

use tickwright_core::math::Transform;
use tickwright_core::{Entity, Field, Idle, Result, Rules, Stage, World};

use self::colliders::measure;
use self::engine::Engine;
use self::step::Step;
use super::dim::index::{Bounds, Entries, Entry, Index};
use super::dim::outcome::{Outcome, Touches};
use super::dim::placement;
use super::dim::survey::{BodySpec, ColliderSpec, JointSpec, Survey};
use super::dim::{self, Vector};
use super::precision::rapier::{self, prelude as rp};
use super::precision::{self, real, vector, world_vector};
use super::specifics::{self, pose};
use crate::complaints::Complaints;
use crate::roster::{Handle, Roster};

/// The opaque state. An empty one is right for any world, since its next step adds all that it lacks.
#[derive(Clone, Default)]
struct Solver {
    engine: Engine,
    known: Known,
    memory: Memory,
    /// The index's entries as its last tick left them. There are none before its first.
    seen: Option<Entries>,
}

/// What the engine holds, in the world's terms.
#[derive(Clone, Default)]
struct Known {
    bodies: Roster<BodySpec>,
    colliders: Roster<ColliderSpec>,
    joints: Roster<JointSpec>,
    /// The fixed body that stands for the world in joints, once one has needed it.
    ground: Option<Handle>,
    /// The most bodies and colliders that it has held at once. Its arrays stay that long.
    most_held: u64,
    /// Whether a body's motion has overflowed in it, so that it must not step again.
    has_runaways: bool,
    /// The digest of the tiles that its pieces were last checked against. It only saves checking again.
    tiles_digest: Option<u64>,
}

/// What lasts from tick to tick, whatever becomes of the engine.
#[derive(Clone, Default)]
struct Memory {
    gravity: Vector,
    /// The colliders that met in the last tick and may be apart again before the engine looks: a
    /// character and what it shoved, or a sensor and what shot through it.
    brief_touches: Vec<(Entity, Entity)>,
    complaints: Complaints,
}

/// What a tick starts from.
struct Work {
    /// The entities whose entries the game has changed since the last tick, in spawn order.
    changed: Vec<Entity>,
    /// The bodies that are awake and simulated, in spawn order.
    moving: Vec<Entity>,
}

pub fn add_to(rules: Rules) -> Rules {
    let rules = rules.touch_finder(neighbours::within_reach);
    rules.opaque::<Solver>().system_in(Stage::Physics, physics).idle(idle)
}

fn physics(world: &mut World) -> Result {
    let outcome = world.with_opaque::<Solver, _>(|world, mut solver| -> Result<_> {
        let survey = Survey::of(world)?;
        Ok(Index::with(&survey, measure, |index| {
            // Only a mutable use of the solver costs history anything.
            let work = solver.find_work(&survey, index)?;
            Some(solver.step_or_start_over(&survey, index, &work))
        }))
    })??;
    let Some(outcome) = outcome else { return Ok(()) };
    let children = outcome.apply(world)?;
    world.with_opaque::<Solver, _>(|world, mut solver| {
        solver.note_own_writes(&Survey::of(world)?, &outcome, &children);
        Ok(())
    })?
}

fn idle(world: &World) -> Idle {
    let (Ok(solver), Ok(survey)) = (world.opaque::<Solver>(), Survey::of(world)) else {
        return Idle::No;
    };
    match Index::with(&survey, measure, |index| solver.find_work(&survey, index)) {
        Some(_) => Idle::No,
        None => Idle::Always,
    }
}

impl Solver {
    /// There is none if every body sleeps, and the game has changed nothing.
    fn find_work(&self, survey: &Survey<'_>, index: &mut Index) -> Option<Work> {
        let moving = index.moving_bodies(survey.world);
        let Some(seen) = &self.seen else {
            return Some(Work { changed: self.everything(index), moving });
        };
        let changed = index.changes_since(seen);
        let is_at_rest = changed.is_empty()
            && moving.is_empty()
            && self.memory.gravity.same(&survey.gravity)
            && self.memory.brief_touches.is_empty()
            && index.pushed(survey.world).next().is_none()
            && index.staying_awake(survey.world).next().is_none();
        (!is_at_rest).then_some(Work { changed, moving })
    }

    /// All that is in the index, or in an engine that was saved before there was one.
    fn everything(&self, index: &Index) -> Vec<Entity> {
        let mut entities = index.entries.entities();
        entities.extend(self.known.bodies.iter().map(|(entity, ..)| entity));
        entities.extend(self.known.colliders.iter().map(|(entity, ..)| entity));
        entities.extend(self.known.joints.iter().map(|(entity, ..)| entity));
        dim::index::put_in_order(&mut entities);
        entities
    }

    /// The components are enough to go on from, so a panic in Rapier costs only its caches.
    fn step_or_start_over(&mut self, survey: &Survey<'_>, index: &Index, work: &Work) -> Outcome {
        let attempt = catch_unwind(AssertUnwindSafe(|| Step::new(self, survey, index, work).run()));
        let outcome = attempt.unwrap_or_else(|_| {
            tracing::warn!("the physics solver failed, and is rebuilt from the components");
            self.engine = Engine::default();
            self.known = Known::default();
            Step::new(self, survey, index, work).run()
        });
        self.seen = Some(index.entries.clone());
        outcome
    }

    /// Keeps what a tick has written from passing for a change of the game's in the next.
    fn note_own_writes(
        &mut self,
        survey: &Survey<'_>,
        outcome: &Outcome,
        children: &[(Entity, Transform)],
    ) {
        // The way into a parent and out again rounds.
        for (child, place) in children {
            if let Some(spec) = self.known.bodies.spec_mut(*child) {
                spec.transform = *place;
            }
        }
        let Some(seen) = &mut self.seen else { return };
        for body in outcome.changed_activity() {
            for member in placement::members_of(survey.world, body) {
                seen.set(member, Entry::read(survey, member, measure));
            }
        }
        for Touches { collider, .. } in &outcome.touches {
            if let Some(mut entry) = seen.get(*collider).cloned() {
                entry.read_list(survey, *collider);
                seen.set(*collider, Some(entry));
            }
        }
    }
}

fn world_bounds(bounds: &rp::Aabb) -> Bounds {
    Bounds { low: world_vector(bounds.mins), high: world_vector(bounds.maxs) }
}

fn body_handle((index, generation): Handle) -> rp::RigidBodyHandle {
    rp::RigidBodyHandle::from_raw_parts(index, generation)
}

fn collider_handle((index, generation): Handle) -> rp::ColliderHandle {
    rp::ColliderHandle::from_raw_parts(index, generation)
}

/// Whose body or collider has this user data.
pub fn entity_of(user_data: u128) -> Entity {
    Entity::from_number(user_data as u64)
}

//! Rapier, kept equal to the components. This folder is compiled once for each precision.

mod blob;
mod bodies;
mod bounce;
mod characters;
mod colliders;
mod dispatcher;
mod engine;
mod hooks;
mod joints;
mod mass;
mod motion;
mod ovals;
mod predicting;
mod regions;
mod seams;
pub mod shapes;
mod sleep;
mod spin;
mod time_of_impact;
mod touches;
mod travel;
mod tunnelling;
mod walker;
mod wide_faces;

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

use tickwright_core::math::{Transform, Vec3};
use tickwright_core::{Entity, Field, Idle, Result, Rules, Stage, State, World};

use self::engine::Engine;
use self::touches::Listener;
use self::travel::Travel;
use super::precision::rapier::prelude as rp;
use super::precision::{self, real, vector, world_vector};
use crate::limits;
use crate::outcome::Outcome;
use crate::roster::{Handle, Roster};
use crate::survey::{BodySpec, ColliderSpec, JointSpec, Survey};

/// The opaque state. An empty one is right for any world, since its next step adds all that it lacks.
#[derive(Clone, Default)]
struct Solver {
    engine: Engine,
    known: Known,
}

/// What the engine holds, in the world's terms.
#[derive(State, Clone, Default)]
struct Known {
    gravity: Vec3,
    bodies: Roster<BodySpec>,
    colliders: Roster<ColliderSpec>,
    joints: Roster<JointSpec>,
    /// The fixed body that stands for the world in joints, once one has needed it.
    ground: Option<Handle>,
    /// The colliders that met in the last tick and may be apart again before the engine looks: a
    /// character and what it shoved, or a sensor and what shot through it.
    brief_touches: Vec<(Entity, Entity)>,
}

/// One tick in the making.
struct Step<'a, 'w> {
    engine: &'a mut Engine,
    known: &'a mut Known,
    survey: &'a Survey<'w>,
    outcome: Outcome,
    /// The colliders that are not where the engine's tree of boxes has them.
    misplaced: Vec<rp::ColliderHandle>,
    /// The bodies that are new, or of another kind, or whose colliders have changed.
    reshaped: Vec<rp::RigidBodyHandle>,
    /// The bodies that the game has changed or pushed, which the engine may not yet count as awake.
    disturbed: Vec<rp::RigidBodyHandle>,
    travels: BTreeMap<Entity, Travel>,
    /// How much of the tick had gone when the engine's latest step began.
    elapsed: rp::Real,
}

pub fn add_to(rules: Rules) -> Rules {
    rules.opaque::<Solver>().system_in(Stage::Physics, physics).idle(idle)
}

fn physics(world: &mut World) -> Result {
    let outcome = world.with_opaque::<Solver, _>(|world, mut solver| {
        // Only a mutable use of the solver costs history anything.
        Survey::of(world).map(|survey| match solver.is_at_rest(&survey) {
            true => Outcome::default(),
            false => solver.step_or_start_over(&survey),
        })
    })??;
    let children = outcome.apply(world)?;
    if children.is_empty() {
        return Ok(());
    }
    // The way into a parent and out again rounds, and that must not pass for a move of the game's.
    world.with_opaque::<Solver, _>(|_, mut solver| {
        for (child, place) in children {
            if let Some(spec) = solver.known.bodies.spec_mut(child) {
                spec.transform = place;
            }
        }
    })
}

fn idle(world: &World) -> Idle {
    match (world.opaque::<Solver>(), Survey::of(world)) {
        (Ok(solver), Ok(survey)) if solver.is_at_rest(&survey) => Idle::Always,
        _ => Idle::No,
    }
}

impl Solver {
    /// Whether every body sleeps, and the game has changed nothing.
    fn is_at_rest(&self, survey: &Survey<'_>) -> bool {
        let Known { gravity, bodies, colliders, joints, .. } = &self.known;
        self.engine.islands.num_active_bodies() == 0
            && gravity.same(&survey.gravity)
            && survey.pushes().next().is_none()
            && survey.staying_awake(bodies).next().is_none()
            && bodies.differences(survey.bodies()).is_empty()
            && colliders.differences(survey.colliders(bodies)).is_empty()
            && joints.differences(survey.joints(bodies)).is_empty()
    }

    /// The components are enough to go on from, so a panic in Rapier costs only its caches.
    fn step_or_start_over(&mut self, survey: &Survey<'_>) -> Outcome {
        catch_unwind(AssertUnwindSafe(|| self.step(survey))).unwrap_or_else(|_| {
            tracing::warn!("the physics solver failed, and is rebuilt from the components");
            *self = Self::default();
            self.step(survey)
        })
    }

    fn step(&mut self, survey: &Survey<'_>) -> Outcome {
        let Self { engine, known } = self;
        engine.set_parameters(real(survey.tick_seconds()));
        let mut step = Step::new(engine, known, survey);
        step.forget_brief_touches();
        step.update_gravity();
        step.update_bodies();
        step.update_colliders();
        step.update_joints();
        step.apply_forces();
        step.move_kinematic_bodies();
        step.move_characters();

        let listener = Listener::default();
        step.advance(&listener);

        step.clear_forces();
        step.read_touches(listener);
        let has_runaways = step.report_runaways();
        let outcome = step.outcome;
        // Taking them out here would leave work queued in Rapier that its bytes do not hold.
        if has_runaways {
            *self = Self::default();
        }
        outcome
    }
}

impl<'a, 'w> Step<'a, 'w> {
    fn new(engine: &'a mut Engine, known: &'a mut Known, survey: &'a Survey<'w>) -> Self {
        Self {
            engine,
            known,
            survey,
            outcome: Outcome::default(),
            misplaced: Vec::new(),
            reshaped: Vec::new(),
            disturbed: Vec::new(),
            travels: BTreeMap::new(),
            elapsed: 0.0,
        }
    }

    /// Runs the engine through the tick. It ends early if there are runaways.
    fn advance(&mut self, listener: &Listener) {
        let steps = self.divide_tick();
        for done in 0..steps {
            self.elapsed = done as rp::Real / steps as rp::Real;
            let end = (done + 1) as rp::Real / steps as rp::Real;
            self.aim_travellers(end);
            self.wake_those_that_stay_awake();
            self.engine.step(listener);
            self.place_travellers();
            self.engine.steady_spinners();
            self.keep_slow_bodies_awake();
            self.stop_tunnelling();
            self.read_dynamic_bodies();
            if !self.engine.runaways().is_empty() {
                return;
            }
            if done + 1 < steps {
                self.known.brief_touches.extend(listener.take_meetings());
            }
        }
    }

    fn is_character(&self, body: &rp::RigidBody) -> bool {
        let spec = self.known.bodies.spec(entity_of(body.user_data));
        spec.is_some_and(|spec| spec.character.is_some())
    }

    fn update_gravity(&mut self) {
        let gravity = self.survey.gravity;
        if self.known.gravity.same(&gravity) {
            return;
        }
        self.known.gravity = gravity;
        self.engine.gravity = match limits::vector("strength", gravity) {
            Ok(()) => vector(gravity.into()),
            Err(problem) => {
                self.outcome.error(None, "gravity is left out", &problem);
                rp::Vector::ZERO
            }
        };
        for (_, _, handle) in self.known.bodies.iter_mut() {
            self.engine.wake(body_handle(handle));
        }
    }
}

fn pose(transform: &Transform) -> rp::Pose {
    let rotation = precision::rotation(transform.rotation).normalize();
    rp::Pose::from_parts(vector(transform.translation), rotation)
}

fn body_handle((index, generation): Handle) -> rp::RigidBodyHandle {
    rp::RigidBodyHandle::from_raw_parts(index, generation)
}

fn collider_handle((index, generation): Handle) -> rp::ColliderHandle {
    rp::ColliderHandle::from_raw_parts(index, generation)
}

/// Whose body or collider has this user data.
fn entity_of(user_data: u128) -> Entity {
    Entity::from_number(user_data as u64)
}

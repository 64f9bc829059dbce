//! One tick of physics, in order.

use std::collections::{BTreeMap, BTreeSet};

use tickwright_core::Entity;

use super::dim::index::{Entries, Index, Mover};
use super::dim::outcome::Outcome;
use super::dim::survey::Survey;
use super::engine::Engine;
use super::misplaced::Misplaced;
use super::touches::Listener;
use super::travel::Travel;
use super::{Known, Memory, Solver, Work, entity_of, eviction, real, rp, specifics, vector};
use crate::complaints::Fault;
use crate::limits::{self, Checked};

/// A body that this tick moves.
#[derive(Clone, Copy)]
pub struct MovingBody {
    pub entity: Entity,
    pub handle: rp::RigidBodyHandle,
    pub mover: Mover,
}

/// One tick in the making.
pub(super) struct Step<'a, 'w> {
    pub engine: &'a mut Engine,
    pub known: &'a mut Known,
    pub memory: &'a mut Memory,
    /// The index's entries as the last tick left them.
    pub seen: Option<&'a Entries>,
    pub survey: &'a Survey<'w>,
    pub index: &'a Index,
    pub work: &'a Work,
    pub outcome: Outcome,

    pub misplaced: Misplaced,
    /// The bodies that are new, or of another kind, or whose colliders have changed.
    pub reshaped: Vec<rp::RigidBodyHandle>,
    /// The bodies that have begun to move, and whose colliders and joints may not all be held yet.
    pub incomplete: Vec<Entity>,
    /// The moving bodies whose surroundings have yet to be looked at.
    pub unexplored: Vec<MovingBody>,
    /// The still colliders that have been needed so far. There is a set only in a tick that evicts.
    pub needed: Option<BTreeSet<Entity>>,

    /// It is right once the game's changes have been passed on. Those that wake after that are added to its end.
    pub moving: Vec<MovingBody>,
    /// The bodies that the game has changed, or that have begun to move.
    pub disturbed: BTreeSet<Entity>,
    /// The colliders whose lists of what they touch may be out of date.
    pub reviewed: Vec<Entity>,
    pub travels: BTreeMap<Entity, Travel>,
    /// The characters that can fall asleep, in spawn order.
    pub resting_characters: Vec<Entity>,
    /// How much of the tick had gone when the engine's latest step began.
    pub elapsed: rp::Real,
}

impl<'a, 'w> Step<'a, 'w> {
    pub fn new(
        solver: &'a mut Solver,
        survey: &'a Survey<'w>,
        index: &'a Index,
        work: &'a Work,
    ) -> Self {
        let mut step = Self {
            engine: &mut solver.engine,
            known: &mut solver.known,
            memory: &mut solver.memory,
            seen: solver.seen.as_ref(),
            survey,
            index,
            work,
            outcome: Outcome::default(),
            misplaced: Misplaced::default(),
            reshaped: Vec::new(),
            incomplete: Vec::new(),
            unexplored: Vec::new(),
            needed: eviction::is_due(survey.world.tick()).then(BTreeSet::new),
            moving: Vec::new(),
            disturbed: BTreeSet::new(),
            reviewed: Vec::new(),
            travels: BTreeMap::new(),
            resting_characters: Vec::new(),
            elapsed: 0.0,
        };
        step.set_up_engine();
        step
    }

    pub fn run(mut self) -> Outcome {
        self.forget_brief_touches();
        self.wake_what_is_disturbed();
        self.renew_engine_if_worn();
        self.pass_on_changes();
        self.moving = self.find_moving();
        self.apply_forces();
        self.move_kinematic_bodies();
        self.explore_around_all();
        self.move_characters();
        self.evict();

        let listener = Listener::default();
        self.advance(&listener);

        self.clear_forces();
        self.read_touches(listener);
        self.report_runaways();
        self.put_to_sleep();
        self.outcome
    }

    pub fn set_up_engine(&mut self) {
        self.engine.set_parameters(real(self.survey.tick_seconds()));
        let gravity = self.survey.gravity;
        let is_valid = limits::vector("strength", gravity).is_ok();
        self.engine.gravity = if is_valid { vector(gravity.into()) } else { rp::Vector::ZERO };
    }

    /// Runs the engine through the tick. It ends early if there are runaways.
    fn advance(&mut self, listener: &Listener) {
        let steps = self.divide_tick();
        for done in 0..steps {
            self.elapsed = done as rp::Real / steps as rp::Real;
            let end = (done + 1) as rp::Real / steps as rp::Real;
            self.aim_travellers(end);
            if steps > 1 {
                self.explore_around_all();
            }
            self.restart_waits_of_those_that_stay_awake();
            self.give_motors_passes();
            self.engine.step(&self.index.tiles, listener);
            self.misplaced.clear();
            self.place_travellers();
            specifics::steady_spinners(self.engine);
            self.keep_slow_bodies_awake();
            self.stop_tunnelling();
            self.read_dynamic_bodies();
            if !self.engine.runaways().is_empty() {
                return;
            }
            if done + 1 < steps {
                self.memory.brief_touches.extend(listener.take_meetings());
            }
        }
    }

    pub fn is_character(&self, body: &rp::RigidBody) -> bool {
        let spec = self.known.bodies.spec(entity_of(body.user_data));
        spec.is_some_and(|spec| spec.character.is_some())
    }

    /// Gives what is valid. What is not is reported, unless it has been already.
    pub fn accept<T>(&mut self, entity: Entity, fault: Fault, checked: Checked<T>) -> Option<T> {
        let complaints = &mut self.memory.complaints;
        match &checked {
            Ok(_) => complaints.withdraw(entity, fault),
            Err(problem) if complaints.raise(entity, fault, problem) => {
                self.outcome.error(entity, fault.remedy(), problem);
            }
            Err(_) => {}
        }
        checked.ok()
    }
}

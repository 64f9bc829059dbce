//! Following a fast spin, which Rapier by itself would slow to an eighth of a turn in a step.

use tickwright_core::math;

use super::specifics::turning;
use super::{Step, rp};

/// In radians. A step keeps each contact at one point of its body, so a wheel that turned further
/// than this would lose the ground.
const MOST_TURN_IN_STEP: rp::Real = 0.8;
/// In seconds. Gravity takes a wheel too little a way in this time for a lost contact to matter.
const SHORTEST_STEP: rp::Real = 1.0 / 240.0;
/// In seconds. Contacts are too soft to hold a stack in longer steps.
const LONGEST_STEP: rp::Real = 1.0 / 20.0;
const MOST_STEPS: u32 = 64;
/// In radians. A substep of this much comes out half a percent short.
const MOST_TURN_IN_SUBSTEP: rp::Real = 0.25;
const USUAL_SUBSTEPS: usize = 4;
const MOST_SUBSTEPS: usize = 256;
/// In seconds. In longer ones a stack of six crates sways for ever.
const LONGEST_SUBSTEP: rp::Real = 1.0 / 120.0;

impl Step<'_, '_> {
    /// Decides how many steps the tick is, and gives each body the substeps that its spin needs.
    /// Nearly always that is one step, with no more substeps than usual.
    pub(super) fn divide_tick(&mut self) -> u32 {
        let engine = &mut *self.engine;
        let tick = engine.parameters.dt;
        let mut spinners = Vec::new();
        let mut furthest_turn = 0.0;
        for handle in self.moving.iter().map(|body| body.handle) {
            let body = &engine.bodies[handle];
            let turn = if body.is_dynamic() { turning::size(body.angvel()) * tick } else { 0.0 };
            if turn > MOST_TURN_IN_STEP || body.additional_solver_iterations() > 0 {
                spinners.push((handle, turn));
            }
            if turn > MOST_TURN_IN_STEP && engine.is_near_something(body) {
                furthest_turn = math::max(furthest_turn, turn);
            }
        }
        // The engine has yet to find out what is near a body that has just been put somewhere.
        let placed =
            self.misplaced.all().iter().filter_map(|one| engine.colliders.get(*one)?.parent());
        for body in placed.map(|body| &engine.bodies[body]).filter(|body| body.is_dynamic()) {
            furthest_turn = math::max(furthest_turn, turning::size(body.angvel()) * tick);
        }
        for travel in self.travels.values() {
            let turn = turning::size(travel.turn);
            if turn > MOST_TURN_IN_STEP && engine.is_near_something(&engine.bodies[travel.body]) {
                furthest_turn = math::max(furthest_turn, turn);
            }
        }

        // The tick's length is rounded, and that must not make one step into two.
        let steps_of = |seconds: rp::Real| (tick / seconds - 1e-3).ceil() as u32;
        let for_spin = (furthest_turn / MOST_TURN_IN_STEP).ceil() as u32;
        let steps = for_spin.min(steps_of(SHORTEST_STEP)).max(steps_of(LONGEST_STEP));
        let steps = steps.clamp(1, MOST_STEPS);
        engine.parameters.dt = tick / steps as rp::Real;
        let substeps = (steps_of(LONGEST_SUBSTEP) as usize).div_ceil(steps as usize);
        engine.parameters.num_solver_iterations = substeps.clamp(USUAL_SUBSTEPS, MOST_SUBSTEPS);

        for (handle, turn) in spinners {
            let substeps = (turn / steps as rp::Real / MOST_TURN_IN_SUBSTEP).ceil() as usize;
            let usual = engine.parameters.num_solver_iterations;
            let extra = substeps.min(MOST_SUBSTEPS).saturating_sub(usual);
            if engine.bodies[handle].additional_solver_iterations() != extra {
                engine.bodies[handle].set_additional_solver_iterations(extra);
            }
        }
        steps
    }
}

//! Following a fast spin, which Rapier by itself would slow to an eighth of a turn in a step.

use tickwright_core::math;

use super::engine::Engine;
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
            let turn = if body.is_dynamic() { body.angvel().length() * tick } else { 0.0 };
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
            furthest_turn = math::max(furthest_turn, body.angvel().length() * tick);
        }
        for travel in self.travels.values() {
            let turn = travel.turn.length();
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

impl Engine {
    /// Takes back the wobble that the last step has added to each spinning body.
    ///
    /// Rapier moves a body's angular momentum around its axis along tangents, and so outwards. Left
    /// alone, that has a fast wheel tumbling within a second.
    pub fn steady_spinners(&mut self) {
        let steadied = |handle| {
            let spin = steadied_spin(&self.bodies[handle], &self.parameters)?;
            // A joint takes the wobble out by itself.
            (!self.is_joined(handle)).then_some((handle, spin))
        };
        let spins: Vec<_> = self.islands.active_bodies().filter_map(steadied).collect();
        for (handle, spin) in spins {
            self.bodies[handle].set_angvel(spin, false);
        }
    }
}

/// There is none where the error is too small to matter.
fn steadied_spin(
    body: &rp::RigidBody,
    parameters: &rp::IntegrationParameters,
) -> Option<rp::Vector> {
    const LEAST_GROWTH: rp::Real = 1e-4;
    let most_growth = body.angvel().length_squared() * parameters.dt * parameters.dt;
    if most_growth < LEAST_GROWTH || !body.is_dynamic() || !body.gyroscopic_forces_enabled() {
        return None;
    }
    let mass = &body.mass_properties().local_mprops;
    let inertia = mass.principal_inertia();
    let axes = *body.rotation() * mass.principal_inertia_local_frame;
    let spin = axes.inverse() * body.angvel();

    // By Euler's equations, this is the square of the rate of a wobble about a principal axis.
    let wobble_about = |axis: usize| {
        let [own, second, third] = [0, 1, 2].map(|next| inertia[(axis + next) % 3]);
        spin[axis] * spin[axis] * (own / second - 1.0) * (own / third - 1.0)
    };
    let axis = (0..3).max_by(|a, b| math::total_cmp(wobble_about(*a), wobble_about(*b)))?;
    let substeps = parameters.num_solver_iterations + body.additional_solver_iterations();
    let substep = parameters.dt / substeps as rp::Real;
    let each = (1.0 + wobble_about(axis) * substep * substep).sqrt();
    let growth = math::pow(each, substeps as rp::Real);
    if !growth.is_finite() || growth < 1.0 + LEAST_GROWTH {
        return None;
    }

    let momentum = inertia * spin;
    let mut steadied = momentum / growth;
    steadied[axis] = momentum[axis];
    Some(axes * (steadied.try_normalize()? * momentum.length() / inertia))
}

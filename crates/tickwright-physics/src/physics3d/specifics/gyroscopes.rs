//! Keeping a spinning body from wobbling more and more.

use tickwright_core::math;

use super::rp;
use super::solver::engine::Engine;

/// Takes back the wobble that the last step has added to each spinning body.
///
/// Rapier moves a body's angular momentum around its axis along tangents, and so outwards. Left
/// alone, that has a fast wheel tumbling within a second.
pub fn steady_spinners(engine: &mut Engine) {
    let steadied = |handle| {
        let spin = steadied_spin(&engine.bodies[handle], &engine.parameters)?;
        // A joint takes the wobble out by itengine.
        (!engine.is_joined(handle)).then_some((handle, spin))
    };
    let spins: Vec<_> = engine.islands.active_bodies().filter_map(steadied).collect();
    for (handle, spin) in spins {
        engine.bodies[handle].set_angvel(spin, false);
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

//! Making a bounce keep the energy that its restitution says.
//!
//! Rapier reflects the speed that a body had as the step began, wherever it then was, and that speed
//! is half a substep behind its place. So each bounce would gain or lose centimetres of height. Here
//! the speed that it should leave with is worked out, and Rapier is given the restitution for that.

use tickwright_core::math;

use super::hooks::Side;
use super::motion::acceleration;
use super::rapier::pipeline::ModifiableManifold;
use super::rp;

/// In metres a second.
const SLOWEST_BOUNCE: rp::Real = 0.05;
/// In metres. Corners that are as deep as each other to within this land together.
const LEVEL: rp::Real = 0.002;

pub fn correct(
    [first, second]: [Side<'_>; 2],
    manifold: &mut ModifiableManifold<'_>,
    gravity: rp::Vector,
    parameters: &rp::IntegrationParameters,
) {
    let dt = parameters.dt;
    let normal = *manifold.normal;
    let pull = (falling(first, gravity, dt) - falling(second, gravity, dt)).dot(normal);
    let closing = |contact: &rp::SolverContact| {
        let point = contact.anchor1.midpoint(contact.anchor2);
        (first.velocity_at(point) - second.velocity_at(point)).dot(normal)
    };
    // The last little bounces are left to die away, or nothing would come to rest.
    let slowest = math::max(SLOWEST_BOUNCE, 2.0 * pull.abs() * dt);
    let dynamic =
        [first, second].into_iter().filter_map(|side| side.body).filter(|body| body.is_dynamic());
    let Some(lighter) = dynamic.min_by(|a, b| math::total_cmp(a.mass(), b.mass())) else { return };
    let is_closing = |contact: &rp::SolverContact| closing(contact) > slowest;
    let Some(landing) = merge_landing(manifold, lighter.center_of_mass(), is_closing) else {
        return;
    };
    if !is_closing(&landing) {
        return;
    }

    let extra_substeps =
        |side: Side<'_>| side.body.map_or(0, |body| body.additional_solver_iterations());
    let substeps =
        parameters.num_solver_iterations + extra_substeps(first).max(extra_substeps(second));
    let lag = pull * dt / substeps as rp::Real / 2.0;
    let speed = closing(&landing) + lag;
    let at_surface_squared = math::max(speed * speed + 2.0 * pull * landing.dist, 0.0);
    let mut leaving = *manifold.restitution * at_surface_squared.sqrt();

    // What has sunk in, and is fast enough, climbs out by itself. Being pushed out would add height.
    let depth = -landing.dist;
    let push = depth * parameters.static_contact_softness.erp_inv_dt(dt / substeps as rp::Real);
    if depth > 0.0 && leaving > math::min(push, parameters.max_corrective_velocity()) {
        leaving = math::max(leaving * leaving + 2.0 * pull * depth, 0.0).sqrt();
        for contact in manifold.solver_contacts.iter_mut() {
            contact.dist = math::max(contact.dist, 0.0);
        }
    }
    *manifold.restitution = math::max(leaving + lag, 0.0) / closing(&landing);
}

/// How gravity speeds it up. What is still is taken to be held up by something.
fn falling(side: Side<'_>, gravity: rp::Vector, dt: rp::Real) -> rp::Vector {
    let Some(body) = side.body else { return rp::Vector::ZERO };
    let acceleration = acceleration(body, gravity);
    if body.linvel().length() < acceleration.length() * dt / 2.0 {
        return rp::Vector::ZERO;
    }
    acceleration
}

/// Replaces the points that land first with one, and gives that. Rapier bounces them one after
/// another, which would set a box that lands flat spinning.
fn merge_landing(
    manifold: &mut ModifiableManifold<'_>,
    centre_of_mass: rp::Vector,
    is_closing: impl Fn(&rp::SolverContact) -> bool,
) -> Option<rp::SolverContact> {
    let contacts = &mut *manifold.solver_contacts;
    let closing = contacts.iter().filter(|contact| is_closing(contact));
    let mut merged = *closing.min_by(|a, b| math::total_cmp(a.dist, b.dist))?;
    let lands =
        |contact: &rp::SolverContact| is_closing(contact) && contact.dist <= merged.dist + LEVEL;
    let corners: Vec<_> = contacts.iter().filter(|own| lands(own)).map(|own| own.anchor1).collect();
    contacts.retain(|contact| !lands(contact));

    // A face pushes from under the centre of mass, or from as near to there as it reaches.
    let middle = corners.iter().sum::<rp::Vector>() / corners.len() as rp::Real;
    let mut offset = (centre_of_mass - middle).reject_from_normalized(*manifold.normal);
    if let [one, other] = corners[..] {
        offset = offset.project_onto_normalized((other - one).normalize_or(rp::Vector::X));
    }
    let way = offset.normalize_or_zero();
    let reach = corners.iter().map(|corner| (*corner - middle).dot(way)).fold(0.0, math::max);
    let point = middle + way * math::min(offset.length(), reach);

    merged.anchor2 += point - merged.anchor1;
    merged.anchor1 = point;
    contacts.push(merged);
    Some(merged)
}

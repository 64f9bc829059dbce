//! Correcting contacts before Rapier solves them.

use super::dim::Tiles;
use super::seams::Scenery;
use super::{bounce, one_way, rp, specifics};

/// In metres, from the middle. Rapier keeps a contact as it is until its colliders have moved 5 cm,
/// which is too far for something this small.
const SMALL: rp::Real = 0.1;

pub struct Hooks<'a> {
    pub tiles: &'a Tiles,
    pub scenery: &'a Scenery,
    pub gravity: rp::Vector,
    pub parameters: &'a rp::IntegrationParameters,
}

/// Those that a collider needs. The contacts of one that has any are worked out anew in every step,
/// so the crates of a heap have none.
pub fn needed_by(collider: &rp::Collider, may_have_seams: bool) -> rp::ActiveHooks {
    let is_small = collider.shape().compute_local_bounding_sphere().radius < SMALL;
    if may_have_seams || is_small || one_way::is_one_way(collider) || collider.restitution() > 0.0 {
        rp::ActiveHooks::MODIFY_SOLVER_CONTACTS
    } else {
        rp::ActiveHooks::empty()
    }
}

/// One of the two colliders of a contact.
#[derive(Clone, Copy)]
pub struct Side<'a> {
    pub collider: &'a rp::Collider,
    pub body: Option<&'a rp::RigidBody>,
}

impl Side<'_> {
    pub fn is_dynamic(&self) -> bool {
        self.body.is_some_and(rp::RigidBody::is_dynamic)
    }

    pub fn velocity_at(&self, point: rp::Vector) -> rp::Vector {
        self.body.map_or(rp::Vector::ZERO, |body| body.velocity_at_point(point))
    }
}

impl rp::PhysicsHooks for Hooks<'_> {
    fn modify_solver_contacts(&self, context: &mut rp::ContactModificationContext<'_>) {
        let (bodies, colliders) = (context.bodies, context.colliders);
        let sides = [context.collider1, context.collider2].map(|handle| {
            let collider = &colliders[handle];
            Side { collider, body: collider.parent().map(|body| &bodies[body]) }
        });
        let Some(manifold) = context.rigid_mut() else { return };
        one_way::let_through(sides, manifold, self.parameters.dt);
        if manifold.solver_contacts.is_empty() {
            return;
        }
        if specifics::is_between_tiles(self.tiles, sides, manifold)
            || self.is_at_seam(sides, manifold, bodies, colliders)
        {
            manifold.solver_contacts.clear();
        } else if *manifold.restitution > 0.0 {
            bounce::correct(sides, manifold, self.gravity, self.parameters);
        }
    }
}

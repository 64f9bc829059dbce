//! What is left of destroyed ships. Nothing that destroys one has to know about this.

use tickwright::prelude::*;

use crate::hangar::Flying;
use crate::ships::{Design, Model, Position, Velocity};

/// How long a wreck lasts, in seconds for each metre of its radius.
const BURN_TIME: f32 = 1.0;

/// A burning hulk.
#[derive(State, Blend, Clone, Copy, Debug, PartialEq)]
pub struct Wreck {
    /// Where it is.
    pub position: Vec2,
    /// How it is drifting.
    pub velocity: Vec2,
    /// How large it is.
    pub radius: f32,
    /// The seconds until it is gone.
    pub life: f32,
}

/// An event for whatever shows the battle, or plays its sounds.
#[derive(State, Clone, Copy, Debug, PartialEq)]
pub struct Explosion {
    /// Where.
    pub position: Vec2,
    /// How large the ship was.
    pub radius: f32,
}

/// Leaves a wreck where each ship was last, except the fighters that died inside their carrier.
pub fn leave_wrecks(
    lost: Query<(&Model, &Position, &Velocity), (Out<Model>, Flying)>,
    designs: &Table<Design>,
    mut deferred: Deferred,
) {
    for (ship, (model, &Position(position), velocity)) in &lost {
        let (radius, mut deferred) = (designs[model.0].radius, deferred.by(ship));
        let wreck = deferred.spawn(Wreck {
            position,
            velocity: velocity.0 / 2.0,
            radius,
            life: radius * BURN_TIME,
        });
        // With a sender, it is heard only by those who can see that.
        deferred.emit(Event::new(Explosion { position, radius }).by(wreck));
    }
}

/// Moves a wreck on until it has burnt out.
pub fn drift(entity: Entity, wreck: &mut Wreck, tick: Tick, mut deferred: Deferred) {
    wreck.position += wreck.velocity * tick.seconds();
    wreck.life -= tick.seconds();
    if wreck.life <= 0.0 {
        deferred.despawn(entity);
    }
}

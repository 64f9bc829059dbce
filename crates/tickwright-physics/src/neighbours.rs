//! What an entity could meet soon, so that a network client that predicts it simulates those too.
//!
//! The solver takes on whatever a simulated body runs into. That is too late for what comes running at
//! it, and for a door or a platform that only the game's systems move.

use tickwright_core::{Entity, World};

use crate::{Asleep, Body, BodyKind, Character, Collider, Colliders, Sensor, Velocity, placement};

/// In metres a second: how fast another body is taken to come, and the entity itself to speed up.
const CLOSING_SPEED: f32 = 10.0;

/// The sensors, and the bodies that can move by themselves, that are within an entity's reach for so long.
pub fn within_reach(world: &mut World, entity: Entity, seconds: f64) -> Vec<Entity> {
    let parts = placement::with_descendants(world, vec![entity]);
    if parts.iter().all(|part| world.get::<Collider>(*part).is_none()) {
        return Vec::new();
    }
    let velocity = world.get::<Velocity>(entity).map(|velocity| velocity.linear);
    let wanted = world.get::<Character>(entity).map(|character| character.wanted);
    let speed = velocity.or(wanted).unwrap_or_default().length();
    let reach = (speed + CLOSING_SPEED) * seconds as f32;

    let Ok(colliders) = world.derived::<Colliders>() else { return Vec::new() };
    let near = parts.iter().flat_map(|part| colliders.near(*part, reach));
    let mut found =
        Vec::from_iter(near.map(|solid| if solid.is_sensor { solid.entity } else { solid.body }));
    found.retain(|other| can_act(world, *other));
    found
}

fn can_act(world: &World, entity: Entity) -> bool {
    let moves = match world.get::<Body>(entity).map(|body| body.kind) {
        Some(BodyKind::Dynamic) => world.get::<Asleep>(entity).is_none(),
        Some(BodyKind::Kinematic) => true,
        Some(BodyKind::Fixed) | None => world.get::<Character>(entity).is_some(),
    };
    moves || world.get::<Sensor>(entity).is_some()
}

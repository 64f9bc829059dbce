//! What carries an entity, so that a network client that predicts it draws it where it stands.

use tickwright_core::math;
use tickwright_core::{Entity, World};

use super::dim::{Body, BodyKind, Cast, Character, Colliders, Hit, Vector, placement};

/// How far below a character its platform can be, in metres. One that jumps does not leave it.
const JUMP_HEIGHT: f32 = 2.0;
/// How far below a dynamic body.
const RESTING_GAP: f32 = 0.05;
/// The least upward part of the normal of what can be stood on.
const LEVEL_ENOUGH: f32 = 0.5;

/// The moving body that a character or a dynamic body stands on.
pub fn under(world: &mut World, rider: Entity) -> Option<Entity> {
    let kind_of = |world: &World, entity| world.get::<Body>(entity).map(|body| body.kind);
    let character = Character::of(world, rider);
    let is_character = character.is_some();
    if character.is_some_and(|character| !character.gait().rides) {
        return None;
    }
    if !is_character && kind_of(world, rider) != Some(BodyKind::Dynamic) {
        return None;
    }
    let depth = if is_character { JUMP_HEIGHT } else { RESTING_GAP };
    let ground = ground_under(world, rider, depth)?;
    let platform = ground.owner()?;
    let carries = match kind_of(world, platform)? {
        BodyKind::Kinematic => true,
        BodyKind::Dynamic => ground.distance <= RESTING_GAP,
        BodyKind::Fixed => false,
    };
    carries.then_some(platform)
}

/// The nearest that any of the rider's solid parts has under it. A character with none walks with its sensor.
fn ground_under(world: &mut World, rider: Entity, depth: f32) -> Option<Hit> {
    let mut parts = placement::parts_of(world, rider);
    if parts.iter().any(|part| !part.is_sensor) {
        parts.retain(|part| !part.is_sensor);
    }
    let colliders = world.derived::<Colliders>().ok()?;
    let grounds = parts.iter().filter_map(|part| {
        let down = Cast::shape(&part.collider, &part.place, Vector::NEG_Y, depth);
        let down = down.meets(part.collider.meets).ignoring(rider);
        colliders.all(&down).into_iter().find(|hit| hit.normal.y >= LEVEL_ENOUGH)
    });
    grounds.min_by(|one, other| math::total_cmp(one.distance, other.distance))
}

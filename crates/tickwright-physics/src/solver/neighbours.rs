//! What an entity could meet soon, so that a network client that predicts it simulates those too.
//!
//! The solver takes on whatever a simulated body runs into. That is too late for what comes running at
//! it, and for a door or a platform that only the game's systems move.

use tickwright_core::{Entity, World};

use super::measure;
use crate::index::{Entry, Index, Mover};
use crate::survey::{Role, Survey};
use crate::{Character, Velocity, placement};

/// In metres a second: how fast another body is taken to come, and the entity itself to speed up.
const CLOSING_SPEED: f32 = 10.0;

/// The sensors, and the bodies that can move by themselves, that are within an entity's reach for so long.
pub fn within_reach(world: &mut World, entity: Entity, seconds: f64) -> Vec<Entity> {
    let Ok(survey) = Survey::of(world) else { return Vec::new() };
    let velocity = world.get::<Velocity>(entity).map(|velocity| velocity.linear);
    let wanted = world.get::<Character>(entity).map(|character| character.wanted);
    let speed = velocity.or(wanted).unwrap_or_default().length();
    let reach = f64::from(speed + CLOSING_SPEED) * seconds;

    let mut parts = placement::with_descendants(world, vec![entity]);
    parts.retain(|part| survey.collider(*part).is_some());
    if parts.is_empty() {
        return Vec::new();
    }
    Index::with(&survey, measure, |index| {
        let near = index.colliders_near(&survey, measure, &parts, reach);
        near.into_iter().filter_map(|other| actor(other, index.entries.get(other)?)).collect()
    })
}

/// What has to be simulated for a collider to act by itself, if it can.
fn actor(collider: Entity, entry: &Entry) -> Option<Entity> {
    if entry.role == Some(Role::Sensor) {
        return Some(collider);
    }
    // The game may be about to move a door that is at rest, but only a blow moves a sleeping crate.
    let is_driven = matches!(entry.mover, Mover::Game | Mover::Character);
    entry.body.filter(|_| is_driven || entry.is_awake())
}

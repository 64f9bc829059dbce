//! Fog of war: what a server in state sync tells each side.

use tickwright::prelude::*;

use crate::flight::Course;
use crate::gunnery::{Gun, Shot};
use crate::hangar::{DockedIn, Hangar};
use crate::ships::{Design, Model, Position, Side};
use crate::wrecks::Wreck;

/// A ship shows its admiral what is within so many times the range of its sensors.
const LOOKOUT: f64 = 1.5;
/// The furthest that any does, in metres.
const HORIZON: f64 = 360.0;

/// A side sees what its flying ships do, and none of the enemy's orders.
pub fn fog(rules: Rules) -> Rules {
    rules
        .owned_by(|side: &Side| side.0)
        .placed_by(|ship: &Position| on_field(ship.0))
        .placed_by(|shot: &Shot| on_field(shot.position))
        .placed_by(|wreck: &Wreck| on_field(wreck.position))
        .visible_within(HORIZON)
        .sight(lookout)
        .visible_if(|world, _, entity| !is_docked(world, entity))
        .owner_only::<Course>()
        .owner_only::<Gun>()
        .owner_only::<Hangar>()
}

fn on_field(place: Vec2) -> DVec3 {
    place.as_dvec2().extend(0.0)
}

fn is_docked(world: &World, ship: Entity) -> bool {
    world.objects::<DockedIn>(ship).next().is_some()
}

fn lookout(world: &World, ship: Entity) -> f64 {
    let design = world.get::<Model>(ship).zip(world.table::<Design>().ok());
    let design = design.filter(|_| !is_docked(world, ship));
    design.map_or(0.0, |(model, designs)| f64::from(designs[model.0].sensors) * LOOKOUT)
}

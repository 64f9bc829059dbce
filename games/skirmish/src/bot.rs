//! A bot that plays any side, with only the orders that a person has.

use std::collections::{BTreeMap, BTreeSet};

use tickwright::prelude::*;

use crate::fleets::Admiral;
use crate::hangar::Flying;
use crate::orders::{Order, Selection};
use crate::phases::{Battle, Deploy};
use crate::ships::{Position, Side};

/// The bot commands by squares of this width, in metres.
const SECTOR: f32 = 400.0;
/// It launches fighters when the enemy is this near.
const LAUNCH_DISTANCE: f32 = 450.0;
/// The seconds between its rounds of orders.
const THINKING_TIME: f32 = 2.0;

/// A bot for each side that has a ship.
pub fn bots(world: &World) -> Vec<(Seat, impl Feed + use<>)> {
    let sides: BTreeSet<_> = world.entities().filter_map(|ship| world.get::<Side>(ship)).collect();
    sides.into_iter().map(|side| (side.0, play.joins_as(Admiral { name: side.name() }))).collect()
}

/// Sends the ships of each sector at the nearest enemy sector.
///
/// It remembers nothing, so it carries on the same after a rewind or from a snapshot.
pub fn play(controls: &mut Controls) -> Result {
    let world = controls.world();
    let tick = world.tick();
    if !tick.number().is_multiple_of(tick.rate().ticks_in(THINKING_TIME).max(1)) {
        return Ok(());
    }
    let mut orders = Vec::new();
    if world.phase::<Deploy>().is_some() {
        orders.push(Order::Ready);
    }
    if world.phase::<Deploy>().is_some() || world.phase::<Battle>().is_some() {
        plan(world, Side(controls.seat()), &mut orders)?;
    }
    orders.into_iter().try_for_each(|order| controls.send(order))
}

/// The ships of one sector.
#[derive(Default)]
struct Group {
    sum: math::DVec2,
    count: u32,
}

impl Group {
    fn middle(&self) -> Vec2 {
        (self.sum / f64::from(self.count)).as_vec2()
    }
}

fn plan(world: &World, side: Side, orders: &mut Vec<Order>) -> Result {
    let (mut ours, mut theirs) = (BTreeMap::new(), BTreeMap::new());
    for (_, (owner, &Position(at))) in &world.query::<(&Side, &Position), Flying>()? {
        let groups = if *owner == side { &mut ours } else { &mut theirs };
        let group: &mut Group =
            groups.entry((at / SECTOR).floor().as_ivec2().to_array()).or_default();
        group.sum += at.as_dvec2();
        group.count += 1;
    }
    let enemies: Vec<_> = theirs.values().map(Group::middle).collect();
    for (sector, group) in ours {
        let here = group.middle();
        let by_distance = |a: &&Vec2, b: &&Vec2| {
            math::total_cmp(here.distance_squared(**a), here.distance_squared(**b))
        };
        // In the fog it makes for the middle of the field, where it will find them.
        let enemy = enemies.iter().min_by(by_distance).copied().unwrap_or(Vec2::ZERO);
        let centre = (IVec2::from(sector).as_vec2() + 0.5) * SECTOR;
        let ships = Selection::Area { centre, reach: SECTOR / 2.0 };
        orders.push(Order::Advance(ships.clone(), enemy));
        if !enemies.is_empty() && here.distance(enemy) < LAUNCH_DISTANCE {
            orders.push(Order::Launch(ships));
        }
    }
    Ok(())
}

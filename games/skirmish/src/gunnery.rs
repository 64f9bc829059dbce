//! Choosing targets, shooting at them, and being hit.

use tickwright::prelude::*;

use crate::hangar::Flying;
use crate::radar::Radar;
use crate::ships::{Damage, Design, Model, Position, Side, Velocity};

/// How fast shots fly, in metres a second.
const SHOT_SPEED: f32 = 200.0;
/// How far to either side a shot can stray with no lock at all, in radians.
const SPREAD: f32 = 0.25;
/// The seconds of tracking that a full lock takes.
const LOCK_TIME: f32 = 2.0;
/// A ship with no target looks for one once in this many ticks, each in its own.
const SWEEP_TICKS: u64 = 8;

/// While it holds, nobody shoots.
#[derive(State, Clone, Copy, Debug, PartialEq)]
pub struct Truce(pub bool);

/// Links a ship to the enemy that it is shooting at. The pair vanishes with the enemy.
#[derive(State, Clone, Copy, Debug, Default, PartialEq)]
pub struct Targeting {
    /// From 0 to 1. The longer a ship tracks one enemy, the straighter it shoots.
    #[state(precision = 0.25)]
    pub lock: f32,
}

/// A ship's weapon.
#[derive(State, Clone, Copy, Debug, Default, PartialEq)]
pub struct Gun {
    /// The number of the first tick in which it can fire again.
    pub ready_at: u64,
}

/// A shot in flight. It hits the first enemy in its way, whichever it was meant for.
#[derive(State, Blend, Clone, Copy, Debug, PartialEq)]
pub struct Shot {
    /// Where it is.
    #[state(precision = 1.0)]
    pub position: Vec2,
    /// How it is moving.
    #[state(precision = 8.0)]
    pub velocity: Vec2,
    /// The seconds until it is spent. No client needs more than a rough idea.
    #[state(precision = 1.0)]
    pub life: f32,
    /// Who fired it.
    #[blend(skip)]
    pub side: Side,
    /// What it does.
    #[blend(skip)]
    pub damage: u16,
}

/// An event for a ship that a shot has reached.
#[derive(State, Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    /// What it does.
    pub damage: u16,
}

/// Has each ship without a target take the nearest enemy that its sensors show.
pub fn pick_targets(
    mut ships: Query<(&Side, &Model, &Position), (Flying, Not<Pair<Targeting>>)>,
    radar: Derived<Radar>,
    designs: &Table<Design>,
    truce: Res<Truce>,
    tick: Tick,
    mut deferred: Deferred,
) {
    if truce.0 {
        return;
    }
    ships.par_each_with(&mut deferred, |ship, (&side, model, position), task| {
        if (ship.number() + tick.number()).is_multiple_of(SWEEP_TICKS)
            && let Some(enemy) = radar.nearest_enemy(side, position.0, designs[model.0].sensors)
        {
            task.relate(ship, Targeting::default(), enemy);
        }
    });
}

/// Has each ship track its target and shoot, or give up on one that has got away.
pub fn fire(
    mut ships: Query<(&Side, &Model, &Position, &mut Gun, Pair<&mut Targeting>)>,
    enemies: Query<(&Position, &Velocity)>,
    designs: &Table<Design>,
    truce: Res<Truce>,
    tick: Tick,
    mut random: ResMut<Random>,
    mut deferred: Deferred,
) -> Result {
    let luck = random.fork();
    ships.par_each_with(&mut deferred, |ship, item, task| {
        let (&side, model, &Position(here), gun, mut target) = item;
        target.lock = math::min(target.lock + tick.seconds() / LOCK_TIME, 1.0);
        if tick.number() < gun.ready_at {
            return Ok(());
        }
        let design = &designs[model.0];
        let (there, moving) = enemies.get(target.object).ok_or("its target is not a ship")?;
        let distance = here.distance(there.0);
        if truce.0 || distance > design.sensors {
            task.unrelate::<Targeting>(ship, target.object);
        } else if distance <= design.range {
            let ahead = there.0 + moving.0 * (distance / SHOT_SPEED) - here;
            let stray = luck.stream(ship).range(-SPREAD..SPREAD)? * (1.25 - target.lock);
            let velocity = Vec2::from_angle(stray).rotate(ahead.normalize_or(Vec2::X)) * SHOT_SPEED;
            let life = 1.5 * design.range / SHOT_SPEED;
            task.spawn(Shot { position: here, velocity, life, side, damage: design.damage });
            gun.ready_at = tick.after(design.reload);
        }
        Ok(())
    })
}

/// Moves shots on until they hit something or are spent.
pub fn fly_shots(
    mut shots: Query<&mut Shot>,
    radar: Derived<Radar>,
    tick: Tick,
    mut deferred: Deferred,
) {
    shots.par_each_with(&mut deferred, |entity, shot, task| {
        let step = shot.velocity * tick.seconds();
        let struck = radar.enemy_in_path(shot.side, shot.position, step);
        shot.position += step;
        shot.life -= tick.seconds();
        if let Some(ship) = struck {
            task.emit(Event::new(Hit { damage: shot.damage }).to(ship));
        }
        if struck.is_some() || shot.life <= 0.0 {
            task.despawn(entity);
        }
    });
}

/// Hurts the ship that was hit, and destroys it when its hull gives way.
pub fn take_hit(world: &mut World, hit: &Event<Hit>) -> Result {
    // An earlier hit of this tick may have destroyed it already.
    let Some(ship) = hit.target.filter(|ship| world.contains(*ship)) else { return Ok(()) };
    let hull = world.table::<Design>()?[world.require::<Model>(ship)?.0].hull;
    let damage = world.require::<Damage>(ship)?.0.saturating_add(hit.damage);
    world.insert(ship, Damage(damage))?;
    if damage >= hull {
        world.despawn(ship)?;
    }
    Ok(())
}

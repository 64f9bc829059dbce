//! A corner of the physics yard in which bodies fall asleep, and are woken in one way after another.

use tickwright::physics::*;
use tickwright::prelude::*;

/// Wakes the sleeper that has it, at a tick by which that has to be asleep.
#[derive(State, Clone, Copy)]
struct Alarm {
    tick: u64,
    waking: Waking,
}

#[derive(State, Clone, Copy)]
enum Waking {
    /// A stone is thrown down on it.
    Hit,
    /// This support is despawned.
    Drop(Entity),
    /// This platform sets off under it.
    Lift(Entity),
}

/// In ticks. By then a sleeper has to be awake.
const RINGING: u64 = 5;

pub fn add_to(rules: Rules) -> Rules {
    rules.component::<Alarm>().system(ring)
}

/// It fails unless each sleeps and wakes, so that the scenario cannot cease to cover that unnoticed.
fn ring(world: &mut World) -> Result {
    let now = world.tick().number();
    let alarms: Vec<_> =
        world.query::<&Alarm, ()>()?.iter().map(|(sleeper, alarm)| (sleeper, *alarm)).collect();
    for (sleeper, alarm) in alarms {
        let is_asleep = world.get::<Asleep>(sleeper).is_some();
        if now == alarm.tick && !is_asleep {
            return Err(format!("{sleeper:?} has not fallen asleep").into());
        }
        if now == alarm.tick + RINGING && is_asleep {
            return Err(format!("{sleeper:?} has not woken").into());
        }
        if now == alarm.tick {
            wake(world, sleeper, alarm.waking)?;
        }
    }
    Ok(())
}

fn wake(world: &mut World, sleeper: Entity, waking: Waking) -> Result {
    match waking {
        Waking::Hit => {
            let above =
                world.require::<Transform>(sleeper)?.translation + DVec3::new(0.2, 1.3, 0.1);
            let throw = Velocity::linear(Vec3::NEG_Y * 9.0);
            let stone = Collider::cuboid(Vec3::splat(0.5));
            world.spawn((Transform::at(above), Body::dynamic(), throw, stone)).map(drop)
        }
        Waking::Drop(support) => world.despawn(support).map(drop),
        Waking::Lift(platform) => world.insert(platform, Velocity::linear(Vec3::Y * 0.5)),
    }
}

/// All is on a wide deck, whose top is at `centre`. Each is asleep in the yard's save, and the lift sets off
/// in ticks that are run again.
pub fn fill(world: &mut World, centre: DVec3) -> Result {
    let at = |x, y| Transform::at(centre + DVec3::new(x, y, 0.0));
    let crate_at = |x, y| (at(x, y), Body::dynamic(), Collider::default(), Contacts::default());
    let slab = Collider::cuboid(Vec3::new(2.0, 1.0, 2.0));
    world.spawn((at(0.0, -0.5), Collider::cuboid(Vec3::new(40.0, 1.0, 40.0))))?;

    world.spawn((at(0.0, 1.0), Collider::ball(2.0), Sensor::default()))?;
    world.spawn(crate_at(0.0, 0.5))?;
    world.spawn((crate_at(0.0, 1.5), Alarm { tick: 70, waking: Waking::Hit }))?;

    let plinth = world.spawn((at(5.0, 0.5), slab.clone()))?;
    let mut guard = Character::default();
    guard.wanted = Vec3::NEG_Y * 2.0;
    let alarm = Alarm { tick: 120, waking: Waking::Drop(plinth) };
    world.spawn((at(5.0, 1.91), guard, Collider::capsule(0.4, 1.8), alarm))?;

    let lift = world.spawn((at(-5.0, 0.5), Body::kinematic(), slab))?;
    world.spawn((crate_at(-5.0, 1.5), Alarm { tick: 194, waking: Waking::Lift(lift) }))?;
    Ok(())
}

//! `Neighbours` in a world.

use tickwright_core::math::{DVec3, Quat, Transform};
use tickwright_core::*;
use tickwright_neighbours::Neighbours;

#[derive(State, Clone)]
struct Enemy;

/// Turns the first entity, moves one, and has others come, go, and change sides and parents.
fn churn(world: &mut World) -> Result {
    let entities = Vec::from_iter(world.entities());
    let mut pick = || entities[1 + (world.random().float() * (entities.len() - 1) as f64) as usize];
    let [moved, turncoat, adopted, doomed] = [pick(), pick(), pick(), pick()];
    let place = DVec3::new(world.random().float(), 0.0, world.random().float()) * 40.0;
    world.insert(moved, Transform::at(place))?;
    if !world.remove::<Enemy>(turncoat)? {
        world.insert(turncoat, Enemy)?;
    }
    let angle = world.tick().number() as f32 / 9.0;
    world.insert(
        entities[0],
        Transform { rotation: Quat::from_rotation_y(angle), ..Transform::IDENTITY },
    )?;
    if world.parent(adopted).is_none() {
        world.relate(adopted, ChildOf, entities[0])?;
    }
    world.spawn((Transform::at(DVec3::X), Enemy, Pair::new(ChildOf, moved)))?;
    world.despawn(doomed).map(drop)
}

#[test]
fn it_has_each_marked_entity_at_its_place_in_the_world_through_rewinds() -> Result {
    type Enemies = Neighbours<Transform, Enemy>;
    let rules = Rules::new().derived::<Enemies>().system(churn);
    let mut sim = Simulation::new("field", TickRate::hz(60), rules)?;
    for nth in 0..300 {
        sim.spawn((
            Transform::at(DVec3::new(f64::from(nth % 20), 0.0, f64::from(nth / 20))),
            Enemy,
        ))?;
    }
    for round in 0..120 {
        sim.run_ticks(2)?;
        if round % 7 == 6 {
            sim.rewind_to(sim.tick() - 5)?;
        }
        let world = sim.world();
        let in_world = |entity| Some((entity, world.world_transform(entity)?.translation));
        let marked = world.entities().filter(|entity| world.get::<Enemy>(*entity).is_some());
        let wanted = Vec::from_iter(marked.filter_map(in_world));
        let list = |enemies: &Enemies| {
            Vec::from_iter(enemies.within(DVec3::ZERO, 1e6).map(|own| (own.entity, own.place)))
        };
        assert_eq!(world.with_derived(list)?, wanted, "a front's copy, in round {round}");
        assert_eq!(list(sim.derived::<Enemies>()?), wanted, "in round {round}");
    }
    Ok(())
}

//! The hash of a world.

use std::collections::BTreeSet;

use crate::fixture::*;

#[derive(State, Clone)]
struct Mass(f64);

#[derive(State, Clone)]
struct Lobby;

impl Phase for Lobby {}

fn after(edit: impl FnOnce(&mut World, Entity) -> Result) -> u128 {
    let mut sim = build(rules().component::<Mass>().phase::<Lobby>());
    let entity = sim.spawn(()).unwrap();
    sim.spawn(()).unwrap();
    sim.hash();
    edit(sim.world_mut(), entity).unwrap();
    sim.hash().as_u128()
}

#[test]
fn everything_in_the_world_counts() {
    let hashes = [
        after(|_, _| Ok(())),
        after(|world, entity| world.insert(entity, Count(0))),
        after(|world, entity| world.insert(entity, Count(1))),
        after(|world, _| world.insert(Entity::from_number(1), Count(1))),
        after(|world, entity| world.insert(entity, Mass(0.0))),
        after(|world, entity| world.insert(entity, Mass(-0.0))),
        after(|world, entity| world.insert(entity, Tag::new("red"))),
        after(|world, entity| world.relate(entity, ChildOf, Entity::from_number(1))),
        after(|world, entity| world.despawn(entity).map(drop)),
        after(|world, _| world.spawn(()).and_then(|new| world.despawn(new)).map(drop)),
        after(|world, _| world.insert_resource(Count(1))),
        after(|world, _| world.emit(Ping(0))),
        after(|world, _| world.push_phase(Lobby)),
        after(|world, _| world.random().chance(0.5).map(drop)),
    ];
    assert_eq!(BTreeSet::from(hashes).len(), hashes.len());
}

#[test]
fn every_nan_is_one() {
    let with = |mass| after(|world, entity| world.insert(entity, Mass(mass)));
    assert_eq!(with(f64::NAN), with(f64::from_bits(0xfff8_0000_0000_0123)));
}

#[test]
fn an_empty_column_adds_nothing() {
    assert_eq!(build(rules()).hash(), build(rules().component::<Mass>()).hash());
    let emptied = after(|world, entity| {
        world.insert(entity, Mass(1.0))?;
        world.remove::<Mass>(entity).map(drop)
    });
    assert_eq!(emptied, after(|_, _| Ok(())));
}

#[test]
fn history_threads_and_earlier_hashing_do_not_count() -> Result {
    let mut hashes = BTreeSet::new();
    for (history, threads, stride) in [(0, 1, 1), (0, 1, 600), (8, 2, 1), (50, 3, 30)] {
        let mut sim = setup(churning()).history(history).threads(threads).build("test")?;
        while sim.tick() < 600 {
            sim.hash();
            sim.run_ticks(stride)?;
        }
        hashes.insert(sim.hash().as_u128());
    }
    assert_eq!(hashes.len(), 1);
    Ok(())
}

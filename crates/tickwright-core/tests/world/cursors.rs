//! Following a world from outside.

use crate::*;

#[test]
fn a_cursor_yields_the_net_difference_across_more_ticks_than_history_keeps() {
    let mut sim = start(rules().resource(Likes(0)));
    let mut cursor = Cursor::new().follow::<Health>().follow::<Res<Likes>>();
    let [dies, returns, changes] = spawn_all(&mut sim, [Health(1); 3]);
    let origin = sim.world().origin(dies).unwrap();
    assert_eq!(cursor.read(sim.world()).spawned(), [dies, returns, changes]);

    let brief = sim.spawn(Health(1)).unwrap();
    for health in [2, 1] {
        sim.world_mut().insert(returns, Health(health)).unwrap();
        sim.world_mut().insert(changes, Health(health + 5)).unwrap();
        sim.run_ticks(20).unwrap();
    }
    sim.world_mut().despawn(brief).unwrap();
    sim.world_mut().despawn(dies).unwrap();
    let mut copy = reload(&mut sim);
    let found = cursor.read(copy.world());
    assert_eq!((found.spawned(), found.despawned()), (&[][..], &[(dies, origin)][..]));
    assert!(found.changed::<Health>().eq([dies, changes]));
    assert_eq!(found.changed::<Res<Likes>>().len(), 0);

    copy.world_mut().insert_resource(Likes(1)).unwrap();
    let found = cursor.read(copy.world());
    assert_eq!((found.changed::<Health>().len(), found.changed::<Res<Likes>>().len()), (0, 1));
}

#[test]
fn a_cursor_says_when_a_number_means_another_entity() {
    let fire = |mut guns: Query<(), Frozen>, mut deferred: Deferred| {
        guns.each(|gun, ()| _ = deferred.by(gun).spawn(()));
    };
    let (mut sim, mut cursor) = (start(rules().system(fire)), Cursor::new());
    let [first, second] = spawn_all(&mut sim, [(); 2]);
    sim.run_ticks(1).unwrap();
    let shot = Entity::from_number(2);
    for (gun, replaced) in [(first, None), (first, None), (second, Some(shot))] {
        sim.rewind_to(1).unwrap();
        sim.world_mut().insert(gun, Frozen).unwrap();
        sim.run_ticks(1).unwrap();
        assert_eq!(cursor.read(sim.world()).replaced(), replaced.as_slice());
    }
}

#[test]
fn the_same_number_in_another_level_is_another_entity() {
    let fill = |world: &mut World| world.spawn(Health(1)).map(drop);
    let [first, second] =
        ["first", "second"].map(|name| setup(rules()).fill(fill).build(name).unwrap());
    let mut cursor = Cursor::new();
    cursor.read(first.world());
    assert_eq!(cursor.read(second.world()).replaced(), [Entity::from_number(0)]);
}

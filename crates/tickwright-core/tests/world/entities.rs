//! Numbers, origins, listings and deferred changes.

use crate::*;

#[test]
fn no_number_is_used_twice_and_the_counter_rewinds() {
    let mut sim = start(rules());
    let first = sim.spawn(()).unwrap();
    sim.world_mut().despawn(first).unwrap();
    sim.run_ticks(1).unwrap();
    let second = sim.spawn(()).unwrap();
    assert_eq!([first.number(), second.number()], [0, 1]);
    assert_eq!(sim.world().id(second), "test-1");
    sim.run_ticks(1).unwrap();
    sim.rewind_to(1).unwrap();
    assert_eq!(reload(&mut sim).spawn(()).unwrap(), second);
    assert_eq!(sim.spawn(Frozen).unwrap(), second);
}

#[test]
fn a_stale_or_unknown_handle_finds_nothing() {
    let mut sim = start(rules());
    let [gone, _] = spawn_all(&mut sim, [Health(1); 2]);
    let world = sim.world_mut();
    assert!(world.despawn(gone).unwrap());
    for entity in
        [gone, Entity::from_number(7), Entity::from_number(1 << 63), Entity::from_number(!0)]
    {
        assert!(!world.despawn(entity).unwrap() && !world.remove::<Health>(entity).unwrap());
        assert!(world.get_mut::<Health>(entity).is_none() && world.origin(entity).is_none());
        assert!(!world.query::<Option<&Health>, ()>().unwrap().contains(entity));
        assert_eq!(refusal(world.insert(entity, Frozen)).kind(), ErrorKind::Missing);
    }
}

#[test]
fn entities_are_found_by_tag_and_class_in_spawn_order() {
    #[derive(Class, Default)]
    #[class(tags("ship"))]
    struct Frigate {
        health: Health,
    }
    let mut sim = start(rules().class::<Frigate>());
    let raft = sim.spawn(Health(1)).unwrap();
    let [a, b, c] = spawn_all(&mut sim, [(); 3].map(|()| Frigate::default()));
    sim.world_mut().insert(raft, Tag::new("ship")).unwrap();
    sim.world_mut().despawn(b).unwrap();
    assert!(sim.world().tagged("ship").eq([raft, a, c]));
    assert!(sim.world().of_class::<Frigate>().eq([a, c]));
    assert_eq!(passing::<Frigate>(&sim), [a, c]);
}

#[test]
fn deferred_changes_apply_in_order_when_their_system_ends() {
    let ask = |mut deferred: Deferred, all: Query<()>| {
        let entity = deferred.spawn((Health(1), Frozen));
        deferred.remove::<Health>(entity);
        deferred.insert(entity, Health(2));
        deferred.remove::<Frozen>(entity);
        assert!(!all.contains(entity));
    };
    let see = |found: Query<&Health, Not<Frozen>>| {
        assert!(found.iter().eq([(Entity::from_number(0), &Health(2))]));
    };
    start(rules().system(ask).named("ask").system(see).named("see")).run_ticks(1).unwrap();
}

#[test]
fn an_invalid_deferred_change_is_its_systems_error_and_its_number_stays_used() {
    fn adopt(mut deferred: Deferred) {
        deferred.spawn((Health(1), Pair::new(ChildOf, Entity::from_number(99))));
        deferred.spawn(Health(2));
    }
    let error = refusal(start(rules().system(adopt)).run_ticks(1));
    assert_eq!((error.kind(), error.system()), (ErrorKind::Missing, Some("adopt")));

    let mut sim = start(rules().system(adopt).on_error(OnError::Log));
    sim.run_ticks(1).unwrap();
    assert_eq!(passing::<Health>(&sim), [Entity::from_number(1)]);
}

/// The number and origin of the last entity, after those with health from `least` up have died.
fn last_spawn(rules: &Rules, least: u32) -> (Entity, Origin) {
    let mut sim = start(rules.clone());
    let ships = spawn_all(&mut sim, [1, 2].map(Health));
    sim.run_ticks(1).unwrap();
    for ship in &ships[least as usize - 1..] {
        sim.world_mut().insert(*ship, Frozen).unwrap();
    }
    sim.run_ticks(2).unwrap();
    let last = sim.world().entities().last().unwrap();
    assert!(!ships.contains(&last));
    (last, sim.world().origin(last).unwrap())
}

#[test]
fn an_unrelated_spawn_changes_a_number_but_not_an_origin() {
    let sink = |mut ships: Query<(), Frozen>, mut deferred: Deferred| {
        ships.each(|ship, ()| deferred.despawn(ship));
    };
    let of_the_living = |mut ships: Query<(), Frozen>, mut deferred: Deferred| {
        ships.each(|ship, ()| _ = deferred.by(ship).spawn(()));
    };
    let of_the_dead = |mut ships: Query<(), Out<Health>>, mut deferred: Deferred| {
        ships.each(|ship, ()| _ = deferred.by(ship).spawn(()));
    };
    for rules in [rules().system(of_the_living), rules().system(of_the_dead)] {
        let rules = rules.named("wrecks").system(sink);
        let (both, one) = (last_spawn(&rules, 1), last_spawn(&rules, 2));
        assert_ne!(both.0, one.0);
        assert_eq!(both.1, one.1);
    }
}

#[test]
fn a_cause_that_came_and_went_between_ticks_gives_the_same_origin_in_a_rerun() {
    let haunt = |mut deferred: Deferred| _ = deferred.by(Entity::from_number(0)).spawn(());
    let mut sim = start(rules().system(haunt));
    let ghost = sim.spawn(()).unwrap();
    sim.world_mut().despawn(ghost).unwrap();
    sim.run_ticks(1).unwrap();
    let hash = sim.hash();
    sim.rewind_to(0).unwrap();
    sim.rerun_to(1).unwrap();
    assert_eq!(sim.hash(), hash);
}

#[test]
fn a_game_can_choose_an_origin() {
    let mut sim = start(rules());
    let entity = sim.spawn(Origin::key(&7u8)).unwrap();
    assert_eq!(sim.world().origin(entity), Some(Origin::key(&7u8)));
    assert!(sim.world_mut().insert(entity, Origin::key(&8u8)).is_err());
}

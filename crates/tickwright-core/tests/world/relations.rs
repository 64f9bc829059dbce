//! Free and hierarchical relations.

use crate::*;

#[test]
fn pairs_are_listed_from_either_end_in_spawn_order() {
    let mut sim = start(rules());
    let [a, b] = spawn_all(&mut sim, [(); 2]);
    let c = sim.spawn([Pair::new(Likes(2), b), Pair::new(Likes(1), a)]).unwrap();
    let world = sim.world_mut();
    world.relate(a, Likes(3), b).unwrap();
    world.relate(b, Likes(4), a).unwrap();
    world.relate(a, Likes(5), b).unwrap();
    assert!(world.objects(c).eq([(a, &Likes(1)), (b, &Likes(2))]));
    assert!(world.subjects(b).eq([(a, &Likes(5)), (c, &Likes(2))]));

    world.despawn(b).unwrap();
    assert!(world.objects(c).eq([(a, &Likes(1))]) && world.contains(a));
    assert_eq!(passing::<Pair<Likes>>(&sim), [c]);
}

#[test]
fn a_named_set_serves_spawns_and_queries() {
    #[derive(Bundle)]
    struct Fan {
        health: Health,
        name: Option<Name>,
        idols: Vec<Pair<Likes>>,
    }
    let mut sim = start(rules());
    let idols = spawn_all(&mut sim, [Health(0); 2]);
    let pairs = idols.map(|idol| Pair::new(Likes(0), idol)).into();
    let fan = sim.spawn(Fan { health: Health(3), name: None, idols: pairs }).unwrap();
    let fans = sim.world().query::<&Fan, ()>().unwrap();
    let found = fans.iter().map(|(entity, (health, _, idol))| (entity, health.0, idol.object));
    assert!(found.eq(idols.map(|idol| (fan, 3, idol))));
    assert_eq!(passing::<Fan>(&sim), [fan]);
}

#[test]
fn a_second_parent_or_a_cycle_is_refused_and_changes_nothing() {
    let mut sim = start(rules());
    let [root, other] = spawn_all(&mut sim, [(); 2]);
    let child = sim.spawn(Pair::new(ChildOf, root)).unwrap();
    let leaf = sim.spawn(Pair::new(ChildOf, child)).unwrap();
    let (hash, world) = (sim.hash(), sim.world_mut());
    for outcome in [
        world.insert(child, (Frozen, Pair::new(ChildOf, other))),
        world.spawn([root, other].map(|parent| Pair::new(ChildOf, parent))).map(drop),
        world.relate(root, ChildOf, leaf),
        world.reparent(child, ChildOf, leaf),
    ] {
        assert_eq!(refusal(outcome).kind(), ErrorKind::Hierarchy);
    }
    assert_eq!(sim.hash(), hash);

    sim.world_mut().reparent(child, ChildOf, other).unwrap();
    sim.world_mut().despawn(root).unwrap();
    assert!(sim.world().entities().eq([other, child, leaf]));
}

#[test]
fn one_query_serves_every_choice_of_objects() {
    let mut sim = start(rules());
    let [eve, mary, adam, john] = spawn_all(&mut sim, [(); 4]);
    let child = |(mother, father)| (Pair::new(ChildOf, mother), Pair::new(Docked(0), father));
    let [a, b, c] = spawn_all(&mut sim, [(eve, adam), (eve, john), (mary, adam)].map(child));
    let children = sim.world().query::<(Pair<&ChildOf>, Pair<&Docked>), ()>().unwrap();
    let of = |parents: [Option<Entity>; 2]| children.iter_of(parents).map(|(child, _)| child);
    assert!(of([Some(eve), Some(adam)]).eq([a]));
    assert!(of([None, Some(adam)]).eq([a, c]));
    assert!(of([None, None]).eq([a, b, c]));
    assert!(of([Some(mary), Some(john)]).eq([]));
}

#[test]
fn a_query_can_have_four_pairs() {
    type Up = Pair<&'static ChildOf>;
    let mut sim = start(rules());
    let root = sim.spawn(()).unwrap();
    sim.spawn(Pair::new(ChildOf, root)).unwrap();
    assert_eq!(sim.world().query::<(Up, Up, Up, Up), ()>().unwrap().iter().count(), 1);
}

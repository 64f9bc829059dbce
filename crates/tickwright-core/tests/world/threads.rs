//! Parallel queries.

use crate::*;

fn breed(mut all: Query<&mut Health>, mut deferred: Deferred, mut random: ResMut<Random>) {
    let luck = random.fork();
    all.par_each_with(&mut deferred, |parent, health, task| {
        health.0 = luck.stream(parent).word();
        if health.0 % 16 == 0 {
            let child = task.spawn(Health(0));
            task.insert(child, Frozen);
            task.relate(child, Likes(0), parent);
            task.emit::<Likes>(Event::new(Likes(0)).by(parent));
        }
    });
}

fn crowd(rules: Rules, threads: usize) -> Simulation {
    let fill = |world: &mut World| (0..5000).try_for_each(|_| world.spawn(Health(0)).map(drop));
    setup(rules).threads(threads).fill(fill).build("test").unwrap()
}

#[test]
fn any_count_of_threads_gives_one_world_with_spawns_and_events_in_the_askers_order() {
    #[derive(State, Clone)]
    struct Heard(Vec<Entity>);
    let hear = |world: &mut World, event: &Event<Likes>| {
        world.resource_mut::<Heard>().map(|heard| heard.0.extend(event.sender))
    };
    let hashes = [1, 2, 5].map(|threads| {
        let mut sim = crowd(rules().resource(Heard(Vec::new())).on(hear).system(breed), threads);
        sim.run_ticks(1).unwrap();
        let children = sim.world().query::<Pair<&Likes>, Frozen>().unwrap();
        let parents: Vec<_> = children.iter().map(|(_, pair)| pair.object).collect();
        assert!(parents.len() > 200 && parents.is_sorted());
        assert_eq!(sim.world().resource::<Heard>().unwrap().0, parents);
        sim.run_ticks(4).unwrap();
        sim.hash()
    });
    assert_eq!(hashes, [hashes[0]; 3]);
}

#[test]
fn what_an_entity_draws_does_not_depend_on_the_others() {
    let [first, second, third] = [0, 1, 2].map(Entity::from_number);
    let [a, b] = [false, true].map(|thinned| {
        let mut sim = crowd(rules().event::<Likes>().system(breed), 2);
        if thinned {
            sim.world_mut().despawn(first).unwrap();
        }
        sim.run_ticks(1).unwrap();
        [second, third].map(|entity| *sim.world().get::<Health>(entity).unwrap())
    });
    assert!(a == b && a[0] != a[1]);
}

#[test]
fn the_first_panic_in_spawn_order_is_the_one_reported() {
    let fail = |mut all: Query<&mut Health>| all.par_each(|own, _| assert!(own.number() < 2040));
    for threads in [1, 4] {
        let error = refusal(crowd(rules().system(fail), threads).run_ticks(1));
        assert_eq!(error.entity(), Some(Entity::from_number(2040)), "{error}");
    }
}

#[test]
fn more_than_256_threads_are_refused() {
    let error = refusal(setup(rules()).threads(257).build("test"));
    assert!(error.message().contains("from 1 to 256, not 257"), "{error}");
}

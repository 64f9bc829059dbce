//! What users of other engines have run into.

use crate::*;

#[test]
fn a_handle_finds_its_entity_again_after_a_rewind_past_the_despawn() {
    #[derive(State, Clone)]
    struct Holds(Entity);
    let mut sim = start(rules().component::<Holds>());
    let item = sim.spawn(Name("sword".into())).unwrap();
    let holder = sim.spawn(Holds(item)).unwrap();
    let held = |world: &World| world.get::<Name>(world.get::<Holds>(holder)?.0).cloned();
    sim.run_ticks(2).unwrap();
    sim.world_mut().despawn(item).unwrap();
    sim.run_ticks(2).unwrap();
    assert_eq!(held(sim.world()), None);
    sim.rewind_to(1).unwrap();
    assert_eq!(held(sim.world()), Some(Name("sword".into())));
}

#[test]
fn a_loaded_copy_spawns_the_same_number_and_iterates_in_the_same_order() {
    let mut sim = start(rules());
    let [a, b, c, d] = spawn_all(&mut sim, [Health(1); 4]);
    sim.run_ticks(1).unwrap();
    sim.world_mut().despawn(a).unwrap();
    sim.world_mut().despawn(d).unwrap();
    sim.run_ticks(1).unwrap();
    for mut sim in [reload(&mut sim), sim] {
        sim.spawn(Health(1)).unwrap();
        assert_eq!(passing::<Health>(&sim), [b, c, Entity::from_number(4)]);
    }
}

#[test]
fn a_rewind_and_a_rerun_report_nothing_untouched_as_changed() {
    let heal = |mut frozen: Query<&mut Health, Frozen>| frozen.each(|_, health| health.0 += 1);
    let mut sim = start(rules().system(heal).query::<(), Changed<Health>>());
    let [_, touched] = spawn_all(&mut sim, [(Health(1), None), (Health(1), Some(Frozen))]);
    sim.run_ticks(6).unwrap();
    sim.rewind_to(2).unwrap();
    for tick in 2..=6 {
        sim.rerun_to(tick).unwrap();
        assert_eq!(passing::<Changed<Health>>(&sim), [touched]);
    }
}

#[test]
fn an_entity_cannot_be_its_own_parent() {
    let mut sim = start(rules());
    let (entity, world) = (sim.spawn(()).unwrap(), sim.world_mut());
    for outcome in [
        world.relate(entity, ChildOf, entity),
        world.reparent(entity, ChildOf, entity),
        world.spawn(Pair::new(ChildOf, Entity::from_number(1))).map(drop),
    ] {
        assert_eq!(refusal(outcome).kind(), ErrorKind::Hierarchy);
    }
}

#[test]
fn opposed_hierarchies_despawn_each_entity_once_and_descendants_first() {
    #[derive(State, Clone)]
    struct Graves(Vec<Entity>);
    #[derive(State, Clone, Default)]
    struct Mortal;
    impl Behaviour for Mortal {
        fn hooks(hooks: &mut Hooks<Self>) {
            hooks.destroy(|mut me| {
                let entity = me.entity();
                me.world().resource_mut::<Graves>().map(|graves| graves.0.push(entity))
            });
        }
    }
    #[derive(Class, Default)]
    struct Creature {
        #[class(behaviour)]
        mortal: Mortal,
    }
    let mut sim = start(rules().class::<Creature>().resource(Graves(Vec::new())));
    let [a, b, c] = spawn_all(&mut sim, [(); 3].map(|()| Creature::default()));
    let world = sim.world_mut();
    world.relate(b, ChildOf, a).unwrap();
    world.relate(a, Docked(0), b).unwrap();
    world.insert(c, (Pair::new(ChildOf, a), Pair::new(Docked(0), b))).unwrap();
    world.despawn(a).unwrap();
    assert_eq!(world.resource::<Graves>().unwrap().0, [c, b, a]);
    assert_eq!(world.entity_count(), 0);
}

#[test]
fn a_chain_a_million_deep_is_despawned_and_rewound() {
    let chain = |world: &mut World| {
        let root = world.spawn(())?;
        (1..1_000_000).try_fold(root, |parent, _| world.spawn(Pair::new(ChildOf, parent))).map(drop)
    };
    let fell = |mut deferred: Deferred| deferred.despawn(Entity::from_number(0));
    let mut sim = setup(rules().system(fell)).fill(chain).build("test").unwrap();
    sim.run_ticks(1).unwrap();
    assert_eq!(sim.world().entity_count(), 0);
    sim.rewind_to(0).unwrap();
    assert_eq!(sim.world().query::<(), Pair<ChildOf>>().unwrap().count(), 999_999);
}

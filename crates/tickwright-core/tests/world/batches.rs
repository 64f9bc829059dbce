//! A batch leaves the world as spawning one by one does.

use crate::*;

#[derive(Bundle, Clone)]
struct Named {
    health: Health,
    name: Name,
}

#[derive(State, Clone, Default)]
struct Height(u32);

#[derive(Class, Clone, Default)]
struct Tree {
    height: Height,
}

#[derive(Class, Clone, Default)]
#[class(tags("old"))]
struct Oak {
    #[class(flatten)]
    tree: Tree,
}

#[derive(State, Clone, Default)]
struct Nesting;

impl Behaviour for Nesting {
    fn hooks(hooks: &mut Hooks<Self>) {
        hooks.create(|mut me| me.world().spawn(Frozen).map(drop));
    }
}

#[derive(Class, Clone, Default)]
struct Bird {
    #[class(behaviour)]
    nesting: Nesting,
}

/// Across the ends of pages, after a gap, between ticks and in them.
fn assert_alike<B: Bundle>(rules: fn() -> Rules, bundle: fn(u32) -> B) {
    let bundles = move || (0..2500).map(bundle);
    let one_by_one = move |mut deferred: Deferred| {
        deferred.run(|world| world.spawn(Health(0)).map(drop));
        bundles().for_each(|bundle| _ = deferred.spawn(bundle));
    };
    let together = move |mut deferred: Deferred| {
        // This takes a number after the batch's, and is spawned before it.
        deferred.run(|world| world.spawn(Health(0)).map(drop));
        assert_eq!(deferred.spawn_batch(bundles()).len(), 2500);
    };
    let mut slow = start(rules().system(one_by_one).named("spawn"));
    let mut fast = start(rules().system(together).named("spawn"));
    for _ in 0..2 {
        let entities: Vec<_> = bundles().map(|bundle| slow.spawn(bundle).unwrap()).collect();
        assert_eq!(fast.world_mut().spawn_batch(bundles()).unwrap(), entities);
        for sim in [&mut slow, &mut fast] {
            sim.world_mut().despawn(entities[2490]).unwrap();
            sim.run_ticks(1).unwrap();
        }
        assert_eq!(fast.hash(), slow.hash());
    }
    fast.rewind_to(1).unwrap();
    fast.rerun_to(2).unwrap();
    assert_eq!(fast.hash(), slow.hash());
}

#[test]
fn a_batch_of_any_bundle_is_like_its_spawns() {
    let classes = || rules().class::<Tree>().class::<Oak>().class::<Bird>();
    assert_alike(rules, |_| ());
    assert_alike(rules, |nth| (Health(nth), Frozen));
    assert_alike(rules, |nth| Named { health: Health(nth), name: Name(nth.to_string()) });
    assert_alike(rules, |nth| (Health(nth), nth.is_multiple_of(3).then_some(Frozen)));
    assert_alike(classes, |nth| (Tree { height: Height(nth) }, Health(nth)));
    assert_alike(classes, |_| Oak::default());
    assert_alike(classes, |_| Bird::default());
}

#[test]
fn a_batch_of_an_unknown_type_spawns_nothing() {
    let mut sim = start(rules());
    let error = sim.world_mut().spawn_batch([Height(1), Height(2)]).unwrap_err();
    assert_eq!((error.kind(), sim.world().entity_count()), (ErrorKind::Unregistered, 0));
}

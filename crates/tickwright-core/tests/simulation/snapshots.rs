//! State as an independent value.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use crate::fixture::*;

#[test]
fn a_snapshot_is_independent_and_carries_on_exactly() -> Result {
    let mut sim = build(churning());
    sim.run_ticks(20)?;
    let snapshot = sim.snapshot();
    sim.run_ticks(30)?;
    for history in [0, 8] {
        let mut twin = setup(churning()).history(history).restore(&snapshot)?;
        assert_eq!((twin.name(), twin.tick(), twin.oldest_tick()), ("test", 20, 20));
        twin.run_ticks(30)?;
        assert_eq!(twin.hash(), sim.hash());
    }
    Ok(())
}

#[test]
fn the_caller_gives_the_rate_seed_allocator_and_outer_bus() -> Result {
    let outer = Bus::new();
    let mut sim = setup(rules()).outer_bus(outer.clone()).build("test")?;
    sim.attach()?;
    sim.advance(0.075)?;
    let new = Setup::new(TickRate::hz(5), rules()).seed(9).id_allocator(|nth| format!("n{nth}"));
    let mut twin = new.outer_bus(outer).restore(&sim.snapshot())?;
    assert_eq!((twin.rate(), twin.seed()), (TickRate::hz(5), &Seed::Number(9)));
    assert_eq!((twin.is_attached(), twin.step_fraction(), sim.is_attached()), (false, 0.0, true));
    assert_eq!(*twin.world_mut().random(), Random::new("test"));
    let entity = twin.spawn(())?;
    assert_eq!(twin.world().id(entity), "n0");

    let heard = confirmed_pings(sim.bus());
    twin.world_mut().emit(Ping(0))?;
    twin.run_ticks(1)?;
    assert_eq!((heard.take(), sim.tick(), sim.world().entity_count()), (vec![], 1, 0));
    sim.detach();
    twin.attach()?;
    assert!(twin.is_attached());
    Ok(())
}

#[test]
fn no_create_hook_runs() -> Result {
    #[derive(State, Clone, Default)]
    struct Born;
    impl Behaviour for Born {
        fn hooks(hooks: &mut Hooks<Self>) {
            hooks.create(|mut me| note(me.world(), "born"));
        }
    }
    #[derive(Class, Default)]
    struct Child {
        #[class(behaviour)]
        born: Born,
    }
    let setup =
        setup(rules().class::<Child>()).fill(|world| world.spawn(Child::default()).map(drop));
    let mut sim = setup.clone().build("test")?;
    sim.spawn(Child::default())?;
    assert_eq!(notes(&setup.restore(&sim.snapshot())?), ["born", "born"]);
    Ok(())
}

#[test]
fn retired_ids_carry_over_unless_released() -> Result {
    let mut sim = build(rules());
    let gate = sim.spawn(Id::new("gate"))?;
    sim.world_mut().despawn(gate)?;
    let mut snapshot = sim.snapshot();
    assert_eq!(refusal(setup(rules()).restore(&snapshot)?.spawn(Id::new("gate"))), ErrorKind::Id);
    snapshot.release_retired_ids();
    setup(rules()).restore(&snapshot)?.spawn(Id::new("gate")).map(drop)
}

#[test]
fn a_snapshot_that_the_rules_cannot_hold_builds_nothing() -> Result {
    let mut sim = build(rules().component::<Ping>().command::<Pong>());
    sim.send(None, Pong(0))?;
    assert_eq!(refusal(setup(rules()).restore(&sim.snapshot())), ErrorKind::Unregistered);
    sim.spawn(Ping(0))?;
    sim.run_ticks(1)?;
    assert_eq!(refusal(setup(rules()).restore(&sim.snapshot())), ErrorKind::Unregistered);
    Ok(())
}

#[test]
fn opaque_state_carries_over_as_a_blob_or_is_rebuilt_with_a_warning() -> Result {
    let mut sim = build(rules().system(|mut cache: OpaqueMut<Cache>| cache.0 += 1));
    sim.run_ticks(3)?;
    let mut snapshot = sim.snapshot();
    let mut restored = |damage| {
        let mut blobs = snapshot.blobs();
        blobs[0].bytes[0] ^= damage;
        snapshot.set_blobs(blobs);
        setup(sim.rules()).restore(&snapshot).unwrap().world().opaque::<Cache>().unwrap().0
    };
    assert_eq!(restored(0), 3);
    assert!(logged(|| assert_eq!(restored(1), 0)).contains("damaged"));
    Ok(())
}

#[test]
fn snapshots_and_rewinds_copy_only_what_changed() -> Result {
    static CLONES: AtomicU32 = AtomicU32::new(0);
    #[derive(State)]
    struct Counted(String);
    impl Clone for Counted {
        fn clone(&self) -> Self {
            CLONES.fetch_add(1, Relaxed);
            Self(self.0.clone())
        }
    }
    let mut sim = build(rules().component::<Counted>());
    (0..20_000).try_for_each(|_| sim.spawn(Counted(String::new())).map(drop))?;
    sim.run_ticks(1)?;
    let _first = sim.snapshot();
    assert!(CLONES.swap(0, Relaxed) >= 20_000);
    sim.world_mut().insert(Entity::from_number(7), Counted("new".into()))?;
    sim.run_ticks(1)?;
    let _second = sim.snapshot();
    sim.rewind_to(1)?;
    assert!(CLONES.load(Relaxed) < 5_000);
    Ok(())
}

//! Derived data.

use tickwright_core::math::UVec2;

use crate::*;

/// What the last update was told, and how many there have been.
#[derive(Default)]
struct Told(Vec<Entity>, u32);

impl Derivation for Told {
    fn sources() -> Cursor {
        Cursor::new().follow::<Health>()
    }
    fn update(&mut self, _: &World, changes: &Changes) -> Result {
        *self = Self(changes.changed::<Health>().collect(), self.1 + 1);
        Ok(())
    }
}

fn told(sim: &mut Simulation) -> (Vec<Entity>, u32) {
    let Told(changed, updates) = sim.world_mut().derived().unwrap();
    (changed.clone(), *updates)
}

#[test]
fn it_is_told_of_ticks_rewinds_and_loads_and_is_not_hashed() {
    let heal = |mut frozen: Query<&mut Health, Frozen>| frozen.each(|_, health| health.0 += 1);
    let mut sim = start(rules().system(heal).derived::<Told>());
    let [a, b] = spawn_all(&mut sim, [(Health(1), None), (Health(1), Some(Frozen))]);
    assert_eq!(told(&mut sim), (vec![a, b], 1));
    sim.run_ticks(3).unwrap();
    let hash = sim.hash();
    assert_eq!(told(&mut sim), (vec![b], 2));
    assert_eq!(sim.hash(), hash);
    sim.rewind_to(1).unwrap();
    assert_eq!(told(&mut sim), (vec![b], 3));
    sim.spawn(Frozen).unwrap();
    assert_eq!(told(&mut sim).1, 3);
    assert_eq!(told(&mut reload(&mut sim)), (vec![a, b], 1));
    sim.world_mut().forget_derived();
    assert_eq!(told(&mut sim), (vec![a, b], 1));
}

#[test]
fn a_shared_borrow_reads_a_copy_that_catches_up_only_when_it_is_asked_for() -> Result {
    let heal = |mut frozen: Query<&mut Health, Frozen>| frozen.each(|_, health| health.0 += 1);
    let mut sim = start(rules().system(heal).derived::<Told>());
    let [a, b] = spawn_all(&mut sim, [(Health(1), None), (Health(1), Some(Frozen))]);
    let read = |sim: &Simulation| sim.world().with_derived(|told: &Told| (told.0.clone(), told.1));
    assert_eq!(read(&sim)?, (vec![a, b], 1));
    sim.run_ticks(3)?;
    assert_eq!((read(&sim)?, read(&sim)?), ((vec![b], 2), (vec![b], 2)));
    sim.rewind_to(1)?;
    assert_eq!(read(&sim)?, (vec![b], 3));
    assert_eq!(sim.world().with_derived(|_: &Told| read(&sim))??, (vec![a, b], 1));
    // The rules' own copy has not been touched.
    assert_eq!(told(&mut sim), (vec![a, b], 1));
    Ok(())
}

#[test]
fn a_system_sees_what_an_earlier_one_wrote() {
    let spawn = |mut deferred: Deferred| _ = deferred.spawn(Health(1));
    let see = |told: Derived<Told>, tick: Tick| {
        assert_eq!(told.0, [Entity::from_number(tick.number())]);
    };
    start(rules().system(spawn).named("spawn").system(see).named("see")).run_ticks(3).unwrap();
}

#[test]
fn with_no_source_but_the_entities_it_follows_those() {
    #[derive(Default)]
    struct Count(usize);
    impl Derivation for Count {
        fn sources() -> Cursor {
            Cursor::new()
        }
        fn update(&mut self, _: &World, changes: &Changes) -> Result {
            self.0 = self.0 + changes.spawned().len() - changes.despawned().len();
            Ok(())
        }
    }
    let mut sim = start(rules().derived::<Count>());
    for count in 1..3 {
        sim.spawn(()).unwrap();
        assert_eq!(sim.world_mut().derived::<Count>().unwrap().0, count);
    }
}

#[test]
fn a_grid_that_it_follows_is_registered_and_its_new_size_is_a_change() {
    #[derive(Default)]
    struct Width(u32);
    impl Derivation for Width {
        fn sources() -> Cursor {
            Cursor::new().follow::<Grid<Frozen>>()
        }
        fn update(&mut self, world: &World, changes: &Changes) -> Result {
            assert!(changes.changed::<Grid<Frozen>>().eq(0..6));
            self.0 = world.grid::<Frozen>().unwrap().size().x;
            Ok(())
        }
    }
    let mut sim = start(Rules::new().derived::<Width>());
    for width in [2, 3] {
        sim.world_mut().reset_grid(UVec2::new(width, 6 / width), |_, _| Frozen).unwrap();
        assert_eq!(sim.world_mut().derived::<Width>().unwrap().0, width);
    }
}

#[test]
fn a_memo_is_one_worlds_own_is_not_hashed_and_can_be_forgotten() {
    let [mut sim, other] = [(); 2].map(|()| start(rules()));
    let noted = |sim: &Simulation| *sim.world().memo::<u32>().lock().unwrap();
    let before = sim.hash();
    *sim.world().memo::<u32>().lock().unwrap() = 7;
    assert_eq!((noted(&sim), noted(&other), sim.hash()), (7, 0, before));
    sim.world_mut().forget_derived();
    assert_eq!(noted(&sim), 0);
}

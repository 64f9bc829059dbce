//! Cost follows what is written. These count the clones and the encodings of values.

use std::cell::Cell;

use crate::*;

thread_local! {
    static CLONED: Cell<usize> = const { Cell::new(0) };
    static ENCODED: Cell<usize> = const { Cell::new(0) };
}

#[derive(State)]
struct Counted(#[state(with = Counting)] u32);

/// It stands for a value that owns memory. Plain data is cloned to move it, which is a copy in bulk.
impl Drop for Counted {
    fn drop(&mut self) {}
}

impl Clone for Counted {
    fn clone(&self) -> Self {
        CLONED.set(CLONED.get() + 1);
        Self(self.0)
    }
}

struct Counting;

impl Adapter for Counting {
    type Foreign = u32;
    type Stored = u32;

    /// Hashing a value comes through here, and so does comparing one.
    fn store(value: &u32) -> u32 {
        ENCODED.set(ENCODED.get() + 1);
        *value
    }
    fn restore(value: u32) -> Result<u32> {
        Ok(value)
    }
}

/// How many times `work` clones a value or reads its bytes.
fn cost(work: impl FnOnce()) -> usize {
    let before = CLONED.get() + ENCODED.get();
    work();
    CLONED.get() + ENCODED.get() - before
}

const ENTITIES: u64 = 20_000;
/// Those that are written, which is a few in each page.
const WRITTEN: usize = 40;

fn scattered(tick: Tick) -> impl Iterator<Item = Entity> {
    (0..WRITTEN as u64).rev().map(move |nth| Entity::from_number(nth * 500 + tick.number() + 1))
}

/// A world of many values, of which every 500th is frozen, with a monitor of them.
fn crowd<M>(system: impl System<M>, history: u32) -> Simulation {
    let rules = rules().component::<Counted>().query::<(), Changed<Counted>>().system(system);
    let fill = |world: &mut World| {
        let member = |nth: u64| (Counted(0), nth.is_multiple_of(500).then_some(Frozen));
        world.spawn_batch((0..ENTITIES).map(member)).map(drop)
    };
    setup(rules).history(history).fill(fill).build("crowd").unwrap()
}

/// Runs ticks with a hash and a cursor, and rolls them back. Each write may cost a few visits to
/// its value, where a page has 2,048.
#[track_caller]
fn assert_cheap<M>(system: impl System<M> + Copy) {
    const MOST_FOR_A_WRITE: usize = 12;
    for history in [0, 8] {
        let mut sim = crowd(system, history);
        let mut cursor = Cursor::new().follow::<Counted>();
        let mut tick = |sim: &mut Simulation| {
            sim.run_ticks(1).unwrap();
            sim.hash();
            cursor.read(sim.world()).changed::<Counted>().len()
        };
        tick(&mut sim);
        let ticks = cost(|| (0..8).for_each(|_| assert_eq!(tick(&mut sim), WRITTEN)));
        assert!((1..=8 * WRITTEN * MOST_FOR_A_WRITE).contains(&ticks), "8 ticks cost {ticks}");
        if history > 0 {
            let rollback = cost(|| {
                sim.rewind_to(1).unwrap();
                sim.rerun_to(9).unwrap();
                sim.hash();
                assert_eq!(cursor.read(sim.world()).changed::<Counted>().len(), 0);
            });
            assert!(rollback <= 8 * WRITTEN * MOST_FOR_A_WRITE, "a rollback cost {rollback}");
        }
    }
}

#[test]
fn scattered_writes_cost_only_their_values() {
    assert_cheap(|mut all: Query<&mut Counted>, tick: Tick| {
        scattered(tick).for_each(|entity| all.get_mut(entity).unwrap().0 += 1);
    });
}

#[test]
fn a_query_that_matches_few_costs_only_those() {
    assert_cheap(|mut few: Query<&mut Counted, Frozen>| few.each(|_, counted| counted.0 += 1));
}

#[test]
fn reading_what_the_same_system_writes_costs_only_the_writes() {
    assert_cheap(|mut few: Query<&mut Counted, Frozen>, all: Query<&Counted>| {
        few.each(|entity, counted| counted.0 = all.get(entity).unwrap().0 + 1);
    });
}

#[test]
fn a_second_writer_costs_only_its_writes() {
    assert_cheap(
        |_: Query<&mut Counted, Frozen>, mut rest: Query<&mut Counted, Not<Frozen>>, tick: Tick| {
            scattered(tick).for_each(|entity| rest.get_mut(entity).unwrap().0 += 1);
        },
    );
}

#[test]
fn spawns_cost_only_their_values() {
    assert_cheap(|mut deferred: Deferred| {
        (0..WRITTEN).for_each(|_| _ = deferred.spawn(Counted(7)));
    });
}

#[test]
fn scattered_despawns_are_recorded_and_hashed_by_their_values() {
    let despawn = |mut deferred: Deferred, tick: Tick| {
        scattered(tick).for_each(|entity| deferred.despawn(entity));
    };
    let mut sim = crowd(despawn, 8);
    let before = sim.hash();
    let tick = cost(|| {
        sim.run_ticks(1).unwrap();
        sim.hash();
    });
    assert!(tick <= 4 * WRITTEN, "it cost {tick}");
    sim.rewind_to(0).unwrap();
    assert_eq!(cost(|| assert_eq!(sim.hash(), before)), 0);
}

#[test]
fn spawns_and_despawns_cost_a_copy_only_their_values() {
    assert_cheap(
        |_: Query<&mut Counted, Frozen>, _: Query<&Counted>, mut deferred: Deferred, tick: Tick| {
            for entity in scattered(tick).step_by(2) {
                deferred.despawn(entity);
                deferred.spawn(Counted(7));
            }
        },
    );
}

//! What ticks allocate, and what they keep.

use allocation_counter::measure;
use tickwright_core::math::Vec3;
use tickwright_core::*;

#[derive(State, Clone, Copy, Default)]
struct Position(Vec3);
#[derive(State, Clone, Copy)]
struct Velocity(Vec3);
#[derive(State, Clone, Copy)]
struct Expires(u64);
#[derive(State, Clone, Copy)]
struct Popped<T>(T);
#[derive(State, Clone, Copy, Default)]
struct Tally(u64);

fn movement(mut bodies: Query<(&mut Position, &Velocity)>) {
    bodies.par_each(|_, (position, velocity)| position.0 += velocity.0);
}

/// Spawns `RATE` entities a tick, which live for 8 to 15 ticks.
fn spawn<const RATE: u64>(tick: Tick, mut deferred: Deferred) {
    for nth in 0..RATE {
        let expires = Expires(tick.number() + 8 + (tick.number() + nth) % 8);
        deferred.spawn((Position::default(), Velocity(Vec3::X), expires));
    }
}

fn expire(entity: Entity, expires: &Expires, tick: Tick, mut deferred: Deferred) {
    if expires.0 == tick.number() {
        deferred.despawn(entity);
    }
}

fn pop(gone: Query<&Position, Out<Expires>>, mut deferred: Deferred) {
    for (entity, position) in &gone {
        deferred.by(entity).emit(Popped(position.0));
    }
}

fn churn<const RATE: u64>() -> Rules {
    let count = |world: &mut World, _: &Event<Popped<Vec3>>| {
        world.resource_mut::<Tally>().map(|t| t.0 += 1)
    };
    let rules = Rules::new().system(spawn::<RATE>).system(movement).system(pop).each(expire);
    rules.resource(Tally(0)).on(count).input::<Buttons>()
}

fn start(rules: Rules, history: u32, bodies: usize) -> Simulation {
    let body = (Position::default(), Velocity(Vec3::Y));
    let fill = move |world: &mut World| (0..bodies).try_for_each(|_| world.spawn(body).map(drop));
    Setup::new(TickRate::hz(60), rules).history(history).fill(fill).build("memory").unwrap()
}

fn play(sim: &mut Simulation, ticks: u64) {
    for _ in 0..ticks {
        sim.set_input(Seat(0), Buttons::default()).unwrap();
        sim.run_ticks(1).unwrap();
        sim.hash();
    }
}

#[test]
fn a_steady_tick_of_plain_data_allocates_nothing() {
    for history in [0, 8] {
        let mut sim = start(Rules::new().system(movement).input::<Buttons>(), history, 5000);
        play(&mut sim, 20);
        assert_eq!(measure(|| play(&mut sim, 100)).count_total, 0, "history {history}");
    }
}

#[test]
fn steady_churn_with_monitors_and_events_allocates_nothing() {
    for history in [0, 8] {
        let mut sim = start(churn::<64>(), history, 3000);
        play(&mut sim, 2000);
        assert_eq!(measure(|| play(&mut sim, 500)).count_total, 0, "history {history}");
        assert!(sim.world().resource::<Tally>().unwrap().0 > 150_000);
    }
}

#[test]
fn steady_rollback_allocates_nothing() {
    let mut sim = start(Rules::new().system(movement).input::<Buttons>(), 8, 5000);
    let mut roll = |rounds| {
        for _ in 0..rounds {
            play(&mut sim, 1);
            sim.rewind_to(sim.oldest_tick()).unwrap();
            sim.rerun_to(sim.latest_tick()).unwrap();
        }
    };
    roll(60);
    assert_eq!(measure(|| roll(50)).count_total, 0);
}

#[test]
fn memory_stays_flat_over_a_million_ticks_of_churn() {
    // One entity lives throughout, so the range of numbers in use only ever widens. Nobody asks
    // for a hash, so nothing that waits for one is ever cleared.
    let mut sim = start(churn::<2>(), 8, 1);
    sim.run_ticks(100_000).unwrap();
    let growth = measure(|| _ = sim.run_ticks(900_000).unwrap()).bytes_current;
    assert!(growth < 64 << 10, "it grew by {growth} bytes");
    assert_eq!(sim.tick(), 1_000_000);
    assert!(sim.world().resource::<Tally>().unwrap().0 > 1_999_000);
}

#[test]
fn a_population_past_the_limit_is_refused_before_it_allocates() {
    #[derive(Class, Default)]
    struct Mote {
        position: Position,
    }
    let (mut population, mut motes) = (Population::default(), SpawnData::new("Mote"));
    motes.count = Population::MAX_ENTITIES / 2 + 1;
    population.spawns = vec![motes.clone(), motes];
    let setup = Setup::new(TickRate::hz(60), Rules::new().class::<Mote>()).population(population);
    let peak = measure(|| assert_eq!(setup.build("dust").unwrap_err().kind(), ErrorKind::Limit));
    assert!(peak.bytes_max < 1 << 20, "{peak:?}");
}

#[test]
fn a_level_that_was_left_costs_a_tick_and_a_snapshot_nothing_for_its_size() {
    let bytes_after_leaving = |bodies| {
        let rules = Rules::new().system(movement).input::<Buttons>().plugin(Campaign::new());
        let next = Simulation::new("next", TickRate::hz(60), rules.clone()).unwrap();
        let mut sim = start(rules, 8, bodies).travel_to(next).unwrap();
        play(&mut sim, 40);
        let allocated = measure(|| {
            play(&mut sim, 40);
            sim.snapshot();
        });
        allocated.bytes_total
    };
    assert_eq!(bytes_after_leaving(20_000), bytes_after_leaving(1));
}

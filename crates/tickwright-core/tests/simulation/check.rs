//! Check mode. The `four_faults` example has the faults that systems make.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::fixture::*;

/// Gives another number each time.
fn leak() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Relaxed)
}

fn check(sim: &mut Simulation) -> Option<Finding> {
    Checker::new(sim).unwrap().run_ticks(&mut Local::new(), 20).unwrap()
}

/// The trial, the tick, the system and the field.
fn found(mut sim: Simulation) -> (Trial, u64, String, String) {
    let Finding { trial, tick, system, difference, .. } =
        check(&mut sim).expect("there is a fault");
    (trial, tick, system, difference.map_or(String::new(), |difference| difference.field()))
}

#[test]
fn a_sound_game_passes_with_its_players_and_ends_where_a_plain_run_does() -> Result {
    let players = || {
        let mut players = Local::new();
        players.assign(Seat(0), |controls: &mut Controls| controls.send(Order(7)));
        players
    };
    let rules =
        churning().system(echo).system(|mut cache: OpaqueMut<Cache>, mut count: ResMut<Count>| {
            cache.0 += 1;
            count.0 ^= cache.0;
        });
    let mut sim = setup(rules).id_allocator(|nth| format!("id{nth}")).history(0).build("test")?;
    sim.spawn(Count(5))?;
    let mut checker = Checker::new(&mut sim)?;
    assert!(checker.run_ticks(&mut players(), 50)?.is_none());
    assert_eq!(sim.tick(), 0);
    players().run_ticks(&mut sim, 50)?;
    assert_eq!(checker.hash(), sim.hash());
    Ok(())
}

#[test]
fn the_system_that_is_named_is_the_first_to_differ_and_not_one_that_passes_it_on() {
    fn sound(mut count: ResMut<Count>) {
        count.0 += 1;
    }
    fn faulty(mut count: ResMut<Count>, tick: Tick) {
        count.0 += if tick.number() == 4 { leak() } else { 0 };
    }
    fn copy(world: &mut World) {
        note(world, world.resource::<Count>().unwrap().0);
    }
    let sim = build(rules().system(sound).system(faulty).system(copy).system(sound));
    assert_eq!(found(sim), (Trial::Rewind, 4, "faulty".into(), "Count".into()));
}

#[test]
fn a_hook_a_handler_and_a_phase_are_named_themselves() {
    #[derive(State, Clone, Default)]
    struct Honest(u64, u64);
    impl Behaviour for Honest {
        fn hooks(hooks: &mut Hooks<Self>) {
            hooks.update(|mut me| me.0 += 1);
        }
    }
    #[derive(State, Clone, Default)]
    struct Meddler;
    impl Behaviour for Meddler {
        fn hooks(hooks: &mut Hooks<Self>) {
            hooks.update(|mut me| {
                let entity = me.entity();
                me.world().get_mut::<Honest>(entity).unwrap().1 = leak();
            });
        }
    }
    #[derive(Class, Default)]
    struct Both {
        #[class(behaviour)]
        honest: Honest,
        #[class(behaviour)]
        meddler: Meddler,
    }
    let mut sim = build(rules().class::<Both>());
    sim.spawn(Both::default()).unwrap();
    let (_, _, system, field) = found(sim);
    assert!(system.contains("Meddler") && !system.contains("Honest"), "{system}");
    assert_eq!(field, "Honest.1");

    fn on_ping(world: &mut World, _: &Event<Ping>) {
        note(world, leak());
    }
    let mut sim = build(rules().on(on_ping));
    sim.world_mut().emit(Ping(0)).unwrap();
    assert_eq!(found(sim), (Trial::Rewind, 0, "on_ping".into(), "Notes.0".into()));

    #[derive(State, Clone)]
    struct Lobby(u64);
    impl Phase for Lobby {
        fn tick(&mut self, _: &mut World) -> Result<Next> {
            self.0 = leak();
            Ok(Next::stay())
        }
    }
    let expected = (Trial::Rewind, 0, "Lobby".into(), "tickwright::Phases.stack.0.Lobby".into());
    assert_eq!(found(build(rules().first_phase(Lobby(0)))), expected);
}

#[test]
fn derived_data_that_drifts_is_found() {
    /// It never forgets an entity.
    #[derive(Default)]
    struct Census(std::collections::BTreeSet<Entity>);
    impl Derivation for Census {
        fn sources() -> Cursor {
            Cursor::new()
        }
        fn update(&mut self, world: &World, _: &Changes) -> Result {
            self.0.extend(world.entities());
            Ok(())
        }
    }
    fn cull(world: &mut World) -> Result {
        if world.tick().number() == 3 {
            world.despawn(Entity::from_number(0)).map(drop)
        } else {
            Ok(())
        }
    }
    fn tally(census: Derived<Census>, mut count: ResMut<Count>) {
        count.0 = census.0.len() as u64;
    }
    let mut sim = build(rules().system(cull).system(tally));
    sim.spawn(()).unwrap();
    assert_eq!(found(sim), (Trial::Derived, 3, "tally".into(), "Count".into()));
}

#[test]
fn state_that_an_adapter_leaves_out_is_found() {
    struct Whole;
    impl Adapter for Whole {
        type Foreign = f32;
        type Stored = u32;
        fn store(value: &f32) -> u32 {
            *value as u32
        }
        fn restore(stored: u32) -> Result<f32> {
            Ok(stored as f32)
        }
    }
    #[derive(State, Clone)]
    struct Charge(#[state(with = Whole)] f32);
    fn charge(mut charge: ResMut<Charge>) {
        charge.0 += 0.25;
    }
    let sim = build(rules().resource(Charge(0.0)).system(charge));
    assert_eq!(found(sim), (Trial::Load, 3, "charge".into(), "Charge".into()));
}

#[test]
fn a_system_that_works_while_it_says_that_it_is_idle_is_found() {
    fn busy(mut count: ResMut<Count>, tick: Tick) {
        count.0 += u64::from(tick.number() == 6);
    }
    let sim = build(rules().system(busy).idle(|_| Idle::Always));
    assert_eq!(found(sim), (Trial::Idle, 6, "busy".into(), "Count".into()));
}

#[test]
fn what_a_thread_keeps_is_found_even_in_a_world_of_one_page() {
    #[expect(clippy::disallowed_methods, reason = "it is the fault")]
    fn by_thread(mut counts: Query<&mut Count>) {
        let caller = std::thread::current().id();
        counts.par_each(|_, count| count.0 = u64::from(std::thread::current().id() == caller));
    }
    let mut sim = build(rules().system(by_thread));
    sim.spawn(Count(0)).unwrap();
    assert_eq!(found(sim), (Trial::Threads, 0, "by_thread".into(), "Count".into()));
}

#[test]
fn a_nan_is_found_though_a_later_system_overwrites_it_and_wherever_it_is() {
    #[derive(State, Clone)]
    struct Wind(Vec<Option<f64>>);
    fn spoil(mut wind: ResMut<Wind>, tick: Tick) {
        wind.0[1] = (tick.number() == 2).then_some(-f64::NAN);
    }
    fn calm(mut wind: ResMut<Wind>) {
        wind.0[1] = None;
    }
    let windy = || rules().resource(Wind(vec![Some(f64::INFINITY), None]));
    let expected = (Trial::Nan, 2, "spoil".into(), "Wind.1".into());
    assert_eq!(found(build(windy().system(spoil).system(calm))), expected);

    let mut sim = build(windy());
    sim.world_mut().insert_resource(Wind(vec![Some(f64::NAN)])).unwrap();
    assert!(
        Checker::new(&mut sim)
            .unwrap()
            .allow_nan()
            .run_ticks(&mut Local::new(), 3)
            .unwrap()
            .is_none()
    );
    assert_eq!(found(sim), (Trial::Nan, 0, "the starting state".into(), "Wind.0".into()));

    // An integer with the bits of one is not one.
    let mut sim = build(rules().system(|mut count: ResMut<Count>| count.0 = 0x7ff8_0000_7fc0_0000));
    assert!(check(&mut sim).is_none());
}

#[test]
fn a_tick_that_fails_only_when_it_is_run_again_is_a_finding_and_one_that_always_does_an_error() {
    fn once() -> Result {
        static RUNS: AtomicU64 = AtomicU64::new(0);
        if RUNS.fetch_add(1, Relaxed) == 0 { Ok(()) } else { Err("not again".into()) }
    }
    let finding = check(&mut build(rules().system(once))).unwrap();
    assert_eq!((&*finding.system, finding.failure.unwrap().message()), ("once", "not again"));
    let outcome =
        Checker::new(&mut build(rules().system(once))).unwrap().run_ticks(&mut Local::new(), 1);
    assert_eq!(refusal(outcome), ErrorKind::Game);
}

#[test]
fn a_panic_in_a_trial_is_put_down_to_the_system_that_led_to_it() {
    fn faulty(mut count: ResMut<Count>) {
        static RUNS: AtomicU64 = AtomicU64::new(0);
        count.0 = RUNS.fetch_add(1, Relaxed);
    }
    let victim = |count: Res<Count>| assert_eq!(count.0, 0);
    let sim = build(rules().system(faulty).system(victim));
    assert_eq!(found(sim), (Trial::Rewind, 0, "faulty".into(), "Count".into()));
}

#[test]
fn what_a_save_leaves_out_of_opaque_state_is_found_though_it_shows_late() {
    #[derive(Clone)]
    struct Cart {
        place: u8,
        speed: u8,
    }
    impl Opaque for Cart {
        const NAME: &'static str = "cart";
        const VERSION: &'static str = "1";
        fn rebuild(_: &World) -> Self {
            Self { place: 0, speed: 1 }
        }
        fn save(&self) -> Vec<u8> {
            vec![self.place]
        }
        fn load(bytes: &[u8]) -> Result<Self> {
            Ok(Self { place: bytes[0], speed: 0 })
        }
    }
    fn roll(mut cart: OpaqueMut<Cart>, mut count: ResMut<Count>) {
        count.0 = cart.place.into();
        cart.place += cart.speed;
    }
    assert_eq!(found(build(rules().system(roll))), (Trial::Load, 1, "roll".into(), "Count".into()));
}

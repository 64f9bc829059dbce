//! Predicted ticks, which simulate only some entities and are always taken back.

use std::collections::BTreeSet;

use crate::fixture::*;

fn counts(sim: &Simulation) -> Vec<u64> {
    let counted = sim.world().query::<&Count, ()>().unwrap();
    counted.iter().map(|(_, count)| count.0).collect()
}

fn simulated(sim: &Simulation) -> Vec<Entity> {
    sim.world().simulated().expect("a prediction is under way").collect()
}

/// A simulation that has run a tick since its entities were spawned.
fn populated(rules: Rules, entities: usize) -> (Simulation, Vec<Entity>) {
    let mut sim = build(rules);
    let spawned = Vec::from_iter((0..entities).map(|_| sim.spawn(Count(0)).unwrap()));
    sim.run_ticks(1).unwrap();
    (sim, spawned)
}

#[test]
fn every_way_of_writing_a_query_visits_what_is_simulated_and_nothing_else() {
    const WAYS: u64 = 7;
    let rules = rules()
        .relation::<Pong>()
        .system(|mut all: Query<&mut Count>| all.each(|_, count| count.0 += 1))
        .system(|mut all: Query<&mut Count>| all.par_each(|_, count| count.0 += 1))
        .system(|mut all: Query<&mut Count>| {
            all.each_slice(|_, counts| counts.iter_mut().for_each(|count| count.0 += 1));
        })
        .system(|mut all: Query<(&mut Count, Pair<&Pong>)>| {
            all.each_of([Entity::from_number(0)], |_, (count, _)| count.0 += 1);
        })
        .system(|mut all: Query<Option<&mut Count>>| {
            all.each(|_, count| count.into_iter().for_each(|count| count.0 += 1));
        })
        .system(|world: &mut World| -> Result {
            world.query_mut::<&mut Count, ()>()?.each(|_, count| count.0 += 1);
            Ok(())
        })
        .each(|_: Entity, count: &mut Count| count.0 += 1);

    for_seeds(6, |random| {
        let mut sim = setup(rules.clone()).threads(2).build("test").unwrap();
        let hub = sim.spawn(()).unwrap();
        let total = random.whole(1..=9000).unwrap();
        let all = Vec::from_iter(
            (0..total).map(|_| sim.spawn((Count(0), Pair::new(Pong(0), hub))).unwrap()),
        );
        sim.run_ticks(1).unwrap();
        let picks = *random.pick(&[0, 2, 40, 20_000]).unwrap();
        let chosen = BTreeSet::from_iter((0..picks).map(|_| *random.pick(&all).unwrap()));

        sim.begin_prediction(chosen.iter().copied()).unwrap();
        sim.run_ticks(2).unwrap();
        assert_eq!(simulated(&sim), Vec::from_iter(chosen.iter().copied()));
        let ticks_of = |entity| if chosen.contains(entity) { 3 } else { 1 };
        assert_eq!(counts(&sim), Vec::from_iter(all.iter().map(|own| WAYS * ticks_of(own))));
    });
}

#[test]
fn reading_and_looking_up_find_every_entity() -> Result {
    fn survey(mut all: Query<&mut Count>, mut read: Query<&Count>, mut seen: ResMut<Notes>) {
        let mut visited = 0;
        read.each(|_, _| visited += 1);
        let is_found = all.get_mut(Entity::from_number(2)).is_some();
        seen.0 = vec![format!("{visited} {} {} {is_found}", all.iter().count(), all.count())];
    }
    let roll_call = |_: Entity, _: &Count, mut total: ResMut<Count>| total.0 += 1;
    let (mut sim, all) = populated(rules().system(survey).each(roll_call), 3);
    sim.begin_prediction([all[0]])?;
    sim.run_ticks(1)?;
    assert_eq!((notes(&sim), count(&sim)), (vec!["3 3 3 true".into()], 6));
    Ok(())
}

#[test]
fn what_a_prediction_spawns_is_simulated_and_only_the_simulated_spawn() -> Result {
    let breed = |_: Entity, _: &Count, mut deferred: Deferred| _ = deferred.spawn(Count(0));
    // The spawns go over the end of a page.
    let (mut sim, all) = populated(rules().each(breed), 1020);
    sim.begin_prediction([all[5]])?;
    sim.run_ticks(5)?;
    assert_eq!((simulated(&sim).len(), sim.world().entity_count()), (32, 2040 + 31));
    Ok(())
}

#[test]
fn an_entity_brings_its_descendants_and_its_ancestors_but_not_its_siblings() -> Result {
    let mut sim = build(rules());
    let level = sim.spawn(())?;
    let mut child_of = |parent| sim.spawn(Pair::new(ChildOf, parent));
    let tank = child_of(level)?;
    let turret = child_of(tank)?;
    let gun = child_of(turret)?;
    let house = child_of(level)?;
    let door = child_of(house)?;
    sim.run_ticks(1)?;

    sim.begin_prediction([tank])?;
    assert_eq!(simulated(&sim), [level, tank, turret, gun]);
    assert!(!sim.world().is_simulated(door));
    sim.world_mut().simulate(house);
    assert!(sim.world().is_simulated(door));
    Ok(())
}

#[test]
fn behaviours_update_only_where_they_are_simulated() -> Result {
    #[derive(State, Clone, Default)]
    struct Clockwork(u32);
    impl Behaviour for Clockwork {
        fn hooks(hooks: &mut Hooks<Self>) {
            hooks.update(|mut me| me.0 += 1);
        }
    }
    #[derive(Class, Default)]
    struct Toy {
        #[class(behaviour)]
        clockwork: Clockwork,
    }
    let mut sim = build(rules().class::<Toy>());
    let toys = [sim.spawn(Toy::default())?, sim.spawn(Toy::default())?];
    sim.run_ticks(1)?;
    sim.begin_prediction([toys[1]])?;
    sim.run_ticks(3)?;
    assert_eq!(toys.map(|toy| sim.world().get::<Clockwork>(toy).unwrap().0), [1, 4]);
    Ok(())
}

#[test]
fn a_system_can_ask_whether_its_tick_is_predicted_or_be_left_out_of_it() -> Result {
    let ask = |world: &mut World| note(world, world.tick().is_predicted());
    let judge = |world: &mut World| note(world, "judged");
    let unmarked = rules().system(ask).system(judge);
    let mut sim = build(unmarked.clone().never_predicted());
    sim.run_ticks(1)?;
    sim.begin_prediction([])?;
    sim.run_ticks(1)?;
    assert_eq!(notes(&sim), ["false", "judged", "true"]);
    sim.end_prediction()?;
    sim.run_ticks(1)?;
    assert_eq!(notes(&sim), ["false", "judged", "false", "judged"]);
    assert_eq!(sim.fingerprint(), build(unmarked).fingerprint());
    Ok(())
}

#[test]
fn no_system_of_an_unpredicted_plugin_runs_in_a_predicted_tick() -> Result {
    fn count(_: Entity, count: &mut Count) {
        count.0 += 1;
    }
    let nested = |rules: Rules| rules.unpredicted(|rules: Rules| rules.each(count)).each(count);
    let (mut sim, all) = populated(rules().unpredicted(nested).each(count), 1);
    assert_eq!(sim.world().require::<Count>(all[0])?.0, 3);
    sim.begin_prediction([all[0]])?;
    sim.run_ticks(1)?;
    assert_eq!(sim.world().require::<Count>(all[0])?.0, 4);
    Ok(())
}

#[test]
fn an_event_of_what_is_not_simulated_waits_for_the_real_tick() -> Result {
    fn call_out(all: Query<&Count>, mut deferred: Deferred) {
        for (entity, _) in &all {
            deferred.by(entity).emit(Event::new(Ping(entity.number() as u32)).by(entity));
        }
    }
    let (mut sim, all) = populated(rules().system(call_out), 2);
    let (predicted, confirmed) = (predicted_pings(sim.bus()), confirmed_pings(sim.bus()));
    sim.confirm(Confirm::Before(1))?;
    sim.begin_prediction([all[1]])?;
    sim.run_ticks(1)?;
    assert_eq!(predicted.take(), [(1, Prediction::Happened)]);

    sim.end_prediction()?;
    sim.run_ticks(1)?;
    sim.confirm(Confirm::Before(2))?;
    assert_eq!((predicted.take(), confirmed.take()), (vec![(0, Prediction::Happened)], vec![0, 1]));
    Ok(())
}

#[test]
fn nothing_is_spawned_or_emitted_on_behalf_of_what_is_not_simulated() -> Result {
    fn fire(mut guns: Query<&Count, Not<Pong>>, mut deferred: Deferred) {
        for (gun, _) in &guns {
            let mut deferred = deferred.by(gun);
            let shot = deferred.spawn(Count(0));
            deferred.insert(shot, Pong(0));
            deferred.spawn_batch([(Count(0), Pong(0))]);
            deferred.emit(Ping(gun.number() as u32));
        }
        guns.par_each_with(&mut deferred, |_, _, task| _ = task.spawn((Count(0), Pong(0))));
    }
    let mut sim = build(rules().component::<Pong>().system(fire));
    let guns = [sim.spawn(Count(0))?, sim.spawn(Count(0))?];
    sim.run_ticks(1)?;
    let before = sim.world().entity_count();
    let predicted = predicted_pings(sim.bus());
    sim.confirm(Confirm::Before(1))?;
    sim.begin_prediction([guns[1]])?;
    sim.run_ticks(1)?;
    assert_eq!(sim.world().entity_count(), before + 3);
    assert_eq!(predicted.take(), [(1, Prediction::Happened)]);

    sim.end_prediction()?;
    sim.run_ticks(1)?;
    assert_eq!(sim.world().entity_count(), before + 2 * 3);
    Ok(())
}

#[test]
fn a_predicted_event_is_never_confirmed() -> Result {
    let guess = |tick: Tick, mut deferred: Deferred| {
        if tick.is_predicted() {
            deferred.emit(Ping(7));
        }
    };
    let mut sim = build(rules().system(guess));
    let (predicted, confirmed) = (predicted_pings(sim.bus()), confirmed_pings(sim.bus()));
    sim.begin_prediction([])?;
    sim.run_ticks(1)?;
    sim.end_prediction()?;
    sim.run_ticks(1)?;
    assert_eq!(predicted.take(), [(7, Prediction::Happened), (7, Prediction::Cancelled)]);
    assert_eq!(confirmed.take(), []);
    Ok(())
}

/// Opaque state that a prediction has a stand-in for.
#[derive(Clone)]
struct Ledger(u64);

impl Opaque for Ledger {
    const NAME: &'static str = "ledger";
    const VERSION: &'static str = "1";

    fn rebuild(_: &World) -> Self {
        Self(0)
    }
    fn save(&self) -> Vec<u8> {
        Cache(self.0).save()
    }
    fn load(bytes: &[u8]) -> Result<Self> {
        Ok(Self(Cache::load(bytes)?.0))
    }
    fn for_prediction(&self, world: &World) -> Option<Self> {
        Some(Self(1000 * world.simulated()?.count() as u64))
    }
}

#[test]
fn opaque_state_has_its_stand_in_until_the_prediction_ends() -> Result {
    let (mut sim, all) = populated(rules().system(|mut own: OpaqueMut<Ledger>| own.0 += 1), 3);
    let ledger = |sim: &Simulation| sim.world().opaque::<Ledger>().unwrap().0;
    sim.begin_prediction([all[0], all[2]])?;
    sim.run_ticks(5)?;
    assert_eq!(ledger(&sim), 2005);
    sim.rewind_to(3)?;
    assert_eq!(ledger(&sim), 2002);
    let ticks_run = sim.metrics().ticks_run;
    sim.end_prediction()?;
    assert_eq!((ledger(&sim), sim.metrics().ticks_run), (1, ticks_run));
    Ok(())
}

#[test]
fn no_prediction_changes_a_real_tick_however_it_ends() {
    fn meddle(
        mut all: Query<&mut Count>,
        mut cache: OpaqueMut<Cache>,
        orders: Commands<Order>,
        tick: Tick,
    ) -> Result {
        all.each(|_, count| {
            cache.0 = cache.0.wrapping_mul(31).wrapping_add(count.0);
            count.0 ^= cache.0 ^ u64::from(tick.is_predicted());
        });
        if orders.iter().next().is_some() { Err("a wrong guess".into()) } else { Ok(()) }
    }
    let rules = churning().system(meddle).system(|mut own: OpaqueMut<Ledger>| own.0 += 1);
    for_seeds(40, |random| {
        let history = *random.pick(&[1, 3, 8]).unwrap();
        let mut sim = setup(rules.clone()).history(history).build("test").unwrap();
        let mut straight = build(rules.clone());
        for _ in 0..30 {
            let real_ticks = random.whole(1..=3).unwrap();
            sim.run_ticks(real_ticks).unwrap();
            straight.run_ticks(real_ticks).unwrap();
            assert_eq!(sim.hash(), straight.hash());

            let base_tick = sim.tick();
            let chosen = sim.world().entities().filter(|_| random.chance(0.3).unwrap());
            sim.begin_prediction(Vec::from_iter(chosen)).unwrap();
            sim.run_ticks(random.whole(0..=12).unwrap()).unwrap();
            match random.whole(0..=3).unwrap() {
                0 => {
                    sim.send(None, Order(0)).unwrap();
                    assert!(sim.run_ticks(1).is_err());
                }
                1 => sim.rewind_to(random.whole(base_tick..=sim.tick()).unwrap()).unwrap(),
                2 => {
                    sim.rewind_to(base_tick - 1).unwrap();
                    assert!(!sim.world().tick().is_predicted());
                    sim.run_ticks(1).unwrap();
                }
                _ => {}
            }
            sim.end_prediction().unwrap();
            assert_eq!(sim.world().opaque::<Ledger>().unwrap().0, base_tick);
        }
    });
}

#[test]
fn a_prediction_needs_history_and_cannot_begin_twice() -> Result {
    let mut forgetful = setup(rules()).history(0).build("test")?;
    assert_eq!(refusal(forgetful.begin_prediction([])), ErrorKind::OutOfReach);
    let mut sim = build(rules());
    sim.begin_prediction([])?;
    assert_eq!(refusal(sim.begin_prediction([])), ErrorKind::Argument);
    assert_eq!(refusal(sim.begin_partial_prediction(0, &Vec::new())), ErrorKind::Argument);
    Ok(())
}

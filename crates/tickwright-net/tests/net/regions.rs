//! A region of prediction in input sync.

use tickwright_core::math::DVec3;

use crate::simulating::Visits;
use crate::table::*;

const NEAR: f64 = 10.0;
/// How far a cart goes in a frame.
const CART_STEP: f64 = 0.5 / 3.0;

/// It goes east by half a metre a tick.
#[derive(State, Clone)]
struct Cart;

fn roll(_: Entity, (_, place): (&Cart, &mut Transform)) {
    place.translation.x += 0.5;
}

fn regional() -> Rules {
    open_rules().each(roll).predict_within(NEAR)
}

/// At a round trip of 200 ms.
fn table_of(rules: Rules, sheep: u32) -> Table {
    let table = Table::new(hosting(Mode::Inputs), start(rules, sheep));
    table.network.set_conditions(Conditions::new().delay(0.1));
    table
}

/// How far an entity is drawn to go in each frame, as shares of a cart's step.
fn paces(table: &mut Table, entity: Entity, frames: usize) -> Vec<f64> {
    let mut places = Vec::new();
    for _ in 0..frames {
        table.frame();
        places.extend(drawn(table, entity));
    }
    places.array_windows().map(|[from, to]| (to.x - from.x) / CART_STEP).collect()
}

/// Where in the world the first guest draws an entity, if it has it. Nothing here is turned or scaled.
fn drawn(table: &Table, entity: Entity) -> Option<DVec3> {
    let sim = &table.guests[0].sim;
    let mut blender = sim.blender::<Transform>();
    let mut place = DVec3::ZERO;
    for own in sim.world().lineage(entity) {
        let translation = sim.blended::<Transform>(own)?.translation;
        assert_eq!(blender.blended(own)?.translation, translation);
        place += translation;
    }
    Some(place)
}

#[track_caller]
fn assert_within(paces: &[f64], slowest: f64, fastest: f64) {
    assert!(!paces.is_empty());
    assert!(paces.iter().all(|pace| (slowest..=fastest).contains(pace)), "{paces:.2?}");
}

#[test]
fn a_region_never_changes_a_confirmed_hash() {
    /// It does all that it can to tell a predicted tick from a real one.
    fn cheat(world: &mut World) -> Result {
        if world.tick().is_predicted() {
            let x = world.random().range(-20.0..20.0)?;
            world.spawn((Cart, at(x, 0.0)))?;
        }
        let left_out = Vec::from_iter(world.entities().filter(|own| !world.is_simulated(*own)));
        left_out.into_iter().take(2).try_for_each(|entity| world.despawn(entity).map(drop))
    }
    let shear = |_: Entity, (_, plan): (&Sheep, &mut Plan)| plan.0 += 1;
    for seed in 0..24 {
        let mut random = Random::new(seed);
        let mut rules = open_rules().each(roll).system(cheat).each(shear).never_predicted();
        // With no region a tick that is run ahead may be kept, so it must not pass for predicted.
        if seed % 4 != 0 {
            rules = rules.predict_within(*random.pick(&[0.1, NEAR, 1000.0]).unwrap());
        }
        let mode = *random.pick(&[Mode::Inputs, Mode::Inputs, Mode::Fair]).unwrap();
        let hosting = hosting(mode).prediction_window(*random.pick(&[0, 2, 20, 20]).unwrap());
        let mut table = Table::seeded(seed, hosting, start(rules, 40));
        let weather = Conditions::new().delay(random.float() * 0.2).jitter(0.05).loss(0.05);
        table.network.set_conditions(weather);
        for seats in [1, 2, 0] {
            let delay = *random.pick(&[InputDelay::Ticks(0), InputDelay::RoundTrip]).unwrap();
            let joining = table.joining().seats(seats).input_delay(delay);
            table.invite(joining.feed(wanderer(random.word())).feed(wanderer(random.word())));
        }
        table.run(8.0);
        table.finish(mode);
        for guest in &table.guests {
            let stats = guest.client.stats();
            assert_eq!((stats.desyncs, stats.starts), (0, 1), "seed {seed}");
            assert!(guest.sim.tick() > 50 && !guest.sim.world().tick().is_predicted());
        }
    }
}

#[test]
fn what_is_outside_is_run_once_for_each_tick_however_wrong_the_guesses_are() {
    for (has_region, expected) in [(true, 0.95..1.05), (false, 2.0..10.0)] {
        let rules_with = |visits: &Visits| {
            let rules = visits.count_sheep(open_rules());
            if has_region { rules.predict_within(NEAR) } else { rules }
        };
        let (visits, others) = (Visits::default(), Visits::default());
        let mut table = table_of(rules_with(&others), 0);
        table.edit().spawn((Sheep("far".into()), Plan(0), at(0.0, 500.0))).unwrap();
        table.seat(Joining::new(rules_with(&visits)));
        table.seat(table.joining().feed(|controls: &mut Controls| {
            let way = [1, -1][controls.world().tick().number() as usize % 2];
            controls.set_input(Stick { way: [way, 0], ..Stick::default() })
        }));
        visits.take();
        table.run(5.0);
        let runs_a_tick = visits.take() as f64 / 100.0;
        assert!(expected.contains(&runs_a_tick), "{runs_a_tick}");
    }
}

#[test]
fn each_of_a_clients_players_has_a_region_and_a_spectator_has_none() -> Result {
    let mut table = table_of(regional(), 0);
    table.seat(table.joining().seats(2));
    table.seat(table.joining().seats(0));
    let second = walker(table.world(), Seat(1)).unwrap();
    table.edit().insert(second, at(0.0, 100.0))?;
    let stones = [5.0, 50.0, 105.0].map(|y| table.edit().spawn(at(0.0, y)).unwrap());
    let nowhere = table.edit().spawn(Purse(0))?;
    table.run(1.0);

    let [players, spectator] = [0, 1].map(|guest| table.guests[guest].sim.world());
    assert_eq!(stones.map(|stone| players.is_simulated(stone)), [true, false, true]);
    assert_eq!(stones.map(|stone| spectator.is_simulated(stone)), [false; 3]);
    assert!(players.is_simulated(nowhere));
    Ok(())
}

#[test]
fn a_level_that_is_one_family_is_not_all_in_the_region() -> Result {
    let mut table = table_of(regional(), 0);
    let level = table.edit().spawn(at(0.0, 1.0))?;
    let walls = [2.0, 50.0].map(|y| table.edit().spawn((at(0.0, y), Pair::new(ChildOf, level))));
    table.seat(table.joining());
    let world = table.guests[0].sim.world();
    assert_eq!(walls.map(|wall| world.is_simulated(wall.unwrap())), [true, false]);
    Ok(())
}

#[test]
fn an_input_shows_at_once() -> Result {
    let mut table = table_of(regional(), 20);
    table.seat(table.joining());
    let own = walker(table.world(), Seat(0)).unwrap();
    table.guests[0].client.assign(Seat(0), |controls: &mut Controls| {
        controls.set_input(Stick { way: [1, 0], ..Stick::default() })
    })?;
    table.run(0.1);
    assert!(drawn(&table, own).unwrap().x > 0.0);
    assert_eq!(table.world().get(own), Some(&at(0.0, 0.0)));
    assert_within(&paces(&mut table, own, 300), 1.78, 2.22);
    Ok(())
}

#[test]
fn what_is_outside_moves_evenly_though_ticks_come_unevenly() -> Result {
    let delays = [InputDelay::Ticks(0), InputDelay::Ticks(2), InputDelay::Ticks(12)];
    for (seats, delay) in delays.map(|delay| (1, delay)).into_iter().chain([(0, delays[0])]) {
        let mut table = table_of(regional(), 0);
        table.network.set_conditions(Conditions::new().delay(0.08).jitter(0.04));
        let cart = table.edit().spawn((Cart, at(0.0, 50.0)))?;
        table.seat(table.joining().seats(seats).input_delay(delay).feed(|_: &mut Controls| Ok(())));
        table.run(6.0);
        assert_within(&paces(&mut table, cart, 600), 0.75, 1.25);
    }
    Ok(())
}

#[test]
fn what_is_outside_moves_evenly_though_a_predicted_tick_writes_to_it() -> Result {
    fn tow(world: &mut World) {
        let Some(towed) = world.get_mut::<Transform>(Entity::from_number(0)) else { return };
        towed.translation.x += 0.5;
    }
    let mut table = table_of(regional().system(tow), 0);
    let towed = table.edit().spawn(at(0.0, 50.0))?;
    table.seat(table.joining());
    table.run(2.0);
    assert_within(&paces(&mut table, towed, 120), 0.85, 1.15);
    Ok(())
}

#[test]
fn an_entity_goes_through_the_region_with_no_jump_and_never_backwards() -> Result {
    for is_child in [false, true] {
        let mut table = table_of(regional(), 0);
        table.seat(table.joining());
        table.run(2.0);
        let cart = table.edit().spawn((Cart, at(-30.0, 3.0)))?;
        let load = table.edit().spawn((at(0.0, 1.0), Pair::new(ChildOf, cart)))?;
        table.run(1.0);
        let paces = paces(&mut table, if is_child { load } else { cart }, 330);
        assert_within(&paces, 0.5, 1.5);
        let has_entered = paces.iter().any(|pace| *pace > 1.2);
        let has_left = paces.iter().any(|pace| *pace < 0.8);
        assert!(has_entered && has_left, "{paces:.2?}");
    }
    Ok(())
}

#[test]
fn a_teleport_out_of_the_region_or_into_it_is_not_drawn_as_a_journey() -> Result {
    #[derive(State, Clone)]
    struct Hop(Entity, f64);
    fn hop(orders: Commands<Hop>, mut deferred: Deferred) {
        for (_, Hop(entity, x)) in orders.iter() {
            deferred.run(move |world| {
                world.mark_teleported(entity);
                world.insert(entity, at(x, 3.0))
            });
        }
    }
    let mut table = table_of(regional().system(hop), 0);
    let stone = table.edit().spawn(at(0.0, 3.0))?;
    table.seat(table.joining().fade(1e-9));
    for x in [90.0, 180.0, 0.0] {
        table.server.simulation_mut().send(None, Hop(stone, x))?;
        let paces = paces(&mut table, stone, 60);
        assert!(paces.iter().filter(|pace| pace.abs() > 1e-6).count() <= 2, "{paces:.2?}");
    }
    Ok(())
}

#[test]
fn each_event_is_heard_once_whether_it_is_near_or_far() -> Result {
    let mut table = table_of(regional(), 20);
    table.seat(table.joining());
    table.seat(table.joining());
    let far = walker(table.world(), Seat(1)).unwrap();
    table.edit().insert(far, at(0.0, 100.0))?;
    table.run(1.0);
    let predicted = Log::default();
    let heard = predicted.clone();
    let hear = move |_: &Event<Fired>, news| heard.lock().unwrap().push(news);
    table.guests[0].sim.bus().subscribe_predicted(hear);
    let confirmed = listen::<Fired>(&table.guests[0].sim);

    let mut stick = Stick::default();
    stick.buttons.press(FIRE);
    for guest in &mut table.guests {
        guest.sim.set_input(guest.seat(), stick)?;
    }
    table.run(0.1);
    assert_eq!((taken(&predicted), taken(&confirmed).len()), (vec![Prediction::Happened], 0));
    table.run(1.0);
    assert_eq!((taken(&predicted), taken(&confirmed).len()), (vec![Prediction::Happened], 2));
    Ok(())
}

#[test]
fn a_region_needs_owners_and_a_distance() {
    let start_with = |rules| hosting(Mode::Inputs).start(start(rules, 0), in_process().0);
    for distance in [0.0, -1.0, f64::NAN, f64::INFINITY] {
        assert_says(start_with(open_rules().predict_within(distance)), &["predict within"]);
    }
    assert_says(start_with(Rules::new().grid::<Grass>().predict_within(1.0)), &["owned_by"]);
}

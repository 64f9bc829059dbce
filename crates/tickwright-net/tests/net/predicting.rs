//! Drawing and predicting in state sync, and the fading of errors in both modes.

use std::sync::{Arc, Mutex};

use crate::table::*;

fn x_of(guest: &Guest, entity: Entity) -> f64 {
    guest.sim.blended::<Transform>(entity).unwrap().translation.x
}

/// The way that an entity is drawn to go, frame by frame.
fn steps(table: &mut Table, entity: Entity, frames: usize) -> Vec<f64> {
    let places: Vec<_> =
        (0..frames).map(|_| (table.frame(), x_of(&table.guests[0], entity)).1).collect();
    places.array_windows().map(|[from, to]| to - from).collect()
}

fn eastward(controls: &mut Controls<'_>) -> Result {
    controls.set_input(Stick { way: [1, 0], ..Stick::default() })
}

#[test]
fn what_is_only_drawn_moves_evenly_though_states_are_few_and_some_are_lost() {
    for (send_every, loss) in [(1, 0.0), (3, 0.0), (1, 0.1)] {
        let mut table = Table::new(
            hosting(Mode::State).send_every(send_every),
            start(
                open_rules().each(|_: Entity, (_, place): (&Purse, &mut Transform)| {
                    place.translation.x += 0.5;
                }),
                0,
            ),
        );
        table.network.set_conditions(Conditions::new().delay(0.06).jitter(0.02).loss(loss));
        let cart = table.edit().spawn((Purse(0), at(0.0, 0.0))).unwrap();
        table.seat(table.joining().seats(0));
        table.run(6.0);
        let steps = steps(&mut table, cart, 600);
        let uneven = steps.iter().filter(|step| (*step * 6.0 - 1.0).abs() > 0.25).count();
        assert!(
            steps.iter().all(|step| *step >= 0.0) && uneven <= if loss > 0.0 { 12 } else { 0 },
            "{uneven}: {steps:.2?}"
        );
    }
}

#[test]
fn a_teleport_is_not_drawn_as_a_journey() {
    let mut table = Table::new(hosting(Mode::State).send_every(3), start(open_rules(), 0));
    let stone = table.edit().spawn(at(0.0, 0.0)).unwrap();
    table.seat(table.joining());
    table.edit().insert(stone, at(90.0, 0.0)).unwrap();
    table.edit().mark_teleported(stone);
    assert_eq!(
        steps(&mut table, stone, 60).into_iter().filter(|step| *step != 0.0).collect::<Vec<_>>(),
        [90.0]
    );
}

#[test]
fn an_input_shows_at_once_and_a_right_prediction_is_never_corrected() {
    for mode in [Mode::State, Mode::Inputs] {
        let mut table = Table::yard(mode, 0.15);
        table.seat(table.joining());
        let own = walker(table.world(), Seat(0)).unwrap();
        table.guests[0].client.assign(Seat(0), eastward).unwrap();
        table.run(0.1);
        assert!(x_of(&table.guests[0], own) > 0.0 && table.world().get(own) == Some(&at(0.0, 0.0)));
        let steps = steps(&mut table, own, 300);
        assert!(steps.iter().all(|step| (step * 3.0 - 1.0).abs() < 0.11), "{mode:?}: {steps:.2?}");
        assert!(mode == Mode::State || table.guests[0].client.stats().rollbacks <= 1);
    }
}

#[test]
fn a_client_that_does_not_predict_waits_for_the_server() {
    let mut table = Table::yard(Mode::State, 0.15);
    table.seat(table.joining().without_prediction());
    let own = walker(table.world(), Seat(0)).unwrap();
    table.guests[0].client.assign(Seat(0), eastward).unwrap();
    table.run(0.3);
    assert_eq!(x_of(&table.guests[0], own), 0.0);
    table.run(0.5);
    assert!(x_of(&table.guests[0], own) > 0.0 && table.guests[0].client.stats().rollbacks == 0);
}

#[test]
fn the_error_of_a_wrong_prediction_fades_over_a_tenth_of_a_second() {
    for mode in [Mode::State, Mode::Inputs] {
        let mut table = Table::yard(mode, 0.1);
        table.seat(table.joining());
        let own = walker(table.world(), Seat(0)).unwrap();
        table.edit().insert(own, at(6.0, 0.0)).unwrap();
        let moves: Vec<_> =
            steps(&mut table, own, 60).into_iter().filter(|step| step.abs() > 1e-9).collect();
        assert!(
            moves.len() == 6 && moves.iter().all(|step| (step - 1.0).abs() < 1e-6),
            "{mode:?}: {moves:?}"
        );
    }
}

#[test]
fn a_predicted_spawn_becomes_the_servers_with_no_double_and_no_flicker() {
    let mut table = Table::yard(Mode::State, 0.15);
    table.seat(table.joining());
    let (heard, log) = (Log::default(), |heard: Log<_>| {
        move |_: &Event<Fired>, own| heard.lock().unwrap().push(own)
    });
    table.guests[0].sim.bus().subscribe_predicted(log(heard.clone()));
    let confirmed = listen::<Fired>(&table.guests[0].sim);
    let mut stick = Stick::default();
    stick.buttons.press(FIRE);
    table.guests[0].sim.set_input(Seat(0), stick).unwrap();

    let mut drawn = Vec::new();
    for frame in 0..150 {
        table.frame();
        let guest = &table.guests[0];
        let bolts: Vec<_> =
            guest.sim.world().query::<&Bolt, ()>().unwrap().iter().map(|(bolt, _)| bolt).collect();
        assert!(bolts.len() <= 1);
        drawn.extend(bolts.first().map(|bolt| (frame, *bolt, x_of(guest, *bolt))));
        if frame == 4 {
            assert_eq!((taken(&heard), taken(&confirmed).len()), (vec![Prediction::Happened], 0));
        }
    }
    let (first, last) = (drawn[0], drawn[drawn.len() - 1]);
    assert!(
        first.0 <= 3
            && last.0 - first.0 + 1 == drawn.len()
            && (58..=62).contains(&drawn.len())
            && first.1 != last.1
    );
    assert!(
        drawn[4..].array_windows().all(|[from, to]| ((to.2 - from.2) * 1.5 - 1.0).abs() < 0.11),
        "{drawn:.2?}"
    );
    assert_eq!((taken(&heard), taken(&confirmed).len()), (vec![], 1));
}

#[test]
fn an_order_reaches_every_predicted_spawn_that_it_names() -> Result {
    const SQUAD: usize = 200;
    #[derive(State, Clone)]
    struct Recruit;
    #[derive(State, Clone)]
    struct Muster;
    #[derive(State, Clone)]
    struct Pay(Vec<Entity>);
    fn muster(orders: Commands<Muster>, mut deferred: Deferred) {
        for _ in orders.iter().flat_map(|_| 0..SQUAD) {
            deferred.spawn((Recruit, Owner(Seat(0)), at(0.0, 0.0)));
        }
    }
    fn pay(orders: Commands<Pay>, mut deferred: Deferred) {
        for recruit in orders.iter().flat_map(|(_, order)| order.0.clone()) {
            deferred.insert(recruit, Purse(1));
        }
    }
    let rules = rules().component::<Recruit>().system(muster).system(pay);
    let mut table = Table::new(hosting(Mode::State), start(rules, 0));
    table.network.set_conditions(Conditions::new().delay(0.2));
    table.seat(table.joining());
    table.guests[0].sim.send(Seat(0), Muster)?;
    table.run(0.15);

    let sim = &mut table.guests[0].sim;
    let squad = Vec::from_iter(sim.world().query::<&Recruit, ()>()?.iter().map(|(own, _)| own));
    assert!(squad.len() == SQUAD && squad.iter().all(|own| own.is_provisional()));
    sim.send(Seat(0), Pay(squad))?;
    table.run(1.0);
    assert_eq!(table.world().query::<(&Recruit, &Purse), ()>()?.count(), SQUAD);
    Ok(())
}

#[test]
fn a_prediction_that_the_server_does_not_bear_out_is_taken_back() {
    let hosting = hosting(Mode::State).validate_inputs(|_, _, _: &Stick| false);
    let mut table = Table::new(hosting, start(rules(), 0));
    table.network.set_conditions(Conditions::new().delay(0.1));
    table.seat(table.joining());
    let (heard, log) = (Log::default(), |heard: Log<_>| {
        move |_: &Event<Fired>, own| heard.lock().unwrap().push(own)
    });
    table.guests[0].sim.bus().subscribe_predicted(log(heard.clone()));
    let mut stick = Stick::default();
    stick.buttons.press(FIRE);
    table.guests[0].sim.set_input(Seat(0), stick).unwrap();
    let counts = [0.1, 0.5]
        .map(|seconds| (table.run(seconds), table.guests[0].sim.world().entity_count()).1);
    assert_eq!(
        (counts, taken(&heard)),
        ([2, 1], vec![Prediction::Happened, Prediction::Cancelled])
    );
}

#[test]
fn the_server_sees_the_world_as_the_player_did_as_far_back_as_it_keeps() {
    /// Where the player says that the sheep is, and where the server finds that it was.
    #[derive(State, Clone, Debug)]
    struct Shot(f64, f64);
    #[derive(State, Clone)]
    struct Aim(f64);
    fn judge(
        aims: Commands<Aim>,
        sheep: Query<&Trail<Transform>>,
        lags: Res<Lags>,
        tick: Tick,
        mut shots: PagedVecMut<Shot>,
    ) {
        for ((seat, aim), (_, trail)) in
            aims.iter().flat_map(|aim| sheep.iter().map(move |sheep| (aim.clone(), sheep)))
        {
            shots.push(Shot(
                aim.0,
                trail.at(lags.seen_by(seat.unwrap(), tick)).unwrap().translation.x,
            ));
        }
    }
    for (mode, kept, is_hit) in
        [(Mode::State, 1.0, true), (Mode::Inputs, 1.0, true), (Mode::State, 0.1, false)]
    {
        let mut table = Table::new(
            hosting(mode),
            start(open_rules().system(judge).compensate_lag::<Transform>(kept), 0),
        );
        table.network.set_conditions(Conditions::new().delay(0.12));
        let sheep = table
            .edit()
            .spawn((Sheep("".into()), at(-99.0, 0.0), Trail::<Transform>::default()))
            .unwrap();
        let is_armed = Arc::new(Mutex::new(false));
        let armed = is_armed.clone();
        table.seat(table.joining().input_delay(InputDelay::Ticks(3)).feed(
            move |controls: &mut Controls| {
                let on_screen =
                    controls.blended::<Transform>(sheep).filter(|_| *armed.lock().unwrap());
                on_screen.map_or(Ok(()), |place| controls.send(Aim(place.translation.x)))
            },
        ));
        *is_armed.lock().unwrap() = true;
        table.run(4.0);
        let shots: Vec<_> = table.world().paged_vec::<Shot>().unwrap().iter().cloned().collect();
        assert!(
            shots.len() > 60 && shots.iter().all(|shot| ((shot.0 - shot.1).abs() < 1e-3) == is_hit),
            "{mode:?}: {shots:.2?}"
        );
    }
}

#[test]
fn a_predicted_entity_that_has_died_never_comes_back_however_updates_bunch_up() {
    let mut table = Table::new(hosting(Mode::State), start(rules(), 20));
    table.network.set_conditions(Conditions::new().delay(0.1).jitter(0.1));
    table.seat(table.joining().feed(wanderer(5)));
    let (mut shown, mut gone) = (Vec::new(), Vec::new());
    for _ in 0..60 * 60 {
        table.frame();
        let bolts = table.guests[0].sim.world().query::<&Bolt, ()>().unwrap();
        let now: Vec<_> =
            bolts.iter().map(|(bolt, _)| bolt).filter(|own| !own.is_provisional()).collect();
        assert!(now.iter().all(|bolt| !gone.contains(bolt)));
        gone.extend(
            std::mem::replace(&mut shown, now).into_iter().filter(|old| !shown.contains(old)),
        );
    }
    assert!(gone.len() > 20);
}

#[test]
fn a_rider_that_the_game_moves_itself_is_drawn_where_it_stands_on_its_platform() -> Result {
    fn leader(world: &World, rider: Entity) -> Option<Entity> {
        world.objects::<Follows>(rider).next().map(|(platform, _)| platform)
    }
    let ride = |_: Entity, (_, _, place): (&Walker, Pair<&Follows>, &mut Transform)| {
        place.translation.x += 0.5;
    };
    let mut table =
        Table::new(hosting(Mode::State), start(rules().each(ride).carried_by(leader), 0));
    table.network.set_conditions(Conditions::new().delay(0.075));
    table.seat(table.joining());
    let own = walker(table.world(), Seat(0)).unwrap();
    let sheep = table.edit().spawn((Sheep("".into()), at(2.0, 0.0)))?;
    table.edit().relate(own, Follows(0), sheep)?;
    table.run(1.0);
    for _ in 0..60 {
        table.frame();
        let gap = x_of(&table.guests[0], sheep) - x_of(&table.guests[0], own);
        assert!((gap - 2.0).abs() < 1e-6, "{gap}");
    }
    Ok(())
}

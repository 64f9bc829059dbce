//! What a client costs, and what waits when that is too much.

use crate::table::*;

#[test]
fn entities_that_do_not_change_cost_nothing() {
    let [few, many] = [1, 5000].map(|stones| {
        let mut table = Table::new(hosting(Mode::State), start(open_rules(), 0));
        (0..stones).for_each(|x| _ = table.edit().spawn(at(x.into(), 0.0)).unwrap());
        table.seat(table.joining());
        taken(&table.guests[0].received);
        table.run(2.0);
        assert_eq!(table.guests[0].sim.world().entity_count(), stones as usize + 1);
        taken(&table.guests[0].received).len()
    });
    assert!(many <= few + 40, "{many} against {few}");
}

/// A tick's number, above two bytes that no coder could foresee.
fn dated_noise(entity: Entity, tick: Tick) -> u64 {
    let noise = Random::new(tick.number()).stream(entity).word() as u16;
    (tick.number() << 16) | u64::from(noise)
}

#[test]
fn under_a_budget_the_important_go_first_and_none_starves() {
    fn shake(entity: Entity, purse: &mut Purse, tick: Tick) {
        purse.0 = dated_noise(entity, tick);
    }
    let rules = open_rules()
        .each(shake)
        .importance(|_, _, entity| if entity.number() % 100 == 0 { 200.0 } else { 1.0 });
    let mut table = Table::new(hosting(Mode::State).bandwidth(6000), start(rules, 0));
    let purses: Vec<_> = (0..3000).map(|_| table.edit().spawn(Purse(0)).unwrap()).collect();
    table.seat(table.joining());
    table.run(12.0);
    taken(&table.guests[0].received);
    table.run(2.0);
    assert!(taken(&table.guests[0].received).len() < 2 * 7500);
    let age = |purse: &Entity| {
        table.server.simulation().tick()
            - (table.guests[0].sim.world().get::<Purse>(*purse).unwrap().0 >> 16)
    };
    assert!(purses.iter().step_by(100).all(|purse| age(purse) < 8));
    let oldest = purses.iter().map(age).max().unwrap();
    assert!((20..90).contains(&oldest), "{oldest}");
}

fn crowded(rules: Rules) -> (Table, Vec<Entity>) {
    let rules =
        rules.each(|own: Entity, plan: &mut Plan, tick: Tick| plan.0 = dated_noise(own, tick));
    let mut table = Table::new(hosting(Mode::State).bandwidth(6000), start(rules, 0));
    table.network.set_conditions(Conditions::new().delay(0.05));
    let crowd = (0..3000).map(|_| table.edit().spawn(Plan(0)).unwrap()).collect();
    (table, crowd)
}

#[test]
fn what_is_predicted_never_waits() {
    let (mut table, _) = crowded(open_rules().predict_owned());
    let east =
        |controls: &mut Controls<'_>| controls.set_input(Stick { way: [1, 0], ..Stick::default() });
    table.seat(table.joining().feed(east));
    let own = walker(table.world(), Seat(0)).unwrap();
    let place =
        |table: &Table| table.guests[0].sim.world().get::<Transform>(own).unwrap().translation.x;
    for _ in 0..600 {
        let before = place(&table);
        table.frame();
        assert!(place(&table) >= before);
    }
}

#[test]
fn entities_do_not_starve_behind_a_grid_that_takes_the_whole_budget() {
    let churn = |world: &mut World| {
        let word = world.random().word();
        world.reset_grid(math::UVec2::splat(16), |x, y| Grass(word.rotate_left(x + y) as u16))
    };
    let (mut table, crowd) = crowded(open_rules().system(churn));
    table.seat(table.joining());
    table.run(30.0);
    assert!(crowd.iter().all(|entity| table.guests[0].sim.world().contains(*entity)));
}

#[test]
fn in_input_sync_one_players_commands_cannot_swamp_the_others() {
    let hosting = hosting(Mode::Inputs).bandwidth(100_000);
    let mut table = Table::new(hosting, start(rules().command::<Name>(), 0));
    let mut random = Random::new(1);
    let rant = move |controls: &mut Controls<'_>| {
        controls
            .send(Name((0..10_000).map(|_| char::from(32 + random.word() as u8 % 90)).collect()))
    };
    table.seat(table.joining());
    table.seat(table.joining().feed(rant));
    table.run(20.0);
    assert!(table.guests[0].client.stats().confirmed_tick + 5 > table.server.simulation().tick());
    assert!(!table.guests[1].rejections().is_empty());
}

#[test]
fn a_client_lets_1024_commands_wait_and_64_of_them_run_in_a_tick() {
    let mut table = Table::new(hosting(Mode::State), start(rules(), 0));
    table.seat(table.joining());
    (0..1025).for_each(|count| table.guests[0].send(Act::Sign(0, count)));
    let in_each_frame = (0..120).map(|_| {
        let before = table.signatures().len();
        table.frame();
        table.signatures().len() - before
    });
    assert_eq!(in_each_frame.max(), Some(64));
    assert_eq!(table.signatures().len(), 1024);
    let why = "too many commands are waiting for the server: the limit is 1024, or 1024 KiB";
    assert_eq!(table.guests[0].rejections(), [why]);
}

#[test]
fn a_client_rejects_a_command_over_256_kib_and_one_that_would_make_over_a_mebibyte_wait() {
    let mut table = Table::new(hosting(Mode::State), start(rules().command::<Name>(), 0));
    table.seat(table.joining());
    // As it is sent, a command has under 100 bytes besides its own.
    let fits = (256 << 10) - 100;
    for bytes in [256 << 10, fits, fits, fits, fits, 400] {
        table.guests[0].send(Name("x".repeat(bytes)));
    }
    table.run(1.5);
    let rejections = table.guests[0].rejections();
    let [large, last] = rejections[..] else { panic!("{rejections:?}") };
    assert!(large.contains("at most 256 KiB") && last.contains("too many commands"));
    assert_eq!(table.guests[0].reason(), None);
}

#[test]
fn a_client_refuses_an_input_of_over_256_bytes() -> Result {
    let sim = Simulation::new("hall", TickRate::hz(20), Rules::new().input::<Name>())?;
    let mut table = Table::new(hosting(Mode::State), sim);
    table.seat(table.joining());
    let Guest { client, sim, .. } = &mut table.guests[0];
    let mut give = |bytes: usize| {
        // As it is sent, a name has 24 bytes before its text.
        sim.set_input(Seat(0), Name("x".repeat(bytes - 24)))?;
        client.advance(sim, 0.1)
    };
    give(256)?;
    assert_says(give(257), &["at most 256 bytes", "not 257"]);
    Ok(())
}

//! Nothing is lost in silence when a link, a round or a server ends.

use crate::table::*;

#[test]
fn a_rejection_that_was_lost_with_a_link_is_heard_once_on_the_next() {
    for mode in [Mode::State, Mode::Inputs] {
        let hosting = hosting(mode).timeout(1.0).validate_commands(|_, _| Err("no".into()));
        let mut table = Table::new(hosting, start(rules(), 0));
        table.seat(table.joining());
        table.guests[0].send(Act::Sign(0, 0));
        table.run(1.0);
        table.guests[0].send(Act::Sign(0, 1));
        table.frame_without_server();
        table.network.set_conditions(Conditions::partition());
        table.run(3.0);
        table.network.set_conditions(Conditions::new());
        table.run(2.0);
        assert_eq!(table.guests[0].rejections(), ["no", "no"]);
    }
}

#[test]
fn a_command_that_the_server_closes_before_is_rejected() {
    let mut table = Table::yard(Mode::State, 0.1);
    table.seat(table.joining());
    table.guests[0].send(Act::Sign(0, 0));
    table.finish(Mode::State);
    assert_eq!((table.signatures().len(), table.guests[0].rejections().len()), (0, 1));
}

#[test]
fn the_last_events_of_a_level_arrive() -> Result {
    for ticks in 1..=3 {
        let mut table = Table::new(hosting(Mode::State).send_every(3), start(rules(), 0));
        table.seat(table.joining());
        let heard = listen::<Fired>(&table.guests[0].sim);
        (1..ticks).try_for_each(|_| table.server.step().map(drop))?;
        table.edit().emit(Fired)?;
        table.server.step()?;
        table.server.switch(start(rules(), 0), true)?;
        table.run(1.0);
        assert_eq!(taken(&heard).len(), 1);
    }
    Ok(())
}

#[test]
fn a_panic_outside_the_tick_closes_the_server_with_a_checkpoint() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("match.save");
    let rules = rules().visible_if(|world, _, _| world.tick().number() < 70 || panic!("no avatar"));
    let mut table = Table::new(hosting(Mode::State).checkpoints(&path, 1000.0), start(rules, 20));
    table.seat(table.joining());
    assert_says((0..100).try_for_each(|_| table.server.step().map(drop)), &["no avatar"]);
    assert_eq!(tickwright_files::Save::read(&path).unwrap().snapshot().tick(), 70);
}

#[test]
fn a_desync_that_the_match_ends_before_healing_is_reported() {
    let machine = |is_faulty: bool| {
        rules().each(move |_: Entity, purse: &mut Purse, tick: Tick| {
            purse.0 += u64::from(is_faulty && tick.number() == 99);
        })
    };
    let mut table = Table::new(hosting(Mode::Inputs).stop_after(100), start(machine(false), 0));
    table.network.set_conditions(Conditions::new().delay(0.1));
    table.seat(Joining::new(machine(true)));
    table.until(|table| table.guests[0].reason().is_some());
    let Guest { client, news, .. } = &table.guests[0];
    let ticks = news.iter().filter_map(|news| match news {
        News::Desync(report) => Some(report.desync.tick),
        _ => None,
    });
    assert_eq!((client.stats().desyncs, ticks.collect()), (1, vec![99]));
}

#[test]
fn a_command_just_before_leaving_is_sent_and_is_not_lost_in_silence() -> Result {
    for mode in [Mode::State, Mode::Inputs] {
        for (conditions, runs) in [(Conditions::new(), 1), (Conditions::partition(), 0)] {
            let mut table = Table::yard(mode, 0.0);
            table.seat(table.joining());
            table.network.set_conditions(conditions);
            table.guests[0].send(Act::Sign(0, 0));
            let Guest { client, sim, .. } = &mut table.guests[0];
            client.leave(sim)?;
            table.run(1.0);
            assert_eq!((table.signatures().len(), table.guests[0].rejections().len()), (runs, 1));
        }
    }
    Ok(())
}

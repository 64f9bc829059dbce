//! Who has a seat, when things go wrong.

use std::time::{Duration, UNIX_EPOCH};

use crate::table::*;

#[test]
fn a_full_server_that_was_stopped_can_be_joined_again_though_it_waits_for_its_players() -> Result {
    let hosting = || hosting(Mode::State).seats(2).wait_for(2);
    let mut table = Table::new(hosting(), start(rules(), 0));
    table.invite(table.joining());
    table.seat(table.joining());
    table.server.close()?;
    let checkpoint = table.server.checkpoint();

    let mut table = Table::new(hosting().resume(&checkpoint), checkpoint.restore(rules())?);
    table.invite(table.joining());
    table.seat(table.joining());
    assert!([0, 1].iter().all(|seat| walker(table.world(), Seat(*seat)).is_some()));
    assert_eq!(table.world().seats().count(), 2);
    table.finish(Mode::State);
    Ok(())
}

#[test]
fn a_token_brings_a_new_client_back_to_its_seat_and_takes_no_other() -> Result {
    let tokens = Tokens::new(&[1; 16])?;
    let token = tokens.issue("Ada", UNIX_EPOCH + Duration::from_secs(1 << 33));
    let hosting = hosting(Mode::State).timeout(1.0).require_token(tokens);
    let mut table = Table::new(hosting, start(rules(), 0));
    for count in 0..3 {
        let guest = table.seat(table.joining().token(&token));
        assert_eq!(table.guests[guest].seat(), Seat(0));
        table.guests[guest].send(Act::Sign(0, count));
        table.run(1.0);
        table.network.set_conditions_of(table.guests[guest].peer, Conditions::partition());
        table.run(2.0);
    }
    assert_eq!((table.signatures().len(), table.world().seats().count()), (3, 1));
    Ok(())
}

#[test]
fn a_player_whose_joining_is_rewound_joins_again() -> Result {
    let sim = Setup::new(TickRate::hz(20), rules()).history(200).build("yard")?;
    let mut table = Table::new(hosting(Mode::Inputs), sim);
    table.seat(table.joining());
    table.server.simulation_mut().rewind_to(0)?;
    table.run(1.0);
    assert!(walker(table.world(), Seat(0)).is_some());
    table.finish(Mode::Inputs);
    Ok(())
}

#[test]
fn a_seat_from_a_save_or_a_rewind_is_emptied_if_nobody_comes_for_it() -> Result {
    let seated = || -> Result<Simulation> {
        let mut sim = Setup::new(TickRate::hz(20), rules()).history(200).build("yard")?;
        (0..3).try_for_each(|seat| sim.join(Seat(seat), Name("absent".into())))?;
        sim.run_ticks(1).map(|_| sim)
    };
    for mode in [Mode::State, Mode::Inputs] {
        let hosting = hosting(mode).grace(4.0).bots(|_| vec![(Seat(2), wanderer(1))]);
        let mut table = Table::new(hosting, seated()?);
        table.seat(table.joining());
        let watch = |table: &mut Table| {
            table.run(0.5);
            assert_eq!(table.world().seats().count(), 3);
            table.run(4.0);
            assert_eq!(Vec::from_iter(table.world().seats()), [Seat(0), Seat(2)]);
        };
        watch(&mut table);
        table.server.simulation_mut().rewind_to(1)?;
        watch(&mut table);
        table.server.switch(seated()?, false)?;
        watch(&mut table);
    }
    Ok(())
}

#[test]
fn a_player_whose_joining_fails_is_refused_and_never_leaves() {
    #[derive(State, Clone)]
    struct Strict;
    impl Phase for Strict {
        fn command(&mut self, world: &mut World, command: &Command) -> Result<Next> {
            if command.left().is_some() {
                world.spawn(Walker)?;
            }
            if command.joined() == Some(Seat(1)) { Err("no room".into()) } else { Ok(Next::stay()) }
        }
    }
    let rules = Rules::new().component::<Walker>().first_phase(Strict);
    let sim = Simulation::new("strict", TickRate::hz(20), rules).unwrap();
    let mut table = Table::new(hosting(Mode::State), sim);
    table.invite(table.joining().seats(2));
    table.run(2.0);
    assert_eq!(table.guests[0].reason(), Some(Reason::Refused));
    assert_eq!((table.world().seats().count(), table.world().entity_count()), (0, 0));
}

#[test]
fn a_player_whose_commands_keep_failing_costs_a_bounded_number_of_ticks_run_again() {
    let mut table = Table::yard(Mode::State, 0.0);
    table.seat(table.joining());
    (0..1000).for_each(|_| table.guests[0].send(Act::Panic));
    table.run(3.0);
    assert_eq!(table.guests[0].reason(), Some(Reason::Limit));
    assert_eq!(table.server.remote().stats().rejected, 17);
    assert_eq!(table.world().seats().count(), 0);
    assert!(table.guests[0].rejections().iter().all(|why| !why.contains("a bad command")));
}

#[test]
fn two_of_a_players_commands_may_fail_in_each_second_and_no_more() {
    for (gap, reason) in [(0.5, None), (0.45, Some(Reason::Limit))] {
        let mut table = Table::new(hosting(Mode::State), start(rules(), 0));
        table.seat(table.joining());
        // These leave one of those that may fail at once.
        (0..15).for_each(|_| table.guests[0].send(Act::Panic));
        for _ in 0..30 {
            table.run(gap);
            table.guests[0].sim.send(Seat(0), Act::Panic).unwrap();
        }
        table.run(1.0);
        assert_eq!(table.guests[0].reason(), reason);
    }
}

#[test]
fn in_fair_mode_a_player_who_stalls_again_and_again_is_dropped() {
    let mut table = Table::new(hosting(Mode::Fair).timeout(3.0).grace(1.0), start(rules(), 0));
    table.seat(table.joining());
    for _ in 0..12 {
        (0..50).for_each(|_| _ = table.server.step().unwrap());
        table.run(0.2);
    }
    table.run(2.0);
    assert!(table.server.remote().stats().players.is_empty());
    assert!(table.guests[0].client.farewell().unwrap().detail.contains("kept the others waiting"));
}

//! What a network driver or a plugin of one's own is made from.

use tickwright_core::netcode::{Audience, Culprit, Packed, PackedEvent};
use tickwright_core::*;

#[derive(State, Clone, Debug, PartialEq)]
struct Add(i32);
#[derive(State, Clone, Debug, PartialEq)]
struct Total(i32);
#[derive(State, Clone, Debug, PartialEq)]
struct Added(i32);

fn add(commands: Commands<Add>, mut total: ResMut<Total>, mut deferred: Deferred) -> Result {
    for (_, Add(amount)) in commands.iter() {
        total.0 = total.0.checked_add(amount).ok_or("too much")?;
        deferred.emit(Added(amount));
    }
    Ok(())
}

fn rules() -> Rules {
    Rules::new().resource(Total(1)).system(add).event::<Added>().input::<Buttons>()
}

fn simulation() -> Result<Simulation> {
    Simulation::new("sums", TickRate::hz(20), rules())
}

#[test]
fn taking_what_is_pending_undoes_the_edits_and_gives_a_journal_that_makes_them_again() -> Result {
    let mut sim = simulation()?;
    let untouched = sim.hash();
    sim.world_mut().resource_mut::<Total>()?.0 = 10;
    sim.send(Seat(0), Add(2))?;
    sim.set_input(Seat(0), Buttons::default())?;

    let journal = sim.pending().take()?;
    assert_eq!(sim.hash(), untouched);
    assert!(sim.pending().take()?.is_empty());
    assert_eq!(journal.inputs().len(), 1);

    sim.run_journal(&journal)?;
    assert_eq!(sim.world().resource::<Total>()?.0, 12);
    Ok(())
}

#[test]
fn a_journal_that_fails_is_forgotten_and_halts_nothing() -> Result {
    let mut sim = simulation()?;
    let mut journal = Journal::default();
    journal.send(Seat(0), Add(i32::MAX));
    assert!(sim.run_journal(&journal).is_err());
    assert!(sim.tick() == 0 && sim.failure().is_none());

    sim.run_journal(&Journal::default())?;
    assert!(sim.journal(0).is_some_and(Journal::is_empty));
    Ok(())
}

#[test]
fn a_journals_inputs_are_in_order_of_seat_however_they_are_given() {
    let input = Packed::new(&Buttons::default());
    let journal = Journal::new(Vec::new(), vec![(Seat(2), input.clone()), (Seat(0), input)]);
    assert!(journal.inputs().iter().map(|(seat, _)| seat.0).eq([0, 2]));
}

#[test]
fn empty_journals_take_no_more_steps_than_are_allowed() -> Result {
    let mut sim = simulation()?;
    assert_eq!(sim.run_empty_journals(5, 5)?, 5);
    assert!(sim.run_empty_journals(5, 4).is_err());
    assert_eq!(sim.tick(), 9);
    Ok(())
}

#[test]
fn a_tick_goes_on_without_the_command_that_failed_it() -> Result {
    let mut sim = simulation()?;
    for amount in [1, i32::MAX, 2] {
        sim.send(Seat(0), Add(amount))?;
    }
    assert!(sim.run_ticks(1).is_err());
    let blame = sim.resume_without_culprit()?.ok_or("there is a culprit")?;
    assert!(matches!(blame.culprit, Culprit::Command(1)));
    assert!(sim.pending().remove_command(2).is_none());

    sim.run_ticks(1)?;
    assert_eq!(sim.world().resource::<Total>()?.0, 4);
    Ok(())
}

#[test]
fn a_player_may_send_only_what_the_rules_take_from_a_player() -> Result {
    let sim = simulation()?;
    let world = sim.world();
    let mut journal = Journal::default();
    journal.send(Seat(0), Add(1));
    journal.send(Seat(0), Total(1));
    assert!(journal.commands()[0].check_from_player(world).is_ok());
    assert!(journal.commands()[1].check_from_player(world).is_err());
    assert!(Command::to_leave(Seat(0)).check_from_player(world).is_err());
    assert!(Packed::new(&Buttons::default()).check_as_input(world).is_ok());
    assert!(Packed::new(&Add(1)).check_as_input(world).is_err());
    Ok(())
}

#[test]
fn one_simulations_events_can_be_sent_as_bytes_and_heard_on_anothers_bus() -> Result {
    let (mut server, client) = (simulation()?, simulation()?);
    let (sender, heard) = std::sync::mpsc::channel();
    client.bus().subscribe(move |event: &Event<Added>| _ = sender.send(event.0));
    server.take_events();
    server.send(Seat(0), Add(7))?;
    server.run_ticks(1)?;

    for event in Vec::<PackedEvent>::from_bytes(&server.take_events().to_bytes())? {
        event.check(client.world())?;
        client.publish_event(&event, Audience::All);
    }
    client.bus().drain()?;
    assert!(heard.try_iter().eq([7]));
    Ok(())
}

#[test]
fn plugin_data_is_not_in_the_identity_and_does_not_reach_earlier_clones() {
    let plain = rules();
    let marked = plain.clone().with_plugin_data(|count: &mut u8| *count += 1);
    assert_eq!((*plain.plugin_data::<u8>(), *marked.plugin_data::<u8>()), (0, 1));
    assert_eq!(plain.identity(), marked.identity());
    assert_ne!(plain.identity(), marked.component::<Added>().identity());
}

fn too_much() -> Journal {
    let mut journal = Journal::default();
    journal.send(Seat(0), Add(i32::MAX));
    journal
}

#[test]
fn no_journal_runs_on_a_simulation_that_has_halted() -> Result {
    let mut torn = Setup::new(TickRate::hz(20), rules()).history(0).build("sums")?;
    assert!(
        torn.run_journal(&too_much()).is_err_and(|error| error.to_string().contains("too much"))
    );
    let mut halted = simulation()?;
    halted.submit(&too_much())?;
    assert!(halted.run_ticks(1).is_err());
    for mut sim in [torn, halted] {
        let outcomes =
            [sim.run_journal(&Journal::default()), sim.run_empty_journals(1, 1).map(drop)];
        assert_eq!(
            outcomes.map(|outcome| outcome.err().map(|error| error.kind())),
            [Some(ErrorKind::Halted); 2]
        );
    }
    Ok(())
}

#[test]
fn what_is_taken_or_forgotten_does_not_come_back_with_a_rerun() -> Result {
    let mut sim = simulation()?;
    sim.run_ticks(2)?;
    let untouched = sim.hash();
    for fails in [false, true] {
        if fails {
            assert!(sim.run_journal(&too_much()).is_err());
        } else {
            sim.world_mut().resource_mut::<Total>()?.0 = 10;
            sim.pending().take()?;
        }
        sim.rewind_to(0)?;
        sim.rerun_to(2)?;
        assert!(sim.hash() == untouched && sim.pending().take()?.is_empty());
    }
    Ok(())
}

#[test]
fn taking_leaves_out_the_buss_events_and_loses_nothing_when_it_is_refused() -> Result {
    let listening = rules().on(|_: &mut World, _: &Event<Added>| {});
    let mut sim = Setup::new(TickRate::hz(20), listening).history(0).build("sums")?;
    sim.bus().emit(Added(1));
    sim.bus().drain()?;
    sim.send(Seat(0), Add(2))?;
    assert_eq!(sim.pending().take()?.commands().len(), 1);

    sim.send(Seat(0), Add(2))?;
    sim.world_mut().resource_mut::<Total>()?.0 = 10;
    assert!(sim.pending().take().is_err());
    sim.run_ticks(1)?;
    assert_eq!(sim.world().resource::<Total>()?.0, 12);
    Ok(())
}

#[test]
fn a_peers_journal_is_refused_for_an_edit_anothers_seat_or_a_foreign_type() -> Result {
    let mut sim = simulation()?;
    let check = |journal: &Journal| journal.check_from_player(simulation()?.world(), &[Seat(0)]);
    let input = |seat, input| Journal::new(Vec::new(), vec![(Seat(seat), input)]);
    check(&too_much())?;
    check(&input(0, Packed::new(&Buttons::default())))?;

    sim.world_mut().resource_mut::<Total>()?.0 = 10;
    let edit = sim.pending().take()?;
    let mut anothers = Journal::default();
    anothers.send(Seat(1), Add(1));
    for bad in
        [edit, anothers, input(1, Packed::new(&Buttons::default())), input(0, Packed::new(&Add(1)))]
    {
        assert!(check(&bad).is_err(), "{bad:?}");
    }
    Ok(())
}

#[test]
fn a_culprit_that_has_been_corrected_away_is_not_blamed_on_another() -> Result {
    #[derive(State, Clone)]
    struct Strict;
    impl Phase for Strict {
        fn command(&mut self, _: &mut World, command: &Command) -> Result<Next> {
            if command.get() == Some(Add(0)) {
                Err("nothing to add".into())
            } else {
                Ok(Next::stay())
            }
        }
    }
    for innocents in [0, 1] {
        let mut sim = Simulation::new("sums", TickRate::hz(20), rules().first_phase(Strict))?;
        sim.send(Seat(0), Add(0))?;
        for _ in 0..innocents {
            sim.send(Seat(1), Add(1))?;
        }
        assert!(sim.run_ticks(1).is_err());
        let journal = sim.undone_journal(0).ok_or("the tick has failed")?;
        journal.retain_commands(|command| command.seat() != Some(Seat(0)));
        assert!(sim.resume_without_culprit()?.is_none());
        sim.resume()?;
        sim.run_ticks(1)?;
        assert_eq!(sim.world().resource::<Total>()?.0, 1 + innocents);
    }
    Ok(())
}

#[test]
fn a_partial_prediction_gives_no_handle_out_twice_and_takes_no_foreign_input() -> Result {
    let mut sim = simulation()?;
    assert!(sim.begin_partial_prediction(0, &vec![(Seat(0), Packed::new(&Add(1)))]).is_err());
    assert!(!sim.world().is_partial());
    sim.begin_partial_prediction(0, &Vec::new())?;
    sim.spawn(())?;
    assert!(sim.begin_partial_prediction(1, &Vec::new()).is_err());
    sim.rewind_to(0)?;
    sim.begin_partial_prediction(1, &Vec::new())
}

#[test]
fn a_step_fraction_is_held_within_a_tick() -> Result {
    let mut sim = simulation()?;
    for fraction in [-1.0, 5.0, f64::NAN] {
        sim.set_step_fraction(fraction);
        assert!((0.0..1.0).contains(&sim.step_fraction()), "{fraction}");
    }
    Ok(())
}

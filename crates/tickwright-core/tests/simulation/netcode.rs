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

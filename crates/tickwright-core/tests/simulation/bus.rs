//! Subscribers outside, and buses that simulations share.

use crate::fixture::*;

fn listening() -> Rules {
    rules().on(|world: &mut World, ping: &Event<Ping>| note(world, ping.0))
}

fn on(outer: &Bus, name: &str, rules: Rules) -> Simulation {
    setup(rules).outer_bus(outer.clone()).build(name).unwrap()
}

#[test]
fn subscribers_hear_one_type_or_everything_until_they_unsubscribe() -> Result {
    let (mut sim, names) = (build(rules()), Heard::new());
    let (pings, own) = (confirmed_pings(sim.bus()), names.clone());
    let all = sim.bus().subscribe_all(move |event| own.push(event.name()));
    sim.world_mut().emit(Pong(1))?;
    sim.world_mut().emit(Ping(2))?;
    sim.run_ticks(1)?;
    assert!(sim.bus().unsubscribe(&all) && !sim.bus().unsubscribe(&all));
    sim.world_mut().emit(Ping(3))?;
    sim.run_ticks(1)?;
    assert_eq!(names.take(), ["Pong", "Ping"]);
    assert_eq!(pings.take(), [2, 3]);
    Ok(())
}

#[test]
fn attaching_moves_subscribers_and_undelivered_events_to_the_outer_bus() -> Result {
    let outer = Bus::new();
    let mut sim = on(&outer, "a", rules());
    let (inside, outside) = (confirmed_pings(sim.bus()), confirmed_pings(&outer));
    sim.bus().emit(Ping(1));
    assert!(!sim.is_attached());
    sim.attach()?;
    sim.attach()?;
    assert!(sim.is_attached());
    outer.emit(Ping(2));
    outer.drain()?;
    assert_eq!((inside.take(), outside.take()), (vec![1, 2], vec![1, 2]));
    Ok(())
}

#[test]
fn detaching_takes_back_its_own_undrained_events_and_no_others() -> Result {
    let outer = Bus::new();
    let mut sim = on(&outer, "a", rules());
    sim.attach()?;
    let (inside, outside) = (confirmed_pings(sim.bus()), confirmed_pings(&outer));
    sim.bus().emit(Ping(1));
    outer.emit(Ping(2));
    sim.detach();
    outer.drain()?;
    sim.bus().drain()?;
    assert_eq!((sim.is_attached(), inside.take(), outside.take()), (false, vec![1], vec![2]));
    Ok(())
}

#[test]
fn without_an_outer_bus_attaching_and_detaching_do_nothing() -> Result {
    let mut sim = build(rules());
    let heard = confirmed_pings(sim.bus());
    sim.bus().emit(Ping(1));
    sim.attach()?;
    assert!(!sim.is_attached());
    sim.detach();
    sim.bus().drain()?;
    assert_eq!(heard.take(), [1]);
    Ok(())
}

#[test]
fn a_name_is_taken_for_as_long_as_its_simulation_is_attached() -> Result {
    let outer = Bus::new();
    let (mut first, mut second) = (on(&outer, "a", rules()), on(&outer, "a", rules()));
    first.attach()?;
    assert_eq!((refusal(second.attach()), second.is_attached()), (ErrorKind::Argument, false));
    drop(first);
    second.attach()
}

#[test]
fn an_outside_event_enters_as_a_command_that_a_rerun_holds() -> Result {
    let outer = Bus::new();
    let (mut near, mut far) = (on(&outer, "near", listening()), on(&outer, "far", listening()));
    near.attach()?;
    far.attach()?;
    let heard = confirmed_pings(&outer);
    far.world_mut().emit(Ping(4))?;
    far.run_ticks(2)?;
    near.run_ticks(2)?;
    assert_eq!(near.journal(0).unwrap().commands().len(), 1);
    near.rewind_to(0)?;
    near.rerun_to(2)?;
    assert_eq!((notes(&near), notes(&far)), (vec!["4".into()], vec!["4".into()]));
    assert_eq!(heard.take(), [4]);
    Ok(())
}

#[test]
fn a_delivered_event_is_pending_in_order_of_arrival_and_in_a_snapshot() -> Result {
    let mut sim = build(listening());
    sim.bus().emit(Ping(1));
    sim.bus().drain()?;
    let mut twin = setup(listening()).restore(&sim.snapshot())?;
    for sim in [&mut sim, &mut twin] {
        sim.send(None, Order(2))?;
        sim.run_ticks(1)?;
        assert_eq!(notes(sim), ["1"]);
        assert_eq!(sim.journal(0).unwrap().commands()[1].get(), Some(Order(2)));
    }
    Ok(())
}

#[test]
fn an_unreadable_namesake_of_an_event_does_not_enter() -> Result {
    #[derive(State, Clone)]
    #[state(name = "Ping")]
    struct Impostor;
    let mut sim = build(listening());
    sim.bus().emit(Impostor);
    sim.run_ticks(2)?;
    sim.rewind_to(0)?;
    sim.rerun_to(2)?;
    assert!(sim.journal(1).unwrap().is_empty());
    Ok(())
}

#[test]
fn subscribers_that_never_stop_emitting_are_an_error_that_names_the_events() {
    let bus = Bus::new();
    let own = bus.clone();
    bus.subscribe(move |_: &Event<Ping>| {
        own.emit(Pong(0));
        own.emit(Ping(0));
    });
    bus.emit(Ping(0));
    assert!(bus.drain().unwrap_err().message().contains("`Ping`, `Pong`"));
    assert_eq!(refusal(bus.drain()), ErrorKind::Limit);
}

#[test]
fn an_event_put_on_the_bus_is_heard_in_the_next_tick() -> Result {
    let mut sim = build(listening());
    sim.bus().emit(Ping(1));
    sim.run_ticks(1)?;
    assert_eq!(notes(&sim), ["1"]);
    Ok(())
}

#[test]
fn an_event_for_one_simulations_entity_does_not_reach_anothers() -> Result {
    let outer = Bus::new();
    let mut both = ["a", "b"].map(|name| on(&outer, name, listening()));
    both.iter_mut().try_for_each(Simulation::attach)?;
    both[0].bus().emit(Event::new(Ping(1)).to(Entity::from_number(0)));
    both[0].bus().emit(Ping(2));
    both.iter_mut().try_for_each(|sim| sim.run_ticks(1).map(drop))?;
    assert_eq!(both.each_ref().map(notes), [vec!["1", "2"], vec!["2"]]);
    Ok(())
}

#[test]
fn a_subscriber_to_all_predicted_events_hears_cancellations() -> Result {
    let (mut sim, heard) = (build(rules().system(echo)), Heard::new());
    let own = heard.clone();
    sim.bus().subscribe_all_predicted(move |event, news| own.push((event.name(), news)));
    sim.send(None, Order(1))?;
    sim.run_ticks(1)?;
    sim.rewind_to(0)?;
    sim.run_ticks(1)?;
    assert_eq!(
        heard.take(),
        [Prediction::Happened, Prediction::Cancelled].map(|news| ("Ping".into(), news))
    );
    Ok(())
}

#[test]
fn a_subscriber_that_panics_keeps_no_event_from_the_others() -> Result {
    let outer = Bus::new();
    let mut sim = on(&outer, "one", listening());
    let mut other = on(&outer, "other", listening());
    sim.attach()?;
    other.attach()?;
    outer.subscribe(|ping: &Event<Ping>| assert_ne!(ping.0, 1, "the speaker is broken"));
    let heard = [&outer, sim.bus(), other.bus()].map(confirmed_pings);

    sim.world_mut().emit(Ping(1))?;
    sim.world_mut().emit(Ping(2))?;
    let error = sim.run_ticks(1).unwrap_err();
    assert_eq!((error.kind(), sim.tick()), (ErrorKind::Handlers, 1));
    assert!(error.to_string().contains("the speaker is broken"), "{error}");
    heard.iter().for_each(|heard| assert_eq!(heard.take(), [1, 2]));

    other.run_ticks(1)?;
    assert_eq!(notes(&other), ["1", "2"]);
    sim.world_mut().emit(Ping(3))?;
    sim.run_ticks(1)?;
    heard.iter().for_each(|heard| assert_eq!(heard.take(), [3]));
    Ok(())
}

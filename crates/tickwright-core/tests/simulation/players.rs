//! Seats, inputs and what feeds them.

use crate::fixture::*;

fn input<I: State>(sim: &Simulation, seat: u16) -> Option<(I, bool)> {
    let input = sim.world().inputs::<I>().unwrap().get(Seat(seat))?;
    Some((input.value.clone(), input.is_real))
}

#[test]
fn settings_and_seats_are_typed_and_a_snapshot_keeps_them() -> Result {
    let setup = setup(rules().join_data::<Pong>()).settings(Ping(3));
    let mut sim = setup.clone().build("test")?;
    [4, 1, 2].into_iter().try_for_each(|seat| sim.join(Seat(seat), Pong(seat.into())))?;
    sim.leave(Seat(2));
    assert_eq!(refusal(sim.join(Seat(0), Count(0))), ErrorKind::Unregistered);
    sim.run_ticks(1)?;
    let twin = setup.restore(&sim.snapshot())?;
    assert!(twin.world().seats().eq([Seat(1), Seat(4)]));
    assert_eq!(twin.world().join_data(Seat(4)), Some(Pong(4)));
    assert_eq!(twin.world().resource::<Ping>()?, &Ping(3));
    Ok(())
}

#[test]
fn settings_fill_in_for_a_snapshot_that_has_none_and_for_no_other() -> Result {
    let later = setup(rules()).settings(Ping(3));
    let mut restored = later.restore(&build(rules()).snapshot())?;
    assert_eq!(restored.world().resource::<Ping>()?, &Ping(3));
    let again = setup(rules()).settings(Ping(4)).restore(&restored.snapshot())?;
    assert_eq!(again.world().resource::<Ping>()?, &Ping(3));
    Ok(())
}

#[test]
fn a_tick_that_failed_is_fed_again_only_if_a_rewind_has_dropped_what_it_was_fed() -> Result {
    let jam = |count: Res<Count>| if count.0 == 0 { Err("jammed".into()) } else { Result::Ok(()) };
    let ways_on: [(fn(&mut Simulation) -> Result, _); 2] =
        [(Simulation::resume, 1), (|sim| sim.rewind_to(0), 2)];
    for (go_on, last_order) in ways_on {
        let (mut sim, mut local) = (build(rules().command::<Order>().system(jam)), Local::new());
        let mut orders = (1..).map(Order);
        local.assign(Seat(0), move |controls: &mut Controls| controls.send(orders.next().unwrap()));
        local.run_ticks(&mut sim, 1).unwrap_err();
        go_on(&mut sim)?;
        sim.world_mut().insert_resource(Count(1))?;
        local.run_ticks(&mut sim, 1)?;
        let commands = sim.journal(0).unwrap().commands().iter();
        assert!(commands.map(|own| own.get::<Order>().unwrap().0).eq([last_order]));
    }
    Ok(())
}

#[test]
fn a_newcomer_does_not_take_over_the_input_of_the_player_before() -> Result {
    let mut sim = build(rules().input::<Pong>().join_data::<Count>());
    sim.join(Seat(0), Count(0))?;
    sim.set_input(Seat(0), Pong(1))?;
    sim.run_ticks(1)?;
    sim.join(Seat(0), Count(1))?;
    sim.run_ticks(1)?;
    assert_eq!(input::<Pong>(&sim, 0), None);
    Ok(())
}

#[test]
fn one_seats_late_command_leaves_the_events_of_another_alone() -> Result {
    fn answer(orders: Commands<Order>, mut deferred: Deferred) {
        orders.iter().for_each(|(seat, order)| deferred.by_seat(seat).emit(Ping(order.0)));
    }
    let mut sim = build(rules().system(answer).event::<Ping>());
    let heard = predicted_pings(sim.bus());
    sim.send(Seat(1), Order(1))?;
    sim.run_ticks(1)?;
    sim.rewind_to(0)?;
    (0..2).try_for_each(|seat| sim.send(Seat(seat), Order(seat.into())))?;
    sim.run_ticks(1)?;
    assert_eq!(heard.take(), [(1, Prediction::Happened), (0, Prediction::Happened)]);
    Ok(())
}

#[test]
fn one_machine_feeds_several_seats_which_can_be_reassigned() -> Result {
    let (mut sim, mut local) = (build(rules().input::<Pong>()), Local::new());
    let bot = |n| move |controls: &mut Controls| controls.set_input(Pong(n));
    local.assign(Seat(0), bot(1));
    local.assign(Seat(1), bot(2));
    assert_eq!(local.advance(&mut sim, 0.1)?, 2);
    assert!(local.assign(Seat(0), bot(3)).is_some() && local.release(Seat(1)).is_some());
    local.run_ticks(&mut sim, 1)?;
    assert_eq!([input(&sim, 0), input(&sim, 1)], [Some((Pong(3), true)), Some((Pong(2), false))]);
    Ok(())
}

#[test]
fn the_game_can_replace_the_rule_that_predicts() -> Result {
    let mut sim = build(rules().predict_input(|last: &Pong| Pong(last.0 / 2)));
    sim.set_input(Seat(0), Pong(8))?;
    sim.run_ticks(3)?;
    assert_eq!(input(&sim, 0), Some((Pong(2), false)));
    Ok(())
}

#[test]
fn a_stand_in_keeps_what_is_down_without_the_edges() -> Result {
    #[derive(State, Clone)]
    struct Pad(Option<Buttons>);
    let (mut sim, mut buttons) = (build(rules().input::<Pad>()), Buttons::default());
    buttons.press(3);
    sim.set_input(Seat(0), Pad(Some(buttons.take())))?;
    for is_first in [true, false] {
        sim.run_ticks(1)?;
        let seen = input::<Pad>(&sim, 0).unwrap().0.0.unwrap();
        assert_eq!((seen.is_down(3), seen.pressed(3)), (true, is_first));
    }
    Ok(())
}

#[test]
fn a_tap_is_not_lost_when_input_is_set_more_often_than_ticks_run() -> Result {
    #[derive(State, Clone)]
    struct Pad(u8, [Buttons; 2]);
    let (mut sim, mut buttons) = (build(rules().input::<Pad>()), Buttons::default());
    for frame in 0..3 {
        match frame {
            0 => buttons.press(3),
            _ => buttons.release(3),
        }
        sim.set_input(Seat(0), Pad(frame, [Buttons::default(), buttons.take()]))?;
    }
    sim.run_ticks(1)?;
    let (Pad(frame, [untouched, tapped]), _) = input::<Pad>(&sim, 0).unwrap();
    assert_eq!((frame, untouched), (2, Buttons::default()));
    assert!(tapped.pressed(3) && tapped.released(3) && !tapped.is_down(3));

    sim.set_input(Seat(0), Pad(3, [Buttons::default(), buttons.take()]))?;
    sim.run_ticks(1)?;
    assert_eq!(input::<Pad>(&sim, 0).unwrap().0.1, [Buttons::default(); 2]);
    Ok(())
}

#[test]
fn a_player_who_leaves_takes_their_input_even_one_for_that_tick() -> Result {
    let mut sim = build(rules().input::<Pong>().join_data::<Count>());
    for seat in [Seat(0), Seat(1)] {
        sim.join(seat, Count(0))?;
        sim.set_input(seat, Pong(1))?;
        sim.leave(seat);
    }
    sim.join(Seat(1), Count(1))?;
    sim.run_ticks(2)?;
    assert_eq!([input(&sim, 0), input(&sim, 1)], [None, Some((Pong(1), false))]);
    Ok(())
}

#[test]
fn a_game_has_one_input_type() {
    let rules = rules().input::<Ping>().input::<Pong>();
    assert_eq!(refusal(setup(rules).build("test")), ErrorKind::Rules);
}

#[test]
fn what_could_not_be_read_back_is_refused_when_it_is_sent() {
    #[derive(State, Clone)]
    struct Chain(Option<Box<Chain>>);
    let mut sim = build(rules().command::<Chain>().join_data::<Chain>().input::<Chain>());
    let deepest = (1..128).fold(Chain(None), |chain, _| Chain(Some(Box::new(chain))));
    sim.send(None, deepest.clone()).unwrap();
    let deep = Chain(Some(Box::new(deepest)));
    assert_eq!(refusal(sim.send(None, deep.clone())), ErrorKind::Limit);
    assert_eq!(refusal(sim.join(Seat(0), deep.clone())), ErrorKind::Limit);
    assert_eq!(refusal(sim.set_input(Seat(0), deep)), ErrorKind::Limit);
}

#[test]
fn a_button_past_the_64th_is_never_down() {
    let mut buttons = Buttons::default();
    buttons.press(64);
    assert!(!buttons.is_down(64) && !buttons.pressed(64) && !buttons.is_down(0));
    buttons.press(63);
    assert!(buttons.is_down(63));
}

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
fn one_machine_feeds_several_seats_which_can_be_reassigned() -> Result {
    let (mut sim, mut local) = (build(rules().input::<Pong>()), Local::new());
    let bot = |n| Box::new(move |controls: &mut Controls| controls.set_input(Pong(n)));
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

//! Mistakes that other engines have made.

use std::sync::{Arc, Mutex};

use crate::fixture::*;

#[test]
fn rewinding_two_rerunning_and_rewinding_six_gives_a_straight_runs_hash() -> Result {
    let (mut sim, mut straight) = (build(churning()), build(churning()));
    sim.run_ticks(20)?;
    sim.rewind_to(18)?;
    sim.rerun_to(20)?;
    sim.rewind_to(14)?;
    straight.run_ticks(14)?;
    assert_eq!(sim.hash(), straight.hash());
    Ok(())
}

#[test]
fn a_sound_rerun_five_times_then_dropped_is_delivered_once_and_cancelled_once() -> Result {
    let mut sim = build(rules().system(echo));
    sim.confirm(Confirm::Before(0))?;
    let (predicted, confirmed) = (predicted_pings(sim.bus()), confirmed_pings(sim.bus()));
    sim.send(None, Order(1))?;
    sim.run_ticks(1)?;
    for _ in 0..5 {
        sim.rewind_to(0)?;
        sim.rerun_to(1)?;
    }
    assert_eq!(predicted.take(), [(1, Prediction::Happened)]);
    sim.rewind_to(0)?;
    sim.undone_journal(0).unwrap().clear();
    sim.rerun_to(1)?;
    sim.confirm(Confirm::Before(1))?;
    assert_eq!((predicted.take(), confirmed.take()), (vec![(1, Prediction::Cancelled)], vec![]));
    Ok(())
}

#[test]
fn a_frame_three_hours_long_runs_five_ticks() -> Result {
    let mut sim = build(churning());
    assert_eq!([sim.advance(3.0 * 3600.0)?, sim.advance(0.0)?, sim.tick()], [5, 0, 5]);
    Ok(())
}

#[test]
fn a_tap_is_one_press_and_one_release_in_a_frame_with_no_tick_or_with_two() -> Result {
    let mut sim = build(rules().system(|inputs: Inputs<Buttons>, mut notes: ResMut<Notes>| {
        notes
            .0
            .extend(inputs.iter().map(|keys| format!("{} {}", keys.pressed(0), keys.released(0))));
    }));
    let (device, mut local) = (Arc::new(Mutex::new(Buttons::default())), Local::new());
    let own = device.clone();
    local.assign(Seat(0), move |c: &mut Controls| c.set_input(own.lock().unwrap().take()));
    for frames in [&[0.01, 0.04][..], &[0.1]] {
        device.lock().unwrap().press(0);
        device.lock().unwrap().release(0);
        frames.iter().try_for_each(|seconds| local.advance(&mut sim, *seconds).map(drop))?;
    }
    assert_eq!(notes(&sim), ["true true", "true true", "false false"]);
    Ok(())
}

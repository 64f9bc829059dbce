//! Where a replay and its playing part, and where two recordings do.

use tickwright_core::*;
use tickwright_files::{Desync, Recording, Replay};

use crate::{assert_says, zoo};

/// Rules that have one fingerprint, but on a faulty machine move the yak in tick 33.
fn rules(is_faulty: bool) -> Rules {
    zoo::rules().system(move |mut places: Query<&mut zoo::Place>, tick: Tick| {
        if is_faulty && tick.number() == 33 {
            places.get_mut(Entity::from_number(0)).unwrap().0.x += 0.5;
        }
    })
}

fn record(is_faulty: bool, with_changes: bool, ticks: std::ops::Range<u64>) -> Replay {
    let mut sim = zoo::setup(rules(is_faulty)).build("zoo").unwrap();
    zoo::play(&mut sim, ticks.start);
    let recording = Recording::new().keyframe_interval(25).with_changes(with_changes);
    Replay::from_bytes(zoo::record(recording, &mut sim, ticks.end - ticks.start)).unwrap()
}

#[track_caller]
fn assert_names_the_yak(desync: &Desync, at: u64) {
    let (tick, diff) = desync.fields.as_ref().expect("there are fields");
    let [only] = &diff.iter().collect::<Vec<_>>()[..] else { panic!("{desync}") };
    assert_eq!(
        (desync.tick, *tick, only.entity, only.field()),
        (33, at, Some(Entity::from_number(0)), "Place.x".into())
    );
    assert!(!desync.has_other_input && !desync.is_from_the_start);
}

#[test]
fn a_failed_verification_names_the_first_bad_tick_and_the_fields() -> Result {
    // At the next keyframe, at the last one, or with changes at once.
    for (with_changes, end, at) in
        [(false, 80, 50), (false, 40, 40), (false, 34, 34), (true, 80, 34)]
    {
        let (mut playback, mut sim) = record(false, with_changes, 0..end).play(rules(true))?;
        for _ in 0..2 {
            let error = playback.run_ticks(&mut sim, u64::MAX).unwrap_err();
            assert_eq!((error.kind(), sim.tick()), (ErrorKind::Desync, 34));
            assert_says::<()>(
                Err(error),
                &["first bad tick is 33", "zoo-0 (Animal), component `Place.x`"],
            );
        }
        assert_names_the_yak(playback.desync().unwrap(), at);
        playback.seek(&mut sim, 0, 30)?;
        assert!(playback.desync().is_none());
    }
    Ok(())
}

#[test]
fn a_tick_that_fails_only_in_playing_is_the_first_bad_one() -> Result {
    let rules = |fails: bool| {
        zoo::rules().system(move |tick: Tick| {
            if fails && tick.number() == 4 { Err(Error::from("oh")) } else { Ok(()) }
        })
    };
    let bytes = zoo::record(Recording::new(), &mut zoo::setup(rules(false)).build("zoo")?, 9);
    let (mut playback, mut sim) = Replay::from_bytes(bytes)?.play(rules(true))?;
    assert_says(playback.run_ticks(&mut sim, 9), &["first bad tick is 4, which did not run", "oh"]);
    Ok(())
}

#[test]
fn two_recordings_of_one_match_are_compared_over_the_ticks_that_they_share() -> Result {
    for (changes, at) in [([false, false], 50), ([true, false], 50), ([true, true], 34)] {
        let comparison =
            record(false, changes[0], 0..80).diff(&mut record(true, changes[1], 12..60))?;
        assert_eq!(comparison.ticks_in_agreement, 21);
        assert_names_the_yak(&comparison.desync.unwrap(), at);
    }
    let agreed = record(false, false, 0..80).diff(&mut record(false, true, 12..60))?;
    assert_eq!((agreed.ticks_in_agreement, agreed.desync.is_none()), (48, true));

    let late = record(false, false, 0..80).diff(&mut record(true, false, 40..60))?.desync.unwrap();
    assert_eq!((late.tick, late.is_from_the_start, late.fields.unwrap().0), (40, true, 50));
    assert_says(
        record(false, false, 0..10).diff(&mut record(false, false, 11..20)),
        &["no tick in common"],
    );
    Ok(())
}

#[test]
fn recordings_that_were_given_other_input_say_so() -> Result {
    let [mut a, mut b] = [1.0, 2.0].map(|loudness| {
        let mut sim = zoo::start();
        sim.set_input(Seat(5), zoo::Whistle(loudness)).unwrap();
        Replay::from_bytes(zoo::record(Recording::new(), &mut sim, 5)).unwrap()
    });
    let desync = a.diff(&mut b)?.desync.unwrap();
    assert_eq!((desync.tick, desync.has_other_input), (0, true));
    Ok(())
}

#[test]
fn recordings_are_paired_by_level_and_what_a_rewind_abandoned_is_left_out() -> Result {
    let mut straight = record(false, false, 0..60);
    for (whistles, parts_at) in [(false, None), (true, Some(11))] {
        let mut lobby = zoo::setup(rules(false)).build("lobby")?;
        let mut sim = zoo::setup(rules(false)).history(60).build("zoo")?;
        let (tape, mut recorder) = zoo::Tape::record(Recording::new(), &mut lobby);
        zoo::play(&mut lobby, 5);
        recorder.switch(&mut lobby, &mut sim)?;
        zoo::play(&mut sim, 20);
        sim.spawn(())?;
        zoo::play(&mut sim, 40);
        sim.rewind_to(10)?;
        if whistles {
            sim.set_input(Seat(4), zoo::Whistle(1.0))?;
        }
        zoo::play(&mut sim, 40);
        recorder.finish(&mut sim)?;
        let comparison = Replay::from_bytes(tape.bytes())?.diff(&mut straight)?;
        assert_eq!(comparison.desync.map(|desync| desync.tick), parts_at);
    }
    Ok(())
}

#[test]
fn other_input_in_the_middle_of_a_skip_is_found_at_its_tick() -> Result {
    let [mut a, mut b] = [false, true].map(|joins| {
        let rules = Rules::new().join_data::<zoo::Keeper>();
        let mut sim = Simulation::new("sleep", TickRate::hz(60), rules).unwrap();
        let (tape, recorder) = zoo::Tape::record(Recording::new(), &mut sim);
        if joins {
            sim.run_ticks(50).and(sim.join(Seat(0), zoo::Keeper("".into()))).unwrap();
        }
        sim.run_ticks(100 - sim.tick()).and(recorder.finish(&mut sim)).unwrap();
        Replay::from_bytes(tape.bytes()).unwrap()
    });
    let desync = a.diff(&mut b)?.desync.unwrap();
    assert_eq!((desync.tick, desync.has_other_input), (50, true));
    Ok(())
}

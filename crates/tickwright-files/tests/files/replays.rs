//! Recording, playing and seeking.

use tickwright_core::*;
use tickwright_files::{Ending, Playback, Recording, Replay, Save};

use crate::assert_says;
use crate::zoo::{self, Tape};

fn open(bytes: Vec<u8>) -> (Playback, Simulation) {
    Replay::from_bytes(bytes).unwrap().play(zoo::rules()).unwrap()
}

fn play_through(bytes: Vec<u8>) -> Simulation {
    let (mut playback, mut sim) = open(bytes);
    playback.run_ticks(&mut sim, u64::MAX).unwrap();
    assert!(playback.is_finished());
    sim
}

/// The hash after each number of ticks, up to this.
pub fn hashes(ticks: u64) -> Vec<Hash> {
    let mut sim = zoo::start();
    let mut hashes = vec![sim.hash()];
    for _ in 0..ticks {
        zoo::play(&mut sim, 1);
        hashes.push(sim.hash());
    }
    hashes
}

#[test]
fn a_replay_gives_the_run_with_any_history_and_from_a_save_with_things_pending() -> Result {
    for history in [0, 1, 8, 100] {
        let mut sim = zoo::setup(zoo::rules()).history(history).build("zoo")?;
        assert_eq!(play_through(zoo::record(Recording::new(), &mut sim, 90)).hash(), sim.hash());
    }
    let mut sim = Save::new(&mut zoo::busy()).restore(zoo::rules())?;
    assert_eq!(play_through(zoo::record(Recording::new(), &mut sim, 30)).hash(), sim.hash());
    Ok(())
}

#[test]
fn a_seek_in_either_direction_runs_at_most_one_keyframe_interval() -> Result {
    let mut sim = zoo::start();
    zoo::play(&mut sim, 7);
    let (hashes, mut random) = (hashes(200), Random::new(3));
    let (mut playback, mut sim) =
        open(zoo::record(Recording::new().keyframe_interval(25), &mut sim, 193));
    assert_eq!(
        playback.replay().segments()[0].keyframes().take(3).collect::<Vec<_>>(),
        [7, 25, 50]
    );
    for tick in [200, 7].into_iter().chain((0..60).map(|_| random.whole(7..=200).unwrap())) {
        playback.seek(&mut sim, 0, tick)?;
        assert_eq!((sim.hash(), sim.metrics().ticks_run < 25), (hashes[tick as usize], true));
    }
    assert_says(playback.seek(&mut sim, 0, 6), &["no tick 6", "ticks 7 to 200"]);
    assert_says(playback.seek(&mut sim, 1, 7), &["no segment 1"]);

    // A simulation that has been rewound under the playback is followed.
    playback.seek(&mut sim, 0, 110)?;
    sim.rewind_to(105)?;
    assert_eq!((playback.advance(&mut sim, 0.1)?, sim.hash()), (2, hashes[107]));
    Ok(())
}

#[test]
fn at_any_moment_the_file_plays_to_within_a_second_of_the_game() -> Result {
    for history in [0, 8, 1000] {
        let mut sim = zoo::setup(zoo::rules()).history(history).build("zoo")?;
        let (tape, recorder) = Tape::record(Recording::new(), &mut sim);
        for _ in 0..70 {
            let replay = Replay::from_bytes(tape.bytes())?;
            assert!(
                matches!(replay.ending(), Ending::Unfinished)
                    && sim.tick() - replay.segments()[0].last_tick() <= 20
            );
            zoo::play(&mut sim, 1);
        }
        drop(recorder);
        assert_eq!(play_through(tape.bytes()).hash(), sim.hash());
    }
    Ok(())
}

#[test]
fn a_change_of_level_is_a_segment_and_is_played_through() -> Result {
    let mut first = zoo::start();
    let mut second = Setup::new(TickRate::hz(60), zoo::rules()).build("aviary")?;
    let (tape, mut recorder) = Tape::record(Recording::new(), &mut first);
    zoo::play(&mut first, 30);
    let first_hash = first.hash();
    recorder.switch(&mut first, &mut second)?;
    zoo::play(&mut first, 5);
    zoo::play(&mut second, 12);
    recorder.finish(&mut second)?;

    let (bus, heard) = (Bus::new(), std::sync::mpsc::channel());
    bus.subscribe(move |bell: &Event<zoo::Bell>| heard.0.send(bell.0).unwrap());
    let (mut playback, mut sim) = Replay::from_bytes(tape.bytes())?
        .play_with(zoo::rules(), move |setup| setup.outer_bus(bus.clone()))?;
    sim.attach()?;
    assert_eq!(playback.run_ticks(&mut sim, 100)?, 42);
    assert_eq!(
        (playback.segment(), sim.hash(), sim.rate(), heard.1.try_iter().last()),
        (1, second.hash(), second.rate(), Some(10))
    );
    playback.seek(&mut sim, 0, 30)?;
    assert_eq!(sim.hash(), first_hash);
    Ok(())
}

#[test]
fn under_rollback_only_the_confirmed_ticks_are_recorded() -> Result {
    let (mut sim, mut random) = (zoo::start(), Random::new(5));
    sim.confirm(Confirm::Before(0))?;
    let (tape, recorder) = Tape::record(Recording::new().keyframe_interval(10), &mut sim);
    let mut confirmed_hash = None;
    for now in 1..=100u64 {
        zoo::play(&mut sim, 1);
        let from = now.saturating_sub(random.whole(1..=6)?);
        sim.rewind_to(from)?;
        sim.undone_journal(from).unwrap().set_input(Seat(1), zoo::Whistle(now as f32));
        sim.rerun_to(now)?;
        sim.confirm(Confirm::Before(now.saturating_sub(5)))?;
        if now == 100 {
            sim.rewind_to(95)?;
            confirmed_hash = Some(sim.hash());
            sim.rerun_to(100)?;
        }
    }
    recorder.finish(&mut sim)?;
    assert_eq!(Replay::from_bytes(tape.bytes())?.segments().len(), 1);
    assert_eq!(Some(play_through(tape.bytes()).hash()), confirmed_hash);
    Ok(())
}

#[test]
fn a_rewind_to_before_what_is_written_starts_a_segment_and_a_shorter_one_does_not() -> Result {
    for (back, segments) in [(3, 1), (50, 2)] {
        let mut sim = zoo::setup(zoo::rules()).history(60).build("zoo")?;
        let (tape, recorder) = Tape::record(Recording::new(), &mut sim);
        zoo::play(&mut sim, 60);
        sim.rewind_to(60 - back)?;
        sim.set_input(Seat(3), zoo::Whistle(1.0))?;
        zoo::play(&mut sim, 40);
        recorder.finish(&mut sim)?;
        assert_eq!(Replay::from_bytes(tape.bytes())?.segments().len(), segments);
        assert_eq!(play_through(tape.bytes()).hash(), sim.hash());
    }
    Ok(())
}

#[test]
fn a_skip_is_one_entry_and_can_be_sought_into() -> Result {
    const WAKE: u64 = 1 << 40;
    fn alarm(tick: Tick, mut bell: ResMut<zoo::Bell>) {
        bell.0 += u32::from(tick.number() == WAKE);
    }
    let idle = |world: &World| {
        if world.tick().number() <= WAKE { Idle::Until(WAKE) } else { Idle::Always }
    };
    let rules = Rules::new().resource(zoo::Bell(0)).system(alarm).idle(idle);
    let mut sim = Simulation::new("sleep", TickRate::hz(60), rules.clone())?;
    let (tape, recorder) = Tape::record(Recording::new(), &mut sim);
    sim.run_ticks(2 * WAKE)?;
    recorder.finish(&mut sim)?;
    assert!(tape.bytes().len() < 4000);

    let (mut playback, mut played) = Replay::from_bytes(tape.bytes())?.play(rules)?;
    for (tick, bell) in [(WAKE + 5, 1), (WAKE - 5, 0), (WAKE - 2, 0)] {
        playback.seek(&mut played, 0, tick)?;
        assert_eq!((played.tick(), played.world().resource::<zoo::Bell>()?.0), (tick, bell));
    }
    played.set_warp(1e6)?;
    assert_eq!(playback.advance(&mut played, 10.0)?, 600_000_000);
    assert_eq!(played.world().resource::<zoo::Bell>()?.0, 1);
    playback.run_ticks(&mut played, u64::MAX)?;
    assert_eq!(played.hash(), sim.hash());
    Ok(())
}

#[test]
fn an_event_from_outside_and_a_handler_that_fails_are_replayed() -> Result {
    let grumble = |world: &mut World, bell: &Event<zoo::Bell>| {
        world.spawn(()).and(if bell.0 == 1 { Err("no".into()) } else { Ok(()) })
    };
    let rules = zoo::rules().on(grumble);
    let mut sim = zoo::setup(rules.clone()).build("zoo")?;
    let (tape, recorder) = Tape::record(Recording::new().keyframe_interval(1), &mut sim);
    for bell in 0..3 {
        sim.bus().emit(zoo::Bell(bell));
        assert_eq!(sim.run_ticks(1).is_err(), bell == 1);
    }
    recorder.finish(&mut sim)?;
    let (mut playback, mut played) = Replay::from_bytes(tape.bytes())?.play(rules)?;
    playback.run_ticks(&mut played, 3)?;
    assert_eq!((played.hash(), played.world().entity_count()), (sim.hash(), 4));
    Ok(())
}

#[test]
fn under_other_rules_it_says_so_and_its_keyframes_load_as_saves_do() -> Result {
    let bytes = zoo::record(Recording::new().keyframe_interval(20), &mut zoo::start(), 50);
    let rules = zoo::rules()
        .version(2)
        .migration(1, |world| world.insert_resource(zoo::Bell(9)))
        .resource(zoo::Bell(0));
    let (mut playback, mut sim) = Replay::from_bytes(bytes)?.play(rules)?;
    assert_says(playback.check_rules(), &["recorded under other rules", "game version 1"]);
    assert_says(playback.run_ticks(&mut sim, 1), &["recorded under other rules"]);
    playback.seek(&mut sim, 0, 47)?;
    assert_eq!((sim.tick(), sim.world().resource::<zoo::Bell>()?.0), (40, 9));
    Ok(())
}

#[test]
fn a_recording_with_changes_gives_the_state_at_any_tick_without_the_rules() -> Result {
    let hashes = hashes(40);
    for history in [0, 8] {
        let mut sim = zoo::setup(zoo::rules()).history(history).build("zoo")?;
        let mut replay = Replay::from_bytes(zoo::record(
            Recording::new().keyframe_interval(16).with_changes(true),
            &mut sim,
            40,
        ))?;
        (0..=40).for_each(|tick| {
            assert_eq!(
                replay.state(0, tick).unwrap().unwrap().hash().unwrap(),
                hashes[tick as usize]
            );
        });
    }
    let mut plain = Replay::from_bytes(zoo::record(Recording::new(), &mut zoo::start(), 40))?;
    assert!(plain.state(0, 39)?.is_none() && plain.last_hash(0)? == hashes[40]);
    Ok(())
}

#[test]
fn a_rewind_shortens_a_skip_and_what_it_undid_is_not_written() -> Result {
    let rules = Rules::new().join_data::<zoo::Keeper>();
    let mut sim = Simulation::new("sleep", TickRate::hz(60), rules.clone())?;
    let (tape, recorder) = Tape::record(Recording::new(), &mut sim);
    sim.run_ticks(20).and(sim.rewind_to(15))?;
    sim.join(Seat(0), zoo::Keeper("".into())).and(sim.run_ticks(9))?;
    sim.rewind_to(18).and(recorder.finish(&mut sim))?;

    let replay = Replay::from_bytes(tape.bytes())?;
    assert_eq!(replay.segments().len(), 1);
    let (mut playback, mut played) = replay.play(rules)?;
    assert_eq!((playback.run_ticks(&mut played, u64::MAX)?, played.hash()), (18, sim.hash()));
    Ok(())
}

#[test]
fn subscribers_outlast_a_seek_and_do_not_hear_the_ticks_on_the_way() -> Result {
    let (mut playback, mut sim) = open(zoo::record(Recording::new(), &mut zoo::start(), 60));
    playback.run_ticks(&mut sim, 50)?;
    let (bells, heard) = std::sync::mpsc::channel();
    sim.bus().subscribe(move |bell: &Event<zoo::Bell>| bells.send(bell.0).unwrap());
    playback.seek(&mut sim, 0, 10)?;
    assert_eq!(heard.try_recv().ok(), None);
    playback.run_ticks(&mut sim, 1)?;
    assert_eq!(heard.try_recv(), Ok(10));
    Ok(())
}

//! What an hour's replay keeps in memory.

use allocation_counter::measure;
use tickwright_core::*;
use tickwright_files::{Recording, Replay};

#[derive(State, Clone)]
struct Fuel(u64);

fn burn(_: Entity, fuel: &mut Fuel, throttles: Inputs<Fuel>) {
    fuel.0 += throttles.iter().map(|throttle| throttle.0).sum::<u64>();
}

/// The most that recording, and then playing, so many minutes at 60 ticks a second holds at once.
fn peaks(minutes: u64) -> [u64; 2] {
    let (folder, rules, ticks) =
        (tempfile::tempdir().unwrap(), Rules::new().each(burn), minutes * 3600);
    let (path, mut sim) = (
        folder.path().join("long.replay"),
        Simulation::new("long", TickRate::hz(60), rules.clone()).unwrap(),
    );
    (0..100).for_each(|_| _ = sim.spawn(Fuel(0)).unwrap());
    let recording = measure(|| {
        let recorder = Recording::new().to_file(&path, &mut sim).unwrap();
        for tick in 0..ticks {
            sim.set_input(Seat(0), Fuel(tick)).and_then(|()| sim.run_ticks(1)).unwrap();
        }
        recorder.finish(&mut sim).unwrap();
    });
    let playing = measure(|| {
        let (mut playback, mut played) = Replay::open(&path).unwrap().play(rules).unwrap();
        assert_eq!(
            (playback.run_ticks(&mut played, u64::MAX).unwrap(), played.hash()),
            (ticks, sim.hash())
        );
    });
    [recording.bytes_max, playing.bytes_max]
}

#[test]
fn an_hour_takes_no_more_memory_than_a_minute_but_for_the_index_of_keyframes() {
    let ([recording_minute, playing_minute], [recording_hour, playing_hour]) =
        (peaks(1), peaks(60));
    assert!(recording_hour <= recording_minute + 1024, "{recording_minute} and {recording_hour}");
    assert!(playing_hour <= playing_minute + 16 * 1024, "{playing_minute} and {playing_hour}");
}

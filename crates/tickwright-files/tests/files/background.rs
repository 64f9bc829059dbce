//! Recording in the background, to a disk that keeps up and to one that does not.

use std::io::{self, Write};
use std::sync::{Arc, Mutex};

use tickwright_core::*;
use tickwright_files::{Ending, Recording, Replay};

/// It is stuck for as long as the test holds its lock.
#[derive(Clone, Default)]
struct Disk(Arc<Mutex<Vec<u8>>>);

impl Write for Disk {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Disk {
    fn bytes(&self) -> Vec<u8> {
        self.0.lock().unwrap().clone()
    }
}

#[derive(State, Clone)]
struct Speech(String);

fn rules() -> Rules {
    Rules::new().command::<Speech>().system(|mut random: ResMut<Random>| _ = random.word())
}

fn start() -> Result<Simulation> {
    Simulation::new("hall", TickRate::hz(2), rules())
}

/// Plays a replay, which checks every tick's hash, and gives the last tick.
fn verify(replay: Replay) -> Result<u64> {
    let (mut playback, mut played) = replay.play(rules())?;
    playback.run_ticks(&mut played, u64::MAX)?;
    Ok(played.tick())
}

#[test]
fn a_disk_that_keeps_up_gets_the_same_bytes_as_in_the_foreground() -> Result {
    let mut sim = start()?;
    let disks = [Disk::default(), Disk::default()];
    let recording = Recording::new().keyframe_interval(20);
    let foreground = recording.to_writer(disks[0].clone(), &mut sim)?;
    let background = recording.in_background().to_writer(disks[1].clone(), &mut sim)?;
    for _ in 0..10 {
        sim.run_ticks(15)?;
        background.wait()?;
    }
    foreground.finish(&mut sim)?;
    background.finish(&mut sim)?;
    assert!(disks[0].bytes() == disks[1].bytes());
    Ok(())
}

#[test]
fn a_disk_that_is_stuck_costs_keyframes_and_no_tick() -> Result {
    let (mut sim, disk) = (start()?, Disk::default());
    let stuck = disk.0.lock().unwrap();
    let recording = Recording::new().keyframe_interval(10).in_background();
    let recorder = recording.to_writer(disk.clone(), &mut sim)?;
    sim.run_ticks(1000)?;
    assert!(recorder.backlog() > 0 && recorder.failure().is_none());
    drop(stuck);
    recorder.wait()?;
    recorder.finish(&mut sim)?;

    let replay = Replay::from_bytes(disk.bytes())?;
    assert!(matches!(replay.ending(), Ending::Complete));
    assert_eq!(replay.segments()[0].keyframes().collect::<Vec<_>>(), [0, 10, 20, 30, 1000]);
    assert_eq!(verify(replay)?, 1000);
    Ok(())
}

#[test]
fn past_its_bound_the_recording_stops_and_plays_up_to_there() -> Result {
    let (mut sim, disk) = (start()?, Disk::default());
    let stuck = disk.0.lock().unwrap();
    let recorder = Recording::new().in_background().to_writer(disk.clone(), &mut sim)?;
    while recorder.failure().is_none() {
        sim.send(Seat(0), Speech("a".repeat(4 << 20)))?;
        sim.run_ticks(1)?;
        assert!(sim.tick() < 24, "over 64 MiB are waiting");
    }
    drop(stuck);
    let failure = recorder.finish(&mut sim).unwrap_err();
    assert!(failure.to_string().contains("the disk is too slow"), "{failure}");

    let replay = Replay::from_bytes(disk.bytes())?;
    assert!(matches!(replay.ending(), Ending::Unfinished));
    assert!(verify(replay)? >= 8);
    Ok(())
}

#[test]
fn a_path_that_cannot_be_opened_is_a_failure_until_the_next_restart() -> Result {
    let folder = tempfile::tempdir().unwrap();
    let [first, second, nowhere] =
        ["a.replay", "b.replay", "no/such"].map(|name| folder.path().join(name));
    let (mut sim, recording) = (start()?, Recording::new().in_background());
    let mut recorder = recording.to_file(&first, &mut sim)?;
    sim.run_ticks(10)?;
    recorder.restart(recording, nowhere, &mut sim)?;
    let failure = recorder.wait().unwrap_err();
    assert!(failure.to_string().contains("cannot write the replay"), "{failure}");
    recorder.restart(recording, &second, &mut sim)?;
    sim.run_ticks(10)?;
    recorder.finish(&mut sim)?;
    for (path, last_tick) in [(first, 10), (second, 20)] {
        let replay = Replay::open(path)?;
        assert!(matches!(replay.ending(), Ending::Complete));
        assert_eq!(verify(replay)?, last_tick);
    }
    Ok(())
}

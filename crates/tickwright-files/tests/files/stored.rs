//! A file of each version of each format, which every later build has to open. They are never
//! written again: a new version adds files of its own.

use std::path::{Path, PathBuf};

use tickwright_core::*;
use tickwright_files::{Ending, Recording, Replay, Save};

use crate::zoo;

/// The one that the replay of each version of the format was recorded under.
const SIMULATION_VERSIONS: [u32; Save::VERSION as usize] = [1, 2, 3];

fn path(version: u32, ending: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/stored/version-{version}.{ending}"))
}

#[test]
fn a_save_of_each_version_opens_whole_and_carries_on() -> Result {
    for (version, ending) in
        (1..=Save::VERSION).flat_map(|version| [(version, "save"), (version, "json")])
    {
        let (save, mut expected) = (Save::read(path(version, ending))?, zoo::busy());
        assert_eq!((&*save.header().game, save.header().tick), ("zoo", 24));
        let mut sim = save.restore(zoo::rules())?;
        assert_eq!(sim.snapshot().diff(&expected.snapshot())?.to_string(), "no differences");
        [&mut sim, &mut expected].into_iter().for_each(|sim| zoo::play(sim, 50));
        let diff = sim.snapshot().diff(&expected.snapshot())?;
        assert_eq!(sim.hash(), expected.hash(), "version {version}, {ending}: {diff}");
    }
    Ok(())
}

#[test]
fn a_replay_of_each_version_opens_whole() -> Result {
    for version in 1..=Save::VERSION {
        let mut replay = Replay::open(path(version, "replay"))?;
        assert!(matches!(replay.ending(), Ending::Complete));
        let aviary = zoo::setup(zoo::rules()).build("aviary")?;
        for (segment, mut expected, ticks) in [(0, zoo::busy(), 30), (1, aviary, 5)] {
            for _ in 0..ticks {
                zoo::play(&mut expected, 1);
                let state = replay.state(segment, expected.tick())?.unwrap();
                let mut sim = zoo::setup(zoo::rules()).restore(&state)?;
                assert_eq!(sim.hash(), expected.hash(), "after {} ticks", expected.tick());
            }
        }
    }
    Ok(())
}

#[test]
fn replays_are_compared_only_by_hashes_of_one_version() -> Result {
    let open = |version| Replay::open(path(version, "replay"));
    assert_eq!(open(Save::VERSION)?.hash_version(), Hash::VERSION);
    let comparison = open(1)?.diff(&mut open(2)?)?;
    assert!(comparison.desync.is_none() && comparison.ticks_in_agreement == 35, "{comparison:?}");
    let error = open(1)?.diff(&mut open(Save::VERSION)?).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Version);
    Ok(())
}

/// A change to the fingerprint that leaves the simulation's version alone fails here.
#[test]
fn a_stored_replay_verifies_under_its_own_simulation_version_and_says_so_under_another() -> Result {
    for (version, recorded_under) in (1..).zip(SIMULATION_VERSIONS) {
        let (mut playback, mut sim) = Replay::open(path(version, "replay"))?.play(zoo::rules())?;
        let played = playback.run_ticks(&mut sim, u64::MAX);
        if recorded_under == Simulation::VERSION {
            assert_eq!((played?, sim.name()), (35, "aviary"));
        } else {
            assert_eq!(played.unwrap_err().kind(), ErrorKind::Version);
            playback.seek(&mut sim, 1, 0)?;
            assert_eq!(sim.name(), "aviary", "its keyframes still load");
        }
    }
    Ok(())
}

#[test]
#[ignore = "it adds the files of a new version, and is run once for each"]
fn write_the_files_of_this_version() -> Result {
    let [save, json, replay] = ["save", "json", "replay"].map(|ending| path(Save::VERSION, ending));
    assert!(!save.exists(), "this version has its files");
    let (mut first, mut second) = (zoo::busy(), zoo::setup(zoo::rules()).build("aviary")?);
    [save, json].iter().try_for_each(|path| Save::new(&mut first).write(path))?;
    let mut recorder =
        Recording::new().keyframe_interval(20).with_changes(true).to_file(replay, &mut first)?;
    zoo::play(&mut first, 30);
    recorder.switch(&mut first, &mut second)?;
    zoo::play(&mut second, 5);
    recorder.finish(&mut second)
}

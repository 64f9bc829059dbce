//! The default battle of `skirmish`, from its first tick to its last.

use std::io::{self, Write};
use std::sync::mpsc;

use tickwright::prelude::*;
use tickwright::{Compression, Local, Recording, Replay};

use crate::Hashes;

const HALFWAY: u64 = 300;
/// How far a save is carried on. The battle is decided by then.
const LATER: u64 = 450;

fn start() -> Result<Simulation> {
    // A browser has no threads, and that too must make no difference.
    let threads = if cfg!(target_family = "wasm") { 1 } else { 2 };
    let level =
        Level::parse(include_str!("../../games/skirmish/levels/battle.toml"), "battle.toml")?;
    Ok(level.build_with(skirmish::rules(), |setup| setup.threads(threads))?)
}

/// Plays up to a tick, or to the end of the game.
fn play_to(sim: &mut Simulation, tick: u64) -> Result {
    let mut bots = Local::new();
    for (seat, bot) in skirmish::bots(sim.world()) {
        bots.assign(seat, bot);
    }
    bots.run_ticks(sim, tick - sim.tick()).map(drop)
}

fn line(sim: &mut Simulation) -> (String, tickwright::Hash) {
    (format!("battle-at-{}", sim.tick()), sim.hash())
}

pub fn hashes() -> Result<Hashes> {
    let mut sim = start()?;
    let mut hashes = vec![("battle-rules".into(), sim.fingerprint()), line(&mut sim)];
    for tick in [150, HALFWAY, LATER, 600, 2000] {
        play_to(&mut sim, tick)?;
        let reached = sim.tick();
        sim.rewind_to(reached - 8).and_then(|()| sim.rerun_to(reached))?;
        hashes.push(line(&mut sim));
    }
    Ok(hashes)
}

pub fn save() -> Result<Vec<u8>> {
    let mut sim = start()?;
    play_to(&mut sim, HALFWAY)?;
    Save::new(&mut sim).to_bytes(Compression::default())
}

pub fn carry_on(save: &[u8]) -> Result<Hashes> {
    let mut sim = Save::from_bytes(save)?.restore(skirmish::rules())?;
    play_to(&mut sim, LATER).map(|()| vec![line(&mut sim)])
}

pub fn record() -> Result<Vec<u8>> {
    struct Out(mpsc::Sender<Vec<u8>>);
    impl Write for Out {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0.send(bytes.into()).map(|()| bytes.len()).map_err(io::Error::other)
        }
        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    let (mut sim, (out, written)) = (start()?, mpsc::channel());
    play_to(&mut sim, HALFWAY - 30)?;
    let recorder = Recording::new().to_writer(Out(out), &mut sim)?;
    play_to(&mut sim, HALFWAY)?;
    recorder.finish(&mut sim).map(|()| written.try_iter().flatten().collect())
}

pub fn verify(replay: &[u8]) -> Result<Hashes> {
    let (mut playback, mut sim) = Replay::from_bytes(replay.into())?.play(skirmish::rules())?;
    playback.run_ticks(&mut sim, u64::MAX).map(|_| vec![line(&mut sim)])
}

//! Doing all that can be done with bytes that may be anything. An error is fine, and a panic is not.
//! The fuzz targets use this too.

use tickwright_core::*;
use tickwright_files::{Replay, Save};
use twox_hash::XxHash3_64;

use crate::zoo;

pub fn state(snapshot: &Snapshot) {
    // Whatever is accepted can be written in both forms, and read again.
    let bytes = snapshot.to_bytes().unwrap();
    assert!(Snapshot::from_bytes(&bytes).unwrap().diff(snapshot).unwrap().is_empty());
    _ = (snapshot.hash().unwrap(), Snapshot::from_value(&snapshot.to_value().unwrap()));
    _ = zoo::start().snapshot().diff(snapshot).unwrap().to_string();

    let migrate = |world: &mut Migration| {
        world.convert(|zoo::Likes(fondness)| zoo::Likes(fondness / 2))?;
        for (animal, place) in world.take::<zoo::Place>()? {
            world.insert(animal, place)?;
        }
        world.despawn(Entity::from_number(1));
        Ok(())
    };
    for rules in [zoo::rules(), zoo::rules().version(2).migration(1, migrate).discard("Obituary")] {
        match zoo::setup(rules).restore(snapshot) {
            Ok(mut sim) => no_panic(
                zoo::tend(&mut sim)
                    .and_then(|()| sim.run_ticks(2))
                    .and_then(|_| sim.snapshot().to_bytes()),
            ),
            Err(error) => no_panic::<()>(Err(error)),
        }
    }
}

pub fn save(bytes: &[u8]) {
    Save::from_bytes(bytes).iter().for_each(|save| state(save.snapshot()));
}

pub fn replay(bytes: &[u8]) {
    let open = || Replay::from_bytes(bytes.to_vec());
    let (Ok(mut replay), Ok(mut twin)) = (open(), open()) else { return };
    let end = replay.segments()[0].last_tick();
    _ = (replay.diff(&mut twin), replay.state(0, end.saturating_sub(1)), replay.last_hash(0));
    let Ok((mut playback, mut sim)) = replay.play(zoo::rules()) else { return };
    no_panic(playback.run_ticks(&mut sim, u64::MAX));
    playback
        .desync()
        .iter()
        .for_each(|desync| no_panic(desync.failure.clone().map_or(Ok(()), Err)));
    no_panic(playback.seek(&mut sim, 0, end));
}

/// A panic in a tick comes back as an error.
fn no_panic<T>(outcome: Result<T>) {
    outcome.err().iter().for_each(|error| assert_ne!(error.kind(), ErrorKind::Panic, "{error}"));
}

/// A file taken apart as `docs/formats.md` says: its first twelve bytes, and each chunk's kind, tick
/// and bytes.
pub struct Chunks(Vec<u8>, pub Vec<([u8; 2], [u8; 8], Vec<u8>)>);

impl Chunks {
    /// It reads no checksum, and stops where it can make no sense of what follows.
    pub fn of(file: &[u8]) -> Self {
        let (start, mut rest) = file.split_at(file.len().min(12));
        let mut next = || {
            let frame = rest.split_off(..36)?;
            let size =
                |at: usize| u32::from_le_bytes(frame[at..at + 4].try_into().unwrap()) as usize;
            let stored = rest.split_off(..size(12))?;
            let bytes = match frame[2] {
                0 => stored.to_vec(),
                _ => lz4_flex::block::decompress(stored, size(16).min(1 << 20)).ok()?,
            };
            Some((frame[..2].try_into().unwrap(), frame[4..12].try_into().unwrap(), bytes))
        };
        Self(start.to_vec(), std::iter::from_fn(&mut next).collect())
    }

    /// The file, uncompressed, with checksums that are right.
    pub fn seal(&self) -> Vec<u8> {
        let (mut file, mut check) = (self.0.clone(), XxHash3_64::oneshot(&self.0));
        for (kind, tick, bytes) in &self.1 {
            let (size, checksum) = ((bytes.len() as u32).to_le_bytes(), XxHash3_64::oneshot(bytes));
            let frame = [&kind[..], &[0, 0], tick, &size, &size, &checksum.to_le_bytes()].concat();
            check = XxHash3_64::oneshot_with_seed(check, &frame);
            file.extend([&frame[..], &check.to_le_bytes(), bytes].concat());
        }
        file
    }
}

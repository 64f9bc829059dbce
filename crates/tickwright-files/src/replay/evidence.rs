//! What `tickwright-net` makes a report of a desync from. None of it is part of the API.

use tickwright_core::{Diff, Error, Field, Hash, Journal, Result, Simulation, Snapshot};

use super::{Desync, Entry, MAX_ENTRIES};
use crate::chunk::{ChunkWriter, Format, Kind};
use crate::{Compression, Header};

/// A desync at a tick.
pub fn desync(tick: u64, failure: Option<Error>, fields: Option<(u64, Diff)>) -> Desync {
    Desync { failure, fields, ..Desync::new(0, tick) }
}

/// The replay of some ticks of a simulation, each with the hash after it, from a boundary. `end` is
/// its last keyframe if that is where they lead.
pub fn replay(
    simulation: &Simulation,
    start: &Snapshot,
    steps: &[(Journal, Hash)],
    end: Option<&Snapshot>,
) -> Result<Vec<u8>> {
    let (mut chunks, mut tick) = (ChunkWriter::new(Format::Replay), start.tick());
    let header = Header { tick, ..Header::of(simulation) };
    chunks.write(Kind::Header, tick, &header.to_bytes(), Compression::None)?;
    chunks.write(Kind::State, tick, &start.to_bytes()?, Compression::default())?;
    for steps in steps.chunks(MAX_ENTRIES) {
        let entry =
            |(journal, hash): (Journal, Hash)| Entry { ticks: 1, journal, hash, delta: None };
        let entries: Vec<_> = steps.iter().cloned().map(entry).collect();
        tick += entries.len() as u64;
        chunks.write(Kind::Steps, tick, &entries.to_bytes(), Compression::default())?;
    }
    if let Some(end) = end.filter(|end| end.tick() == tick && !steps.is_empty()) {
        chunks.write(Kind::State, tick, &end.to_bytes()?, Compression::default())?;
    }
    chunks.write(Kind::End, tick, &[], Compression::None).map(|()| chunks.take())
}

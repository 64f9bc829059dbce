//! A replay of ticks that have already run, made in memory with no recorder.

use tickwright_core::{Field, Hash, Journal, Result, Simulation, Snapshot};

use super::{Entry, MAX_ENTRIES, Replay};
use crate::chunk::{ChunkWriter, Format, Kind};
use crate::{Compression, Header};

impl Replay {
    /// The bytes of a replay of ticks that have already run. A driver that keeps its last few journals
    /// can make one when it finds a [desync](crate::Desync), without having recorded the whole match.
    ///
    /// `simulation` gives the header. `steps` has the journal of each tick from `start` on, with the
    /// hash after that tick. `end` becomes the last keyframe if it is of the tick that the steps reach.
    ///
    /// ```
    /// # use tickwright_core::*;
    /// # use tickwright_files::Replay;
    /// let mut sim = Simulation::new("meadow", TickRate::hz(60), Rules::new())?;
    /// let start = sim.snapshot();
    /// sim.run_ticks(1)?;
    /// let steps = [(Journal::default(), sim.hash())];
    ///
    /// let mut replay = Replay::from_bytes(Replay::encode(&sim, &start, &steps, None)?)?;
    /// assert_eq!(replay.last_hash(0)?, sim.hash());
    /// # Ok::<(), Error>(())
    /// ```
    pub fn encode(
        simulation: &Simulation,
        start: &Snapshot,
        steps: &[(Journal, Hash)],
        end: Option<&Snapshot>,
    ) -> Result<Vec<u8>> {
        let mut chunks = ChunkWriter::new(Format::Replay);
        let mut tick = start.tick();
        let header = Header { tick, ..Header::of_segment(simulation) };
        chunks.write(Kind::Header, tick, &header.to_bytes(), Compression::None)?;
        chunks.write(Kind::State, tick, &start.to_bytes()?, Compression::default())?;

        let entry =
            |(journal, hash): (Journal, Hash)| Entry { ticks: 1, journal, hash, delta: None };
        for steps in steps.chunks(MAX_ENTRIES) {
            let entries: Vec<_> = steps.iter().cloned().map(entry).collect();
            tick += entries.len() as u64;
            chunks.write(Kind::Steps, tick, &entries.to_bytes(), Compression::default())?;
        }

        // With no steps, `start` is already the keyframe of that tick.
        if let Some(end) = end.filter(|end| end.tick() == tick && !steps.is_empty()) {
            chunks.write(Kind::State, tick, &end.to_bytes()?, Compression::default())?;
        }
        chunks.write(Kind::End, tick, &[], Compression::None)?;
        Ok(chunks.take())
    }
}

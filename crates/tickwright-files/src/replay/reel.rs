//! Reading a segment's entries in order, a chunk at a time.

use tickwright_core::{Field, Result};

use super::{Entry, MAX_ENTRIES, Replay};
use crate::chunk::{Kind, Position};
use crate::error::error;

#[derive(Clone)]
pub struct Reel {
    /// The boundary after the entries that have been read.
    pub tick: u64,
    last_tick: u64,
    next_chunk: Position,
    entries: std::vec::IntoIter<Entry>,
}

impl Replay {
    /// A reel that starts at the segment's last keyframe up to this tick.
    pub(super) fn reel(&self, segment: usize, keyframe: u64) -> Reel {
        let segment = &self.segments[segment];
        let (tick, next_chunk) = segment.keyframe_for(keyframe);
        Reel { tick, last_tick: segment.last_tick, next_chunk, entries: Default::default() }
    }
}

impl Reel {
    pub(super) fn next(&mut self, replay: &mut Replay) -> Result<Option<Entry>> {
        while self.entries.len() == 0 && self.tick < self.last_tick {
            self.read_chunk(replay).map_err(|error| replay.blame(error))?;
        }
        Ok(self.entries.next().inspect(|entry| self.tick += entry.ticks))
    }

    fn read_chunk(&mut self, replay: &mut Replay) -> Result {
        let chunk = replay.chunks.read_at(self.next_chunk)?;
        if chunk.frame.kind != Kind::State {
            let (end, misplaced) = (chunk.frame.tick, chunk.misplaced());
            let bytes = chunk.expect(Kind::Steps)?;
            if bytes
                .first_chunk()
                .is_some_and(|count| u64::from_le_bytes(*count) > MAX_ENTRIES as u64)
            {
                return Err(error!(Limit, "a chunk has over {MAX_ENTRIES} entries"));
            }
            let entries = Vec::<Entry>::from_bytes(&bytes)?;
            let add = |tick: u64, entry: &Entry| {
                tick.checked_add(entry.ticks).filter(|_| entry.ticks > 0)
            };
            if entries.iter().try_fold(self.tick, add) != Some(end) {
                return Err(misplaced);
            }
            self.entries = entries.into_iter();
        }
        self.next_chunk = replay.chunks.position;
        Ok(())
    }
}

//! Replays. `docs/replays.md` is their manual, and `docs/formats.md` has the format.

mod background;
mod compare;
mod destination;
mod desync;
mod encode;
mod playback;
mod recorder;
mod reel;
mod sink;
mod writer;

use std::fs::File;
use std::io::{Cursor, Read, Seek};
use std::path::{Path, PathBuf};

pub use compare::Comparison;
pub use desync::Desync;
pub use playback::Playback;
pub use recorder::{Recorder, Recording};
use tickwright_core::{Delta, Error, Field, Hash, Journal, Result, Snapshot, State};

use crate::Header;
use crate::chunk::{ChunkReader, Format, Kind, Position, Stop, read_up_to};
use crate::error::{cannot, error, in_file};

/// The most entries in a chunk.
const MAX_ENTRIES: usize = 256;

/// One tick, or one skip of many.
#[derive(State, Clone)]
struct Entry {
    ticks: u64,
    journal: Journal,
    /// Of the boundary after it.
    hash: Hash,
    delta: Option<Delta>,
}

/// A recorded run, open for reading. It holds only an index of its keyframes in memory.
///
/// Opening checks every checksum. What is cut off or damaged is left out, with all that follows it:
/// see [`ending`](Self::ending).
pub struct Replay {
    path: Option<PathBuf>,
    chunks: ChunkReader<Box<dyn Source>>,
    /// Never empty.
    segments: Vec<Segment>,
    ending: Ending,
}

trait Source: Read + Seek + Send {}

impl<S: Read + Seek + Send> Source for S {}

/// An unbroken run of one simulation. A change of level starts another, as does a rewind to before
/// what had been written.
#[derive(Clone)]
pub struct Segment {
    header: Header,
    last_tick: u64,
    /// In order of tick, starting with the header's.
    keyframes: Vec<(u64, Position)>,
}

/// How a replay's file ends.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Ending {
    /// The recording was finished.
    Complete,
    /// It stops short: the game crashed, or is still running.
    Unfinished,
    /// It has been damaged, after the part that can be played.
    Damaged(Error),
}

impl Segment {
    /// Its envelope, whose `tick` is where it starts.
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// How many ticks are complete at its end.
    pub fn last_tick(&self) -> u64 {
        self.last_tick
    }

    /// The ticks at which it holds the whole state, in order.
    pub fn keyframes(&self) -> impl Iterator<Item = u64> {
        self.keyframes.iter().map(|(tick, _)| *tick)
    }

    /// Whether the state after so many ticks is in it.
    pub fn contains(&self, tick: u64) -> bool {
        (self.header.tick..=self.last_tick).contains(&tick)
    }

    /// The last keyframe at or before a tick that it contains.
    fn keyframe_for(&self, tick: u64) -> (u64, Position) {
        self.keyframes[self.keyframes.partition_point(|(own, _)| *own <= tick) - 1]
    }
}

impl Replay {
    /// Opens a file. It is an error only if not even the starting state can be read.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let file = File::open(path).map_err(cannot("read the file"));
        let replay = file.and_then(|file| Self::index(Box::new(file))).map_err(in_file(path))?;
        let ending = match replay.ending {
            Ending::Damaged(error) => Ending::Damaged(in_file(path)(error)),
            ending => ending,
        };
        Ok(Self { path: Some(path.to_owned()), ending, ..replay })
    }

    /// Opens a replay that is in memory.
    pub fn from_bytes(bytes: Vec<u8>) -> Result<Self> {
        Self::index(Box::new(Cursor::new(bytes)))
    }

    /// Whether a file starts as a replay does.
    pub fn recognises(path: impl AsRef<Path>) -> bool {
        // What is read from a pipe is gone.
        let file = Some(path.as_ref())
            .filter(|path| path.is_file())
            .and_then(|path| File::open(path).ok());
        let start = file.and_then(|mut file| read_up_to(&mut file, 8).ok());
        start.is_some_and(|start| Format::of(&start) == Some(Format::Replay))
    }

    /// The version of the format that it is in.
    pub fn format_version(&self) -> u32 {
        self.chunks.version
    }

    /// The [version](Hash::VERSION) of the hashes that it recorded, which its format's version says.
    pub fn hash_version(&self) -> u32 {
        match self.format_version() {
            1 | 2 => 1,
            _ => 2,
        }
    }

    /// Its segments, in order. There is at least one.
    pub fn segments(&self) -> &[Segment] {
        &self.segments
    }

    /// How it ends.
    pub fn ending(&self) -> &Ending {
        &self.ending
    }

    /// The state after so many ticks of a segment, if that can be had without the game's code: at a
    /// keyframe, or anywhere but inside a skip in a recording [with changes](Recording::with_changes).
    pub fn state(&mut self, segment: usize, tick: u64) -> Result<Option<Snapshot>> {
        let (start, position) = self.locate(segment, tick)?.keyframe_for(tick);
        let (mut reel, mut state) = (self.reel(segment, start), None::<Snapshot>);
        while reel.tick < tick {
            let Some(Entry { delta: Some(delta), .. }) = reel.next(self)? else { return Ok(None) };
            let before = state.map_or_else(|| self.keyframe(position), Ok)?;
            state = Some(before.after(&delta).map_err(|error| self.blame(error))?);
        }
        match state {
            Some(state) => Ok((state.tick() == tick).then_some(state)),
            None => self.keyframe(position).map(Some),
        }
    }

    /// The hash that was recorded at the end of a segment.
    pub fn last_hash(&mut self, segment: usize) -> Result<Hash> {
        let last_tick = self.segment(segment)?.last_tick;
        let (_, start) = self.segments[segment].keyframes[0];
        self.hash_at(segment, last_tick)?.map_or_else(|| self.keyframe(start)?.hash(), Ok)
    }

    /// The hash of the entry that reaches a tick, unless the segment starts there.
    fn hash_at(&mut self, segment: usize, tick: u64) -> Result<Option<Hash>> {
        if tick == self.segments[segment].header.tick {
            return Ok(None);
        }
        let (mut reel, mut hash) = (self.reel(segment, tick - 1), None);
        while reel.tick < tick
            && let Some(entry) = reel.next(self)?
        {
            hash = Some(entry.hash);
        }
        Ok(hash)
    }

    fn index(source: Box<dyn Source>) -> Result<Self> {
        let (mut chunks, mut segments) = (ChunkReader::new(source, Format::Replay)?, Vec::new());
        let ending = match index_chunks(&mut chunks, &mut segments) {
            Ok(()) => Ending::Complete,
            Err(stop) if segments.is_empty() => return Err(stop.into()),
            Err(Stop::End | Stop::Cut) => Ending::Unfinished,
            Err(Stop::Failed(error)) => Ending::Damaged(error),
        };
        Ok(Self { path: None, chunks, segments, ending })
    }

    fn segment(&self, index: usize) -> Result<&Segment> {
        let count = self.segments.len();
        self.segments.get(index).ok_or_else(|| {
            error!(OutOfReach, "there is no segment {index}: the replay has {count}")
        })
    }

    fn locate(&self, segment: usize, tick: u64) -> Result<&Segment> {
        match self.segment(segment)? {
            found if found.contains(tick) => Ok(found),
            Segment { header: Header { tick: first, .. }, last_tick, .. } => Err(error!(
                OutOfReach,
                "there is no tick {tick}: the replay has ticks {first} to {last_tick}"
            )),
        }
    }

    fn keyframe(&mut self, position: Position) -> Result<Snapshot> {
        let mut read = || {
            let chunk = self.chunks.read_at(position)?;
            let (tick, misplaced) = (chunk.frame.tick, chunk.misplaced());
            let mut snapshot = Snapshot::from_bytes(&chunk.expect(Kind::State)?)?;
            snapshot.drop_pending();
            if snapshot.tick() == tick { Ok(snapshot) } else { Err(misplaced) }
        };
        read().map_err(|error| self.blame(error))
    }

    /// Names the file in an error.
    fn blame(&self, error: Error) -> Error {
        self.path.iter().fold(error, |error, path| in_file(path)(error))
    }
}

impl std::fmt::Debug for Replay {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        (f.debug_struct("Replay").field("path", &self.path).field("ending", &self.ending))
            .finish_non_exhaustive()
    }
}

/// Goes through the chunks for as long as they are sound, and in an order that makes sense.
fn index_chunks(
    chunks: &mut ChunkReader<impl Read>,
    segments: &mut Vec<Segment>,
) -> Result<(), Stop> {
    loop {
        let chunk = chunks.next()?;
        let tick = chunk.frame.tick;
        match (chunk.frame.kind, segments.last_mut()) {
            (Kind::Header, _) => {
                let (header, state) = (Header::from_bytes(&chunk.bytes()?)?, chunks.next()?);
                if (state.frame.kind, state.frame.tick, header.tick) != (Kind::State, tick, tick) {
                    return Err(state.misplaced().into());
                }
                segments.push(Segment {
                    header,
                    last_tick: tick,
                    keyframes: vec![(tick, state.position)],
                });
            }
            (Kind::Steps, Some(segment)) if tick > segment.last_tick => segment.last_tick = tick,
            (Kind::State, Some(segment)) if tick == segment.last_tick => {
                segment.keyframes.push((tick, chunk.position));
            }
            (Kind::End, Some(_)) => return Ok(chunks.finish()?),
            _ => return Err(chunk.misplaced().into()),
        }
    }
}

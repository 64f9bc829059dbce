//! Writing a replay as the game runs.

use std::collections::VecDeque;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tickwright_core::{Confirm, Error, Field, Hash, Probe, Result, Simulation, Snapshot, Step};

use super::destination::Destination;
use super::{Entry, MAX_ENTRIES};
use crate::chunk::{ChunkWriter, Format, Kind};
use crate::error::{cannot, in_file};
use crate::{Compression, Header};

/// A tick is held back for at most this long in case it is rewound, and then for at most this long
/// again to fill a chunk. So a crash loses at most twice this.
const PATIENCE_SECONDS: f64 = 0.5;

/// How to record a replay.
///
/// ```
/// # use tickwright_core::*;
/// # use tickwright_files::{Recording, Replay};
/// # let folder = tempfile::tempdir().unwrap();
/// # let path = folder.path().join("match.replay");
/// let mut sim = Simulation::new("meadow", TickRate::hz(60), Rules::new())?;
/// let recorder = Recording::new().to_file(&path, &mut sim)?;
/// sim.run_ticks(1000)?;
/// recorder.finish(&mut sim)?;
///
/// let (mut playback, mut played) = Replay::open(&path)?.play(Rules::new())?;
/// playback.run_ticks(&mut played, u64::MAX)?;
/// assert_eq!(played.hash(), sim.hash());
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Recording {
    keyframe_interval: u64,
    with_changes: bool,
}

impl Default for Recording {
    fn default() -> Self {
        Self::new()
    }
}

impl Recording {
    /// The defaults: a keyframe every 600 ticks, and no changes.
    pub fn new() -> Self {
        Self { keyframe_interval: 600, with_changes: false }
    }

    /// How many ticks may pass between keyframes, which is the most that a seek has to run. A skip
    /// counts as one. With 0 there is a keyframe only at each end.
    pub fn keyframe_interval(self, ticks: u64) -> Self {
        Self { keyframe_interval: if ticks == 0 { u64::MAX } else { ticks }, ..self }
    }

    /// Whether to keep every value that each tick changes. A desync then shows as the exact field at
    /// the exact tick, and the file is far larger.
    pub fn with_changes(self, with_changes: bool) -> Self {
        Self { with_changes, ..self }
    }

    /// Starts recording a simulation from where it is, into a file or a pipe.
    ///
    /// A replay that is at the path is kept, as `NAME-old.ENDING`: see [`Recorder::earlier`]. A replay
    /// holds the seed and every secret of its world, so on Unix only its owner can read it.
    ///
    /// # Errors
    /// It replaces no file that is not a replay, nor one that is still being recorded. After any
    /// error the path holds what it did.
    pub fn to_file(self, path: impl AsRef<Path>, simulation: &mut Simulation) -> Result<Recorder> {
        let path = path.as_ref();
        let mut start = || {
            let failed = cannot("write the replay");
            let (mut destination, file) = Destination::open(path).map_err(&failed)?;
            let mut tape = self.start(Box::new(file), simulation)?;
            // Only now that the new replay has a start does the old one make way.
            destination.take_the_path().map_err(&failed)?;
            tape.destination = Some(destination);
            Ok(Recorder::watching(tape, simulation))
        };
        start().map_err(in_file(path))
    }

    /// The same, into anything. It is flushed after each chunk.
    pub fn to_writer(
        self,
        out: impl Write + Send + 'static,
        simulation: &mut Simulation,
    ) -> Result<Recorder> {
        let tape = self.start(Box::new(out), simulation)?;
        Ok(Recorder::watching(tape, simulation))
    }

    fn start(self, out: Box<dyn Write + Send>, simulation: &mut Simulation) -> Result<Tape> {
        let mut tape = Tape {
            options: self,
            chunks: ChunkWriter::new(Format::Replay),
            out,
            destination: None,
            written: Mark::default(),
            waiting: VecDeque::new(),
            has_strayed: false,
            failure: None,
        };
        tape.begin(simulation)?;
        Ok(tape)
    }
}

/// A recording in progress. It hears of each tick by itself, however the simulation is run.
///
/// Under rollback it writes only the ticks that are [confirmed](Simulation::confirm). If the file
/// cannot be written, the game goes on: that is logged, and is the error of
/// [`finish`](Self::finish). Dropping it leaves a replay that plays, but is not complete.
#[must_use = "the recording stops when this is dropped"]
pub struct Recorder(Arc<Mutex<Deck>>);

/// Empty once the tape has moved on to another simulation.
struct Deck(Option<Tape>);

impl Recorder {
    /// Why the recording has stopped, if it has.
    pub fn failure(&self) -> Option<Error> {
        self.deck().0.as_ref()?.failure.clone()
    }

    /// Where the replay that was at its path is now, if there was one.
    pub fn earlier(&self) -> Option<PathBuf> {
        self.deck().0.as_ref()?.destination.as_ref()?.earlier.clone()
    }

    /// Whether it is writing the file at this path.
    pub fn is_at(&self, path: impl AsRef<Path>) -> bool {
        let deck = self.deck();
        let destination = deck.0.as_ref().and_then(|tape| tape.destination.as_ref());
        destination.is_some_and(|destination| destination.is_at(path.as_ref()))
    }

    /// Goes on with another simulation in place of the one so far: the next level, or a loaded save.
    pub fn switch(&mut self, old: &mut Simulation, new: &mut Simulation) -> Result {
        let mut tape = self.eject();
        tape.attempt(|tape| tape.close(old).and_then(|()| tape.begin(new)));
        *self = Self::watching(tape, new);
        self.failure().map_or(Ok(()), Err)
    }

    /// Ends the replay, with a last keyframe unless ticks are still predicted, and waits for the disk
    /// to have it.
    pub fn finish(self, simulation: &mut Simulation) -> Result {
        let mut tape = self.eject();
        tape.attempt(|tape| {
            tape.close(simulation)?;
            tape.write_chunk(Kind::End, tape.written.tick, &[], Compression::None)?;
            tape.destination.as_ref().map_or(Ok(()), Destination::sync).map_err(cannot("write"))
        });
        tape.failure.take().map_or(Ok(()), Err)
    }

    fn watching(tape: Tape, simulation: &mut Simulation) -> Self {
        let deck = Arc::new(Mutex::new(Deck(Some(tape))));
        simulation.watch(&deck);
        Self(deck)
    }

    fn deck(&self) -> MutexGuard<'_, Deck> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn eject(&self) -> Tape {
        self.deck().0.take().expect("a recorder has its tape")
    }
}

impl Probe for Deck {
    fn sealed(&mut self, step: &mut Step<'_>) {
        let Some(tape) = self.0.as_mut().filter(|tape| tape.failure.is_none()) else { return };
        tape.attempt(|tape| tape.record(step));
        tape.failure
            .iter()
            .for_each(|failure| tracing::error!("the recording has stopped: {failure}"));
    }

    fn rewound(&mut self, simulation: &mut Simulation) {
        self.0.iter_mut().for_each(|tape| tape.undo(simulation));
    }

    fn wants_deltas(&self) -> bool {
        self.0.as_ref().is_some_and(|tape| tape.options.with_changes && tape.failure.is_none())
    }
}

struct Tape {
    options: Recording,
    chunks: ChunkWriter,
    out: Box<dyn Write + Send>,
    destination: Option<Destination>,
    written: Mark,
    waiting: VecDeque<Waiting>,
    /// Whether the simulation has been back to before what is written, and so may not come by it again.
    has_strayed: bool,
    failure: Option<Error>,
}

/// A boundary that the tape has reached.
#[derive(Clone, Copy, Default)]
struct Mark {
    tick: u64,
    /// Unknown at the start of a segment.
    hash: Option<Hash>,
    steps_since_keyframe: u64,
}

/// A step that has yet to be written.
struct Waiting {
    mark: Mark,
    lead: Lead,
    keyframe: Option<Snapshot>,
    is_confirmed: bool,
}

/// What leads to a boundary.
enum Lead {
    Step(Entry),
    /// Nothing that is on the tape, so a segment starts there.
    Cut(Header),
}

impl Tape {
    /// After one failure nothing more is written, so what is there stays readable.
    fn attempt(&mut self, work: impl FnOnce(&mut Self) -> Result) {
        if self.failure.is_none() {
            let failure = work(self).err();
            self.failure = failure.map(|error| {
                self.destination.iter().fold(error, |error, own| in_file(&own.path)(error))
            });
        }
    }

    fn begin(&mut self, simulation: &mut Simulation) -> Result {
        let (mark, lead) = (
            Mark { tick: simulation.tick(), ..Mark::default() },
            Lead::Cut(Header::of(simulation)),
        );
        self.waiting =
            [Waiting { mark, lead, keyframe: Some(simulation.snapshot()), is_confirmed: true }]
                .into();
        self.write(1)
    }

    /// Drops what a rewind has undone. Going back into a skip only shortens it.
    fn undo(&mut self, simulation: &mut Simulation) {
        let tick = simulation.tick();
        self.has_strayed |= tick < self.written.tick;
        while let Some(mut undone) = self.waiting.pop_back_if(|step| step.mark.tick > tick) {
            let past = undone.mark.tick - tick;
            if let Lead::Step(entry) = &mut undone.lead
                && entry.ticks > past
            {
                (entry.ticks, entry.hash, entry.delta) =
                    (entry.ticks - past, simulation.hash(), None);
                undone.mark = Mark {
                    tick,
                    hash: Some(entry.hash),
                    steps_since_keyframe: undone.mark.steps_since_keyframe.max(1),
                };
                return self.waiting.push_back(Waiting { keyframe: None, ..undone });
            }
        }
    }

    fn record(&mut self, step: &mut Step<'_>) -> Result {
        let ticks = step.ticks();
        let last = self.waiting.back().map_or(self.written, |last| last.mark);
        let (hash, interval) = (step.hash(), self.options.keyframe_interval);
        let (lead, is_keyframe) =
            if last.tick == ticks.start && !(self.has_strayed && self.waiting.is_empty()) {
                let delta = step.delta().filter(|_| self.options.with_changes).cloned();
                let entry = Entry {
                    ticks: ticks.end - ticks.start,
                    journal: step.journal().clone(),
                    hash,
                    delta,
                };
                // Keyframes fall on the same ticks in two recordings that began at different ones.
                let is_round = entry.ticks == 1 && ticks.end.is_multiple_of(interval);
                (Lead::Step(entry), is_round || last.steps_since_keyframe + 1 >= interval)
            } else {
                (Lead::Cut(Header::of(step.simulation())), true)
            };
        let steps_since_keyframe = if is_keyframe { 0 } else { last.steps_since_keyframe + 1 };
        let mark = Mark { tick: ticks.end, hash: Some(hash), steps_since_keyframe };
        self.waiting.push_back(Waiting {
            mark,
            lead,
            keyframe: is_keyframe.then(|| step.snapshot()),
            is_confirmed: false,
        });

        let simulation = step.simulation();
        let patience = simulation.rate().ticks_in(PATIENCE_SECONDS);
        let settled = match simulation.confirmed() {
            Confirm::Before(tick) => tick,
            _ => simulation.oldest_tick().max(ticks.end.saturating_sub(patience)),
        };
        self.confirm(simulation);
        let count = self.waiting.partition_point(|waiting| waiting.mark.tick <= settled);
        let reached =
            count.checked_sub(1).map_or(self.written.tick, |last| self.waiting[last].mark.tick);
        let is_due = reached.abs_diff(self.written.tick) >= patience
            || ticks.end.abs_diff(self.written.tick) >= patience.saturating_mul(2)
            || count >= MAX_ENTRIES;
        let has_cut = count > 0 && matches!(self.waiting[0].lead, Lead::Cut(_));
        if is_due || has_cut { self.write(count) } else { Ok(()) }
    }

    fn confirm(&mut self, simulation: &Simulation) {
        let end = if let Confirm::Before(tick) = simulation.confirmed() { tick } else { u64::MAX };
        let unconfirmed = self.waiting.iter_mut().rev().take_while(|waiting| !waiting.is_confirmed);
        unconfirmed.for_each(|waiting| waiting.is_confirmed = waiting.mark.tick <= end);
    }

    fn write_confirmed(&mut self) -> Result {
        self.write(self.waiting.partition_point(|waiting| waiting.is_confirmed))
    }

    /// Ends a segment, with a keyframe if the simulation is where the tape is.
    fn close(&mut self, simulation: &mut Simulation) -> Result {
        self.confirm(simulation);
        self.write_confirmed()?;
        let mut last = simulation.snapshot();
        last.drop_pending();
        match self.written.steps_since_keyframe > 0 && last.hash().ok() == self.written.hash {
            true => self.write_keyframe(last),
            false => Ok(()),
        }
    }

    /// Writes the first so many of the steps that wait.
    fn write(&mut self, count: usize) -> Result {
        let mut entries = Vec::new();
        for Waiting { mark, lead, keyframe, .. } in self.waiting.drain(..count).collect::<Vec<_>>()
        {
            match lead {
                Lead::Step(entry) => entries.push(entry),
                Lead::Cut(header) => {
                    self.has_strayed = false;
                    self.write_entries(&mut entries)?;
                    self.write_chunk(
                        Kind::Header,
                        mark.tick,
                        &header.to_bytes(),
                        Compression::None,
                    )?;
                }
            }
            self.written = mark;
            if entries.len() == MAX_ENTRIES {
                self.write_entries(&mut entries)?;
            }
            if let Some(keyframe) = keyframe {
                self.write_entries(&mut entries)?;
                self.write_keyframe(keyframe)?;
            }
        }
        self.write_entries(&mut entries)
    }

    fn write_entries(&mut self, entries: &mut Vec<Entry>) -> Result {
        match std::mem::take(entries) {
            entries if entries.is_empty() => Ok(()),
            entries => self.write_chunk(
                Kind::Steps,
                self.written.tick,
                &entries.to_bytes(),
                Compression::default(),
            ),
        }
    }

    /// What is pending will be in the next tick's journal.
    fn write_keyframe(&mut self, mut keyframe: Snapshot) -> Result {
        keyframe.drop_pending();
        self.write_chunk(
            Kind::State,
            keyframe.tick(),
            &keyframe.to_bytes()?,
            Compression::default(),
        )
    }

    fn write_chunk(
        &mut self,
        kind: Kind,
        tick: u64,
        bytes: &[u8],
        compression: Compression,
    ) -> Result {
        self.chunks.write(kind, tick, bytes, compression)?;
        let written = self.out.write_all(&self.chunks.take());
        written.and_then(|()| self.out.flush()).map_err(cannot("write"))
    }
}

impl Drop for Tape {
    fn drop(&mut self) {
        self.attempt(Self::write_confirmed);
    }
}

//! Writing a replay as the game runs.
//!
//! The recorder holds each step back until it is sure not to be rewound, and then hands it to a [`Sink`].

use std::collections::VecDeque;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tickwright_core::{Confirm, Error, Field, Hash, Probe, Result, Simulation, Snapshot, Step};

use super::background::BackgroundWriter;
use super::sink::Sink;
use super::writer::{Job, Writer};
use super::{Entry, MAX_ENTRIES};
use crate::Header;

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
    make_sink: fn(Opening) -> Result<Box<dyn Sink>>,
}

/// Gives the writer, on the thread that is to use it.
type Opening = Box<dyn FnOnce() -> Result<Writer> + Send>;

impl Default for Recording {
    fn default() -> Self {
        Self::new()
    }
}

impl Recording {
    /// The defaults: a keyframe every 600 ticks, and no changes.
    pub fn new() -> Self {
        Self {
            keyframe_interval: 600,
            with_changes: false,
            make_sink: |open| Ok(Box::new(open()?)),
        }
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

    /// Opens, compresses and writes on a thread of its own, so that no tick waits for the disk. A server always
    /// does. In a browser, which has no threads, this changes nothing.
    ///
    /// While the disk is behind, keyframes are left out. If it falls 64 MiB behind, the recording stops.
    /// A failure shows later, even a path that is refused: see [`Recorder::wait`].
    pub fn in_background(self) -> Self {
        if cfg!(target_family = "wasm") {
            return self;
        }
        Self { make_sink: |open| Ok(Box::new(BackgroundWriter::start(open)?)), ..self }
    }

    /// Starts recording a simulation from where it is, into a file or a pipe.
    ///
    /// A replay that is at the path is kept, as `NAME-old.ENDING`: see [`Recorder::earlier`]. A replay
    /// holds the seed and every secret of its world, so on Unix only its owner can read it.
    ///
    /// # Errors
    /// It replaces no file that is not a replay, nor one that is still being recorded. After any
    /// error the path holds what it did. [In the background](Self::in_background) these errors are the
    /// recorder's [failure](Recorder::failure) instead.
    pub fn to_file(self, path: impl AsRef<Path>, simulation: &mut Simulation) -> Result<Recorder> {
        let path = path.as_ref().to_owned();
        let tape = self.start(Box::new(move || Writer::open(&path)), simulation)?;
        Ok(Recorder::watching(tape, simulation))
    }

    /// The same, into anything. It is flushed after each chunk.
    pub fn to_writer(
        self,
        out: impl Write + Send + 'static,
        simulation: &mut Simulation,
    ) -> Result<Recorder> {
        let tape = self.start(Box::new(|| Ok(Writer::new(Box::new(out)))), simulation)?;
        Ok(Recorder::watching(tape, simulation))
    }

    fn start(self, open: Opening, simulation: &mut Simulation) -> Result<Tape> {
        let mut tape = Tape::new(self, (self.make_sink)(open)?);
        tape.begin(simulation)?;
        tape.sink.push(Job::TakeThePath)?;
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
        self.deck().0.as_ref()?.failure()
    }

    /// Where the replay that was at its path is now, if there was one.
    pub fn earlier(&self) -> Option<PathBuf> {
        self.deck().0.as_ref()?.sink.earlier()
    }

    /// How many pieces of the replay are waiting to be written [in the background](Recording::in_background).
    pub fn backlog(&self) -> usize {
        self.deck().0.as_ref().map_or(0, |tape| tape.sink.backlog())
    }

    /// Waits until there is no [backlog](Self::backlog). The error is the recording's [failure](Self::failure).
    pub fn wait(&self) -> Result {
        self.deck().0.as_ref().map_or(Ok(()), Tape::wait)
    }

    /// Ends this replay and starts another, as [`Recording::to_file`] does, even at the same path. In the
    /// background it waits for neither. A failure to end this one is logged.
    ///
    /// # Errors
    /// This one is ended even if the other cannot be started.
    pub fn restart(
        &mut self,
        recording: Recording,
        path: impl AsRef<Path>,
        simulation: &mut Simulation,
    ) -> Result {
        let mut old = self.eject();
        old.end(simulation);
        let path = path.as_ref().to_owned();
        let open = Box::new(move || {
            // The two paths may name one file, which has one writer at a time.
            old.retire();
            Writer::open(&path)
        });
        let started = recording.start(open, simulation);
        let outcome = started.as_ref().map(drop).map_err(Error::clone);
        *self = Self::watching(started.unwrap_or_else(Tape::broken), simulation);
        outcome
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
        tape.end(simulation);
        tape.wait()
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
    sink: Box<dyn Sink>,
    /// The last boundary that the sink has been given, and whether it has the state there.
    written: Mark,
    ends_in_a_keyframe: bool,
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
    fn new(options: Recording, sink: Box<dyn Sink>) -> Self {
        Self {
            options,
            sink,
            written: Mark::default(),
            ends_in_a_keyframe: false,
            waiting: VecDeque::new(),
            has_strayed: false,
            failure: None,
        }
    }

    /// After one failure nothing more is written, so what is there stays readable.
    fn attempt(&mut self, work: impl FnOnce(&mut Self) -> Result) {
        if self.failure.is_none() {
            self.failure = self.sink.failure().or_else(|| work(self).err());
        }
    }

    /// One that has failed to start.
    fn broken(failure: Error) -> Self {
        let sink = Box::new(Writer::new(Box::new(std::io::sink())));
        let mut tape = Self::new(Recording::new(), sink);
        tape.failure = Some(failure);
        tape
    }

    fn failure(&self) -> Option<Error> {
        self.failure.clone().or_else(|| self.sink.failure())
    }

    fn wait(&self) -> Result {
        let written = self.sink.wait();
        self.failure.clone().map_or(written, Err)
    }

    fn end(&mut self, simulation: &mut Simulation) {
        self.attempt(|tape| {
            tape.close(simulation)?;
            tape.sink.push(Job::End { tick: tape.written.tick })
        });
        self.waiting.clear();
    }

    /// Waits for a tape that has been ended, when there is nobody to give its error to.
    fn retire(self) {
        if let Err(error) = self.wait() {
            tracing::error!("the recording is unfinished: {error}");
        }
    }

    fn begin(&mut self, simulation: &mut Simulation) -> Result {
        let (mark, lead) = (
            Mark { tick: simulation.tick(), ..Mark::default() },
            Lead::Cut(Header::of_segment(simulation)),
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
                (Lead::Cut(Header::of_segment(step.simulation())), true)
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
        if self.ends_in_a_keyframe {
            return Ok(());
        }
        self.sink.push(Job::Keyframe {
            snapshot: simulation.snapshot().into(),
            only_with: self.written.hash,
        })
    }

    /// Writes the first so many of the steps that wait.
    fn write(&mut self, count: usize) -> Result {
        let mut entries = Vec::new();
        for Waiting { mark, lead, keyframe, .. } in self.waiting.drain(..count).collect::<Vec<_>>()
        {
            let begins_a_segment = matches!(lead, Lead::Cut(_));
            match lead {
                Lead::Step(entry) => entries.push(entry),
                Lead::Cut(header) => {
                    self.has_strayed = false;
                    self.write_entries(&mut entries)?;
                    self.sink.push(Job::Header { tick: mark.tick, bytes: header.to_bytes() })?;
                }
            }
            self.written = mark;
            if entries.len() == MAX_ENTRIES {
                self.write_entries(&mut entries)?;
            }
            let keyframe = keyframe.filter(|_| begins_a_segment || !self.sink.is_behind());
            self.ends_in_a_keyframe = keyframe.is_some();
            if let Some(snapshot) = keyframe {
                self.write_entries(&mut entries)?;
                self.sink.push(Job::Keyframe { snapshot: snapshot.into(), only_with: None })?;
            }
        }
        self.write_entries(&mut entries)
    }

    fn write_entries(&mut self, entries: &mut Vec<Entry>) -> Result {
        if entries.is_empty() {
            return Ok(());
        }
        let bytes = std::mem::take(entries).to_bytes();
        self.sink.push(Job::Steps { tick: self.written.tick, bytes })
    }
}

impl Drop for Tape {
    fn drop(&mut self) {
        self.attempt(Self::write_confirmed);
    }
}

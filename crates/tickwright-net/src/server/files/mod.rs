//! The files that a server writes: a recording of the match, and checkpoints to resume it from.
//!
//! A server need have neither. The recording is a replay, whose recorder follows the simulation by
//! itself, so the server has only to start it, move it to each new level and finish it. Checkpoints are
//! in `checkpoints.rs`. A failure to write either does not stop the match: it is logged, and kept for the
//! server's statistics and its health page.

mod checkpoints;

use std::path::Path;

use tickwright_core::{Error, Result, Simulation};
use tickwright_files::{Recorder, Recording, Save};

use self::checkpoints::CheckpointWriter;
use super::ServerStats;
use super::hosting::CheckpointSchedule;

pub struct Files {
    recorder: Option<Recorder>,
    /// Why the recording has stopped. It is kept when the recorder has gone.
    recording_failure: Option<Error>,
    checkpoints: Option<CheckpointWriter>,
    /// Why the latest checkpoint was not written, if it was not.
    checkpoint_failure: Option<Error>,
    failed_checkpoints: u64,
}

impl Files {
    /// It is an error if the path cannot take a checkpoint, or another server has it.
    pub fn new(schedule: Option<CheckpointSchedule>) -> Result<Self> {
        Ok(Self {
            recorder: None,
            recording_failure: None,
            checkpoints: schedule.map(CheckpointWriter::new).transpose()?,
            checkpoint_failure: None,
            failed_checkpoints: 0,
        })
    }

    /// Puts what has gone wrong in the server's statistics.
    pub fn report(&mut self, stats: &mut ServerStats) {
        if let Some(recorder) = &self.recorder {
            self.recording_failure = recorder.failure();
        }
        stats.recording_failure.clone_from(&self.recording_failure);
        stats.checkpoint_failure.clone_from(&self.checkpoint_failure);
        stats.failed_checkpoints = self.failed_checkpoints;
    }
}

/// The recording.
impl Files {
    /// Starts a recording, and finishes the one so far. With another path the old one goes on, should
    /// the new one fail to start.
    pub fn record(&mut self, recording: Recording, path: &Path, sim: &mut Simulation) -> Result {
        // A file has one writer at a time.
        let at_same_path = self.recorder.take_if(|old| old.is_at(path));
        let has_stopped_old = at_same_path.is_some();
        if let Some(old) = at_same_path
            && let Err(error) = old.finish(sim)
        {
            tracing::error!("the recording is unfinished: {error}");
        }
        let new = match recording.to_file(path, sim) {
            Ok(new) => new,
            Err(error) => {
                if has_stopped_old {
                    self.recording_failure = Some(error.clone());
                }
                return Err(error);
            }
        };
        self.recording_failure = None;
        match self.recorder.replace(new) {
            Some(old) => old.finish(sim),
            None => Ok(()),
        }
    }

    /// Moves the recording on to the simulation that is about to take another's place.
    pub fn switch_recording(&mut self, old: &mut Simulation, new: &mut Simulation) {
        if let Some(recorder) = &mut self.recorder
            && let Err(error) = recorder.switch(old, new)
        {
            tracing::error!("the recording has stopped: {error}");
        }
    }

    pub fn finish_recording(&mut self, simulation: &mut Simulation) -> Result {
        match self.recorder.take() {
            Some(recorder) => recorder.finish(simulation),
            None => Ok(()),
        }
    }
}

/// Checkpoints.
impl Files {
    pub fn keeps_checkpoints(&self) -> bool {
        self.checkpoints.is_some()
    }

    /// Has the next checkpoint not wait for its time, since the last is of an epoch that has ended.
    pub fn hurry_checkpoint(&mut self) {
        if let Some(writer) = &mut self.checkpoints {
            writer.make_due();
        }
    }

    /// Takes note of a checkpoint that has been finished, and says whether it is time for another.
    pub fn poll_checkpoints(&mut self, now: f64) -> bool {
        let Some(writer) = &mut self.checkpoints else { return false };
        let finished = writer.take_finished();
        let is_due = writer.is_due(now);
        if let Some(outcome) = finished {
            self.note_checkpoint(outcome);
        }
        is_due
    }

    /// Starts writing a checkpoint, on another thread.
    pub fn start_checkpoint(&mut self, save: Save, now: f64) {
        if let Some(writer) = &mut self.checkpoints
            && let Err(error) = writer.start(save, now)
        {
            self.note_checkpoint(Err(error));
        }
    }

    /// Writes a checkpoint here and now, and lets go of the file.
    pub fn write_last_checkpoint(&mut self, save: &Save) -> Result {
        match self.checkpoints.take() {
            Some(writer) => writer.finish(save),
            None => Ok(()),
        }
    }

    fn note_checkpoint(&mut self, outcome: Result) {
        if let Err(error) = &outcome {
            tracing::error!("a checkpoint failed: {error}");
            self.failed_checkpoints += 1;
        }
        self.checkpoint_failure = outcome.err();
    }
}

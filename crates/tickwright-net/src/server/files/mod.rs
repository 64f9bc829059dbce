//! The files that a server writes: a recording of the match, and checkpoints to resume it from.
//!
//! A server need have neither. The recording is a replay, whose recorder follows the simulation by
//! itself, so the server has only to start it, move it to each new level and finish it. Checkpoints are
//! in `checkpoints.rs`. Each has a thread of its own, so no tick waits for the disk. Only a server that has
//! yet to start, or is closing, does.
//!
//! A failure to write either does not stop the match: it is logged, and kept for the server's statistics and
//! its health page. So is a disk that has stopped answering.

mod checkpoints;

use std::path::Path;

use tickwright_core::{Error, Result, Simulation};
use tickwright_files::{Recorder, Recording, Save};

use self::checkpoints::CheckpointWriter;
use super::ServerStats;
use super::hosting::CheckpointSchedule;

/// The disk has stalled when a file has made no headway for so long.
const STALL_SECONDS: f64 = 30.0;

pub struct Files {
    recorder: Option<Recorder>,
    /// Why the recording has stopped. It is kept when the recorder has gone.
    recording_failure: Option<Error>,
    recording_backlog: usize,
    /// When that last fell, or was nothing, on the server's clock.
    recording_advanced_at: f64,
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
            recording_backlog: 0,
            recording_advanced_at: 0.0,
            checkpoints: schedule.map(CheckpointWriter::new).transpose()?,
            checkpoint_failure: None,
            failed_checkpoints: 0,
        })
    }

    /// Puts what has gone wrong in the server's statistics.
    pub fn report(&mut self, stats: &mut ServerStats, now: f64) {
        if let Some(recorder) = &self.recorder {
            self.recording_failure = recorder.failure();
        }
        let backlog = self.recorder.as_ref().map_or(0, Recorder::backlog);
        if backlog == 0 || backlog < self.recording_backlog {
            self.recording_advanced_at = now;
        }
        self.recording_backlog = backlog;
        let checkpoint_seconds = self.checkpoints.as_ref().map_or(0.0, |own| own.busy_seconds(now));
        stats.is_disk_stalled =
            now - self.recording_advanced_at > STALL_SECONDS || checkpoint_seconds > STALL_SECONDS;
        stats.recording_failure.clone_from(&self.recording_failure);
        stats.checkpoint_failure.clone_from(&self.checkpoint_failure);
        stats.failed_checkpoints = self.failed_checkpoints;
    }
}

/// The recording.
impl Files {
    /// Starts a recording, and ends the one so far. It waits for neither.
    pub fn record(&mut self, recording: Recording, path: &Path, sim: &mut Simulation) -> Result {
        let recording = recording.in_background();
        match &mut self.recorder {
            Some(recorder) => recorder.restart(recording, path, sim),
            None => {
                self.recorder = Some(recording.to_file(path, sim)?);
                Ok(())
            }
        }
    }

    /// Waits for the start of the recording to be on the disk, and gives it up if that fails.
    pub fn confirm_recording(&mut self) -> Result {
        let written = self.recorder.as_ref().map_or(Ok(()), Recorder::wait);
        if written.is_err() {
            self.recorder = None;
        }
        written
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

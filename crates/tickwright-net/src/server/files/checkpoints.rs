//! Writing checkpoints without holding up the ticks.
//!
//! A checkpoint is a save that also says who has which seat. Taking one is cheap, since a snapshot shares
//! its pages, and encoding and writing it is not. So each is written on a thread of its own. There is one
//! such thread at a time: if the disk is slow, checkpoints come less often. The file stays locked for as
//! long as the server has it, so that two servers cannot overwrite each other's match.

use std::sync::Arc;
use std::thread::JoinHandle;

use tickwright_core::Result;
use tickwright_files::LockedSave;
use tickwright_files::Save;

use crate::error::error;
use crate::server::hosting::CheckpointSchedule;

pub struct CheckpointWriter {
    file: Arc<LockedSave>,
    interval_seconds: f64,
    /// On the server's clock.
    due_at: f64,
    started_at: f64,
    thread: Option<JoinHandle<Result>>,
}

impl CheckpointWriter {
    /// Locks the file. The first checkpoint is due at once.
    pub fn new(schedule: CheckpointSchedule) -> Result<Self> {
        let file = Arc::new(LockedSave::new(schedule.path)?);
        Ok(Self {
            file,
            interval_seconds: schedule.interval_seconds,
            due_at: 0.0,
            started_at: 0.0,
            thread: None,
        })
    }

    pub fn make_due(&mut self) {
        self.due_at = 0.0;
    }

    /// Whether it is time for a checkpoint, and the last is done.
    pub fn is_due(&self, now: f64) -> bool {
        self.thread.is_none() && now >= self.due_at
    }

    /// Starts writing a checkpoint that is due.
    pub fn start(&mut self, save: Save, now: f64) -> Result {
        debug_assert!(self.thread.is_none(), "two checkpoints are being written");
        self.started_at = now;
        self.due_at = now + self.interval_seconds;
        let file = self.file.clone();
        let thread = std::thread::Builder::new()
            .name("checkpoint".into())
            .spawn(move || file.write(&save))
            .map_err(|cause| error!(Io, "there is no thread: {cause}"))?;
        self.thread = Some(thread);
        Ok(())
    }

    /// For how long the checkpoint that is being written has been, if one is.
    pub fn busy_seconds(&self, now: f64) -> f64 {
        if self.thread.is_some() { now - self.started_at } else { 0.0 }
    }

    /// How the last checkpoint went, once that is known.
    pub fn take_finished(&mut self) -> Option<Result> {
        let thread = self.thread.take_if(|thread| thread.is_finished())?;
        Some(thread.join().unwrap_or_else(|_| Err(error!(Panic, "writing it panicked"))))
    }

    /// Writes a last checkpoint on this thread, after any that is being written.
    pub fn finish(mut self, save: &Save) -> Result {
        self.wait();
        self.file.write(save)
    }

    fn wait(&mut self) {
        if let Some(thread) = self.thread.take() {
            // Either a newer checkpoint follows, or the server has gone and there is nobody to tell.
            _ = thread.join();
        }
    }
}

impl Drop for CheckpointWriter {
    fn drop(&mut self) {
        self.wait();
    }
}

//! Checkpoints: saves that also say who has which seat.

use std::path::PathBuf;
use std::sync::Arc;
use std::thread::JoinHandle;

use tickwright_core::Result;
use tickwright_files::LockedSave;
use tickwright_files::Save;

use super::Server;
use super::roster::ROSTER;
use crate::error::error;

pub struct Checkpoints {
    file: Arc<LockedSave>,
    every: f64,
    due_at: f64,
    writer: Option<JoinHandle<Result>>,
}

impl Checkpoints {
    /// It is an error if the path cannot take a checkpoint, or another server has it.
    pub fn new(path: PathBuf, every: f64) -> Result<Self> {
        Ok(Self { file: Arc::new(LockedSave::new(path)?), every, due_at: 0.0, writer: None })
    }

    pub fn make_due(&mut self) {
        self.due_at = 0.0;
    }
}

impl Drop for Checkpoints {
    fn drop(&mut self) {
        _ = self.writer.take().map(JoinHandle::join);
    }
}

/// Checkpoints.
impl Server {
    /// A save of the last boundary, from which [`Hosting::resume`](crate::Hosting::resume) gives players
    /// their seats back. It has only digests of their tickets and tokens. Like any save it has the
    /// seed and all that the rules hide, so keep it from them.
    pub fn checkpoint(&mut self) -> Save {
        let mut save = Save::new(&mut self.simulation);
        save.custom_mut().insert(ROSTER.into(), self.write_roster());
        save
    }

    /// Starts writing one, if that is due and the last is done.
    pub(super) fn keep_checkpoint(&mut self) {
        let Some(mut own) = self.checkpoints.take() else { return };
        if let Some(writer) = own.writer.take_if(|writer| writer.is_finished()) {
            let written =
                writer.join().unwrap_or_else(|_| Err(error!(Panic, "writing it panicked")));
            self.count_checkpoint(&written);
        }
        if own.writer.is_none() && self.now >= own.due_at {
            let save = self.checkpoint();
            let file = own.file.clone();
            let thread = std::thread::Builder::new().name("checkpoint".into());
            match thread.spawn(move || file.write(&save)) {
                Ok(writer) => own.writer = Some(writer),
                Err(cause) => {
                    self.count_checkpoint(&Err(error!(Io, "there is no thread: {cause}")));
                }
            }
            own.due_at = self.now + own.every;
        }
        self.checkpoints = Some(own);
    }

    pub(super) fn write_last_checkpoint(&mut self) -> Result {
        // Dropping them waits for the one that is being written.
        let Some(file) = self.checkpoints.take().map(|own| own.file.clone()) else { return Ok(()) };
        file.write(&self.checkpoint())
    }

    fn count_checkpoint(&mut self, written: &Result) {
        if let Err(error) = written {
            tracing::error!("a checkpoint failed: {error}");
            self.counts.failed_checkpoints += 1;
        }
        self.counts.checkpoint_failure = written.clone().err();
    }
}

//! Where a recorder's jobs go: straight to a writer, or to one on another thread.

use std::path::PathBuf;

use tickwright_core::{Error, Result};

use super::writer::{Job, Writer};

/// The other thread is behind a trait, so that a program which never asks for one does not carry its code.
pub trait Sink: Send {
    /// Does a job, or queues it. What goes wrong with a queued one is the [failure](Self::failure), however soon.
    fn push(&mut self, job: Job) -> Result;

    /// Where the replay that was at its path is now, if there was one.
    fn earlier(&self) -> Option<PathBuf>;

    /// Whether keyframes are better left out.
    fn is_behind(&self) -> bool {
        false
    }

    /// How many jobs have yet to be done.
    fn backlog(&self) -> usize {
        0
    }

    /// Why a job that was queued has failed, if one has.
    fn failure(&self) -> Option<Error> {
        None
    }

    /// Waits until all that is queued has been done, or has failed.
    fn wait(&self) -> Result {
        Ok(())
    }
}

impl Sink for Writer {
    fn push(&mut self, job: Job) -> Result {
        self.run(job)
    }

    fn earlier(&self) -> Option<PathBuf> {
        self.moved_replay()
    }
}

//! The slow half of recording: encoding keyframes, compressing, and the disk.
//!
//! A recorder decides what goes on the tape, and hands that over as [`Job`]s. A [`Writer`] does them in order,
//! at once or on the thread of `background.rs`.

use std::io::Write;
use std::path::{Path, PathBuf};

use tickwright_core::{Error, Hash, Result, Snapshot};

use super::destination::Destination;
use crate::Compression;
use crate::chunk::{ChunkWriter, Format, Kind};
use crate::error::{cannot, in_file};

pub enum Job {
    /// A segment begins at this tick.
    Header {
        tick: u64,
        bytes: Vec<u8>,
    },
    /// The steps that end at this tick.
    Steps {
        tick: u64,
        bytes: Vec<u8>,
    },
    /// With a hash, it is written only if the snapshot has that.
    Keyframe {
        snapshot: Box<Snapshot>,
        only_with: Option<Hash>,
    },
    /// The new replay has a start, so any old one at its path makes way.
    TakeThePath,
    End {
        tick: u64,
    },
}

pub struct Writer {
    chunks: ChunkWriter,
    out: Box<dyn Write + Send>,
    destination: Option<Destination>,
}

impl Writer {
    pub fn new(out: Box<dyn Write + Send>) -> Self {
        Self { chunks: ChunkWriter::new(Format::Replay), out, destination: None }
    }

    /// Whatever is at the path stays there until [`Job::TakeThePath`].
    pub fn open(path: &Path) -> Result<Self> {
        let opened = Destination::open(path).map_err(cannot("write the replay"));
        let (destination, file) = opened.map_err(in_file(path))?;
        Ok(Self { destination: Some(destination), ..Self::new(Box::new(file)) })
    }

    /// Where the replay that was at its path is now, if there was one.
    pub fn moved_replay(&self) -> Option<PathBuf> {
        self.destination.as_ref()?.earlier.clone()
    }

    pub fn run(&mut self, job: Job) -> Result {
        let outcome = match job {
            Job::Header { tick, bytes } => {
                self.write(Kind::Header, tick, &bytes, Compression::None)
            }
            Job::Steps { tick, bytes } => {
                self.write(Kind::Steps, tick, &bytes, Compression::default())
            }
            Job::Keyframe { snapshot, only_with } => self.write_keyframe(*snapshot, only_with),
            Job::TakeThePath => self.take_the_path(),
            Job::End { tick } => self.end(tick),
        };
        outcome.map_err(|error| self.naming_the_file(error))
    }

    fn naming_the_file(&self, error: Error) -> Error {
        match &self.destination {
            Some(destination) => in_file(&destination.path)(error),
            None => error,
        }
    }

    fn write_keyframe(&mut self, mut snapshot: Snapshot, only_with: Option<Hash>) -> Result {
        // What is pending will be in the next tick's journal.
        snapshot.drop_pending();
        if only_with.is_some() && snapshot.hash().ok() != only_with {
            return Ok(());
        }
        self.write(Kind::State, snapshot.tick(), &snapshot.to_bytes()?, Compression::default())
    }

    fn take_the_path(&mut self) -> Result {
        let Some(destination) = &mut self.destination else { return Ok(()) };
        destination.take_the_path().map_err(cannot("write the replay"))
    }

    fn end(&mut self, tick: u64) -> Result {
        self.write(Kind::End, tick, &[], Compression::None)?;
        self.destination.as_ref().map_or(Ok(()), Destination::sync).map_err(cannot("write"))
    }

    fn write(&mut self, kind: Kind, tick: u64, bytes: &[u8], compression: Compression) -> Result {
        self.chunks.write(kind, tick, bytes, compression)?;
        let written = self.out.write_all(&self.chunks.take());
        written.and_then(|()| self.out.flush()).map_err(cannot("write"))
    }
}

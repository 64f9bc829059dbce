//! A snapshot on its way to all the clients that started from it.
//!
//! Everyone starts at once when the level changes, and many may join in one tick. So a snapshot is taken once
//! for a tick, and each of its messages is encoded and compressed once, when the fastest client first needs it.

use std::sync::{Arc, Mutex, PoisonError, Weak};

use tickwright_core::Simulation;

use crate::protocol::ToClient;

/// A snapshot goes in messages of about this size.
const CHUNK_BYTES: usize = 64 << 10;

/// The latest snapshot of an epoch, for as long as anyone is being sent it.
#[derive(Default)]
pub struct LatestSnapshot {
    tick: u64,
    messages: Weak<Mutex<Messages>>,
}

struct Messages {
    encoded: Vec<Arc<[u8]>>,
    /// What is left of the snapshot, until its last message has been made.
    pieces: Option<Box<dyn Iterator<Item = Vec<u8>> + Send>>,
}

/// One client's way through the messages of a snapshot.
pub struct SnapshotReader {
    messages: Arc<Mutex<Messages>>,
    next: usize,
}

impl LatestSnapshot {
    /// Starts a client on the simulation's last boundary.
    pub fn read(&mut self, simulation: &mut Simulation) -> SnapshotReader {
        if self.tick == simulation.tick()
            && let Some(messages) = self.messages.upgrade()
        {
            return SnapshotReader { messages, next: 0 };
        }
        let mut snapshot = simulation.snapshot();
        // What is pending will come in the journal of its tick.
        snapshot.drop_pending();
        let messages = Messages { encoded: Vec::new(), pieces: Some(snapshot.into_pieces()) };
        let messages = Arc::new(Mutex::new(messages));
        *self = Self { tick: simulation.tick(), messages: Arc::downgrade(&messages) };
        SnapshotReader { messages, next: 0 }
    }
}

impl SnapshotReader {
    /// The next chunk, unless all have been read.
    pub fn next_chunk(&mut self) -> Option<Arc<[u8]>> {
        let mut messages = self.messages.lock().unwrap_or_else(PoisonError::into_inner);
        if self.next == messages.encoded.len() {
            messages.encode_chunk();
        }
        let chunk = messages.encoded.get(self.next)?.clone();
        self.next += 1;
        Some(chunk)
    }

    pub fn is_at_end(&self) -> bool {
        let messages = self.messages.lock().unwrap_or_else(PoisonError::into_inner);
        messages.pieces.is_none() && self.next == messages.encoded.len()
    }
}

impl Messages {
    fn encode_chunk(&mut self) {
        let Some(pieces) = &mut self.pieces else { return };
        let mut chunk = Vec::new();
        while chunk.len() < CHUNK_BYTES
            && let Some(bytes) = pieces.next()
        {
            chunk.extend(bytes);
        }
        if chunk.len() < CHUNK_BYTES {
            self.pieces = None;
        }
        self.encoded.push(ToClient::SnapshotChunk(chunk).encode().into());
    }
}

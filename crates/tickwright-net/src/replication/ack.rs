//! A client's acknowledgement of updates.
//!
//! An acknowledgement has the number of the latest update that the client has applied, and a bit for
//! each of the 64 before it. No more than 64 are ever in flight, so any one acknowledgement tells the
//! server exactly which were applied, and it does not matter if others are lost.

/// The updates that a client has applied. It applies none that is older than its latest.
#[derive(Clone, Copy, Default)]
pub struct Ack {
    /// Updates are numbered from 1, so 0 means that none has been applied.
    pub latest: u64,
    /// A bit for each of the 64 updates before the latest, which is set if that was not applied. The
    /// lowest bit is for the newest of them.
    pub missed: u64,
}

impl Ack {
    /// Whether the update with this number was applied.
    pub fn has(self, number: u64) -> bool {
        if number >= self.latest {
            return number == self.latest;
        }
        let bit = self.latest - number - 1;
        bit < 64 && (self.missed >> bit) & 1 == 0
    }

    /// Notes that a newer update has been applied, and that any between the two were missed.
    pub fn add(&mut self, number: u64) {
        debug_assert!(number > self.latest, "an update is applied out of order");
        let step = (number - self.latest).min(65) as u32;
        let skipped = !u64::MAX.unbounded_shl(step - 1);
        self.missed = self.missed.unbounded_shl(step) | skipped;
        self.latest = number;
    }
}

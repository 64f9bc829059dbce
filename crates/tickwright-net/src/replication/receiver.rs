//! A client's end of replication: reading updates, whose form `update.rs` gives.
//!
//! The [`Receiver`] drops an update that is older than the latest that it has read. For any other it
//! advances its baseline to the one that the update names, undoes each record's delta, and adds the
//! update to its acknowledgement. The bytes may be anything, and a few of them can describe a huge
//! record, so every record is charged against what a client may hold before it is allocated.

use tickwright_core::__replication::{Batch, Key, Record};
use tickwright_core::{Entity, Error, Result};

use super::Ack;
use super::baseline::{Base, Baseline, Change, PendingUpdate};
use super::update::{Head, coding, key_from_number};
use crate::error::{error, malformed};
use crate::limits;
use crate::protocol::delta;
use crate::protocol::wire::{Reader, unzigzag};

/// An update that has been read, with whole records in place of deltas.
pub struct Update {
    pub head: Head,
    pub changes: Vec<(Key, Change)>,
    /// The entities among the changes that were spawned in view.
    spawned: Vec<Entity>,
}

impl Update {
    /// Adds it to the earlier updates that are to be written to a world with it.
    pub fn add_to(&self, batch: &mut Batch) {
        batch.spawned_or_despawned.extend(&self.spawned);
        for (key, change) in &self.changes {
            match (*key, change) {
                (Key::Entity(entity), Change::Despawned) => {
                    batch.spawned_or_despawned.insert(entity);
                }
                (Key::Entity(entity), Change::LeftView) => {
                    batch.spawned_or_despawned.remove(&entity);
                }
                _ => {}
            }
        }
        batch.extend(self.changes.iter().map(|(key, change)| (*key, change.clone().into_record())));
    }
}

/// Reads one stream of updates, from the first.
#[derive(Default)]
pub struct Receiver {
    /// What to tell the server.
    pub ack: Ack,
    baseline: Baseline,
    /// The tick of the latest update.
    tick: u64,
}

impl Receiver {
    /// The update, unless a later one has been read. `held_bytes` of earlier ones are held elsewhere,
    /// and count towards what a client may hold.
    pub fn read(&mut self, bytes: &[u8], held_bytes: usize) -> Result<Option<Update>> {
        let mut input = Reader(bytes);
        let number = input.number()?;
        let baseline_age = input.number()?;
        let tick = input.number()?;
        let handled = input.number()?;
        let events = input.number()?;
        let head = Head { number, tick, handled, events };
        if number <= self.ack.latest {
            return Ok(None);
        }
        let Some(baseline) = self.baseline_of(head, baseline_age) else {
            return Err(malformed("an update is from a state that was never sent"));
        };
        self.baseline.advance_to(baseline);

        let free_bytes = limits::CLIENT_BYTES.saturating_sub(held_bytes + self.baseline.size());
        let records = RecordReader { input, free_bytes: free_bytes.min(limits::MESSAGE_BYTES) };
        let update = self.read_changes(head, records)?;

        self.baseline.push(PendingUpdate { number, tick, changes: update.changes.clone() });
        self.ack.add(number);
        self.tick = tick;
        self.baseline.validate(self.ack);
        Ok(Some(update))
    }

    /// The number of an update's baseline, if a sound server could have sent that update.
    fn baseline_of(&self, head: Head, age: u64) -> Option<u64> {
        if age > limits::UPDATES_IN_FLIGHT || head.tick < self.tick {
            return None;
        }
        let baseline = head.number.checked_sub(age)?;
        self.baseline.can_advance_to(baseline).then_some(baseline)
    }

    fn read_changes(&self, head: Head, mut records: RecordReader<'_>) -> Result<Update> {
        let mut update = Update { head, changes: Vec::new(), spawned: Vec::new() };
        let mut key_number = 0u64;
        let mut last_new = Record::default();
        let mut guess = Vec::new();
        while !records.input.0.is_empty() {
            let tag = records.input.number()?;
            records.charge(Change::BYTES)?;
            let step = unzigzag(tag >> coding::BITS);
            key_number = key_number.wrapping_add(step as u64);
            let key = key_from_number(key_number);

            let change = match tag & coding::MASK {
                coding::FROM_BASE => Change::Set(records.read(self.base(key)?.record())?),
                coding::RESIZED => Change::Set(records.read_resized(self.base(key)?.record())?),
                coding::EXTRAPOLATED if self.base(key)?.extrapolate(head.tick, &mut guess) => {
                    Change::Set(records.read(&guess)?)
                }
                new @ (coding::NEW | coding::SPAWNED) => {
                    if let (coding::SPAWNED, Key::Entity(entity)) = (new, key) {
                        update.spawned.push(entity);
                    }
                    last_new = records.read_resized(&last_new)?;
                    Change::Set(last_new.clone())
                }
                coding::LEFT_VIEW => Change::LeftView,
                coding::DESPAWNED => Change::Despawned,
                coding::SET_KEY => {
                    key_number = records.input.number()?;
                    continue;
                }
                _ => return Err(malformed("a record is coded in no known way")),
            };
            update.changes.push((key, change));
        }
        Ok(update)
    }

    fn base(&self, key: Key) -> Result<&Base> {
        let base = self.baseline.get(key);
        base.ok_or_else(|| malformed("an update changes a record that was never sent"))
    }
}

/// The rest of an update's bytes, and how much more they may unpack to.
struct RecordReader<'a> {
    input: Reader<'a>,
    free_bytes: usize,
}

impl RecordReader<'_> {
    fn charge(&mut self, bytes: usize) -> Result {
        self.free_bytes = self.free_bytes.checked_sub(bytes).ok_or_else(too_large)?;
        Ok(())
    }

    /// Reads a delta, for a record as long as the one that it is from.
    fn read(&mut self, from: &[u8]) -> Result<Record> {
        self.read_delta(from, from.len())
    }

    /// Reads a length, and then a delta.
    fn read_resized(&mut self, from: &[u8]) -> Result<Record> {
        let length = self.input.size(self.free_bytes, "a record")?;
        self.read_delta(from, length)
    }

    fn read_delta(&mut self, from: &[u8], length: usize) -> Result<Record> {
        self.charge(length)?;
        let bytes = delta::read(from, length, &mut self.input)?;
        Ok(Record::from(bytes.as_slice()))
    }
}

#[cold]
fn too_large() -> Error {
    error!(
        Limit,
        "the server's state is more than a client can hold: {} MiB in one update, or {} MiB in all",
        limits::MESSAGE_BYTES >> 20,
        limits::CLIENT_BYTES >> 20
    )
}

#[cfg(test)]
mod tests {
    use tickwright_core::ErrorKind;

    use super::*;
    use crate::protocol::wire::put_all;

    #[test]
    fn a_server_cannot_make_a_client_hold_more_than_its_limit() {
        let mut receiver = Receiver::default();
        let mut outcomes = (1..100).map(|number| {
            let mut update = Vec::new();
            // A new record of 1 MiB of zeros, under a key of its own.
            put_all(&mut update, [number, number.min(1), 0, 0, 0, number << 5 | 3, 1 << 20, 0]);
            receiver.read(&update, limits::CLIENT_BYTES - (10 << 20)).map(drop)
        });
        assert!(outcomes.by_ref().take(9).all(|outcome| outcome.is_ok()));
        assert_eq!(outcomes.next().unwrap().unwrap_err().kind(), ErrorKind::Limit);
    }
}

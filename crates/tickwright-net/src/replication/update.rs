//! An update as bytes, and the server's writing of one. `receiver.rs` reads it.
//!
//! An update begins with five numbers: its own, how many updates ago its baseline was, and the rest of
//! its [`Head`]. Each record then has a *tag*, and a delta unless it is a removal. The tag's low three
//! bits are the record's [coding], which says what the delta is from. The other bits are the step from
//! the key before, so records in order of key are the cheapest.

use tickwright_core::__replication::{Key, Record};
use tickwright_core::Entity;

use super::baseline::{Base, Change};
use crate::protocol::delta;
use crate::protocol::wire::{put, put_all, zigzag};

/// What an update says besides its records.
#[derive(Clone, Copy)]
pub struct Head {
    /// One client's updates are numbered from 1.
    pub number: u64,
    /// How many ticks are complete in it.
    pub tick: u64,
    /// The client's commands up to this number have run by then, or been rejected.
    pub handled: u64,
    /// How many messages of events have been sent by then.
    pub events: u64,
}

/// How a record is coded, in the low bits of its tag.
pub mod coding {
    pub const BITS: u32 = 3;
    pub const MASK: u64 = (1 << BITS) - 1;

    /// A delta from its base.
    pub const FROM_BASE: u64 = 0;
    /// A delta from where its base would be, had that gone on changing as it did.
    pub const EXTRAPOLATED: u64 = 1;
    /// A new length, and a delta from its base.
    pub const RESIZED: u64 = 2;
    /// It has no base. A length, and a delta from the last new record, which is likely to be of its kind.
    pub const NEW: u64 = 3;
    pub const LEFT_VIEW: u64 = 4;
    pub const DESPAWNED: u64 = 5;
    /// Not a record: the number that follows becomes the key before, for a step that no tag can hold.
    pub const SET_KEY: u64 = 6;
    /// As `NEW`, for an entity that has not come into view but been spawned there.
    pub const SPAWNED: u64 = 7;
}

/// A key as a number, whose lowest bit is set for a page.
fn key_to_number(key: Key) -> u64 {
    match key {
        Key::Page(column, page) => {
            let position = (u64::from(page) << 16) | u64::from(column);
            (position << 1) | 1
        }
        Key::Entity(entity) => entity.number() << 1,
    }
}

pub fn key_from_number(number: u64) -> Key {
    let position = number >> 1;
    if number & 1 == 1 {
        Key::Page(position as u16, (position >> 16) as u32)
    } else {
        Key::Entity(Entity::from_number(position))
    }
}

/// Writes one update, a record at a time.
pub struct UpdateWriter {
    bytes: Vec<u8>,
    tick: u64,
    last_key: u64,
    last_new: Option<Record>,
    /// Room for extrapolating a base.
    guess: Vec<u8>,
}

impl UpdateWriter {
    /// For a difference from the result of the update with the number `baseline`.
    pub fn new(head: Head, baseline: u64) -> Self {
        let baseline_age = head.number - baseline;
        let mut bytes = Vec::with_capacity(1024);
        put_all(&mut bytes, [head.number, baseline_age, head.tick, head.handled, head.events]);
        Self { bytes, tick: head.tick, last_key: 0, last_new: None, guess: Vec::new() }
    }

    pub fn bytes_written(&self) -> usize {
        self.bytes.len()
    }

    pub fn finish(self) -> Vec<u8> {
        self.bytes
    }

    /// Adds a change to a record. `is_spawn` says that an entity with no base was spawned in view.
    pub fn add(&mut self, key: Key, base: Option<&Base>, change: &Change, is_spawn: bool) {
        let step = self.step_to(key);
        match (change, base) {
            (Change::LeftView, _) => self.put_tag(step, coding::LEFT_VIEW),
            (Change::Despawned, _) => self.put_tag(step, coding::DESPAWNED),
            (Change::Set(record), None) => self.add_new(step, record, is_spawn),
            (Change::Set(record), Some(base)) => self.add_changed(step, record, base),
        }
    }

    /// Moves on to a key, and gives the step for its tag.
    #[inline]
    fn step_to(&mut self, key: Key) -> u64 {
        let number = key_to_number(key);
        let step = zigzag(number.wrapping_sub(self.last_key) as i64);
        self.last_key = number;
        let fits_in_a_tag = step >> (u64::BITS - coding::BITS) == 0;
        if fits_in_a_tag {
            return step;
        }
        put_all(&mut self.bytes, [coding::SET_KEY, number]);
        0
    }

    #[inline]
    fn put_tag(&mut self, step: u64, record_coding: u64) {
        put(&mut self.bytes, (step << coding::BITS) | record_coding);
    }

    fn add_new(&mut self, step: u64, record: &Record, is_spawn: bool) {
        self.put_tag(step, if is_spawn { coding::SPAWNED } else { coding::NEW });
        let last_new = self.last_new.as_deref().unwrap_or_default();
        delta::write_sized(last_new, record, &mut self.bytes);
        self.last_new = Some(record.clone());
    }

    #[inline]
    fn add_changed(&mut self, step: u64, record: &Record, base: &Base) {
        if base.record().len() != record.len() {
            self.put_tag(step, coding::RESIZED);
            delta::write_sized(base.record(), record, &mut self.bytes);
            return;
        }
        let has_guess = base.extrapolate(self.tick, &mut self.guess);
        if has_guess && delta::is_nearer(&self.guess, base.record(), record) {
            self.put_tag(step, coding::EXTRAPOLATED);
            delta::write(&self.guess, record, &mut self.bytes);
        } else {
            self.put_tag(step, coding::FROM_BASE);
            delta::write(base.record(), record, &mut self.bytes);
        }
    }
}

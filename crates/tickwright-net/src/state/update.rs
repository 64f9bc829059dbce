//! An update as bytes: a head, and then for each record its key, how it is coded, and a difference.

use tickwright_core::__net::{Batch, Key, Record};
use tickwright_core::{Entity, Result};

use super::baseline::{Ack, Base, Baseline, Change, Sent};
use crate::error::{error, malformed};
use crate::limits;
use crate::protocol::delta;
use crate::protocol::wire::{Reader, put, put_all, unzigzag, zigzag};

#[derive(Clone, Copy)]
pub struct Head {
    pub number: u64,
    /// How many ticks are complete in it.
    pub tick: u64,
    /// The client's orders up to this number have run by then, or been rejected.
    pub handled: u64,
    /// How many messages of events have been sent by then.
    pub events: u64,
}

/// How a record is coded, in the low three bits of the step from the key before.
const FROM_BASE: u64 = 0;
const EXTRAPOLATED: u64 = 1;
const RESIZED: u64 = 2;
/// From the last new record, which is likely to be of its kind.
const NEW: u64 = 3;
const LEFT_VIEW: u64 = 4;
const DESPAWNED: u64 = 5;
/// Not a record: the key before becomes the number that follows, for a step that is too long.
const LEAP: u64 = 6;
/// As `NEW`, for an entity that has not come into view but been spawned there.
const SPAWNED: u64 = 7;

fn number_of(key: Key) -> u64 {
    match key {
        Key::Page(place, page) => (u64::from(page) << 16 | u64::from(place)) << 1 | 1,
        Key::Entity(entity) => entity.number() << 1,
    }
}

fn key_of(number: u64) -> Key {
    match number & 1 {
        1 => Key::Page((number >> 1) as u16, (number >> 17) as u32),
        _ => Key::Entity(Entity::from_number(number >> 1)),
    }
}

pub struct Writer {
    pub bytes: Vec<u8>,
    tick: u64,
    last_key: u64,
    last_new: Option<Record>,
    guess: Vec<u8>,
}

impl Writer {
    /// For a difference from the result of an earlier update.
    pub fn new(Head { number, tick, handled, events }: Head, earlier: u64) -> Self {
        let mut bytes = Vec::with_capacity(1024);
        put_all(&mut bytes, [number, number - earlier, tick, handled, events]);
        Self { bytes, tick, last_key: 0, last_new: None, guess: Vec::new() }
    }

    pub fn add(&mut self, key: Key, base: Option<&Base>, change: &Change, is_spawn: bool) {
        let (out, number) = (&mut self.bytes, number_of(key));
        let mut step = zigzag(number.wrapping_sub(self.last_key) as i64);
        self.last_key = number;
        if step >> 61 != 0 {
            put_all(out, [LEAP, number]);
            step = 0;
        }
        let head = |coding: u64, out: &mut Vec<u8>| put(out, step << 3 | coding);
        let new = match change {
            Change::Set(new) => new,
            Change::LeftView => return head(LEFT_VIEW, out),
            Change::Despawned => return head(DESPAWNED, out),
        };
        match base {
            None => {
                head(if is_spawn { SPAWNED } else { NEW }, out);
                delta::write_sized(self.last_new.as_deref().unwrap_or_default(), new, out);
                self.last_new = Some(new.clone());
            }
            Some(base) if base.record.len() != new.len() => {
                head(RESIZED, out);
                delta::write_sized(&base.record, new, out);
            }
            Some(base) => {
                let is_guessed = base.extrapolate(self.tick, &mut self.guess).is_some()
                    && delta::is_nearer(&self.guess, &base.record, new);
                head(if is_guessed { EXTRAPOLATED } else { FROM_BASE }, out);
                delta::write(if is_guessed { &self.guess } else { &base.record }, new, out);
            }
        }
    }
}

pub struct Update {
    pub head: Head,
    pub changes: Vec<(Key, Change)>,
    /// The entities among those that were spawned in view.
    spawned: Vec<Entity>,
}

impl Update {
    /// Adds it to the earlier updates that are to be written with it.
    pub fn add_to(&self, batch: &mut Batch) {
        batch.spawned_or_despawned.extend(&self.spawned);
        for (key, change) in &self.changes {
            match (*key, change) {
                (Key::Entity(own), Change::Despawned) => _ = batch.spawned_or_despawned.insert(own),
                (Key::Entity(own), Change::LeftView) => _ = batch.spawned_or_despawned.remove(&own),
                _ => {}
            }
            batch.records.insert(*key, change.clone().into_record());
        }
    }
}

/// A client's end of the updates of one round.
#[derive(Default)]
pub struct Receiver {
    pub ack: Ack,
    baseline: Baseline,
    tick: u64,
}

impl Receiver {
    /// The update, unless a later one has been read. So many bytes of earlier ones are held elsewhere.
    pub fn read(&mut self, bytes: &[u8], held: usize) -> Result<Option<Update>> {
        let mut input = Reader(bytes);
        let (number, age) = (input.number()?, input.number()?);
        let head = Head {
            number,
            tick: input.number()?,
            handled: input.number()?,
            events: input.number()?,
        };
        if number <= self.ack.latest {
            return Ok(None);
        }
        let is_held = |base: &u64| {
            *base == self.baseline.number
                || self.baseline.later.iter().any(|own| own.number == *base)
        };
        let base = number
            .checked_sub(age)
            .filter(is_held)
            .filter(|_| age <= limits::UPDATES_IN_FLIGHT && head.tick >= self.tick);
        self.baseline.move_to(
            base.ok_or_else(|| malformed("an update is from a state that was never sent"))?,
        );

        let room = limits::CLIENT_BYTES.saturating_sub(held + self.baseline.size());
        let update = self.read_changes(head, &mut input, room.min(limits::MESSAGE_BYTES))?;
        let changes = update.changes.clone();
        self.baseline.later.push_back(Sent { number, tick: head.tick, changes });
        self.ack.add(number);
        self.tick = head.tick;
        self.baseline.validate(self.ack);
        Ok(Some(update))
    }

    fn read_changes(
        &self,
        update_head: Head,
        input: &mut Reader<'_>,
        mut room: usize,
    ) -> Result<Update> {
        let too_large = || {
            error!(
                Limit,
                "the server's state is more than a client can hold: {} MiB in one update, or {} MiB in all",
                limits::MESSAGE_BYTES >> 20,
                limits::CLIENT_BYTES >> 20
            )
        };
        let (mut changes, mut number) = (Vec::new(), 0u64);
        let mut spawned = Vec::new();
        let (mut last_new, mut guess) = (Record::default(), Vec::new());
        while !input.0.is_empty() {
            let head = input.number()?;
            room = room.checked_sub(Change::BYTES).ok_or_else(too_large)?;
            number = number.wrapping_add(unzigzag(head >> 3) as u64);
            let base = self.baseline.bases.get(&key_of(number));
            let base =
                || base.ok_or_else(|| malformed("an update changes a record that was never sent"));
            let mut read = |from: &[u8], is_sized: bool| {
                let length = if is_sized { input.size(room, "a record")? } else { from.len() };
                room = room.checked_sub(length).ok_or_else(too_large)?;
                delta::read(from, length, input).map(|bytes| Record::from(&*bytes))
            };
            let change = match head & 7 {
                FROM_BASE => Change::Set(read(&base()?.record, false)?),
                RESIZED => Change::Set(read(&base()?.record, true)?),
                EXTRAPOLATED if base()?.extrapolate(update_head.tick, &mut guess).is_some() => {
                    Change::Set(read(&guess, false)?)
                }
                coding @ (NEW | SPAWNED) => {
                    if let (SPAWNED, Key::Entity(entity)) = (coding, key_of(number)) {
                        spawned.push(entity);
                    }
                    last_new = read(&last_new, true)?;
                    Change::Set(last_new.clone())
                }
                LEFT_VIEW => Change::LeftView,
                DESPAWNED => Change::Despawned,
                LEAP => {
                    number = input.number()?;
                    continue;
                }
                _ => return Err(malformed("a record is coded in no known way")),
            };
            changes.push((key_of(number), change));
        }
        Ok(Update { head: update_head, changes, spawned })
    }
}

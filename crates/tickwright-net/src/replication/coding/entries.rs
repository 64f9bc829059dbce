//! An update's entries: which record each is for, and what has become of it.
//!
//! Entries are in order of key. Both ends have the same list of the records in the baseline, so one of
//! those is named by how many were passed over since the last. That is a bit or two where many change,
//! however far apart their entities' numbers are. Any other record is named by the gap in the keys.

use tickwright_core::__replication::Key;
use tickwright_core::{Entity, Result};

use super::{RecordReader, RecordWriter};

/// Which record an entry is for.
#[derive(Clone, Copy)]
pub enum Address {
    /// Its position among those of the baseline, in order of key.
    Position(usize),
    /// It has no base.
    Key(Key),
}

/// What has become of a record.
#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    /// Its new version follows.
    Set,
    /// The same, for an entity with no base that has not come into view but been spawned there.
    Spawn,
    /// There was no room for it. The client's curves may be wrong by now, so it stays where it is.
    Wait,
    LeaveView,
    Despawn,
}

impl Action {
    pub fn has_version(self) -> bool {
        matches!(self, Self::Set | Self::Spawn)
    }
}

/// What the next entry is counted from, and foreseen by.
#[derive(Default)]
pub struct LastEntry {
    next_position: usize,
    next_page: u64,
    next_entity: u64,
    had_base: bool,
    had_gap: bool,
    had_version: bool,
}

impl RecordWriter<'_> {
    pub fn entry(&mut self, address: Address, action: Action) {
        self.encoder.bit(&mut self.workspace.models.records.has_another, true);
        self.address(address);
        self.action(action);
    }

    pub fn finish(mut self) -> Vec<u8> {
        self.encoder.bit(&mut self.workspace.models.records.has_another, false);
        self.workspace.recent_templates.clear();
        self.encoder.finish()
    }

    fn address(&mut self, address: Address) {
        let last = &mut self.workspace.last_entry;
        let numbers = &mut self.workspace.models.numbers;
        let models = &mut self.workspace.models.records;
        let has_base = matches!(address, Address::Position(_));
        self.encoder.bit(&mut models.has_base[usize::from(last.had_base)], has_base);
        last.had_base = has_base;
        match address {
            Address::Position(position) => {
                let gap = position - last.next_position;
                let model = numbers.get(&mut models.position_gap[usize::from(last.had_gap)]);
                self.encoder.unsigned(model, gap as u64);
                last.next_position = position + 1;
                last.had_gap = gap > 0;
            }
            Address::Key(Key::Page(place, page)) => {
                let number = (u64::from(place) << u32::BITS) | u64::from(page);
                self.encoder.bit(&mut models.is_page, true);
                self.encoder.unsigned(numbers.get(&mut models.page_gap), number - last.next_page);
                last.next_page = number + 1;
            }
            Address::Key(Key::Entity(entity)) => {
                let gap = entity.number() - last.next_entity;
                self.encoder.bit(&mut models.is_page, false);
                self.encoder.unsigned(numbers.get(&mut models.entity_gap), gap);
                last.next_entity = entity.number() + 1;
            }
        }
    }

    fn action(&mut self, action: Action) {
        let last = &mut self.workspace.last_entry;
        let models = &mut self.workspace.models.records;
        let model = &mut models.is_set[usize::from(last.had_version)][usize::from(last.had_base)];
        last.had_version = action.has_version();
        self.encoder.bit(model, action.has_version());
        if !action.has_version() {
            self.encoder.bit(&mut models.is_waiting, action == Action::Wait);
            if action != Action::Wait {
                self.encoder.bit(&mut models.is_despawned, action == Action::Despawn);
            }
        } else if !last.had_base {
            self.encoder.bit(&mut models.is_spawned, action == Action::Spawn);
        }
    }
}

impl RecordReader<'_> {
    /// The next entry, if there is another. It may be out of order, or of no record at all.
    pub fn entry(&mut self) -> Result<Option<(Address, Action)>> {
        let has_another = self.decoder.bit(&mut self.workspace.models.records.has_another);
        self.check_for_end()?;
        if !has_another {
            return Ok(None);
        }
        let address = self.address();
        Ok(Some((address, self.action())))
    }

    fn address(&mut self) -> Address {
        let last = &mut self.workspace.last_entry;
        let numbers = &mut self.workspace.models.numbers;
        let models = &mut self.workspace.models.records;
        last.had_base = self.decoder.bit(&mut models.has_base[usize::from(last.had_base)]);
        if last.had_base {
            let model = numbers.get(&mut models.position_gap[usize::from(last.had_gap)]);
            let gap = self.decoder.unsigned(model) as usize;
            let position = last.next_position.wrapping_add(gap);
            last.next_position = position.wrapping_add(1);
            last.had_gap = gap > 0;
            Address::Position(position)
        } else if self.decoder.bit(&mut models.is_page) {
            let gap = self.decoder.unsigned(numbers.get(&mut models.page_gap));
            let number = last.next_page.wrapping_add(gap);
            last.next_page = number.wrapping_add(1);
            Address::Key(Key::Page((number >> u32::BITS) as u16, number as u32))
        } else {
            let gap = self.decoder.unsigned(numbers.get(&mut models.entity_gap));
            let number = last.next_entity.wrapping_add(gap);
            last.next_entity = number.wrapping_add(1);
            Address::Key(Key::Entity(Entity::from_number(number)))
        }
    }

    fn action(&mut self) -> Action {
        let last = &mut self.workspace.last_entry;
        let models = &mut self.workspace.models.records;
        let model = &mut models.is_set[usize::from(last.had_version)][usize::from(last.had_base)];
        last.had_version = self.decoder.bit(model);
        if last.had_version {
            let is_spawned = !last.had_base && self.decoder.bit(&mut models.is_spawned);
            if is_spawned { Action::Spawn } else { Action::Set }
        } else if self.decoder.bit(&mut models.is_waiting) {
            Action::Wait
        } else if self.decoder.bit(&mut models.is_despawned) {
            Action::Despawn
        } else {
            Action::LeaveView
        }
    }
}

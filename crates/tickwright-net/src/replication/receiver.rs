//! A client's end of replication: reading updates.
//!
//! The [`Receiver`] drops an update that is older than the latest that it has read, or that is against one
//! which never came. For any other it undoes each record's delta, and adds the update to its
//! acknowledgement. Then it works out the rounded floats at the update's tick, for those records and for
//! every other whose curves move. So the rest of the client gets whole records, and knows nothing of
//! precision.

use std::collections::VecDeque;

use tickwright_core::__replication::{Batch, Key, Layout, Parts, Record};
use tickwright_core::{Entity, Result};

use super::Ack;
use super::baseline::{Against, PendingUpdate, Version};
use super::client_baseline::ClientBaseline;
use super::coding::{Action, Address, Models, RecordReader, Workspace};
use super::update::{Head, Preamble};
use crate::error::malformed;
use crate::limits;
use crate::protocol::wire::Reader;

/// What an update says of one record.
#[derive(Clone, PartialEq)]
pub enum Change {
    Set(Record),
    /// The entity still exists, and the client may no longer see it.
    LeftView,
    Despawned,
}

impl Change {
    /// About what it takes to keep a change, besides its record.
    const BYTES: usize = 128;

    /// About the bytes that a list of changes holds.
    pub fn size_of(changes: &[(Key, Self)]) -> usize {
        changes.iter().map(|(_, change)| Self::BYTES + change.record_bytes()).sum()
    }

    fn record_bytes(&self) -> usize {
        match self {
            Self::Set(record) => record.len(),
            Self::LeftView | Self::Despawned => 0,
        }
    }

    pub fn into_record(self) -> Option<Record> {
        match self {
            Self::Set(record) => Some(record),
            Self::LeftView | Self::Despawned => None,
        }
    }
}

/// An update that has been read, with whole records in place of deltas.
pub struct Update {
    pub head: Head,
    /// In order of key.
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
pub struct Receiver {
    /// What to tell the server.
    pub ack: Ack,
    renderer: Renderer,
    /// The number of the last update that the server knows to have been applied.
    acknowledged_number: u64,
    /// The result of the updates up to that one, and what the coder has learned from them.
    acknowledged: ClientBaseline,
    models: Models,
    /// The updates that have been applied since, in order.
    pending: VecDeque<Applied>,
    /// The result of those too.
    latest: ClientBaseline,
    /// The tick of the latest update.
    tick: u64,

    // These are kept between updates only for their memory.
    workspace: Workspace,
    spare_update: PendingUpdate,
    spare_models: Models,
}

struct Applied {
    update: PendingUpdate,
    bytes: usize,
}

/// An update's entries, in order, and the changes that those make to a baseline.
struct Contents {
    entries: Vec<(Key, Action)>,
    changes: PendingUpdate,
}

impl Receiver {
    pub fn new(layout: Layout, has_codec: bool) -> Self {
        Self {
            ack: Ack::default(),
            renderer: Renderer { layout, has_codec, buffer: Vec::new() },
            acknowledged_number: 0,
            acknowledged: ClientBaseline::default(),
            models: Models::default(),
            pending: VecDeque::new(),
            latest: ClientBaseline::default(),
            tick: 0,
            workspace: Workspace::default(),
            spare_update: PendingUpdate::default(),
            spare_models: Models::default(),
        }
    }

    /// The update, unless it is of no use. `held_bytes` of earlier ones are held elsewhere, and count
    /// towards what a client may hold.
    pub fn read(&mut self, bytes: &[u8], held_bytes: usize) -> Result<Option<Update>> {
        let mut input = Reader(bytes);
        let preamble = Preamble::read(&mut input)?;
        let head = preamble.head;
        if head.number <= self.ack.latest {
            return Ok(None);
        }
        let Some(acknowledged) = self.acknowledged_by(preamble) else {
            return Err(malformed("an update is from a state that was never sent"));
        };
        let has_all_since = (acknowledged + 1..head.number).all(|number| self.ack.has(number));
        if preamble.against == Against::Sent && !has_all_since {
            return Ok(None);
        }
        self.advance_to(acknowledged);

        // What moves is made anew for each update, so that is counted twice.
        let pending_bytes: usize = self.pending.iter().map(|applied| applied.bytes).sum();
        let own_bytes = self.acknowledged.size() + pending_bytes + 2 * self.latest.size();
        let free_bytes = limits::CLIENT_BYTES.saturating_sub(held_bytes + own_bytes);
        let contents =
            self.read_contents(preamble, input.0, free_bytes.min(limits::MESSAGE_BYTES))?;

        self.latest.apply(&contents.changes);
        let update = self.renderer.render(head, &contents, &self.latest);
        self.keep(contents.changes);
        Ok(Some(update))
    }

    /// The number of the update that one names as acknowledged, if a sound server could have sent it.
    fn acknowledged_by(&self, preamble: Preamble) -> Option<u64> {
        let Preamble { head, acknowledged_age: age, .. } = preamble;
        if age > limits::UPDATES_IN_FLIGHT || head.tick < self.tick {
            return None;
        }
        let number = head.number.checked_sub(age)?;
        let is_pending = self.pending.iter().any(|applied| applied.update.number == number);
        (number == self.acknowledged_number || is_pending).then_some(number)
    }

    /// Folds in the pending updates up to the one with this number.
    fn advance_to(&mut self, number: u64) {
        self.acknowledged_number = number;
        while let Some(Applied { mut update, .. }) =
            self.pending.pop_front_if(|oldest| oldest.update.number <= number)
        {
            self.acknowledged.apply(&update);
            if let Some(models) = update.models.take() {
                self.spare_models = std::mem::replace(&mut self.models, models);
            }
            update.clear();
            self.spare_update = update;
        }
    }

    fn read_contents(
        &mut self,
        preamble: Preamble,
        bytes: &[u8],
        free_bytes: usize,
    ) -> Result<Contents> {
        let Head { number, tick, .. } = preamble.head;
        let baseline = match preamble.against {
            Against::Acknowledged => &self.acknowledged,
            Against::Sent => &self.latest,
        };
        let layout = &self.renderer.layout;
        let mut reader =
            RecordReader::new(bytes, &mut self.workspace, &self.models, layout, tick, free_bytes);
        let mut changes = std::mem::take(&mut self.spare_update);
        let mut entries: Vec<(Key, Action)> = Vec::with_capacity(changes.capacity());
        changes.number = number;
        changes.tick = tick;
        let mut curves = Vec::new();
        while let Some((address, action)) = reader.entry()? {
            reader.charge(Change::BYTES)?;
            let (key, base) = match address {
                Address::Key(key) => (key, None),
                Address::Position(position) => match baseline.at(position) {
                    Some((key, base)) => (key, Some(base)),
                    None => {
                        return Err(malformed("an update changes a record that was never sent"));
                    }
                },
            };
            if entries.last().is_some_and(|(last, _)| *last >= key) {
                return Err(malformed("an update's records are out of order"));
            }
            entries.push((key, action));
            if action.has_version() {
                let template = reader.version(base, &mut curves)?;
                changes.push(key, Some(Version { template: &template, curves: &curves }));
            } else if action != Action::Wait {
                changes.push(key, None);
            }
        }
        Ok(Contents { entries, changes })
    }

    /// Keeps an update that has just been applied, until the server takes it for acknowledged.
    fn keep(&mut self, mut update: PendingUpdate) {
        if update.keeps_models() {
            let spare = std::mem::take(&mut self.spare_models);
            update.models = Some(std::mem::replace(&mut self.workspace.models, spare));
        }
        self.ack.add(update.number);
        self.tick = update.tick;
        self.pending.push_back(Applied { bytes: update.size(), update });
    }
}

/// Makes whole records of templates and curves.
struct Renderer {
    layout: Layout,
    has_codec: bool,
    buffer: Vec<u8>,
}

impl Renderer {
    /// `latest` has the update's changes in it already.
    fn render(&mut self, head: Head, contents: &Contents, latest: &ClientBaseline) -> Update {
        let mut changes = Vec::with_capacity(contents.entries.len());
        let mut spawned = Vec::new();
        let mut versions = contents.changes.changes().filter_map(|(_, version)| version);
        let mut moving = latest.moving().peekable();
        for &(key, action) in &contents.entries {
            while let Some((earlier, base)) = moving.next_if(|(earlier, _)| *earlier < key) {
                changes.push((earlier, self.set(base.version(), head.tick)));
            }
            moving.next_if(|(same, _)| *same == key);
            let change = match action {
                Action::Set | Action::Spawn => versions.next().map(|new| self.set(new, head.tick)),
                Action::Wait => None,
                Action::LeaveView => Some(Change::LeftView),
                Action::Despawn => Some(Change::Despawned),
            };
            changes.extend(change.map(|change| (key, change)));
            if let (Action::Spawn, Key::Entity(entity)) = (action, key) {
                spawned.push(entity);
            }
        }
        for (key, base) in moving {
            changes.push((key, self.set(base.version(), head.tick)));
        }
        Update { head, changes, spawned }
    }

    #[inline]
    fn set(&mut self, version: Version<'_>, tick: u64) -> Change {
        match version.template.plain() {
            Some(record) if !self.has_codec => Change::Set(record.clone()),
            _ => Change::Set(self.make_record(version, tick)),
        }
    }

    fn make_record(&mut self, version: Version<'_>, tick: u64) -> Record {
        let mut record = version.template.bytes();
        if self.has_codec {
            // The game's own bytes are the record's one part.
            record = Parts::of(record).next().map_or(&[], |part| &record[part.bytes]);
        } else if !version.curves.is_empty() {
            version.template.fill(version.curves, &self.layout, tick, &mut self.buffer);
            record = &self.buffer;
        }
        record.into()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use tickwright_core::__replication::{HEADER_BYTES, put_part};
    use tickwright_core::{ErrorKind, Rules};

    use super::*;
    use crate::replication::coding::RecordWriter;
    use crate::replication::precision::Template;

    #[test]
    fn a_server_cannot_make_a_client_hold_more_than_its_limit() -> Result {
        let layout = Layout::new(&Rules::new(), &BTreeMap::new())?;
        let mut zeros = vec![0; HEADER_BYTES];
        put_part(0, &mut zeros, |part| {
            part.resize(1 << 20, 0);
            true
        });
        let template = Template::new(&zeros, &layout);

        let mut receiver = Receiver::new(layout.clone(), false);
        let mut outcomes = (1..60).map(|number| {
            let head = Head { number, tick: 0, handled: 0, events: 0 };
            let mut bytes = Vec::new();
            Preamble { head, acknowledged_age: number, against: Against::Acknowledged }
                .write(&mut bytes);
            let mut workspace = Workspace::default();
            let mut writer =
                RecordWriter::new(bytes, &mut workspace, &Models::default(), &layout, 0);
            writer.entry(Address::Key(Key::Entity(Entity::from_number(number))), Action::Set);
            writer.version(None, Version { template: &template, curves: &[] });
            let update = writer.finish();
            assert!(update.len() < 40);
            receiver.read(&update, limits::CLIENT_BYTES - (29 << 20)).map(drop)
        });
        // Each is held as pending and as the latest, and may be shown.
        assert!(outcomes.by_ref().take(10).all(|outcome| outcome.is_ok()));
        assert_eq!(outcomes.next().unwrap().unwrap_err().kind(), ErrorKind::Limit);
        Ok(())
    }
}

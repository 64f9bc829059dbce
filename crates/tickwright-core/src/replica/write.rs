//! Making a world what its records say. They may come from anywhere.

use std::collections::{BTreeMap, BTreeSet};

use super::batch::match_with_records;
use super::layout::{Header, Place, parts};
use super::parts::Parts;
use super::{Batch, EarlierReports, Key, Layout, Record};
use crate::error::error;
use crate::registry::{ENTITIES, IDS, Role};
use crate::state::Decoder;
use crate::store::PAGE;
use crate::{Entity, Field, Result, Simulation, World};

/// What a batch did. Each list is in order.
#[derive(Default)]
pub struct Written {
    /// The entities that teleported.
    pub jumped: Vec<Entity>,
    /// Those that came, and were not spawned.
    pub entered_view: Vec<Entity>,
    /// Those that went, and were not despawned.
    pub left_view: Vec<Entity>,
}

/// Writes records into one simulation, and remembers them.
pub struct Replica {
    pub(super) layout: Layout,
    pub(super) records: BTreeMap<Key, Record>,
    /// The subjects whose pairs are not all there, since an object has yet to come.
    wanting: BTreeSet<Entity>,
}

impl Replica {
    /// For a simulation that has no entities.
    pub fn new(layout: Layout) -> Self {
        Self { layout, records: BTreeMap::new(), wanting: BTreeSet::new() }
    }

    /// The record that was last written.
    pub fn record(&self, key: Key) -> Option<&Record> {
        self.records.get(&key)
    }

    /// Gives each key its record, or none, in the world that the last call left. No hook runs.
    /// After an error the world is half written.
    pub fn write(&mut self, simulation: &mut Simulation, batch: Batch) -> Result<Written> {
        let world = &mut simulation.world;
        let mut written = self.write_sightings(world, &batch)?;
        for (key, record) in self.write_changed_entities(world, batch, &mut written)? {
            self.write_record(world, key, record, &mut written)?;
        }
        #[expect(clippy::disallowed_methods, reason = "ties are identical")]
        written.jumped.sort_unstable();
        self.write_pairs(world)?;
        let real = ..Key::Entity(Entity(Entity::PROVISIONAL));
        if let Some((Key::Entity(last), _)) = self.records.range(real).next_back() {
            world.counter = last.0 + 1;
        }
        world.check_builtins().map(|()| written)
    }

    /// Makes what has been written the state at `tick`. Monitors report it, and history starts again.
    pub fn commit(simulation: &mut Simulation, tick: u64, earlier: EarlierReports) -> Result {
        simulation.restart_history_at(tick, earlier)
    }

    /// Writes the entities that it has already, which are most of a batch, and gives the rest.
    fn write_changed_entities(
        &mut self,
        world: &mut World,
        batch: Batch,
        written: &mut Written,
    ) -> Result<Vec<(Key, Option<Record>)>> {
        let mut rest = Vec::new();
        let mut records = std::mem::take(&mut self.records);
        let outcome = match_with_records(batch.records, &mut records, |key, new, old| {
            match (key, old, new) {
                (Key::Entity(entity), Some(old), Some(new)) => {
                    self.write_entity(world, entity, Some(old), &new, written)?;
                    *old = new;
                }
                (_, _, new) => rest.push((key, new)),
            }
            Ok(())
        });
        self.records = records;
        outcome.map(|()| rest)
    }

    pub(super) fn write_record(
        &mut self,
        world: &mut World,
        key: Key,
        new: Option<Record>,
        written: &mut Written,
    ) -> Result {
        let old = match &new {
            Some(new) => self.records.insert(key, new.clone()),
            None => self.records.remove(&key),
        };
        match (key, new) {
            (_, new) if old == new => Ok(()),
            (Key::Page(at, page), new) => self.write_page(world, at, page, new.as_deref()),
            (Key::Entity(entity), None) => {
                self.erase(world, entity);
                Ok(())
            }
            (Key::Entity(entity), Some(new)) => {
                self.write_entity(world, entity, old.as_deref(), &new, written)
            }
        }
    }

    #[inline]
    pub(super) fn place(&self, at: usize, is_by_entity: bool) -> Result<&Place> {
        (self.layout.places.get(at).filter(|place| place.kind.role.is_by_entity() == is_by_entity))
            .ok_or_else(|| error!(Data, "a record has a part that the rules do not"))
    }

    fn write_page(&self, world: &mut World, at: u16, page: u32, record: Option<&[u8]>) -> Result {
        let Place { column, kind, .. } = self.place(at.into(), false)?;
        let (shape, values) = world.store.erased(*column);
        let first = u64::from(page) * PAGE as u64;
        let is_resource = kind.role == Role::Resource;
        let parts = record.map(parts).transpose()?.unwrap_or_default();
        let mut input = Decoder::new(parts.first().map_or(&[0; 4], |(_, bytes)| bytes));
        let count = u64::from(u32::decode(&mut input)?);
        let has_gap = count > 0 && first > values.len() as u64;
        if has_gap || count > PAGE as u64 || (is_resource && first + count != 1) {
            return Err(error!(Data, "a page of `{}` is out of place", kind.label()));
        }
        (first..first + count)
            .try_for_each(|index| values.decode(shape, index, &mut input, None))?;
        if count < PAGE as u64 && first + count < values.len() as u64 {
            values.remove(shape, first + count);
        }
        input.finish()
    }

    fn erase(&mut self, world: &mut World, entity: Entity) {
        for place in self.layout.places.iter().filter(|place| place.kind.role == Role::Relation) {
            self.wanting.extend(world.store.shape(place.column).indexed(entity.0).map(Entity));
        }
        world.erase(entity);
        let (shape, ids) = world.store.erased(IDS);
        ids.remove(shape, entity.0);
    }

    /// Writes the parts in which an entity's new record differs from its old.
    fn write_entity(
        &mut self,
        world: &mut World,
        entity: Entity,
        old: Option<&[u8]>,
        new: &[u8],
        written: &mut Written,
    ) -> Result {
        let malformed = || error!(Data, "the record of entity {} is malformed", entity.0);
        let first = Parts::of(new).next().ok_or_else(malformed)?;
        let has_origin =
            self.place(first.place.into(), true).is_ok_and(|own| own.column == ENTITIES);
        if !has_origin || entity.0 == u64::MAX {
            return Err(malformed());
        }
        // The old record was checked as it was written.
        let old_bytes = old.unwrap_or_default();
        let mut old_parts = Parts::of(old_bytes).peekable();
        let mut new_parts = Parts::of(new);
        let mut last_place = None;
        for part in &mut new_parts {
            if Some(part.place) <= last_place {
                return Err(malformed());
            }
            last_place = Some(part.place);
            while let Some(lost) = old_parts.next_if(|old| old.place < part.place) {
                self.remove_part(world, entity, lost.place)?;
            }
            let before = old_parts.next_if(|old| old.place == part.place);
            let value = &new[part.bytes];
            if before.is_none_or(|before| old_bytes[before.bytes] != *value) {
                self.write_part(world, entity, part.place, value)?;
            }
        }
        new_parts.finish()?;
        for lost in old_parts {
            self.remove_part(world, entity, lost.place)?;
        }
        if let Some(old) = old
            && Header::of(old)?.jumps != Header::of(new)?.jumps
        {
            written.jumped.push(entity);
        }
        Ok(())
    }

    /// Pairs are left for [`write_pairs`](Self::write_pairs), since their objects may be yet to come.
    #[inline]
    fn write_part(
        &mut self,
        world: &mut World,
        entity: Entity,
        place: u16,
        value: &[u8],
    ) -> Result {
        let Place { column, kind, .. } = self.place(place.into(), true)?;
        if kind.role == Role::Relation {
            self.wanting.insert(entity);
            return Ok(());
        }
        let (shape, values) = world.store.erased(*column);
        Decoder::whole(value, |input| values.decode(shape, entity.0, input, None))
    }

    fn remove_part(&self, world: &mut World, entity: Entity, place: u16) -> Result {
        let (shape, values) = world.store.erased(self.place(place.into(), true)?.column);
        values.remove(shape, entity.0);
        Ok(())
    }

    pub(super) fn write_pairs(&mut self, world: &mut World) -> Result {
        let mut lists = Vec::new();
        for subject in std::mem::take(&mut self.wanting) {
            let Some(record) = self.records.get(&Key::Entity(subject)) else { continue };
            for (at, bytes) in parts(record)? {
                let Place { column, kind, .. } = &self.layout.places[at];
                if kind.role == Role::Relation {
                    // With every old pair gone first, no new one can meet a cycle that is not there.
                    let (shape, values) = world.store.erased(*column);
                    values.remove(shape, subject.0);
                    lists.push((*column, subject, bytes));
                }
            }
        }
        for (column, subject, bytes) in lists {
            let link =
                |input: &mut Decoder<'_>| world.link_all(column, subject, input, &|same| same);
            if !Decoder::whole(bytes, link)? {
                self.wanting.insert(subject);
            }
        }
        Ok(())
    }
}

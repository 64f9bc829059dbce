//! Keeping what a client merely gains or loses sight of from its monitors.
//!
//! Monitors compare the world with its last boundary. So these changes are written first and are
//! made a boundary of their own, and only then comes what happened in the game.

use std::collections::{BTreeMap, BTreeSet};

use super::batch::match_with_records;
use super::layout::{Header, origin_of, parts};
use super::{Batch, Key, Record, Replica, Secrecy, Written};
use crate::registry::Role;
use crate::state::Decoder;
use crate::store::{ColumnId, Step};
use crate::{Entity, Field, Result, World};

impl Replica {
    /// Writes the part of a batch that is no news of the game's.
    pub(super) fn write_sightings(&mut self, world: &mut World, batch: &Batch) -> Result<Written> {
        let renumbered = self.renumbered(batch)?;
        let is_renumbered = |record: Option<&Record>| {
            // Mostly none is, and then no record need be read.
            let origin = record.filter(|_| !renumbered.is_empty()).and_then(|own| origin_of(own));
            origin.is_some_and(|origin| renumbered.contains(origin))
        };
        let mut written = Written::default();
        let mut sightings = Vec::new();
        let mut staying = Vec::with_capacity(batch.records.len());
        let changes = batch.records.iter().map(|(key, new)| (*key, new));
        match_with_records(changes, &mut self.records, |key, new, old| {
            let Key::Entity(entity) = key else { return Ok(()) };
            let is_news = || batch.spawned_or_despawned.contains(&entity);
            match (old.as_deref(), new) {
                (_, Some(new)) if is_renumbered(Some(new)) => sightings.push((entity, Some(new))),
                (old, _) if is_renumbered(old) => sightings.push((entity, None)),
                (None, Some(new)) if !is_news() => {
                    written.entered_view.push(entity);
                    sightings.push((entity, Some(new)));
                }
                (Some(_), None) if !is_news() => {
                    written.left_view.push(entity);
                    sightings.push((entity, None));
                }
                (Some(old), Some(new)) => {
                    let has_changed_hands = Header::of(old)?.is_owner != Header::of(new)?.is_owner;
                    staying.push((entity, new, has_changed_hands));
                }
                _ => {}
            }
            Ok(())
        })?;

        let arrivals = sightings.iter().filter(|(_, record)| record.is_some());
        let arrivals: Vec<_> = arrivals.map(|(entity, _)| *entity).collect();
        staying.retain(|(.., has_changed_hands)| *has_changed_hands || !arrivals.is_empty());
        if sightings.is_empty() && staying.is_empty() {
            return Ok(written);
        }
        for (entity, record) in sightings {
            self.write_record(world, Key::Entity(entity), record.cloned(), &mut written)?;
        }
        self.write_pairs(world)?;
        for (entity, record, has_changed_hands) in staying {
            self.link_to_arrivals(world, entity, record, &arrivals)?;
            if has_changed_hands {
                self.write_owner_only(world, entity, record)?;
            }
        }
        world.store.seal(0, Step::MAX);
        Ok(written)
    }

    /// The origins of the predicted spawns that only take another number.
    fn renumbered(&mut self, batch: &Batch) -> Result<BTreeSet<Vec<u8>>> {
        let first_provisional = Key::Entity(Entity(Entity::PROVISIONAL));
        if batch.records.last().is_none_or(|(key, _)| *key < first_provisional) {
            return Ok(BTreeSet::new());
        }
        // Each with whether its number is provisional.
        let mut lost = BTreeMap::new();
        let mut gained = Vec::new();
        let entities = batch.records.iter().skip_while(|(key, _)| matches!(key, Key::Page(..)));
        let changes = entities.map(|(key, new)| (*key, new));
        match_with_records(changes, &mut self.records, |key, new, old| {
            let old = old.and_then(|own| origin_of(own));
            let new = new.as_deref().and_then(origin_of);
            if old != new {
                lost.extend(old.map(|origin| (origin.to_vec(), key >= first_provisional)));
                gained.extend(new.map(|origin| (origin, key >= first_provisional)));
            }
            Ok(())
        })?;
        gained.retain(|(origin, is_provisional)| {
            lost.get(*origin).is_some_and(|was_provisional| *was_provisional || *is_provisional)
        });
        Ok(gained.into_iter().map(|(origin, _)| origin.to_vec()).collect())
    }

    /// Adds the pairs of a subject's coming record whose objects have just arrived, in order.
    fn link_to_arrivals(
        &self,
        world: &mut World,
        subject: Entity,
        record: &[u8],
        arrivals: &[Entity],
    ) -> Result {
        for (at, bytes) in parts(record)? {
            let place = self.place(at, true)?;
            if place.kind.role == Role::Relation {
                let has_arrived = |object| arrivals.binary_search(&object).is_ok();
                link_some(world, place.column, subject, bytes, has_arrived)?;
            }
        }
        Ok(())
    }

    /// Makes what is only for an entity's owner as it is in its coming record.
    fn write_owner_only(&self, world: &mut World, entity: Entity, record: &[u8]) -> Result {
        let parts = parts(record)?;
        for (at, place) in self.layout.places.iter().enumerate() {
            if place.secrecy != Secrecy::Owner || !place.kind.role.is_by_entity() {
                continue;
            }
            let (shape, values) = world.store.erased(place.column);
            match parts.iter().find(|(own, _)| *own == at) {
                None => values.remove(shape, entity.0),
                Some((_, bytes)) if place.kind.role == Role::Relation => {
                    link_some(world, place.column, entity, bytes, |_| true)?;
                }
                Some((_, bytes)) => {
                    Decoder::whole(bytes, |input| values.decode(shape, entity.0, input, None))?;
                }
            }
        }
        Ok(())
    }
}

/// Adds those of a list of pairs that are wanted, and that the world has room for.
fn link_some(
    world: &mut World,
    column: ColumnId,
    subject: Entity,
    bytes: &[u8],
    is_wanted: impl Fn(Entity) -> bool,
) -> Result {
    let relation = world.book.columns[column.index()].relation();
    Decoder::whole(bytes, |input| {
        for _ in 0..input.length(false)? {
            let object = Entity::decode(input)?;
            if is_wanted(object) && world.check_pair(column, subject, object).is_ok() {
                relation.link(&mut world.store, column, [subject, object], input, &|same| same)?;
            } else {
                relation.skip(input)?;
            }
        }
        Ok(())
    })
}

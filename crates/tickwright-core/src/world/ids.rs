//! Giving entities their [`Id`]s, and finding entities by them.

use std::borrow::Cow;
use std::collections::BTreeSet;

use super::World;
use super::bundle::{Bundle, Check, Writer};
use crate::entity::Entity;
use crate::error::{Result, error};
use crate::id::{Id, IdAllocator, numbered, text_key};
use crate::registry::{IDS, MINTED};
use crate::state::State;

/// How many ids the allocator has been asked for.
#[derive(State, Clone, Default)]
#[state(name = "tickwright::Minted")]
pub struct Minted(u64);

impl Bundle for Id {
    fn check(&self, check: &mut Check<'_>) -> Result {
        check.only_at_spawn("id")?;
        if std::mem::replace(&mut check.has_id, true) {
            return Err(error!(Id, "an entity can have only one id"));
        }
        check.world.check_id(&self.0)
    }
    fn write(self, Writer { world, entity }: &mut Writer<'_>) {
        world.store.column_mut(IDS).insert(entity.0, self);
    }
}

/// Ids.
impl World {
    /// The entity's id: its own, or else `<simulation name>-<number>`.
    pub fn id(&self, entity: Entity) -> Cow<'_, str> {
        match self.store.column::<Id>(IDS).get(entity.0) {
            Some(Id(text)) => text.into(),
            None => format!("{}-{}", self.name, entity.0).into(),
        }
    }

    /// The living entity with this id, of either form.
    pub fn find(&self, id: &str) -> Option<Entity> {
        self.holder(id).or_else(|| numbered(&self.name, id)).filter(|entity| self.contains(*entity))
    }

    /// The entity that has or had this id of its own.
    fn holder(&self, id: &str) -> Option<Entity> {
        let ids = self.store.column::<Id>(IDS);
        let mut candidates = ids.shape.indexed(text_key(id));
        candidates.find(|number| ids.get(*number).is_some_and(|Id(text)| text == id)).map(Entity)
    }

    /// The ids that living entities were given, without the numbered form.
    pub(super) fn living_ids(&self) -> impl Iterator<Item = Cow<'_, str>> {
        let holders = self.store.shape(IDS).numbers().map(Entity);
        holders.filter(|entity| self.contains(*entity)).map(|entity| self.id(entity))
    }

    pub(super) fn check_id(&self, id: &str) -> Result {
        Id::check_form(&self.name, id)?;
        let why = match self.holder(id) {
            Some(holder) if self.contains(holder) => "another entity has it",
            Some(_) => "a despawned entity had it",
            None => return Ok(()),
        };
        Err(error!(Id, "the id {id:?} cannot be used: {why}"))
    }

    pub(super) fn mint_id(&mut self, entity: Entity) -> Result {
        let Some(IdAllocator { allocate, .. }) = &self.book.id_allocator else { return Ok(()) };
        let Minted(first) = *self.builtin(MINTED);
        // An allocator that never repeats itself must find a free id within this many tries.
        let taken = (self.store.shape(IDS).len() + self.reserved_ids.len()) as u64;
        let mut tries = (first..=first.saturating_add(taken)).map(|nth| (nth, allocate(nth)));
        let is_free = |id: &str| self.holder(id).is_none() && !self.reserved_ids.contains(id);
        let (nth, id) = (tries.find(|(_, id)| is_free(id)))
            .ok_or_else(|| error!(Id, "the id allocator gives only ids that are taken"))?;
        self.check_id(&id)?;
        *self.builtin_mut(MINTED) = Minted(nth.saturating_add(1));
        self.store.column_mut(IDS).insert(entity.0, Id(id));
        Ok(())
    }

    /// The id that an entity was given, as against the numbered form.
    pub(crate) fn own_id(&self, entity: Entity) -> Option<&str> {
        self.store.column::<Id>(IDS).get(entity.0).map(|Id(text)| &**text)
    }

    /// The ids that the allocator has been asked for.
    pub(crate) fn minted_ids(&self) -> BTreeSet<String> {
        let Some(IdAllocator { allocate, .. }) = &self.book.id_allocator else {
            return BTreeSet::new();
        };
        let Minted(count) = *self.builtin(MINTED);
        (0..count).map(|nth| allocate(nth)).collect()
    }

    /// Gives an entity from another level the id that it had there, unless it has had one here before.
    /// If that id is taken, it is as an entity that is spawned with none.
    pub(crate) fn adopt_id(&mut self, entity: Entity, id: Option<&str>) -> Result {
        if self.own_id(entity).is_some() {
            return Ok(());
        }
        let Some(id) = id else { return self.mint_id(entity) };
        if let Err(refusal) = self.check_id(id) {
            // Every level's allocator gives the same ids, so with one this is the usual case.
            if self.book.id_allocator.is_none() {
                tracing::warn!("a traveller arrives in `{}` without its id: {refusal}", self.name);
            }
            return self.mint_id(entity);
        }
        self.store.column_mut(IDS).insert(entity.0, Id::new(id));
        Ok(())
    }

    pub(super) fn drop_id_if_taken(&mut self, entity: Entity) {
        let ids = self.store.column::<Id>(IDS);
        let Some(id) = ids.get(entity.0) else { return };
        if ids
            .shape
            .indexed(text_key(&id.0))
            .any(|other| other != entity.0 && ids.get(other) == Some(id))
        {
            self.store.column_mut::<Id>(IDS).remove(entity.0);
        }
    }

    /// Lets the ids of despawned entities be used again.
    pub(crate) fn release_retired_ids(&mut self) {
        let holders = self.store.shape(IDS).numbers();
        for retired in holders.filter(|number| !self.contains(Entity(*number))).collect::<Vec<_>>()
        {
            self.store.column_mut::<Id>(IDS).remove(retired);
        }
    }
}

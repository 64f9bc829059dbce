//! Id texts: what people and files call entities.

use std::borrow::Cow;
use std::sync::Arc;

use super::{Check, World, Writer};
use crate::error::error;
use crate::rules::{IDS, MINTED};
use crate::state::{Decoder, NodeId, SchemaBuilder};
use crate::store::{AnyValues, Values};
use crate::{Bundle, Entity, Field, Result, State, blame};

/// The most bytes in an id.
const MAX_LENGTH: usize = 256;

/// An id text for a spawn's bundle, such as `north-gate`.
///
/// No two entities ever have the same: an id that is held, or was held by one that is now
/// despawned, is refused. So is the form `<simulation name>-<number>`, by which every entity goes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Id(String);

/// What [`Rules::id_allocator`](crate::Rules::id_allocator) was given.
#[derive(Clone)]
pub struct IdAllocator {
    /// Makes the id for the nth try, from 0.
    allocate: Arc<dyn Fn(u64) -> String + Send + Sync>,
    /// Its first ids, which stand for it in the fingerprint.
    pub sample: Vec<String>,
}

impl IdAllocator {
    pub fn new(allocate: impl Fn(u64) -> String + Send + Sync + 'static) -> Self {
        const SAMPLE_SIZE: u64 = 16;
        // One that takes its ids from a short list runs out, and a match may never get that far.
        let sample = (0..SAMPLE_SIZE).map_while(|nth| blame::catch(|| allocate(nth)).ok());
        Self { sample: sample.collect(), allocate: Arc::new(allocate) }
    }
}

/// How many ids the allocator has been asked for.
#[derive(State, Clone, Default)]
#[state(name = "tickwright::Minted")]
pub struct Minted(u64);

impl Id {
    /// The id with this text, of 1 to 256 bytes.
    pub fn new(text: impl Into<String>) -> Self {
        Self(text.into())
    }

    pub(crate) fn check_form(simulation: &str, id: &str) -> Result {
        match id.len() {
            1..=MAX_LENGTH if numbered(simulation, id).is_some() => Err(error!(
                Id,
                "the id {id:?} cannot be used: it is how an entity with no id of its own reads"
            )),
            1..=MAX_LENGTH => Ok(()),
            length => Err(error!(Id, "an id has 1 to {MAX_LENGTH} bytes, not {length}")),
        }
    }

    /// A despawn leaves an entity's id in this column, which is what retires it.
    pub(crate) fn column() -> Box<dyn AnyValues> {
        Box::new(Values::<Self>::by_entity(Some(|id, index| index(text_key(&id.0)))))
    }
}

/// The entity whose number an id is, if it has that form.
fn numbered(simulation: &str, id: &str) -> Option<Entity> {
    let digits = id.strip_prefix(simulation)?.strip_prefix('-')?;
    digits.parse().ok().filter(|number: &u64| number.to_string() == digits).map(Entity)
}

/// Texts are indexed by a digest, so what the index finds has to be compared again.
pub(super) fn text_key(text: &str) -> u64 {
    twox_hash::XxHash3_64::oneshot(text.as_bytes())
}

impl Field for Id {
    fn describe(schema: &mut SchemaBuilder) -> NodeId {
        String::describe(schema)
    }
    fn encode(&self, out: &mut Vec<u8>) {
        self.0.encode(out);
    }
    fn decode(input: &mut Decoder<'_>) -> Result<Self> {
        String::decode(input).map(Self)
    }
    fn same(&self, other: &Self) -> bool {
        self == other
    }
}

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

    /// The own ids of living entities.
    pub(super) fn own_ids(&self) -> impl Iterator<Item = Cow<'_, str>> {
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

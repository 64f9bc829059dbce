//! What a world starts with, as data. A level file is read into one of these.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::World;
use super::blueprint::{Blueprint, Resolver};
use super::tags::Tag;
use crate::entity::Entity;
use crate::error::{Error, Result, error};
use crate::id::Id;
use crate::registry::Role;
use crate::state::{Decoder, Names, Value};
use crate::store::ColumnId;

/// The most tags in one spawn.
const MAX_TAGS: usize = 32;

/// Resources and entities by name, for [`Setup::population`](crate::Setup::population).
///
/// An error's [`path`](Error::path) leads to the fault through the keys of a level file:
/// `resources`, or `spawn` and an index, then `class`, `id`, `count`, `state` or `relations`.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Population {
    /// Each resource's name, and what differs from the value that the rules give it.
    pub resources: Vec<(String, Value)>,
    /// The entities, which are numbered in this order.
    pub spawns: Vec<SpawnData>,
}

/// One or more alike entities in a [`Population`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SpawnData {
    /// The class's name.
    pub class: String,
    /// As for [`World::spawn_named`]. It may name any id in the population.
    pub state: Value,
    /// An id, if `count` is 1.
    pub id: Option<String>,
    /// Tags besides the class's own.
    pub tags: Vec<String>,
    /// Pairs of which each entity is the subject. Those whose object comes later in the population
    /// are added at the end, so create hooks do not see them.
    pub relations: Vec<RelationData>,
    /// How many.
    pub count: u64,
}

/// A pair in a [`SpawnData`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RelationData {
    /// The relation's name.
    pub relation: String,
    /// The object's id.
    pub object: String,
    /// The pair's data.
    pub data: Value,
}

impl Population {
    /// The most entities that a population may ask for, with those that their create hooks spawn.
    pub const MAX_ENTITIES: u64 = 4_000_000;
    /// The most pairs and tags that it may ask for, in all.
    pub const MAX_LINKS: u64 = 16_000_000;
    /// The most bytes of state and tags that it may ask for, in all.
    pub const MAX_BYTES: u64 = 1 << 30;

    /// How many entities it asks for, if that is within the limits.
    fn count(&self) -> Result<u64> {
        let (mut entities, mut links) = (0u64, 0u64);
        for (index, spawn) in self.spawns.iter().enumerate() {
            let each = (spawn.relations.len() + spawn.tags.len()) as u64;
            entities = entities.saturating_add(spawn.count);
            links = links.saturating_add(spawn.count.saturating_mul(each));
            within(entities, Self::MAX_ENTITIES, "entities", index)?;
            within(links, Self::MAX_LINKS, "pairs and tags", index)?;
        }
        Ok(entities)
    }
}

impl SpawnData {
    /// One entity of a class, in its default state.
    pub fn new(class: impl Into<String>) -> Self {
        let (id, tags, relations) = Default::default();
        Self { class: class.into(), state: Value::Map(Vec::new()), id, tags, relations, count: 1 }
    }
}

impl RelationData {
    /// A pair whose data has no fields, or is its default.
    pub fn new(relation: impl Into<String>, object: impl Into<String>) -> Self {
        Self { relation: relation.into(), object: object.into(), data: Value::Map(Vec::new()) }
    }
}

/// A [`SpawnData`] with its names resolved.
struct Prepared {
    first: u64,
    blueprint: Arc<Blueprint>,
    /// The pairs that have to wait for their object, each with its index.
    later: Vec<(usize, ColumnId, Entity, Vec<u8>)>,
}

impl Prepared {
    /// The size of each of its entities, encoded.
    fn bytes(&self, spawn: &SpawnData) -> u64 {
        let later = self.later.iter().map(|(.., data)| data.len());
        (self.blueprint.bytes() + later.chain(spawn.tags.iter().map(String::len)).sum::<usize>())
            as u64
    }
}

impl World {
    /// After an error the world is half filled, and has to be dropped.
    pub(crate) fn populate(&mut self, population: &Population) -> Result {
        let count = population.count()?;
        let promised = self.promise_ids(population)?;
        for (name, value) in &population.resources {
            let set = self.set_resource_data(name, value, &promised);
            set.map_err(|error| error.under(name).under("resources"))?;
        }

        let (names, mut first) = (Resolver { world: self, promised: &promised }, self.counter);
        let (mut prepared, mut bytes) = (Vec::new(), 0);
        for (index, spawn) in population.spawns.iter().enumerate() {
            prepared.push(prepare(&names, spawn, first).map_err(|error| in_spawn(error, index))?);
            first += spawn.count;
            bytes += spawn.count * prepared[index].bytes(spawn);
            within(bytes, Population::MAX_BYTES, "bytes of state", index)?;
        }

        // Whatever create hooks spawn is numbered after the population.
        let start = self.counter;
        self.counter += count;
        let spawns = || population.spawns.iter().zip(&prepared).enumerate();
        for (index, (spawn, Prepared { first, blueprint, .. })) in spawns() {
            for entity in (*first..first + spawn.count).map(Entity) {
                let before = self.counter;
                let tags: Vec<_> = spawn.tags.iter().map(Tag::new).collect();
                let bundle = (blueprint.clone(), spawn.id.as_ref().map(Id::new), tags);
                self.spawn_as(entity, bundle).map_err(|error| in_spawn(error, index))?;
                // If each of the rest brings as many with it as this one did, that has to fit.
                let brought =
                    (self.counter - before).saturating_mul(first + spawn.count - entity.0 - 1);
                let total = (self.counter - start).saturating_add(brought);
                within(total, Population::MAX_ENTITIES, "entities", index)?;
            }
        }
        for (index, (spawn, Prepared { first, later, .. })) in spawns() {
            for subject in (*first..first + spawn.count).map(Entity) {
                for (nth, relation, object, data) in later {
                    let alive =
                        if self.contains(subject) { Ok(()) } else { Err(self.no_such(subject)) };
                    let checked = alive.and_then(|()| self.check_pair(*relation, subject, *object));
                    checked
                        .map_err(|error| in_spawn(error.under(nth).under("relations"), index))?;
                    self.link_bytes(*relation, [subject, *object], data);
                }
            }
        }
        Ok(())
    }

    /// The entity that each id will be.
    fn promise_ids<'p>(&self, population: &'p Population) -> Result<BTreeMap<&'p str, Entity>> {
        let (mut promised, mut number) = (BTreeMap::new(), self.counter);
        for (index, SpawnData { id, count, .. }) in population.spawns.iter().enumerate() {
            if let Some(id) = id {
                let checked = match promised.insert(id.as_str(), Entity(number)) {
                    _ if *count != 1 => {
                        Err(error!(Id, "an id is for one entity, and the count is {count}"))
                    }
                    Some(_) => Err(error!(Id, "the id {id:?} is given twice")),
                    None => self.check_id(id),
                };
                checked.map_err(|error| in_spawn(error.under("id"), index))?;
            }
            number += count;
        }
        Ok(promised)
    }

    fn set_resource_data(
        &mut self,
        name: &str,
        value: &Value,
        promised: &BTreeMap<&str, Entity>,
    ) -> Result {
        let column = self.book.columns.named(Role::Resource, name)?;
        let base = self.bytes_at(column, 0);
        let bytes = Resolver { world: self, promised }.bytes(column, value, base.as_deref())?;
        let (shape, values) = self.store.erased(column);
        values.decode(shape, 0, &mut Decoder::new(&bytes), None)
    }
}

fn prepare(names: &Resolver<'_>, spawn: &SpawnData, first: u64) -> Result<Prepared> {
    if spawn.tags.len() > MAX_TAGS {
        return Err(error!(Limit, "a spawn can have at most {MAX_TAGS} tags").under("tags"));
    }
    let class = names.class(&spawn.class).map_err(|error| error.under("class"))?;
    let mut blueprint =
        names.blueprint(class, &spawn.state).map_err(|error| error.under("state"))?;
    let mut later = Vec::new();
    for (nth, pair) in spawn.relations.iter().enumerate() {
        let under =
            |key: &'static str| move |error: Error| error.under(key).under(nth).under("relations");
        let relation = names
            .world
            .book
            .columns
            .named(Role::Relation, &pair.relation)
            .map_err(under("relation"))?;
        let object = names.entity(&pair.object).map_err(under("object"))?;
        let is_left_out = pair.data == Value::Map(Vec::new());
        let data = match names.world.book.schema(relation).default_bytes() {
            Some(default) if is_left_out => default,
            _ => names.bytes(relation, &pair.data, None).map_err(under("data"))?,
        };
        match object.0 < first {
            true => blueprint.pairs.push((relation, object, data)),
            false => later.push((nth, relation, object, data)),
        }
    }
    Ok(Prepared { first, blueprint: Arc::new(blueprint), later })
}

fn within(asked: u64, most: u64, what: &str, spawn: usize) -> Result {
    match asked <= most {
        true => Ok(()),
        false => Err(in_spawn(
            error!(Limit, "that makes {asked} {what}, and the limit is {most}").under("count"),
            spawn,
        )),
    }
}

fn in_spawn(error: Error, index: usize) -> Error {
    error.under(index).under("spawn")
}

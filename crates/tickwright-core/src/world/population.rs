//! What a world starts with, as data. A level file is read into one of these.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::World;
use super::blueprint::{Promised, Resolver};
use super::grid::{GridData, PreparedGrid};
use super::prefab::{Group, Place, Prefabs, Size, Template, Templates};
use crate::entity::Entity;
use crate::error::{Result, error};
use crate::registry::Role;
use crate::state::{AsStoredValue, Decoder, State, Value};

/// Resources, grids and entities by name, for [`Setup::population`](crate::Setup::population).
///
/// An error's [`path`](crate::Error::path) leads to the fault through the keys of a level file:
/// `resources` and a name, or `grids`, `prefabs` or `spawn` and an index. In a spawn it goes on with
/// `class`, `prefab`, `id`, `count`, `state`, `relations` or `children`. A resource that is listed
/// again goes by its index there.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Population {
    /// Each resource's name, and what differs from the value that it has so far.
    pub resources: Vec<(String, Value)>,
    /// The grids, which are there before any entity is.
    pub grids: Vec<GridData>,
    /// What spawns can start from, by name.
    pub prefabs: Vec<(String, SpawnData)>,
    /// The entities, which are numbered in this order, each before its children.
    pub spawns: Vec<SpawnData>,
}

/// One or more alike entities in a [`Population`], or a prefab.
#[derive(State, Clone, Debug, PartialEq)]
#[state(name = "tickwright::SpawnData")]
#[non_exhaustive]
pub struct SpawnData {
    /// The class's name. With a prefab it is empty.
    pub class: String,
    /// The prefab that it starts from. Its own state goes over that one's, and its tags, pairs and
    /// children after them.
    pub prefab: Option<String>,
    /// As for [`World::spawn_named`]. It may name any id in the population.
    #[state(with = AsStoredValue)]
    pub state: Value,
    /// An id, if it is just one entity, and not in a prefab.
    pub id: Option<String>,
    /// Tags besides the class's own.
    pub tags: Vec<String>,
    /// Pairs of which each entity is the subject. Those whose object comes later in the population
    /// are added at the end, so create hooks do not see them.
    pub relations: Vec<RelationData>,
    /// What each entity is the [`ChildOf`](crate::ChildOf) parent of.
    pub children: Vec<SpawnData>,
    /// How many.
    pub count: u64,
}

/// A pair in a [`SpawnData`].
#[derive(State, Clone, Debug, PartialEq)]
#[state(name = "tickwright::RelationData")]
#[non_exhaustive]
pub struct RelationData {
    /// The relation's name.
    pub relation: String,
    /// The object's id.
    pub object: String,
    /// The pair's data.
    #[state(with = AsStoredValue)]
    pub data: Value,
}

impl Population {
    /// The most entities that a population may ask for, with those that their create hooks spawn.
    pub const MAX_ENTITIES: u64 = 4_000_000;
    /// The most pairs and tags that it may ask for, in all.
    pub const MAX_LINKS: u64 = 16_000_000;
    /// The most bytes of state and tags that it may ask for, in all.
    pub const MAX_BYTES: u64 = 1 << 30;

    /// Every id that it gives.
    pub(crate) fn ids(&self) -> Vec<&str> {
        let mut ids = Vec::new();
        let mut waiting: Vec<_> = self.spawns.iter().collect();
        while let Some(spawn) = waiting.pop() {
            ids.extend(spawn.id.as_deref());
            waiting.extend(&spawn.children);
        }
        ids
    }

    /// How many entities it asks for, if that is within the limits.
    fn count(&self, prefabs: &mut Prefabs<'_>) -> Result<u64> {
        let mut total = Size::NOTHING;
        for (index, spawn) in self.spawns.iter().enumerate() {
            let place = Place::new("spawn", index);
            total.add(prefabs.measure(spawn, &place, 0)?, spawn.count, &place)?;
        }
        Ok(total.entities)
    }
}

impl SpawnData {
    /// One entity of a class, in its default state.
    pub fn new(class: impl Into<String>) -> Self {
        Self {
            class: class.into(),
            prefab: None,
            state: Value::Map(Vec::new()),
            id: None,
            tags: Vec::new(),
            relations: Vec::new(),
            children: Vec::new(),
            count: 1,
        }
    }

    /// One of a prefab, just as that is.
    pub fn of_prefab(name: impl Into<String>) -> Self {
        Self { prefab: Some(name.into()), ..Self::new("") }
    }
}

impl RelationData {
    /// A pair whose data has no fields, or is its default.
    pub fn new(relation: impl Into<String>, object: impl Into<String>) -> Self {
        Self { relation: relation.into(), object: object.into(), data: Value::Map(Vec::new()) }
    }
}

/// The entity that each id will be.
struct Promises<'p> {
    by_id: BTreeMap<&'p str, Entity>,
    next_number: u64,
}

impl<'p> Promises<'p> {
    /// Numbers a spawn's entities. There are `parents` of what it is a child of.
    fn add(
        &mut self,
        world: &World,
        prefabs: &Prefabs<'_>,
        spawn: &'p SpawnData,
        place: &Place,
        parents: u64,
    ) -> Result {
        let first = self.next_number;
        let count = parents.saturating_mul(spawn.count);
        if let Some(id) = &spawn.id {
            let checked = match self.by_id.insert(id, Entity(first)) {
                _ if count != 1 => {
                    Err(error!(Id, "an id is for one entity, and the count is {count}"))
                }
                Some(_) => Err(error!(Id, "the id {id:?} is given twice")),
                None => world.check_id(id),
            };
            checked.map_err(|error| place.blame_key("id", error))?;
        }
        // Its own children come after those of its prefab.
        self.next_number += prefabs.inherited_entities(spawn);
        for (index, child) in spawn.children.iter().enumerate() {
            self.add(world, prefabs, child, &place.at("children", index), count)?;
        }
        self.next_number = first + (self.next_number - first) * spawn.count;
        Ok(())
    }
}

/// A [`Population`] with its names resolved.
struct Prepared<'p> {
    grids: Vec<PreparedGrid<'p>>,
    groups: Vec<Group>,
}

impl<'p> Prepared<'p> {
    fn new(names: Resolver<'_>, population: &'p Population, prefabs: &Prefabs<'_>) -> Result<Self> {
        let mut bytes = 0u64;
        let mut add_bytes = |more: u64| {
            bytes = bytes.saturating_add(more);
            within(bytes, Population::MAX_BYTES, "bytes of state")
        };

        let mut grids = Vec::new();
        for (index, data) in population.grids.iter().enumerate() {
            let place = Place::new("grids", index);
            let grid = PreparedGrid::new(&names, data).map_err(|error| place.blame(error))?;
            add_bytes(grid.bytes()).map_err(|error| place.blame(error))?;
            grids.push(grid);
        }

        let mut templates = Templates::new(names, prefabs);
        templates.prepare_every_prefab()?;
        let mut groups = Vec::new();
        for (index, spawn) in population.spawns.iter().enumerate() {
            let group = templates.group(spawn, Place::new("spawn", index))?;
            add_bytes(group.bytes()).map_err(|error| group.place.blame_key("count", error))?;
            groups.push(group);
        }
        Ok(Self { grids, groups })
    }
}

/// Spawns a population's entities with the numbers that were set aside for them.
struct Spawner<'w> {
    world: &'w mut World,
    next_number: u64,
    /// The entities that have a pair whose object comes after them.
    unfinished: Vec<(Entity, Arc<Template>)>,
}

impl Spawner<'_> {
    fn spawn(&mut self, group: &Group, parent: Option<Entity>) -> Result<Entity> {
        let entity = Entity(self.next_number);
        self.next_number += 1;
        let spawned = self.world.spawn_as(entity, group.bundle(parent, entity));
        spawned.map_err(|error| group.place.blame(error))?;
        if group.template.pairs.iter().any(|pair| pair.object >= entity) {
            self.unfinished.push((entity, group.template.clone()));
        }
        Ok(entity)
    }

    /// `start` is the number of the population's first entity.
    fn spawn_group(&mut self, group: &Group, start: u64) -> Result {
        for left in (0..group.count).rev() {
            let before = self.world.counter;
            let entity = self.spawn(group, None)?;
            let mut spawn_child = |child: &Group, parent| {
                let entity = self.spawn(child, Some(parent))?;
                self.check_count(start, 0, child).map(|()| entity)
            };
            group.template.spawn_descendants(entity, &mut spawn_child)?;
            // If each of the rest brings as many with it as this one did, that has to fit.
            let brought = (self.world.counter - before).saturating_mul(left);
            self.check_count(start, brought, group)?;
        }
        Ok(())
    }

    fn check_count(&self, start: u64, to_come: u64, group: &Group) -> Result {
        let total = (self.world.counter - start).saturating_add(to_come);
        within(total, Population::MAX_ENTITIES, "entities")
            .map_err(|error| group.place.blame_key("count", error))
    }

    fn add_late_pairs(self) -> Result {
        let Self { world, unfinished, .. } = self;
        for (subject, template) in unfinished {
            for pair in template.pairs.iter().filter(|pair| pair.object >= subject) {
                if !world.contains(subject) {
                    return Err(pair.place.blame(world.no_such(subject)));
                }
                let checked = world.check_pair(pair.relation, subject, pair.object);
                checked.map_err(|error| pair.place.blame(error))?;
                world.link_bytes(pair.relation, [subject, pair.object], &pair.data);
            }
        }
        Ok(())
    }
}

impl World {
    /// After an error the world is half filled, and has to be dropped.
    pub(crate) fn populate(&mut self, population: &Population) -> Result {
        let mut prefabs = Prefabs::checked(&population.prefabs)?;
        let count = population.count(&mut prefabs)?;
        let start = self.counter;
        let mut promises = Promises { by_id: BTreeMap::new(), next_number: start };
        for (index, spawn) in population.spawns.iter().enumerate() {
            promises.add(self, &prefabs, spawn, &Place::new("spawn", index), 1)?;
        }
        let promised = Promised::These(&promises.by_id);

        self.set_resources(&population.resources, promised)?;
        let prepared = Prepared::new(Resolver { world: self, promised }, population, &prefabs)?;
        for grid in &prepared.grids {
            grid.write(self)?;
        }

        // Whatever create hooks spawn is numbered after the population.
        self.counter += count;
        let mut spawner = Spawner { world: self, next_number: start, unfinished: Vec::new() };
        for group in &prepared.groups {
            spawner.spawn_group(group, start)?;
        }
        debug_assert_eq!(spawner.next_number, promises.next_number, "ids have their numbers");
        spawner.add_late_pairs()
    }

    fn set_resources(&mut self, resources: &[(String, Value)], promised: Promised<'_>) -> Result {
        for (index, (name, value)) in resources.iter().enumerate() {
            self.set_resource_data(name, value, promised).map_err(|error| {
                let is_repeated = resources[..index].iter().any(|(earlier, _)| earlier == name);
                let error = if is_repeated { error.under(index) } else { error.under(name) };
                error.under("resources")
            })?;
        }
        Ok(())
    }

    fn set_resource_data(&mut self, name: &str, value: &Value, promised: Promised<'_>) -> Result {
        let column = self.book.columns.named(Role::Resource, name)?;
        let base = self.bytes_at(column, 0);
        let bytes = Resolver { world: self, promised }.bytes(column, value, base.as_deref())?;
        let (shape, values) = self.store.erased(column);
        values.decode(shape, 0, &mut Decoder::new(&bytes), None)
    }
}

pub(super) fn within(asked: u64, most: u64, what: &str) -> Result {
    if asked > most {
        return Err(error!(Limit, "that makes {asked} {what}, and the limit is {most}"));
    }
    Ok(())
}

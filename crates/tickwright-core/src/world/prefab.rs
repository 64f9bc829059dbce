//! Spawns that start from a prefab or have children.
//!
//! They are gone through twice. [`Prefabs`] needs no rules: it refuses cycles and counts entities, so
//! that every id has its number before any state is read. [`Templates`] then resolves the names.
//! Each does a prefab once however often it is used, so a small file cannot ask for much work.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::World;
use super::blueprint::{Blueprint, Promised, Resolver};
use super::bundle::{Bundle, Check, Writer};
use super::population::{Population, RelationData, SpawnData, within};
use super::tags::Tag;
use crate::entity::Entity;
use crate::error::{Error, Result, error};
use crate::id::Id;
use crate::registry::{ChildOf, Pair, Role};
use crate::state::{Names, Value};
use crate::store::ColumnId;

/// The most tags in one spawn.
const MAX_TAGS: usize = 32;
/// The most steps from a spawn to a child or a prefab, and on from that.
const MAX_DEPTH: u32 = 32;

/// The keys that lead to a part of a population, for errors.
#[derive(Clone)]
pub(super) struct Place(Arc<[String]>);

impl Place {
    pub fn new(list: &str, index: usize) -> Self {
        Self([list.to_owned(), index.to_string()].into())
    }

    pub fn at(&self, list: &str, index: usize) -> Self {
        Self([&self.0, &Self::new(list, index).0[..]].concat().into())
    }

    pub fn blame(&self, error: Error) -> Error {
        self.0.iter().rfold(error, Error::under)
    }

    pub fn blame_key(&self, key: &str, error: Error) -> Error {
        self.blame(error.under(key))
    }
}

/// How much one entity of a spawn comes to, with its descendants.
#[derive(Clone, Copy)]
pub(super) struct Size {
    pub entities: u64,
    /// Pairs and tags.
    pub links: u64,
    depth: u32,
}

/// Prefabs by name.
pub(super) struct Prefabs<'a> {
    list: &'a [(String, SpawnData)],
    places: BTreeMap<&'a str, usize>,
    sizes: BTreeMap<usize, Size>,
    /// Those that are being measured, outermost first.
    open: Vec<usize>,
}

impl<'a> Prefabs<'a> {
    /// For a list that has been [checked](Self::checked) before.
    fn trusted(list: &'a [(String, SpawnData)]) -> Self {
        let places = list.iter().enumerate().map(|(place, (name, _))| (name.as_str(), place));
        Self { list, places: places.collect(), sizes: BTreeMap::new(), open: Vec::new() }
    }

    /// Checks their names, that none is a part of itself, and that each is within the limits.
    pub fn checked(list: &'a [(String, SpawnData)]) -> Result<Self> {
        let mut prefabs = Self::trusted(&[]);
        prefabs.list = list;
        for (index, (name, _)) in list.iter().enumerate() {
            if prefabs.places.insert(name, index).is_some() {
                let twice = error!(Data, "the prefab `{name}` is given twice");
                return Err(Place::new("prefabs", index).blame(twice));
            }
        }
        for (index, (_, prefab)) in list.iter().enumerate() {
            let place = Place::new("prefabs", index);
            if prefab.count != 1 {
                let cause = "a prefab is one entity; give the count where it is spawned";
                return Err(place.blame_key("count", error!(Data, "{cause}")));
            }
            prefabs.measure_prefab(index, 0)?;
        }
        Ok(prefabs)
    }

    fn find(&self, name: &str) -> Result<usize> {
        let unknown = || Error::unknown_name("prefab", name, self.places.keys());
        self.places.get(name).copied().ok_or_else(unknown)
    }

    /// The size of one entity of a spawn that is `depth` steps inside another.
    pub fn measure(&mut self, spawn: &SpawnData, place: &Place, depth: u32) -> Result<Size> {
        let too_deep =
            || place.blame(error!(Limit, "prefabs and children can nest at most {MAX_DEPTH} deep"));
        if depth > MAX_DEPTH {
            return Err(too_deep());
        }
        if spawn.id.is_some() && !self.open.is_empty() {
            let cause = "nothing in a prefab can have an id, since it may be spawned many times";
            return Err(place.blame_key("id", error!(Id, "{cause}")));
        }
        let mut size = Size { entities: 1, links: 0, depth: 0 };
        if let Some(name) = &spawn.prefab {
            let found = self.find(name).and_then(|index| self.check_not_open(index));
            let index = found.map_err(|error| place.blame_key("prefab", error))?;
            size = self.measure_prefab(index, depth + 1)?;
            size.depth += 1;
        }
        size.links += (spawn.relations.len() + spawn.tags.len()) as u64;
        for (index, child) in spawn.children.iter().enumerate() {
            let place = place.at("children", index);
            let each = self.measure(child, &place, depth + 1)?;
            // A child has one more pair, with its parent.
            size.add(Size { links: each.links + 1, ..each }, child.count, &place)?;
            size.depth = size.depth.max(each.depth + 1);
        }
        if size.depth > MAX_DEPTH {
            return Err(too_deep());
        }
        Ok(size)
    }

    /// How many entities a spawn that has been measured comes to without its own children.
    pub fn inherited_entities(&self, spawn: &SpawnData) -> u64 {
        spawn.prefab.as_deref().map_or(1, |name| self.sizes[&self.places[name]].entities)
    }

    /// The name of a spawn's class, which may be its prefab's.
    fn class_of<'s>(&'s self, mut spawn: &'s SpawnData) -> &'s str {
        while let Some(name) = &spawn.prefab {
            spawn = &self.list[self.places[name.as_str()]].1;
        }
        &spawn.class
    }

    fn measure_prefab(&mut self, index: usize, depth: u32) -> Result<Size> {
        if let Some(size) = self.sizes.get(&index) {
            return Ok(*size);
        }
        self.open.push(index);
        let size = self.measure(&self.list[index].1, &Place::new("prefabs", index), depth)?;
        self.open.pop();
        self.sizes.insert(index, size);
        Ok(size)
    }

    fn check_not_open(&self, index: usize) -> Result<usize> {
        let Some(start) = self.open.iter().position(|open| *open == index) else {
            return Ok(index);
        };
        let cycle = self.open[start..].iter().chain([&index]);
        let cycle: Vec<_> = cycle.map(|index| self.list[*index].0.as_str()).collect();
        let name = &self.list[index].0;
        Err(error!(Hierarchy, "the prefab `{name}` is a part of itself: {}", cycle.join(" → ")))
    }
}

impl Size {
    pub const NOTHING: Self = Self { entities: 0, links: 0, depth: 0 };

    /// Adds the entities of the spawn at `place`, if that keeps it within the limits.
    pub fn add(&mut self, each: Self, count: u64, place: &Place) -> Result {
        self.entities = self.entities.saturating_add(each.entities.saturating_mul(count));
        self.links = self.links.saturating_add(each.links.saturating_mul(count));
        within(self.entities, Population::MAX_ENTITIES, "entities")
            .and(within(self.links, Population::MAX_LINKS, "pairs and tags"))
            .map_err(|error| place.blame_key("count", error))
    }
}

/// A spawn with its names resolved, and its prefab's state beneath its own.
pub(super) struct Template {
    blueprint: Arc<Blueprint>,
    tags: Vec<String>,
    pub pairs: Vec<Arc<PreparedPair>>,
    /// Those of each prefab that it comes from, which are shared with that, and then its own.
    children: Vec<Arc<[Group]>>,
    /// The size of its descendants' state, encoded.
    descendant_bytes: u64,
}

pub(super) struct PreparedPair {
    pub relation: ColumnId,
    pub object: Entity,
    pub data: Vec<u8>,
    pub place: Place,
}

/// One or more alike entities.
pub(super) struct Group {
    pub template: Arc<Template>,
    pub count: u64,
    id: Option<String>,
    pub place: Place,
}

impl Template {
    fn own_bytes(&self) -> u64 {
        let pairs = self.pairs.iter().map(|pair| pair.data.len());
        (self.blueprint.bytes() + pairs.chain(self.tags.iter().map(String::len)).sum::<usize>())
            as u64
    }

    /// Calls `spawn` for each descendant of an entity of this template, with its parent. A parent
    /// comes before its children.
    pub fn spawn_descendants(
        &self,
        parent: Entity,
        spawn: &mut dyn FnMut(&Group, Entity) -> Result<Entity>,
    ) -> Result {
        for group in self.children.iter().flat_map(|groups| groups.iter()) {
            for _ in 0..group.count {
                let child = spawn(group, parent)?;
                group.template.spawn_descendants(child, spawn)?;
            }
        }
        Ok(())
    }
}

impl Group {
    /// The size of all its state, encoded, with that of its descendants.
    pub fn bytes(&self) -> u64 {
        let each = self.template.own_bytes().saturating_add(self.template.descendant_bytes);
        each.saturating_mul(self.count)
    }

    /// What one of its entities is spawned with. That has the pairs whose object is below `limit`.
    pub fn bundle(&self, parent: Option<Entity>, limit: Entity) -> impl Bundle + use<> {
        let template = &self.template;
        let pairs = PairsBelow { template: template.clone(), limit };
        let tags: Vec<_> = template.tags.iter().map(Tag::new).collect();
        let parent = parent.map(|parent| Pair::new(ChildOf, parent));
        (template.blueprint.clone(), parent, pairs, self.id.as_ref().map(Id::new), tags)
    }
}

struct PairsBelow {
    template: Arc<Template>,
    limit: Entity,
}

impl PairsBelow {
    fn iter(&self) -> impl Iterator<Item = &Arc<PreparedPair>> {
        self.template.pairs.iter().filter(|pair| pair.object < self.limit)
    }
}

impl Bundle for PairsBelow {
    fn check(&self, check: &mut Check<'_>) -> Result {
        self.iter().try_for_each(|pair| check.pair(pair.relation, pair.object))
    }

    fn write(self, Writer { world, entity }: &mut Writer<'_>) {
        for pair in self.iter() {
            world.link_bytes(pair.relation, [*entity, pair.object], &pair.data);
        }
    }
}

/// Resolves the names in spawns that have been [measured](Prefabs::measure).
pub(super) struct Templates<'a> {
    names: Resolver<'a>,
    prefabs: &'a Prefabs<'a>,
    of_prefabs: BTreeMap<usize, Arc<Template>>,
    /// The memory that templates have taken. Each has its own copy of its prefab's state.
    bytes: u64,
}

impl<'a> Templates<'a> {
    pub fn new(names: Resolver<'a>, prefabs: &'a Prefabs<'a>) -> Self {
        Self { names, prefabs, of_prefabs: BTreeMap::new(), bytes: 0 }
    }

    /// Finds the mistakes in those that nothing spawns too.
    pub fn prepare_every_prefab(&mut self) -> Result {
        (0..self.prefabs.list.len()).try_for_each(|index| self.prefab(index).map(drop))
    }

    pub fn group(&mut self, spawn: &SpawnData, place: Place) -> Result<Group> {
        let template = self.template(spawn, &place)?;
        Ok(Group { template, count: spawn.count, id: spawn.id.clone(), place })
    }

    fn prefab(&mut self, index: usize) -> Result<Arc<Template>> {
        if let Some(template) = self.of_prefabs.get(&index) {
            return Ok(template.clone());
        }
        let template = self.template(&self.prefabs.list[index].1, &Place::new("prefabs", index))?;
        self.of_prefabs.insert(index, template.clone());
        Ok(template)
    }

    fn template(&mut self, spawn: &SpawnData, place: &Place) -> Result<Arc<Template>> {
        let mut template = self.with_state(spawn, place)?;
        template.tags.extend_from_slice(&spawn.tags);
        if template.tags.len() > MAX_TAGS {
            let too_many = error!(Limit, "a spawn can have at most {MAX_TAGS} tags");
            return Err(place.blame_key("tags", too_many));
        }
        for (index, pair) in spawn.relations.iter().enumerate() {
            template.pairs.push(Arc::new(self.pair(pair, place.at("relations", index))?));
        }

        let mut children = Vec::new();
        for (index, child) in spawn.children.iter().enumerate() {
            let group = self.group(child, place.at("children", index))?;
            template.descendant_bytes = template.descendant_bytes.saturating_add(group.bytes());
            // An empty group would be work that the limit on entities does not count.
            if group.count > 0 {
                children.push(group);
            }
        }
        if !children.is_empty() {
            template.children.push(children.into());
        }

        self.bytes += template.own_bytes() + size_of_val(&template.pairs[..]) as u64;
        let asked = self.bytes.max(template.descendant_bytes);
        within(asked, Population::MAX_BYTES, "bytes of state")
            .map_err(|error| place.blame(error))?;
        Ok(Arc::new(template))
    }

    /// What the spawn's class or prefab gives, with the spawn's own state over it.
    fn with_state(&mut self, spawn: &SpawnData, place: &Place) -> Result<Template> {
        let in_state = |error| place.blame_key("state", error);
        let Some(name) = &spawn.prefab else {
            let class = self.names.class(&spawn.class);
            let class = class.map_err(|error| place.blame_key("class", error))?;
            let blueprint = self.names.blueprint(class, &spawn.state).map_err(in_state)?;
            return Ok(Template {
                blueprint: Arc::new(blueprint),
                tags: Vec::new(),
                pairs: Vec::new(),
                children: Vec::new(),
                descendant_bytes: 0,
            });
        };
        if !spawn.class.is_empty() {
            let both = error!(Data, "a prefab has its class; give `class` or `prefab`, not both");
            return Err(place.blame_key("class", both));
        }
        let base = self.prefab(self.prefabs.find(name)?)?;
        let blueprint = self.names.varied(Blueprint::clone(&base.blueprint), &spawn.state);
        Ok(Template {
            blueprint: Arc::new(blueprint.map_err(in_state)?),
            tags: base.tags.clone(),
            pairs: base.pairs.clone(),
            children: base.children.clone(),
            descendant_bytes: base.descendant_bytes,
        })
    }

    fn pair(&self, pair: &RelationData, place: Place) -> Result<PreparedPair> {
        let book = &self.names.world.book;
        let relation = book.columns.named(Role::Relation, &pair.relation);
        let relation = relation.map_err(|error| place.blame_key("relation", error))?;
        let object = self.names.entity(&pair.object);
        let object = object.map_err(|error| place.blame_key("object", error))?;
        let is_left_out = pair.data == Value::Map(Vec::new());
        let data = match book.schema(relation).default_bytes() {
            Some(default) if is_left_out => default,
            _ => {
                let data = self.names.bytes(relation, &pair.data, None);
                data.map_err(|error| place.blame_key("data", error))?
            }
        };
        Ok(PreparedPair { relation, object, data, place })
    }
}

/// Prefabs.
impl World {
    /// Spawns one of the level's prefabs, and then its children. The rules need
    /// [`prefabs`](crate::Rules::prefabs).
    ///
    /// The bundle is for the prefab's own entity: an [`Id`], tags, pairs, or components in place of
    /// the prefab's. If a child cannot be spawned, all of it is despawned again.
    pub fn spawn_prefab(&mut self, name: &str, bundle: impl Bundle) -> Result<Entity> {
        let entity = Entity(self.counter);
        self.spawn_prefab_as(entity, name, bundle).map(|()| entity)
    }

    pub(super) fn spawn_prefab_as(
        &mut self,
        entity: Entity,
        name: &str,
        bundle: impl Bundle,
    ) -> Result {
        let group = self.prepare_prefab(name)?;
        self.spawn_as(entity, (group.bundle(None, EVERY_OBJECT), bundle))?;
        self.spawn_children(&group.template, entity)
    }

    fn prepare_prefab(&self, name: &str) -> Result<Group> {
        if !self.book.keeps_prefabs {
            return Err(error!(
                Unregistered,
                "the rules keep no prefabs; add `.prefabs()` to them"
            ));
        }
        let prefabs = self.book.level_data.as_ref().map_or(&[][..], |data| &data.prefabs);
        let prefabs = Prefabs::trusted(prefabs);
        let index = prefabs.find(name)?;
        let names = Resolver { world: self, promised: Promised::None };
        let template = Templates::new(names, &prefabs).prefab(index).map_err(|error| {
            Error::new(error.kind(), format_args!("the prefab `{name}`: {}", error.message()))
        })?;
        Ok(Group { template, count: 1, id: None, place: Place::new("prefabs", index) })
    }

    fn spawn_children(&mut self, template: &Template, root: Entity) -> Result {
        let spawned = template.spawn_descendants(root, &mut |group, parent| {
            self.spawn(group.bundle(Some(parent), EVERY_OBJECT))
        });
        if spawned.is_err() {
            // The child's error is the one to report, whatever the clearing up runs into.
            _ = self.despawn(root);
        }
        spawned
    }
}

/// Prefabs for a peer from whom some components and relations are hidden.
impl World {
    /// Takes what the hidden columns are given out of a copy of the level's prefabs. They still spawn
    /// the same entities, with a class's default for each of its fields that is hidden.
    pub(crate) fn redact_prefabs(
        &self,
        copy: &mut [(String, SpawnData)],
        is_hidden: &dyn Fn(ColumnId) -> bool,
    ) {
        let Some(data) = &self.book.level_data else { return };
        let prefabs = Prefabs::trusted(&data.prefabs);
        let names = Resolver { world: self, promised: Promised::None };
        // The names were checked with the level. One that is not found would count as hidden.
        let is_public = |column: Result<ColumnId>| column.is_ok_and(|column| !is_hidden(column));

        let mut waiting: Vec<_> = copy.iter_mut().map(|(_, prefab)| prefab).collect();
        while let Some(spawn) = waiting.pop() {
            let class = names.class(prefabs.class_of(spawn)).ok();
            if let Value::Map(state) = &mut spawn.state {
                state.retain(|(key, _)| is_public(names.component(class, key)));
            }
            let columns = &self.book.columns;
            spawn.relations.retain(|pair| is_public(columns.named(Role::Relation, &pair.relation)));
            waiting.extend(&mut spawn.children);
        }
    }
}

/// Once a level is built, every id that a prefab names is that of an entity that exists.
const EVERY_OBJECT: Entity = Entity(u64::MAX);

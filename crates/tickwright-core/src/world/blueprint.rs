//! Spawning by name and reading back, with state as data.

use std::collections::BTreeMap;

use super::World;
use super::bundle::{Bundle, CHECKED, Check, Writer};
use super::callbacks::ClassSpec;
use crate::entity::Entity;
use crate::error::{Error, Result};
use crate::registry::Role;
use crate::state::{Decoder, Names, Value, mismatch, name_key};
use crate::store::ColumnId;

/// A class with its state worked out, for any number of spawns.
#[derive(Clone)]
pub(super) struct Blueprint {
    class: ColumnId,
    tags: &'static [&'static str],
    components: Vec<(ColumnId, Vec<u8>)>,
}

impl Blueprint {
    pub fn bytes(&self) -> usize {
        self.components.iter().map(|(_, bytes)| bytes.len()).sum()
    }
}

impl Bundle for std::sync::Arc<Blueprint> {
    fn check(&self, check: &mut Check<'_>) -> Result {
        check.class_column(self.class)
    }

    fn write(self, writer: &mut Writer<'_>) {
        writer.class_column(self.class, self.tags);
        let Writer { world, entity } = writer;
        for (column, bytes) in &self.components {
            let (shape, values) = world.store.erased(*column);
            values.decode(shape, entity.0, &mut Decoder::new(bytes), None).expect(CHECKED);
        }
    }
}

/// Finds the ids of entities that exist, and of those that are about to.
#[derive(Clone, Copy)]
pub(super) struct Resolver<'a> {
    pub world: &'a World,
    pub promised: Promised<'a>,
}

/// The ids that count, besides those of the entities that exist.
#[derive(Clone, Copy)]
pub(super) enum Promised<'a> {
    None,
    These(&'a BTreeMap<&'a str, Entity>),
    /// For data that is checked and then dropped.
    Any,
}

impl Names for Resolver<'_> {
    fn entity(&self, id: &str) -> Result<Entity> {
        let promised = match self.promised {
            Promised::None => &BTreeMap::new(),
            Promised::These(promised) => promised,
            // Two ids have to stay two, since they may be in one set.
            Promised::Any => return Ok(Entity(name_key(id))),
        };
        promised.get(id).copied().or_else(|| self.world.find(id)).ok_or_else(|| {
            let promised = promised.keys().map(|id| (*id).into());
            Error::unknown_name("id", id, promised.chain(self.world.living_ids()))
        })
    }

    fn check_row(&self, table: &str, row: &str) -> Result {
        self.world.book.check_row(table, row)
    }
}

impl Resolver<'_> {
    pub fn class(&self, name: &str) -> Result<&ClassSpec> {
        let classes = &self.world.book.classes;
        let found = classes.iter().find(|class| class.name == name);
        found.ok_or_else(|| {
            Error::unknown_name("class", name, classes.iter().map(|class| class.name))
        })
    }

    pub fn blueprint(&self, class: &ClassSpec, state: &Value) -> Result<Blueprint> {
        let defaults = class.parts.iter().map(|part| (part.column, part.default.clone()));
        let plain =
            Blueprint { class: class.column, tags: class.tags, components: defaults.collect() };
        self.varied(plain, state)
    }

    /// A blueprint, with what `state` says in place of what it had.
    pub fn varied(&self, mut blueprint: Blueprint, state: &Value) -> Result<Blueprint> {
        let Value::Map(entries) = state else {
            return Err(mismatch("a table of the class's fields", state));
        };
        let book = &self.world.book;
        let class = book.columns[blueprint.class.index()].class.map(|place| &book.classes[place]);
        let components = &mut blueprint.components;
        for (key, value) in entries {
            let column = self.component(class, key).map_err(|error| error.under(key))?;
            let at = components.iter().position(|(known, _)| *known == column);
            let bytes = self.bytes(column, value, at.map(|at| &components[at].1[..]));
            let bytes = bytes.map_err(|error| error.under(key))?;
            match at {
                Some(at) => components[at].1 = bytes,
                None => components.push((column, bytes)),
            }
        }
        Ok(blueprint)
    }

    /// A field of the class, or else any component by its type's name.
    pub fn component(&self, class: Option<&ClassSpec>, key: &str) -> Result<ColumnId> {
        let others = self
            .world
            .book
            .columns
            .public(Role::Component)
            .map(|(c, spec)| (c, spec.name.as_str()));
        let parts = class.into_iter().flat_map(|class| &class.parts);
        let known: Vec<_> = parts.map(|part| (part.column, part.label)).chain(others).collect();
        if let Some((column, _)) = known.iter().find(|(_, name)| *name == key) {
            return Ok(*column);
        }
        self.world.book.columns.by_last_name(Role::Component, key)?.ok_or_else(|| {
            // Of a component's two names, offer the field's.
            let first_names =
                known.iter().filter(|entry| known.iter().find(|e| e.0 == entry.0) == Some(entry));
            let noun = class.map_or("component".into(), |class| format!("`{}` field", class.name));
            Error::unknown_name(&noun, key, first_names.map(|(_, name)| name))
        })
    }

    /// The bytes of a value for a column, which its type has accepted.
    pub fn bytes(&self, column: ColumnId, value: &Value, base: Option<&[u8]>) -> Result<Vec<u8>> {
        let World { book, store, .. } = self.world;
        let bytes = book.schema(column).write(value, base, self)?;
        let input = &mut Decoder::new(&bytes);
        match book.columns[column.index()].relation {
            Some(relation) => relation.skip(input)?,
            None => store.values[column.index()].validate(input)?,
        }
        Ok(bytes)
    }
}

/// State as data.
impl World {
    /// Spawns a class by its name.
    ///
    /// `state` is a map from the class's fields to what differs from their defaults. It may also
    /// add any other component, under its type's name.
    pub fn spawn_named(&mut self, class: &str, state: &Value) -> Result<Entity> {
        self.spawn_named_with(class, state, ())
    }

    /// The same, with a bundle besides: an [`Id`](crate::Id), tags, pairs, or components in place of
    /// those of the class. Create hooks see all of it.
    pub fn spawn_named_with(
        &mut self,
        class: &str,
        state: &Value,
        bundle: impl Bundle,
    ) -> Result<Entity> {
        let names = Resolver { world: self, promised: Promised::None };
        let blueprint = names.blueprint(names.class(class)?, state)?;
        self.spawn((std::sync::Arc::new(blueprint), bundle))
    }

    /// Changes an entity's components by name, or adds them. `state` is as for
    /// [`spawn_named`](Self::spawn_named), and what it leaves out stays as it is. After an error
    /// nothing has changed.
    pub fn set_named(&mut self, entity: Entity, state: &Value) -> Result {
        if !self.contains(entity) {
            return Err(self.no_such(entity));
        }
        let names = Resolver { world: self, promised: Promised::None };
        let class = self.class_of(entity).map(|class| names.class(class)).transpose()?;
        let mut changed = Vec::new();
        for (key, value) in state.entries()? {
            let column = names.component(class, key)?;
            let bytes = names.bytes(column, value, self.bytes_at(column, entity.0).as_deref());
            changed.push((column, bytes.map_err(|error| error.under(key))?));
        }
        for (column, bytes) in changed {
            let (shape, values) = self.store.erased(column);
            values.decode(shape, entity.0, &mut Decoder::new(&bytes), None).expect(CHECKED);
        }
        Ok(())
    }

    /// Replaces a component or a resource.
    pub(crate) fn set_value(&mut self, column: ColumnId, number: u64, value: &Value) -> Result {
        let names = Resolver { world: self, promised: Promised::None };
        let bytes = names.bytes(column, value, None)?;
        let (shape, values) = self.store.erased(column);
        values.decode(shape, number, &mut Decoder::new(&bytes), None)
    }

    /// The entity's components, as a map from their names in order.
    pub fn inspect(&self, entity: Entity) -> Result<Value> {
        if !self.contains(entity) {
            return Err(self.no_such(entity));
        }
        let mut components = BTreeMap::new();
        for (column, spec) in self.book.columns.public(Role::Component) {
            if let Some(bytes) = self.bytes_at(column, entity.0) {
                components.insert(&spec.name, self.book.schema(column).read(&bytes)?);
            }
        }
        Ok(Value::map(components))
    }

    pub(crate) fn bytes_at(&self, column: ColumnId, number: u64) -> Option<Vec<u8>> {
        let mut bytes = Vec::new();
        self.store.values[column.index()]
            .encode(self.store.shape(column), number, &mut bytes)
            .then_some(bytes)
    }

    /// Adds a pair that has been checked.
    pub(super) fn link_bytes(&mut self, column: ColumnId, ends: [Entity; 2], data: &[u8]) {
        let relation = self.book.columns[column.index()].relation();
        relation
            .link(&mut self.store, column, ends, &mut Decoder::new(data), &|same| same)
            .expect(CHECKED);
    }
}

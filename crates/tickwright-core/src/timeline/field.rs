//! Naming one field of the world, to read it and to write it.

use std::fmt;

use crate::entity::Entity;
use crate::error::{Error, Result, error};
use crate::registry::Role;
use crate::state::Value;
use crate::store::ColumnId;
use crate::world::World;

/// A component, a resource or an entity's pairs of one relation, or a field inside one of those.
/// It prints as `Position.x` does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FieldPath {
    role: Role,
    /// A resource is at 0.
    pub(super) number: u64,
    name: String,
    steps: Vec<String>,
}

impl FieldPath {
    /// An entity's component, by the name of its type.
    pub fn component(entity: Entity, name: &str) -> Self {
        Self { role: Role::Component, number: entity.0, name: name.into(), steps: Vec::new() }
    }

    /// The pairs of one relation that have this subject. They can be read and not written.
    pub fn relation(subject: Entity, name: &str) -> Self {
        Self { role: Role::Relation, ..Self::component(subject, name) }
    }

    /// A resource.
    pub fn resource(name: &str) -> Self {
        Self { role: Role::Resource, ..Self::component(Entity(0), name) }
    }

    /// A field, a key or an index inside this, as [`Value::get`] takes it.
    #[must_use]
    pub fn then(mut self, step: impl ToString) -> Self {
        self.steps.push(step.to_string());
        self
    }

    /// Whose it is, unless it is a resource.
    pub fn entity(&self) -> Option<Entity> {
        (self.role != Role::Resource).then_some(Entity(self.number))
    }

    pub(super) fn column(&self, world: &World) -> Result<ColumnId> {
        let known = || world.book.columns.public(self.role);
        let found = known().find(|(_, spec)| spec.name == self.name).map(|(column, _)| column);
        found.ok_or_else(|| {
            Error::unknown_name(self.role.word(), &self.name, known().map(|(_, spec)| &spec.name))
        })
    }

    /// The field, in the bytes of its whole value.
    pub(super) fn read(&self, world: &World, bytes: Option<&[u8]>) -> Option<Value> {
        let whole = self.read_whole(world, bytes?)?;
        self.steps.iter().try_fold(&whole, |value, step| value.get(step)).cloned()
    }

    fn read_whole(&self, world: &World, bytes: &[u8]) -> Option<Value> {
        let description = world.book.description();
        let (kind, _) = description.column((self.role, &self.name))?;
        kind.schema.read_stored(bytes, &description.catalog.messages).ok()
    }
}

impl fmt::Display for FieldPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)?;
        self.steps.iter().try_for_each(|step| write!(f, ".{step}"))
    }
}

/// Fields by name.
impl World {
    /// A field's value, if it has one.
    pub fn field(&self, path: &FieldPath) -> Option<Value> {
        path.read(self, self.bytes_at(path.column(self).ok()?, path.number).as_deref())
    }

    /// Changes a field that has a value. After an error nothing has changed.
    pub fn set_field(&mut self, path: &FieldPath, value: Value) -> Result {
        if path.role == Role::Relation {
            return Err(error!(Argument, "`{path}` is a relation; use `relate` and `unrelate`"));
        }
        let (column, missing) = (path.column(self)?, || error!(Missing, "there is no `{path}`"));
        let bytes = self.bytes_at(column, path.number).ok_or_else(missing)?;
        let mut whole = path.read_whole(self, &bytes).ok_or_else(missing)?;
        let field = path.steps.iter().try_fold(&mut whole, |value, step| value.get_mut(step));
        *field.ok_or_else(missing)? = value;
        self.set_value(column, path.number, &whole).map_err(|error| error.under(&path.name))
    }
}

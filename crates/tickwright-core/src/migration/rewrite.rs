//! The changes of a migration that reach into every column.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::entity::Entity;
use crate::error::{Error, Result, error};
use crate::image::{Column, ColumnType, Edits, Image, encode_pairs};
use crate::journal::Arrivals;
use crate::registry::Role;
use crate::state::{
    Conversion, Messages, Messenger, Replacement, Schema, Target, TypeKey, respell,
};

impl Image {
    /// Removes entities, their descendants, and every pair with one of them.
    pub(super) fn despawn(&mut self, mut doomed: BTreeSet<u64>) {
        if doomed.is_empty() {
            return;
        }
        let mut children = BTreeMap::<_, Vec<_>>::new();
        for column in self.of_role(Role::Relation).filter(|column| column.kind.is_hierarchy) {
            for (child, pairs) in column.cells() {
                for (parent, _) in column.kind.pairs(pairs) {
                    children.entry(parent.0).or_default().push(child);
                }
            }
        }
        let mut parents = Vec::from_iter(doomed.iter().copied());
        while let Some(parent) = parents.pop() {
            parents.extend(
                children
                    .remove(&parent)
                    .into_iter()
                    .flatten()
                    .filter(|child| doomed.insert(*child)),
            );
        }
        // An id outlives its entity, which is what retires it.
        let is_emptied = |role: Role| role.is_by_entity() && role != Role::Id;
        for column in self.columns.iter_mut().filter(|column| is_emptied(column.kind.role)) {
            let mut edits = Edits::new();
            for (subject, pairs) in column.cells().filter(|_| column.kind.role == Role::Relation) {
                let left =
                    column.kind.pairs(pairs).filter(|(object, _)| !doomed.contains(&object.0));
                edits.insert(subject, encode_pairs(left));
            }
            edits.extend(
                column
                    .numbers()
                    .filter(|number| doomed.contains(number))
                    .map(|number| (number, None)),
            );
            column.edit(&edits);
        }
    }

    /// Puts every value of one type through the game's code, here and in the pending `arrivals`.
    pub(super) fn replace(
        &mut self,
        arrivals: &mut Vec<u8>,
        replacement: Replacement<'_>,
        new: &Schema,
    ) -> Result {
        let old_name = replacement.name.clone();
        let new_name = new.name();
        let catalog = self.head.catalog.clone();
        let replaced = |schema: &Schema| schema.replacing(&old_name, new);
        let messages = catalog
            .messages
            .iter()
            .map(|(key, old)| (*key, replaced(old).unwrap_or_else(|| old.clone())));
        let target = Replacing { replacement, old: &catalog.messages, new: messages.collect() };

        let mut columns = Vec::new();
        for column in &self.columns {
            let old = &column.kind;
            let schema = replaced(&old.schema);
            let is_touched = schema.is_some() || old.schema.refers_outside();
            let is_typed = !matches!(old.role, Role::Entity | Role::Id | Role::Class);
            let name =
                if is_typed { respell(&old.name, &old_name, &new_name) } else { old.name.clone() };
            let kind = Arc::new(ColumnType {
                name,
                schema: schema.unwrap_or_else(|| old.schema.clone()),
                ..(**old).clone()
            });
            if !is_typed {
                columns.push(column.clone());
            } else if is_touched {
                columns.push(column.converted(kind, &target)?);
            } else {
                columns.push(Column { kind, pages: column.pages.clone() });
            }
        }
        columns.sort_by(|a, b| {
            (a.kind.place(), a.pages.is_empty()).cmp(&(b.kind.place(), b.pages.is_empty()))
        });
        columns.dedup_by(|later, first| {
            later.pages.is_empty() && later.kind.place() == first.kind.place()
        });
        if let Some([twin, _]) =
            columns.array_windows().find(|[a, b]| a.kind.place() == b.kind.place())
        {
            return Err(error!(Data, "the world has a `{}` already", twin.kind.label()));
        }
        let schema = Schema::of::<Arrivals>();
        *arrivals = Conversion::new(&schema, &schema, &target).convert(arrivals)?.to_vec();

        let mut messages = Messages::new();
        for schema in target.new.into_values() {
            let name = schema.name();
            let twin = messages.insert(TypeKey::of_name(&name), schema.clone());
            if twin.is_some_and(|twin| twin.pruned() != schema.pruned()) {
                return Err(error!(
                    Data,
                    "the world has another form of `{name}` already; convert that to the new one first"
                ));
            }
        }
        Arc::make_mut(&mut self.head.catalog).messages = messages;
        self.columns = columns;
        self.validate()
    }
}

/// The world as it will be with one type replaced.
struct Replacing<'a> {
    replacement: Replacement<'a>,
    old: &'a Messages,
    /// Under their old keys.
    new: Messages,
}

impl Target for Replacing<'_> {
    fn discards(&self, _: &str) -> bool {
        false
    }

    fn messenger(&self, key: TypeKey) -> Result<Messenger<'_>> {
        Ok(self
            .old
            .get(&key)
            .zip(self.new.get(&key))
            .map_or(Messenger::Keep, |(old, new)| Messenger::Convert(old, new)))
    }

    fn replacement(&self) -> Option<&Replacement<'_>> {
        Some(&self.replacement)
    }
}

impl Column {
    /// The column with each value converted to another type.
    pub fn converted(&self, kind: Arc<ColumnType>, target: &dyn Target) -> Result<Self> {
        let from = &self.kind.schema;
        let to = &kind.schema;
        if from == to && !from.refers_outside() && target.replacement().is_none() {
            return Ok(Self { kind, pages: self.pages.clone() });
        }
        let mut conversion = Conversion::new(from, to, target);
        let mut column = Self::empty(kind.clone());
        for page in &self.pages {
            let mut cells = Vec::new();
            for (number, bytes) in self.cells_of(page) {
                let entity = kind.role.is_by_entity().then_some(Entity(number));
                let locate = |error: Error| error.under(self.kind.label()).on(entity);
                cells.push((number, conversion.convert(bytes).map_err(locate)?.to_vec()));
            }
            column.extend(cells.into_iter());
        }
        Ok(column)
    }
}

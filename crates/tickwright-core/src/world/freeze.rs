//! Copying a world's pages, with a description of its rules, for a snapshot or a trace.

use std::sync::Arc;

use super::World;
use super::callbacks::ClassSpec;
use super::rulebook::Rulebook;
use crate::image::{Catalog, ClassContents, ColumnType, Description, FrozenWorld, Head};
use crate::store::{ColumnId, Moment};

impl World {
    /// Copies the world, but for the pages that an earlier copy still holds, which are shared.
    pub(crate) fn freeze(&mut self, moment: Moment) -> FrozenWorld {
        let description = self.book.description();
        let mut columns = Vec::with_capacity(description.columns.len());
        for (kind, column) in &description.columns {
            columns.push((kind.clone(), self.store.freeze(*column, moment)));
        }
        let counter = match moment {
            Moment::Now => self.counter,
            Moment::Boundary => self.sealed_counter,
        };
        let head = Head {
            name: self.name.clone(),
            tick: self.tick.number,
            counter,
            catalog: description.catalog.clone(),
        };
        FrozenWorld { columns, head }
    }
}

impl Rulebook {
    /// What a copy of a world has to carry, to be read without these rules.
    pub(crate) fn description(&self) -> &Description {
        self.description.get_or_init(|| Description {
            catalog: Arc::new(self.catalog()),
            columns: self.column_types(),
        })
    }

    /// In order of place, which does not depend on the order of registration.
    fn column_types(&self) -> Vec<(Arc<ColumnType>, ColumnId)> {
        let mut columns = Vec::new();
        for (column, spec) in self.columns.with_ids() {
            let kind = ColumnType {
                role: spec.role,
                name: spec.name.clone(),
                is_hierarchy: spec.relation.is_some_and(|relation| relation.is_hierarchy()),
                schema: (spec.new)().schema(),
            };
            columns.push((Arc::new(kind), column));
        }
        columns.sort_by(|(a, _), (b, _)| a.place().cmp(&b.place()));
        columns
    }

    fn catalog(&self) -> Catalog {
        let messages = self.types.iter().filter(|(_, known)| !known.messages.is_empty());
        let classes = self.classes.iter().map(|class| (class.name.into(), self.contents(class)));
        Catalog {
            game: self.game.clone(),
            version: self.version,
            messages: messages.map(|(key, known)| (*key, known.schema.clone())).collect(),
            tables: self.row_names(),
            classes: classes.collect(),
            has_id_allocator: self.id_allocator.is_some(),
        }
    }

    fn contents(&self, class: &ClassSpec) -> ClassContents {
        let components = class.parts.iter().map(|part| &self.columns[part.column.index()].name);
        let tags = class.tags.iter().map(|tag| (*tag).to_owned());
        ClassContents { components: components.cloned().collect(), tags: tags.collect() }
    }
}

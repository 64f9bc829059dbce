//! Which of a save's names the rules have changed. That is settled by the save as it was written,
//! since a migration may add or remove the very types that would tell.

use std::collections::BTreeSet;

use crate::image::Image;
use crate::registry::{Role, Types};
use crate::state::{Schema, respell};

/// Each is a former name, with the present one.
#[derive(Clone)]
pub struct Renames {
    /// The types that the save has, without generic arguments.
    known: BTreeSet<String>,
    types: BTreeSet<(String, String)>,
    pub classes: Vec<(&'static str, &'static str)>,
}

impl Renames {
    /// `types` are the rules', and `classes` has each former name of one of their classes, with its
    /// present one.
    pub fn new(
        save: &Image,
        types: &Types,
        classes: impl Iterator<Item = (&'static str, &'static str)>,
    ) -> Self {
        let old = &*save.head.catalog;
        let schemas =
            save.columns.iter().map(|column| &column.kind.schema).chain(old.messages.values());
        let names = schemas.flat_map(Schema::names).chain(old.tables.keys().map(|table| &**table));
        let known: BTreeSet<_> = names.map(|name| bare(name).to_owned()).collect();
        // A save that knows a type by its new name means something else by the old one.
        let types = (types.iter().flat_map(|(_, known)| known.schema.renames()))
            .filter(|(former, new)| known.contains(*former) && !known.contains(*new))
            .map(|(former, new)| (former.to_owned(), new.to_owned()))
            .collect();
        let classes = classes.filter(|(_, new)| save.column(Role::Class, new).is_none()).collect();
        Self { known, types, classes }
    }

    /// Whether the save has a type of this name.
    pub fn knows(&self, name: &str) -> bool {
        self.known.contains(bare(name))
    }

    /// What the rules call a type. A name is changed once, though the new one is another's old.
    pub fn of_type(&self, name: &str) -> String {
        let marks = || self.types.iter().zip(0..).map(|(names, at)| (names, format!("\0{at}")));
        let marked =
            marks().fold(name.into(), |name: String, ((old, _), mark)| respell(&name, old, &mark));
        marks().fold(marked, |name, ((_, new), mark)| respell(&name, &mark, new))
    }

    /// What the rules call a class.
    pub fn of_class<'a>(&self, name: &'a str) -> &'a str {
        self.classes.iter().find(|(former, _)| *former == name).map_or(name, |(_, new)| new)
    }
}

fn bare(name: &str) -> &str {
    name.split('<').next().unwrap_or(name)
}

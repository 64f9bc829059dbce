//! What a save's classes had, followed through its migrations. `snapshot/class_changes.rs` compares
//! that with what the rules' classes have.

use std::collections::{BTreeMap, BTreeSet};

use super::renames::Renames;
use crate::image::{ClassContents, Column, Image};
use crate::registry::Role;

/// What a save's classes had, under the names that its migrations have given things so far.
pub struct SavedClasses {
    pub listed: BTreeMap<String, ClassContents>,
    /// Every component that the save's rules knew. A class that is not listed may have had any.
    pub known: BTreeSet<String>,
    /// For each component that a migration made out of others: who had had those removed.
    pub removed: BTreeMap<String, BTreeSet<u64>>,
    /// In the migration that is running: who had had removed what it takes, and what it inserts.
    lacking_taken: BTreeSet<u64>,
    inserted: BTreeSet<String>,
}

impl SavedClasses {
    pub fn of(save: &Image) -> Self {
        Self {
            listed: save.head.catalog.classes.clone(),
            known: save.of_role(Role::Component).map(|column| column.kind.name.clone()).collect(),
            removed: BTreeMap::new(),
            lacking_taken: BTreeSet::new(),
            inserted: BTreeSet::new(),
        }
    }

    /// A migration is about to take away a column, which has gone by these names.
    pub fn note_taken(&mut self, world: &Image, taken: &Column, names: &[String]) {
        for class in world.of_role(Role::Class) {
            let had_it = match self.listed.get(&class.kind.name) {
                Some(contents) => names.iter().any(|name| contents.components.contains(name)),
                None => class.numbers().any(|member| taken.contains(member)),
            };
            if had_it {
                self.lacking_taken
                    .extend(class.numbers().filter(|member| !taken.contains(*member)));
            }
        }
        self.lacking_taken.extend(names.iter().filter_map(|name| self.removed.get(name)).flatten());
    }

    pub fn note_inserted(&mut self, component: String) {
        self.inserted.insert(component);
    }

    /// A migration that takes some components and inserts others has made these out of those. So an
    /// entity that had the old ones removed stays without the new.
    pub fn end_migration(&mut self) {
        let lacking = std::mem::take(&mut self.lacking_taken);
        for component in std::mem::take(&mut self.inserted) {
            self.removed.entry(component).or_default().extend(&lacking);
        }
    }

    /// Gives each component the name that `new_name` has for it.
    pub fn respell(&mut self, new_name: impl Fn(&str) -> String) {
        let listed = self.listed.values_mut().map(|contents| &mut contents.components);
        for names in listed.chain([&mut self.known]) {
            *names = names.iter().map(|name| new_name(name)).collect();
        }
        for (name, entities) in std::mem::take(&mut self.removed) {
            self.removed.entry(new_name(&name)).or_default().extend(entities);
        }
    }

    /// Gives classes and components the names that the rules have for them.
    pub fn rename(&mut self, renames: &Renames) {
        self.respell(|component| renames.of_type(component));
        let listed = std::mem::take(&mut self.listed).into_iter();
        self.listed = listed.map(|(name, class)| (renames.of_class(&name).into(), class)).collect();
    }
}

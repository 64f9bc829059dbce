//! The paths by which levels name each other, for whatever loads them.

use super::travel::Progress;
use crate::registry::Role;
use crate::state::{Decoder, Substitute};
use crate::{Entity, Exit, Field, Result, State, World};

/// For a program that loads a campaign's levels. A `Game` and an `Engine` use these themselves.
impl World {
    /// Says by which path exits know this level, so that another level of the same name is not taken for
    /// it. A level that an exit has led to knows that already. With no campaign, it does nothing.
    pub fn set_level_path(&mut self, path: &str) {
        if let Ok(progress) = self.resource_mut::<Progress>() {
            progress.path = Some(normalised(path));
        }
    }

    /// Every exit in its components, resources and paged vectors, or `None` if the rules have no
    /// campaign. It reads all of those, so use it once, to check a level that is newly built.
    pub fn find_exits(&self) -> Result<Option<Vec<Exit>>> {
        if self.resource::<Progress>().is_err() {
            return Ok(None);
        }
        let description = self.book.description();
        let mut finder = ExitFinder { name: Exit::name(), found: Vec::new() };
        let mut bytes = Vec::new();
        for (kind, column) in &description.columns {
            let shape = self.store.shape(*column);
            let values = &self.store.values[column.index()];
            let numbers: Vec<u64> = match kind.role {
                Role::Component => shape.numbers().collect(),
                Role::Resource | Role::Vector => (0..values.len() as u64).collect(),
                _ => continue,
            };
            for number in numbers {
                bytes.clear();
                if values.encode(shape, number, &mut bytes) {
                    kind.schema.transcribe(&bytes, &description.catalog.messages, &mut finder)?;
                }
            }
        }
        Ok(Some(finder.found))
    }
}

/// Notes the exits in a value, and changes nothing.
struct ExitFinder {
    name: String,
    found: Vec<Exit>,
}

impl Substitute for ExitFinder {
    fn entity(&mut self, entity: Entity) -> Entity {
        entity
    }

    fn structure(&mut self, name: &str, input: &mut Decoder<'_>) -> Result<Option<Vec<u8>>> {
        if name != self.name {
            return Ok(None);
        }
        let exit = Exit::decode(input)?;
        let bytes = exit.to_bytes();
        self.found.push(exit);
        Ok(Some(bytes))
    }

    fn check_row(&self, _: &str, _: &str) -> Result {
        Ok(())
    }
}

/// What is the same for all the ways to write one path.
pub fn normalised(path: &str) -> String {
    let mut names = Vec::new();
    for name in path.split(['/', '\\']) {
        match name {
            "" | "." => {}
            ".." if names.last().is_some_and(|last| *last != "..") => _ = names.pop(),
            _ => names.push(name),
        }
    }
    names.join("/")
}

//! Giving a save's entities what their classes have gained since it was written.
//!
//! An entity that lacks a component of its class either had it removed or is older than it. What
//! tells the two apart is whether the class had the component when the save was written.

use std::collections::BTreeSet;

use crate::entity::Entity;
use crate::error::Result;
use crate::migration::SavedClasses;
use crate::state::Decoder;
use crate::store::ColumnId;
use crate::world::{ClassSpec, World};

impl SavedClasses {
    /// What the classes of the world's rules have that these did not.
    pub fn gains(&self, world: &World) -> Gains<'_> {
        let mut gains = Gains::default();
        for class in &world.book.classes {
            let listed = self.listed.get(class.name);
            let had = listed.map_or(&self.known, |contents| &contents.components);
            for part in &class.parts {
                let name = &world.book.columns[part.column.index()].name;
                if !had.contains(name) {
                    gains.components.push(GainedComponent {
                        class: class.column,
                        column: part.column,
                        default: part.default.clone(),
                        removed: self.removed.get(name),
                    });
                }
            }
            match listed {
                Some(contents) => {
                    let tags = class.tags.iter().filter(|tag| !contents.tags.contains(**tag));
                    gains.tags.extend(tags.map(|tag| (class.column, *tag)));
                }
                None => self.warn_of_doubts(world, class),
            }
        }
        gains
    }

    /// What no member of an unlisted class has may be new to it, or removed from them all. Giving it
    /// could change a save under the very rules that wrote it, and no migration could prevent that.
    fn warn_of_doubts(&self, world: &World, class: &ClassSpec) {
        let members = || world.store.shape(class.column).numbers();
        if members().next().is_none() {
            return;
        }
        let warn = |noun: &str, name: &str| {
            tracing::warn!(
                "no `{}` in the save has the {noun} `{name}`, and the save does not say whether the \
                 class had it; if it is new, give it to them in a migration",
                class.name
            );
        };
        for part in &class.parts {
            let name = &world.book.columns[part.column.index()].name;
            let holders = world.store.shape(part.column);
            if self.known.contains(name) && !members().any(|member| holders.contains(member)) {
                warn("component", name);
            }
        }
        for tag in class.tags {
            if !members().any(|member| world.tags(Entity(member)).iter().any(|own| own == tag)) {
                warn("tag", tag);
            }
        }
    }
}

/// What classes have gained.
#[derive(Default)]
pub struct Gains<'a> {
    components: Vec<GainedComponent<'a>>,
    /// Each class's column, with a tag.
    tags: Vec<(ColumnId, &'static str)>,
}

struct GainedComponent<'a> {
    class: ColumnId,
    column: ColumnId,
    default: Vec<u8>,
    /// The members that are to stay without it.
    removed: Option<&'a BTreeSet<u64>>,
}

impl Gains<'_> {
    pub fn is_empty(&self) -> bool {
        self.components.is_empty() && self.tags.is_empty()
    }

    /// Gives each member what it lacks of them. No hooks run.
    pub fn give(&self, world: &mut World) -> Result {
        for GainedComponent { class, column, default, removed } in &self.components {
            let members: Vec<_> = world.store.shape(*class).numbers().collect();
            let (shape, values) = world.store.erased(*column);
            for member in members {
                let is_removed = removed.is_some_and(|removed| removed.contains(&member));
                if !is_removed && !shape.contains(member) {
                    values.decode(shape, member, &mut Decoder::new(default), None)?;
                }
            }
        }
        for (class, tag) in &self.tags {
            let members: Vec<_> = world.store.shape(*class).numbers().collect();
            for member in members {
                world.add_tag(Entity(member), tag);
            }
        }
        Ok(())
    }
}

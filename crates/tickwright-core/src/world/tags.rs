//! Tags: labels that levels and tools give entities, and find them by.

use super::World;
use super::bundle::{Bundle, Check, Writer};
use crate::entity::Entity;
use crate::error::Result;
use crate::id::text_key;
use crate::registry::TAGS;
use crate::state::State;
use crate::store::{AnyValues, Values};

/// A text label, for a bundle. To filter a query, use a component with no fields instead.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tag(String);

impl Tag {
    /// The tag with this text.
    pub fn new(text: impl Into<String>) -> Self {
        Self(text.into())
    }
}

impl Bundle for Tag {
    fn check(&self, _: &mut Check<'_>) -> Result {
        Ok(())
    }
    fn write(self, Writer { world, entity }: &mut Writer<'_>) {
        world.add_tag(*entity, &self.0);
    }
}

/// One entity's tags, in order. An entity with none has no value in the column.
#[derive(State, Clone, Default)]
#[state(name = "tickwright::Tags")]
pub struct Tags(Vec<String>);

impl Tags {
    pub fn column() -> Box<dyn AnyValues> {
        Box::new(Values::<Self>::by_entity(Some(|tags, index| {
            tags.0.iter().for_each(|tag| index(text_key(tag)));
        })))
    }
}

/// Tags.
impl World {
    /// The entity's tags, in order of their text.
    pub fn tags(&self, entity: Entity) -> &[String] {
        self.store.column(TAGS).get(entity.0).map_or(&[], |Tags(tags)| tags)
    }

    /// The entities with a tag, in spawn order.
    pub fn tagged(&self, tag: &str) -> impl Iterator<Item = Entity> {
        let candidates = self.store.shape(TAGS).indexed(text_key(tag)).map(Entity);
        candidates.filter(move |entity| self.tags(*entity).iter().any(|own| own == tag))
    }

    /// Removes a tag, and says whether the entity had it.
    pub fn untag(&mut self, entity: Entity, tag: &str) -> bool {
        let mut tags = self.tags(entity).to_vec();
        let Ok(at) = tags.binary_search_by(|own| own.as_str().cmp(tag)) else { return false };
        tags.remove(at);
        match tags.is_empty() {
            true => _ = self.store.column_mut::<Tags>(TAGS).remove(entity.0),
            false => self.store.column_mut(TAGS).insert(entity.0, Tags(tags)),
        }
        true
    }

    pub(crate) fn add_tag(&mut self, entity: Entity, tag: &str) {
        let Err(at) = self.tags(entity).binary_search_by(|own| own.as_str().cmp(tag)) else {
            return;
        };
        let mut column = self.store.column_mut::<Tags>(TAGS);
        if !column.shape.contains(entity.0) {
            return column.insert(entity.0, Tags(vec![tag.to_owned()]));
        }
        column.shape.set_indexed(text_key(tag), entity.0, true);
        column.get_mut(entity.0).expect("the entity has tags").0.insert(at, tag.to_owned());
    }
}

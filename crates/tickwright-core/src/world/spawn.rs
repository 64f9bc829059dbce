//! Spawning entities, and adding and removing their components.

use super::World;
use super::bundle::{Bundle, Check, Writer};
use super::callbacks::ClassSpec;
use super::origins::Made;
use crate::entity::{Entity, Origin};
use crate::error::{Result, error};
use crate::id::Id;
use crate::registry::{AsComponent, ENTITIES, IDS};
use crate::state::{State, name_key};

/// Spawning, and components.
impl World {
    /// Adds an entity.
    ///
    /// If one of its create hooks fails the entity is destroyed again, and only its number, and
    /// whatever else the hooks did, remain.
    #[inline]
    pub fn spawn(&mut self, bundle: impl Bundle) -> Result<Entity> {
        let entity = Entity(self.counter);
        self.spawn_as(entity, bundle).map(|()| entity)
    }

    /// Spawns with the next number, or with one that has been set aside.
    // Inlined, a bundle's check folds away to the few tests that its types need.
    #[inline(always)]
    pub(crate) fn spawn_as(&mut self, entity: Entity, bundle: impl Bundle) -> Result {
        let mut check = Check::new(self, entity, true);
        bundle.check(&mut check)?;
        let Check { class, has_id, .. } = check;
        self.admit(entity, class, has_id)?;
        bundle.write(&mut Writer { world: self, entity });
        match class {
            Some(class) if !self.book.classes[class].lifecycles.is_empty() => {
                self.create(entity, class)
            }
            _ => Ok(()),
        }
    }

    #[inline(always)]
    fn admit(&mut self, entity: Entity, class: Option<usize>, has_id: bool) -> Result {
        self.check_number(entity)?;
        if self.book.id_allocator.is_some() && !has_id {
            self.mint_id(entity)?;
        }
        self.counter = self.counter.max(entity.0 + 1);
        let origin = self.next_origin(entity, class);
        self.store.column_mut(ENTITIES).insert(entity.0, origin);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn check_number(&self, entity: Entity) -> Result {
        if entity.0 >= Entity::PROVISIONAL && !self.is_provisional {
            return Err(error!(Limit, "the simulation has run out of entity numbers"));
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn next_origin(&mut self, entity: Entity, class: Option<usize>) -> Origin {
        let by_class = || class.map_or(0, |class| name_key(self.book.classes[class].name));
        self.origins.next(self.tick.number, Made::Entity, || by_class().wrapping_add(entity.0))
    }

    fn create(&mut self, entity: Entity, class: usize) -> Result {
        let book = self.book.clone();
        for (created, lifecycle) in book.classes[class].lifecycles.iter().enumerate() {
            let Some(hook) = &lifecycle.create else { continue };
            if let Err(error) = self.run_hook(hook, entity, None) {
                // The hook's error is the one to report, whatever the clearing up runs into.
                _ = self.despawn_tree(entity, created);
                self.store.column_mut::<Id>(IDS).remove(entity.0);
                return Err(error);
            }
        }
        Ok(())
    }

    /// Adds components, pairs and tags to an entity, in place of any that it has.
    #[inline]
    pub fn insert(&mut self, entity: Entity, bundle: impl Bundle) -> Result {
        if !self.contains(entity) {
            return Err(self.no_such(entity));
        }
        bundle.check(&mut Check::new(self, entity, false))?;
        bundle.write(&mut Writer { world: self, entity });
        Ok(())
    }

    /// Removes a component, and says whether there was one.
    #[inline]
    pub fn remove<T: State>(&mut self, entity: Entity) -> Result<bool> {
        Ok(self.store.remove_unindexed(self.book.column::<AsComponent<T>>()?, entity.0))
    }

    /// The name of the entity's class, if it has one.
    pub fn class_of(&self, entity: Entity) -> Option<&'static str> {
        self.class_spec(entity).map(|class| class.name)
    }

    pub(super) fn class_spec(&self, entity: Entity) -> Option<&ClassSpec> {
        self.book.classes.iter().find(|class| self.store.shape(class.column).contains(entity.0))
    }
}

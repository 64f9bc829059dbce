//! Which moving platform carries an entity.
//!
//! A physics plugin knows, and a driver that draws a predicted rider on an interpolated platform needs
//! to. Neither depends on the other, so the plugin leaves a function in the rules for the driver to call.

use std::sync::Arc;

use crate::{Entity, Rules, Simulation, World};

type Finder = Arc<dyn Fn(&mut World, Entity) -> Option<Entity> + Send + Sync>;

#[derive(Clone, Default)]
struct Finders(Vec<Finder>);

/// Platforms.
impl Rules {
    /// Adds a way to find the platform that carries an entity, for [`Simulation::platform_of`].
    ///
    /// `find` is called between ticks. It may bring derived data up to date, and must change nothing
    /// else in the world.
    pub fn platform_finder(
        self,
        find: impl Fn(&mut World, Entity) -> Option<Entity> + Send + Sync + 'static,
    ) -> Self {
        self.with_plugin_data(|finders: &mut Finders| finders.0.push(Arc::new(find)))
    }
}

/// Platforms.
impl Simulation {
    /// The platform that carries an entity, as the first [finder](Rules::platform_finder) to know of one
    /// has it. A child has none, since it goes with its parent.
    pub fn platform_of(&mut self, rider: Entity) -> Option<Entity> {
        if self.world.parent(rider).is_some() {
            return None;
        }
        let finders = self.rules().plugin_data::<Finders>();
        finders.0.iter().find_map(|find| find(&mut self.world, rider))
    }
}

//! What a predicted entity may touch, and so has to be simulated with it.
//!
//! A physics plugin knows, and a driver that predicts needs to. As with platforms, the plugin leaves a
//! function in the rules for the driver to call.

use std::sync::Arc;

use crate::{Entity, Rules, Simulation, World};

type Finder = Arc<dyn Fn(&mut World, Entity, f64) -> Vec<Entity> + Send + Sync>;

#[derive(Clone, Default)]
struct Finders(Vec<Finder>);

/// Touches.
impl Rules {
    /// Adds a way to find what an entity may touch within so many seconds, for
    /// [`Simulation::touched_by`]. A client that predicts the entity [simulates](World::is_simulated)
    /// those too.
    ///
    /// `find` is called between ticks. It may bring derived data up to date, and must change nothing
    /// else in the world.
    ///
    /// ```
    /// # use tickwright_core::*;
    /// # #[derive(State, Clone)] struct Leash(Entity);
    /// let rules = Rules::new().touch_finder(|world, walker, _| {
    ///     Vec::from_iter(world.get::<Leash>(walker).map(|leash| leash.0))
    /// });
    /// ```
    pub fn touch_finder(
        self,
        find: impl Fn(&mut World, Entity, f64) -> Vec<Entity> + Send + Sync + 'static,
    ) -> Self {
        self.with_plugin_data(|finders: &mut Finders| finders.0.push(Arc::new(find)))
    }
}

/// Touches.
impl Simulation {
    /// All that the [finders](Rules::touch_finder) say an entity may touch within so many seconds.
    pub fn touched_by(&mut self, entity: Entity, seconds: f64) -> Vec<Entity> {
        let mut touched = Vec::new();
        for find in &self.rules().plugin_data::<Finders>().0 {
            touched.extend(find(&mut self.world, entity, seconds));
        }
        touched
    }
}

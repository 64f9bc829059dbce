//! What a predicted entity stands on. Physics knows, and the network needs to.

use std::sync::Arc;

use super::{annex, annex_of};
use crate::{Entity, Rules, Simulation, World};

/// It may bring derived data up to date, and must change nothing else.
type Finder = Arc<dyn Fn(&mut World, Entity) -> Option<Entity> + Send + Sync>;

#[derive(Clone, Default)]
struct Finders(Vec<Finder>);

/// Adds a way to find the platform that carries an entity.
pub fn find_platforms_by(
    rules: Rules,
    find: impl Fn(&mut World, Entity) -> Option<Entity> + Send + Sync + 'static,
) -> Rules {
    annex(rules, |finders: &mut Finders| finders.0.push(Arc::new(find)))
}

/// The platform that carries an entity. A child has none, since it goes with its parent.
pub fn platform_of(sim: &mut Simulation, entity: Entity) -> Option<Entity> {
    if sim.world.parent(entity).is_some() {
        return None;
    }
    let finders = annex_of::<Finders>(&sim.rules());
    finders.0.iter().find_map(|find| find(&mut sim.world, entity))
}

//! Asking a world what each player owns.
//!
//! The answers come from the functions that the game gave to [`Sharing::owned_by`](crate::Sharing::owned_by).
//! There is no index: a question walks the entities that have one of those components, so it is the same
//! after a rewind or a load, and can be asked in a tick.

use std::ops::ControlFlow;
use std::sync::Arc;

use tickwright_core::{Entity, Seat, State, World};

use super::Policy;

/// Methods of [`World`] that say what players own, by the rules' [`owned_by`](crate::Sharing::owned_by).
/// Under rules that have none, nobody owns anything.
///
/// ```
/// # use tickwright_core::*;
/// # use tickwright_net::{Ownership, Sharing};
/// #[derive(State, Clone)]
/// struct Pilot(Seat);
///
/// let rules = Rules::new().owned_by(|pilot: &Pilot| pilot.0);
/// let mut sim = Simulation::new("hangar", TickRate::hz(60), rules)?;
/// let ship = sim.spawn(Pilot(Seat(2)))?;
/// assert_eq!(sim.world().entity_of(Seat(2)), Some(ship));
/// assert_eq!(sim.world().owner_of(ship), Some(Seat(2)));
/// # Ok::<(), Error>(())
/// ```
pub trait Ownership: super::sealed::Sealed {
    /// The seat that owns an entity.
    fn owner_of(&self, entity: Entity) -> Option<Seat>;

    /// The entity that a seat owns, such as its runner or its ship. Of several it is the oldest.
    fn entity_of(&self, seat: Seat) -> Option<Entity>;

    /// All that a seat owns, in spawn order.
    fn entities_of(&self, seat: Seat) -> Vec<Entity>;
}

/// Visits in spawn order, until it is told to stop, the entities whose component names a seat.
pub(super) type OwnedWalk =
    Arc<dyn Fn(&World, Seat, &mut dyn FnMut(Entity) -> ControlFlow<()>) + Send + Sync>;

pub(super) fn walk_of<T: State>(owner: fn(&T) -> Seat) -> OwnedWalk {
    Arc::new(move |world, seat, visit| {
        let holders = world.query::<&T, ()>().expect("`owned_by` registers its component");
        for (entity, component) in &holders {
            if owner(component) == seat && visit(entity).is_break() {
                return;
            }
        }
    })
}

impl super::sealed::Sealed for World {}

impl Ownership for World {
    fn owner_of(&self, entity: Entity) -> Option<Seat> {
        self.plugin_data::<Policy>().owner_of(self, entity)
    }

    fn entity_of(&self, seat: Seat) -> Option<Entity> {
        let mut oldest: Option<Entity> = None;
        visit_owned(self, seat, |entity| {
            oldest = Some(oldest.map_or(entity, |other| other.min(entity)));
            ControlFlow::Break(())
        });
        oldest
    }

    fn entities_of(&self, seat: Seat) -> Vec<Entity> {
        let mut owned = Vec::new();
        visit_owned(self, seat, |entity| {
            owned.push(entity);
            ControlFlow::Continue(())
        });
        owned.sort();
        owned.dedup();
        owned
    }
}

/// Makes one walk for each `owned_by`. A break ends only the walk that it is in.
fn visit_owned(world: &World, seat: Seat, mut visit: impl FnMut(Entity) -> ControlFlow<()>) {
    let policy = world.plugin_data::<Policy>();
    for walk in &policy.owned_walks {
        walk(world, seat, &mut |entity| {
            // An entity that has several of the components goes by the first, as it does on a server.
            if policy.owner_of(world, entity) != Some(seat) {
                return ControlFlow::Continue(());
            }
            visit(entity)
        });
    }
}

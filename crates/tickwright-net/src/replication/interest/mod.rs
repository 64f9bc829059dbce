//! Interest management: which entities a client sees, and which events it hears.
//!
//! Each entity that a player owns is an *eye*. The player sees what is within sight of an eye, what has
//! no place, and what they own, less what the game's `visible_if` turns down. Each time that the server
//! sends, a client's [`Interest`] is refreshed, and lists those entities anew. An event is heard only if
//! every entity that it names is seen, or was seen as it was despawned.
//!
//! How far an eye sees is the rules' `visible_within`, or less if their `sight` says so. An entity that is
//! gone is judged by its *tombstone*: what `despawns.rs` noted of it just before it went.
//!
//! | File | Job |
//! |---|---|
//! | this one | One client's interest from one refresh to the next: its events, and despawns in view |
//! | `visibility.rs` | The search for what is visible now |
//! | `event_index.rs` | Which of a tick's events are worth trying for a client |
//! | `eyes.rs` | What a client's entities see of those around them |
//! | `whereabouts.rs` | Where each entity is and whose, which all clients share |
//! | `placement.rs` | An entity's place in the world, through its parents |
//! | `ancestors.rs` | What an entity inherits from its parents in every hierarchy |

mod ancestors;
mod event_index;
mod eyes;
mod placement;
mod visibility;
mod whereabouts;

use std::collections::VecDeque;

use tickwright_core::Entity;
use tickwright_core::math::DVec3;
use tickwright_core::netcode::PackedEvent;

pub use self::ancestors::AncestorCache;
pub use self::event_index::EventIndex;
pub use self::eyes::Eyes;
use self::eyes::HYSTERESIS;
pub use self::placement::{Placement, PoseCache};
pub use self::visibility::Viewpoint;
use self::visibility::VisibilitySearch;
pub use self::whereabouts::Whereabouts;
use super::{ClientContext, Lookup};
use crate::limits;

/// What one client sees and hears. It is kept up while the client's connection is lost, so that the
/// events which it misses are judged by the world as it then was.
#[derive(Default)]
pub struct Interest {
    /// What is visible as of the last refresh, and of the one before. Both are in order.
    visible: Vec<Entity>,
    previously_visible: Vec<Entity>,
    /// Its eyes at those two times. An eye that has just been despawned still saw what hit it.
    eyes: Eyes,
    previous_eyes: Eyes,
    /// The entities that were despawned in view between those two times, in order.
    despawned: Vec<Entity>,
    seen_despawns: SeenDespawns,
}

impl Interest {
    /// The entities that the client sees, in order.
    pub fn visible(&self) -> &[Entity] {
        &self.visible
    }

    /// The entities that the last refresh found to have been despawned in view.
    pub fn despawned(&self) -> &[Entity] {
        &self.despawned
    }

    pub fn sees(&self, entity: Entity) -> bool {
        self.visible.binary_search(&entity).is_ok()
    }

    /// Works out what is visible in the world as it is.
    pub fn refresh(&mut self, context: &ClientContext<'_>) {
        std::mem::swap(&mut self.eyes, &mut self.previous_eyes);
        context.whereabouts().list_eyes(context.world, context.viewpoint.seats, &mut self.eyes);
        std::mem::swap(&mut self.visible, &mut self.previously_visible);
        VisibilitySearch::new(context).run(&self.eyes, &self.previously_visible, &mut self.visible);
        self.find_despawned(context);
    }

    fn find_despawned(&mut self, context: &ClientContext<'_>) {
        let mut despawned = std::mem::take(&mut self.despawned);
        despawned.clear();
        for entity in self.no_longer_visible() {
            if !context.world.contains(entity) && self.was_despawned_in_view(context, entity) {
                despawned.push(entity);
            }
        }
        if context.policy().hides_anything() {
            for entity in &despawned {
                let was_owned = self.owns(context, *entity);
                self.seen_despawns.insert(*entity, was_owned);
            }
        }
        self.despawned = despawned;
    }

    /// What was visible before the last refresh, and is not now. It is one merge of the two lists.
    fn no_longer_visible(&self) -> impl Iterator<Item = Entity> {
        let mut visible = self.visible.iter().peekable();
        self.previously_visible.iter().copied().filter(move |entity| {
            while visible.next_if(|earlier| *earlier < entity).is_some() {}
            visible.peek() != Some(&entity)
        })
    }

    /// Whether the client hears an event of the ticks up to the last refresh. `named` has the event's
    /// sender, its target and every entity in it.
    pub fn hears(
        &self,
        context: &ClientContext<'_>,
        event: &PackedEvent,
        named: &[Entity],
    ) -> bool {
        if context.hides_entities() && !named.iter().all(|entity| self.may_know(context, *entity)) {
            return false;
        }
        context.is_addressed(event, |entity| self.owns(context, entity))
    }

    /// Whether an event may name an entity to the client.
    fn may_know(&self, context: &ClientContext<'_>, entity: Entity) -> bool {
        if context.world.contains(entity) {
            return self.sees(entity);
        }
        // A handle that never had an entity gives nothing away.
        entity >= context.world.next_entity()
            || self.seen_despawns.contains(entity)
            || self.was_despawned_in_view(context, entity)
    }

    /// Whether the client owns an entity, or did as that was despawned.
    fn owns(&self, context: &ClientContext<'_>, entity: Entity) -> bool {
        if context.world.contains(entity) {
            return context.owns(entity);
        }
        match context.despawns().get(entity) {
            Some(tombstone) => context.viewpoint.owns(tombstone.owner),
            None => self.seen_despawns.was_owned(entity),
        }
    }

    /// Whether an entity that has lately been despawned was in view as that happened. It puts the same
    /// questions to the entity's tombstone as the search for what is visible does to the living.
    fn was_despawned_in_view(&self, context: &ClientContext<'_>, mut entity: Entity) -> bool {
        if !context.hides_entities() {
            return true;
        }
        // Each iteration goes up to a parent that was despawned too. The count ends a loop of parents.
        for _ in 0..=context.despawns().count() {
            let was_visible = self.previously_visible.binary_search(&entity).is_ok();
            let Some(tombstone) = context.despawns().get(entity) else { return was_visible };
            if context.viewpoint.owns(tombstone.owner) {
                return true;
            }
            let is_allowed = context.policy().filters.is_empty()
                || context.viewpoint.seats.iter().any(|seat| tombstone.allowed.contains(seat));
            if !is_allowed {
                return false;
            }
            let Some(place) = tombstone.place else { return true };
            let range_factor = if was_visible { HYSTERESIS } else { 1.0 };
            if self.saw_place_of_despawn(context, entity, place, range_factor) {
                return true;
            }
            match tombstone.part_of {
                Some(parent) if !context.world.contains(parent) => entity = parent,
                // A client may be sent a parent only so that it can place one child, and that does not
                // show it the other children. So this one has to have been visible itself.
                Some(parent) => return was_visible && self.sees(parent),
                None => return false,
            }
        }
        false
    }

    /// Whether the eyes of the refreshes on either side of an entity's despawn saw where it happened.
    fn saw_place_of_despawn(
        &self,
        context: &ClientContext<'_>,
        entity: Entity,
        place: DVec3,
        range_factor: f64,
    ) -> bool {
        self.previous_eyes.see(place, range_factor)
            || (context.despawns().is_latest(entity) && self.eyes.see(place, range_factor))
    }
}

/// The latest entities to have been despawned in a client's view. An event can name one long after its
/// tombstone has gone.
#[derive(Default)]
struct SeenDespawns {
    /// Each, with whether the client owned it.
    was_owned: Lookup<Entity, bool>,
    oldest_first: VecDeque<Entity>,
}

impl SeenDespawns {
    fn insert(&mut self, entity: Entity, was_owned: bool) {
        if self.oldest_first.len() == limits::REMEMBERED_DESPAWNS
            && let Some(oldest) = self.oldest_first.pop_front()
        {
            self.was_owned.remove(&oldest);
        }
        self.was_owned.insert(entity, was_owned);
        self.oldest_first.push_back(entity);
    }

    fn contains(&self, entity: Entity) -> bool {
        self.was_owned.contains_key(&entity)
    }

    fn was_owned(&self, entity: Entity) -> bool {
        self.was_owned.get(&entity) == Some(&true)
    }
}

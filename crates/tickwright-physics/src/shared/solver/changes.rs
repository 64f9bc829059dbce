//! Passing on to the engine what the game has changed, and waking what that disturbs.

use tickwright_core::{Entity, Field};

use super::dim::Tiles;
use super::dim::index::{self, Activity, Bounds, Entry, Mover, SUPPORT_GAP};
use super::stand_ins::is_moving;
use super::{Step, body_handle, collider_handle};
use crate::complaints::Fault;
use crate::limits;

/// Whose complaints those about the tiles are.
const NOBODY: Entity = Entity::from_number(u64::MAX);

impl<'a> Step<'a, '_> {
    /// The engine still has everything as the last tick left it.
    pub(super) fn wake_what_is_disturbed(&mut self) {
        let (world, index, work) = (self.survey.world, self.index, self.work);
        if self.seen.is_none() && world.tick().number() > 0 {
            self.wake_after_rebuild();
        }
        self.follow_gravity();
        for entity in &work.changed {
            self.wake_for_change(*entity);
        }
        for entity in index.pushed(world).chain(index.staying_awake(world)) {
            if let Some(Entry { activity: Activity::Asleep, body: Some(body), .. }) =
                index.entry_of_body_above(world, entity)
            {
                self.wake(*body);
            }
        }
    }

    pub(super) fn pass_on_changes(&mut self) {
        let (index, work) = (self.index, self.work);
        // A kinematic body needs its colliders where they were, to tell a move from a jump.
        self.complete_bodies();
        let mut stale = work.changed.clone();
        stale.retain(|entity| self.concerns_engine(*entity));

        let mut bodies = self.moving_bodies_out_of_date();
        bodies.extend(&stale);
        if self.survey.world.tick().is_predicted() {
            // The index does not follow the motion of an obstacle that is awake.
            bodies.extend(self.known.bodies.iter().map(|(entity, ..)| entity));
        }
        index::put_in_order(&mut bodies);
        for body in bodies {
            self.update_body(body);
        }
        self.complete_bodies();
        for entity in stale {
            self.admit(entity);
            self.update_collider(entity);
            self.update_joint(entity);
        }
        for entity in &work.changed {
            for joint in index.joints_to(*entity) {
                self.update_joint(*joint);
            }
            self.admit_reporting_pairs(*entity);
        }
        self.follow_tiles();
        self.fit_additions();
    }

    /// Has the pieces of tiles that the engine holds be as the grid now has them.
    fn follow_tiles(&mut self) {
        let tiles = &self.index.tiles;
        if self.known.tiles_digest.replace(tiles.digest()) == Some(tiles.digest()) {
            return;
        }
        for piece in self.known.colliders.select(|entity, _, _| Tiles::is_piece(entity)) {
            self.update_collider(piece);
        }
        let complaints = &mut self.memory.complaints;
        match tiles.problem() {
            Some(problem) if complaints.raise(NOBODY, Fault::Tiles, &problem) => {
                self.outcome.error(None, Fault::Tiles.remedy(), &problem);
            }
            Some(_) => {}
            None => complaints.withdraw(NOBODY, Fault::Tiles),
        }
    }

    /// Those that the game has moved, or that the engine is not yet moving. The index does not follow that.
    fn moving_bodies_out_of_date(&self) -> Vec<Entity> {
        let mut held = self.known.bodies.iter().peekable();
        let mut out_of_date = Vec::new();
        for body in &self.work.moving {
            while held.next_if(|(earlier, ..)| earlier < body).is_some() {}
            let is_current =
                held.next_if(|(own, ..)| own == body).is_some_and(|(_, old, handle)| {
                    is_moving(&self.engine.bodies[body_handle(handle)])
                        && self.survey.body(*body).is_some_and(|new| new.same(old))
                });
            if !is_current {
                out_of_date.push(*body);
            }
        }
        out_of_date
    }

    /// Whether the engine has to hear of a change to it: that holds it, is to, or has to judge it.
    fn concerns_engine(&self, entity: Entity) -> bool {
        let is_held = self.known.bodies.get(entity).is_some()
            || self.known.colliders.get(entity).is_some()
            || self.known.joints.get(entity).is_some();
        let is_wanted = |entry: &Entry| {
            let moves = entry.is_awake() && !index::is_paused(self.survey.world, entry);
            moves || entry.is_faulty || entry.has_joint
        };
        is_held
            || self.memory.complaints.are_about(entity)
            || self.index.entries.get(entity).is_some_and(is_wanted)
    }

    /// A solver that was rebuilt cannot know what has become of the sleepers' supports. The sleepers of a save
    /// of an earlier layout are not marked yet, and sleep on in its engine, which does know.
    fn wake_after_rebuild(&mut self) {
        let entries = &self.index.entries;
        for entity in entries.entities() {
            if entries.get(entity).is_some_and(|own| own.is_sleeping_body(entity)) {
                self.wake(entity);
            }
        }
    }

    fn follow_gravity(&mut self) {
        let gravity = self.survey.gravity;
        if self.memory.gravity.same(&gravity) {
            return;
        }
        self.memory.gravity = gravity;
        if let Err(problem) = limits::vector("strength", gravity) {
            self.outcome.error(None, "gravity is left out", &problem);
        }
        for (_, _, handle) in self.known.bodies.iter() {
            self.engine.wake(body_handle(handle));
        }
        for entity in self.index.entries.entities() {
            self.disturb(entity);
        }
    }

    fn wake_for_change(&mut self, entity: Entity) {
        let index = self.index;
        let (old, new) = (self.seen_entry(entity), index.entries.get(entity));
        for entry in old.into_iter().chain(new) {
            for body in entry.body.into_iter().chain(entry.joined) {
                self.disturb(body);
            }
            if entry.reports() {
                self.review(entity);
            }
            if let Some(bounds) = entry.bounds.filter(|_| entry.is_solid()) {
                self.disturb_around(bounds);
            }
        }
        if let Some(bounds) = old.and_then(|old| old.bounds) {
            self.review_around(bounds);
        }
        if old.is_some_and(|old| old.is_awake() && old.is_solid())
            && let Some(collider) = self.known.colliders.handle(entity)
        {
            self.disturb_around(self.engine.bounds_of(collider_handle(collider)));
        }
        for joint in index.joints_to(entity) {
            if let Some(body) = index.entries.get(*joint).and_then(|joint| joint.body) {
                self.disturb(body);
            }
        }
        // What the game puts to sleep has to be at rest.
        if new.is_some_and(|new| new.is_sleeping_body(entity))
            && self.survey.body(entity).is_some_and(|spec| !spec.is_at_rest())
        {
            self.wake(entity);
        }
    }

    /// Wakes what may rest on, or be in the way of, a collider that has come, gone or changed.
    pub(super) fn disturb_around(&mut self, bounds: Bounds) {
        let index = self.index;
        for entity in self.still_colliders(bounds.loosened(SUPPORT_GAP)) {
            if let Some(Entry {
                mover: Mover::Solver | Mover::Character, body: Some(body), ..
            }) = index.entries.get(entity)
            {
                self.disturb(*body);
            }
        }
    }

    /// Wakes a body if the last tick left it asleep. So what is spawned asleep can be spawned with its floor.
    fn disturb(&mut self, body: Entity) {
        let was_asleep = self.seen_entry(body).is_some_and(|old| old.is_sleeping_body(body));
        if was_asleep && self.survey.world.is_simulated(body) {
            self.wake(body);
        }
    }

    /// The entry that it had after the last tick.
    pub(super) fn seen_entry(&self, entity: Entity) -> Option<&'a Entry> {
        self.seen?.get(entity)
    }
}

//! What despawned entities last were, which decides who hears the events that name them.
//!
//! An entity can come and go within one tick, so the world is asked at the moment of each despawn.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tickwright_core::math::DVec3;
use tickwright_core::{__net, Entity, Seat, Simulation, World};

use super::Lookup;
use super::containers::Containers;
use super::index::Index;
use super::places::{Inherited, Placement, Pose};
use crate::sharing::{Policy, Source};

/// An entity as it was when it was despawned.
pub struct LastState {
    pub owner: Option<Seat>,
    /// The seats that `visible_if` showed it to.
    pub allowed: Vec<Seat>,
    /// In the world, if the rules hide by distance.
    pub place: Option<DVec3>,
    /// The parent that it was seen with.
    pub part_of: Option<Entity>,
}

/// The same, without what it had from its ancestors.
struct Despawn {
    owner: Option<Seat>,
    passed: Vec<Seat>,
    /// In every hierarchy.
    parents: Vec<Entity>,
    placement: Placement,
}

/// What the watcher inside the simulation shares with the server.
#[derive(Default)]
struct Watch {
    /// Those that `visible_if` is asked about.
    seats: Vec<Seat>,
    /// Each as it was when the watcher was first shown it.
    despawns: Lookup<Entity, Despawn>,
    /// Each time that one was shown. The last time of a child is before that of its parent.
    shown: Vec<Entity>,
}

#[derive(Default)]
pub struct Despawns {
    watch: Arc<Mutex<Watch>>,
    /// Those since the look before, and those of the look before that, since an `Out` monitor speaks
    /// of an entity a tick after it has gone.
    latest: Lookup<Entity, LastState>,
    earlier: Lookup<Entity, LastState>,
}

fn lock(watch: &Mutex<Watch>) -> MutexGuard<'_, Watch> {
    watch.lock().unwrap_or_else(PoisonError::into_inner)
}

fn passed_seats(policy: &Policy, world: &World, entity: Entity, seats: &[Seat]) -> Vec<Seat> {
    seats.iter().copied().filter(|seat| policy.passes(world, *seat, entity)).collect()
}

/// The seats that are in both of two lists. Every list of seats here is in order.
fn common(mut seats: Vec<Seat>, others: &[Seat]) -> Vec<Seat> {
    seats.retain(|seat| others.binary_search(seat).is_ok());
    seats
}

/// No rule hides an entity from its owner.
fn with_owner(mut seats: Vec<Seat>, owner: Option<Seat>) -> Vec<Seat> {
    if let Some(owner) = owner
        && let Err(at) = seats.binary_search(&owner)
    {
        seats.insert(at, owner);
    }
    seats
}

impl Despawns {
    pub fn watch(policy: Arc<Policy>, simulation: &mut Simulation) -> Self {
        let despawns = Self::default();
        if policy.hides.is_none() {
            return despawns;
        }
        let watch = despawns.watch.clone();
        __net::watch_despawns(simulation, move |world, entity| {
            if !world.contains(entity) {
                return;
            }
            let mut watch = lock(&watch);
            watch.shown.push(entity);
            if watch.despawns.contains_key(&entity) {
                return;
            }
            // The game's rules were not written for the middle of a tick, and a replay does not run
            // them. So a panic in one must not fail the tick. The entity then stays hidden.
            let despawn = catch_unwind(AssertUnwindSafe(|| Despawn {
                owner: Source::read(&policy.owners, world, entity),
                passed: passed_seats(&policy, world, entity, &watch.seats),
                parents: __net::all_parents(world, entity).collect(),
                placement: Placement::of(&policy, world, entity),
            }));
            watch.despawns.extend(despawn.ok().map(|despawn| (entity, despawn)));
        });
        despawns
    }

    pub fn get(&self, entity: Entity) -> Option<&LastState> {
        self.latest.get(&entity).or_else(|| self.earlier.get(&entity))
    }

    /// Whether it went since the look before.
    pub fn is_latest(&self, entity: Entity) -> bool {
        self.latest.contains_key(&entity)
    }

    pub fn count(&self) -> usize {
        self.latest.len() + self.earlier.len()
    }

    /// Drops those that have not been looked at, while there is nobody to look.
    pub fn discard(&mut self) {
        let mut watch = lock(&self.watch);
        watch.despawns.clear();
        watch.shown.clear();
    }

    /// Takes in those since the last call. From here on it asks about these seats.
    pub fn catch_up(
        &mut self,
        policy: &Policy,
        world: &World,
        seats: impl Iterator<Item = Seat>,
        index: &mut Index,
        poses: &mut Inherited<Pose>,
    ) {
        std::mem::swap(&mut self.earlier, &mut self.latest);
        self.latest.clear();
        let Watch { seats: asked, despawns, shown } = &mut *lock(&self.watch);
        let mut allowed_parents = Containers::new(asked.clone(), |one, other| common(one, other));
        for entity in shown.drain(..).rev() {
            let Some(Despawn { owner, mut passed, parents, placement }) = despawns.remove(&entity)
            else {
                continue;
            };
            // A tick that was undone may have despawned it too.
            if world.contains(entity) {
                continue;
            }
            let derive = |own, passed_on: Vec<Seat>| {
                with_owner(
                    common(passed_seats(policy, world, own, asked), &passed_on),
                    index.owner(own),
                )
            };
            for parent in parents {
                passed = common(passed, allowed_parents.of(world, parent, derive));
            }
            let allowed = with_owner(passed, owner);
            allowed_parents.insert(entity, allowed.clone());

            let mut state = LastState { owner, allowed, place: None, part_of: None };
            if let Some(distance) = policy.distance {
                let parent_pose = poses.pose(policy, world, placement.parent);
                let pose = placement.pose(parent_pose);
                poses.insert(entity, pose);
                state.place = pose.place.inspect(|place| _ = index.include(*place));
                state.part_of = placement.parent.filter(|_| pose.is_part_of(parent_pose, distance));
            }
            self.latest.insert(entity, state);
        }
        asked.clear();
        if !policy.filters.is_empty() {
            asked.extend(seats);
            asked.sort();
        }
    }
}

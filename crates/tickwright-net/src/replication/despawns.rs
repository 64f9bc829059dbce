//! Replicating despawns: who may learn that an entity was despawned, and hear the events that name it.
//!
//! When an entity is no longer visible to a client, the update says either that it was despawned or
//! that it left the view. A client's `Out` monitors report only the first. To say "despawned" of an
//! entity that had slipped into the fog would give away what is hidden, and so would an event that
//! names it. So the server has to know whether each client could see it *as it was despawned*.
//!
//! By the time that the server sends, the world no longer knows. The entity may even have come and
//! gone within one tick. So it takes three steps:
//!
//! 1. A watcher inside the simulation notes each entity's owner, parents and placement, and what
//!    `visible_if` says of it, at the moment of its despawn.
//! 2. Before the server sends, [`Despawns::catch_up`] adds what each had from its ancestors, and
//!    keeps the result as a [`Tombstone`].
//! 3. Each client's [`Interest`](super::Interest) judges the tombstone as it would have the entity.
//!    If it was in view, the client's [`Replicator`](super::Replicator) sends the removal as a
//!    despawn, in every update until one is acknowledged.
//!
//! Under rules that hide nothing, every despawn is in view, and nothing is watched.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tickwright_core::__replication::watch_despawns;
use tickwright_core::math::DVec3;
use tickwright_core::{Entity, Seat, Simulation, World};

use super::Lookup;
use super::interest::{AncestorCache, Placement, PoseCache, Whereabouts};
use crate::sharing::Policy;

/// What decided who could see an entity, as it was despawned.
pub struct Tombstone {
    pub owner: Option<Seat>,
    /// The seats that `visible_if` showed it to, in order.
    pub allowed: Vec<Seat>,
    /// Its place in the world, if the rules hide by distance.
    pub place: Option<DVec3>,
    /// The parent that it was seen with.
    pub part_of: Option<Entity>,
}

/// What the watcher notes of an entity. It leaves out what the entity had from its ancestors.
struct Observation {
    owner: Option<Seat>,
    /// The seats for which `visible_if` passed the entity itself, in order.
    passed: Vec<Seat>,
    /// Its parents in every hierarchy.
    parents: Vec<Entity>,
    placement: Placement,
}

/// What the watcher inside the simulation shares with the server.
#[derive(Default)]
struct Watch {
    /// The seats that `visible_if` is asked about, in order.
    seats: Vec<Seat>,
    /// Each entity as it was when the watcher was first shown it.
    observations: Lookup<Entity, Observation>,
    /// Each time that an entity was shown. The last time of a child is before that of its parent.
    shown: Vec<Entity>,
}

/// The tombstones of the entities that have lately been despawned.
#[derive(Default)]
pub struct Despawns {
    watch: Arc<Mutex<Watch>>,
    /// Those that the last `catch_up` took in.
    latest: Lookup<Entity, Tombstone>,
    /// Those of the one before, since an `Out` monitor speaks of an entity a tick after it has gone.
    previous: Lookup<Entity, Tombstone>,
}

impl Despawns {
    /// Starts watching a simulation, if its rules hide anything.
    pub fn watch(policy: Arc<Policy>, simulation: &mut Simulation) -> Self {
        let despawns = Self::default();
        if policy.hides_anything() {
            let watch = despawns.watch.clone();
            watch_despawns(simulation, move |world, entity| {
                if world.contains(entity) {
                    lock(&watch).observe(&policy, world, entity);
                }
            });
        }
        despawns
    }

    pub fn get(&self, entity: Entity) -> Option<&Tombstone> {
        self.latest.get(&entity).or_else(|| self.previous.get(&entity))
    }

    /// Whether it was the last `catch_up` that took in an entity's despawn.
    pub fn is_latest(&self, entity: Entity) -> bool {
        self.latest.contains_key(&entity)
    }

    pub fn count(&self) -> usize {
        self.latest.len() + self.previous.len()
    }

    /// Drops what the watcher has noted, while there is no client to tell.
    pub fn discard(&mut self) {
        let mut watch = lock(&self.watch);
        watch.observations.clear();
        watch.shown.clear();
    }

    /// Makes tombstones of the despawns since the last call. From here on the watcher asks `visible_if`
    /// about these seats.
    pub fn catch_up(
        &mut self,
        policy: &Policy,
        world: &World,
        seats: impl Iterator<Item = Seat>,
        whereabouts: &Whereabouts,
        poses: &mut PoseCache,
    ) {
        std::mem::swap(&mut self.previous, &mut self.latest);
        self.latest.clear();
        let watch = &mut *lock(&self.watch);
        let mut resolver = Resolver {
            policy,
            world,
            seats: &watch.seats,
            whereabouts,
            poses,
            allowed: AncestorCache::new(watch.seats.clone(), |one, other| intersection(one, other)),
        };
        // Backwards, so that a parent which was despawned too is known before its children.
        for entity in watch.shown.drain(..).rev() {
            let Some(observation) = watch.observations.remove(&entity) else { continue };
            // An entity that exists was despawned by a tick that has been undone.
            if !world.contains(entity) {
                self.latest.insert(entity, resolver.tombstone(entity, observation));
            }
        }
        watch.seats.clear();
        if !policy.filters.is_empty() {
            watch.seats.extend(seats);
            watch.seats.sort();
        }
    }
}

fn lock(watch: &Mutex<Watch>) -> MutexGuard<'_, Watch> {
    watch.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Watch {
    /// Notes an entity that is about to be despawned.
    fn observe(&mut self, policy: &Policy, world: &World, entity: Entity) {
        self.shown.push(entity);
        if self.observations.contains_key(&entity) {
            return;
        }
        // The game's rules were not written for the middle of a tick, and a replay does not run
        // them. So a panic in one must not fail the tick. The entity then stays hidden.
        let observed = catch_unwind(AssertUnwindSafe(|| Observation {
            owner: policy.owner_of(world, entity),
            passed: passed_seats(policy, world, entity, &self.seats),
            parents: world.all_parents(entity).collect(),
            placement: Placement::of(policy, world, entity),
        }));
        if let Ok(observation) = observed {
            self.observations.insert(entity, observation);
        }
    }
}

/// Adds to each observation what the entity had from its ancestors. The world is asked about those that
/// exist, and those that were despawned are put in the caches as they are resolved.
struct Resolver<'a> {
    policy: &'a Policy,
    world: &'a World,
    seats: &'a [Seat],
    whereabouts: &'a Whereabouts,
    poses: &'a mut PoseCache,
    /// The seats that `visible_if` shows each ancestor to.
    allowed: AncestorCache<Vec<Seat>>,
}

impl Resolver<'_> {
    fn tombstone(&mut self, entity: Entity, observation: Observation) -> Tombstone {
        let Observation { owner, mut passed, parents, placement } = observation;
        for parent in parents {
            passed = intersection(passed, self.seats_allowed(parent));
        }
        let allowed = with_owner(passed, owner);
        self.allowed.insert(entity, allowed.clone());

        let mut tombstone = Tombstone { owner, allowed, place: None, part_of: None };
        if let Some(distance) = self.policy.distance {
            let parent_pose = self.poses.get(self.policy, self.world, placement.parent);
            let pose = placement.pose(parent_pose);
            self.poses.insert(entity, pose);
            tombstone.place = pose.place;
            if pose.is_part_of(parent_pose, distance) {
                tombstone.part_of = placement.parent;
            }
        }
        tombstone
    }

    fn seats_allowed(&mut self, ancestor: Entity) -> &[Seat] {
        self.allowed.get(self.world, ancestor, |entity, allowed_by_parents| {
            let passed = passed_seats(self.policy, self.world, entity, self.seats);
            with_owner(intersection(passed, &allowed_by_parents), self.whereabouts.owner(entity))
        })
    }
}

/// Those of some seats for which every `visible_if` passes an entity.
fn passed_seats(policy: &Policy, world: &World, entity: Entity, seats: &[Seat]) -> Vec<Seat> {
    seats.iter().copied().filter(|seat| policy.passes(world, *seat, entity)).collect()
}

/// The seats that are in both of two ordered lists.
fn intersection(mut seats: Vec<Seat>, others: &[Seat]) -> Vec<Seat> {
    seats.retain(|seat| others.binary_search(seat).is_ok());
    seats
}

/// Adds the owner to an ordered list, since no rule hides an entity from its owner.
fn with_owner(mut seats: Vec<Seat>, owner: Option<Seat>) -> Vec<Seat> {
    if let Some(owner) = owner
        && let Err(index) = seats.binary_search(&owner)
    {
        seats.insert(index, owner);
    }
    seats
}

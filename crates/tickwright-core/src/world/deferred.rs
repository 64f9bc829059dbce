//! Changes to the world's structure, put off until the system that asks for them ends.

use super::World;
use super::bundle::Bundle;
use super::change_queue::{ChangeQueue, Effect};
use super::origins::Cause;
use super::param::{Declared, Loans, Param};
use super::site::Site;
use crate::entity::Entity;
use crate::error::Result;
use crate::events::Event;
use crate::seat::Seat;
use crate::state::State;

/// Lets a system spawn, despawn, insert, remove, relate and emit while it iterates.
///
/// The changes apply in the order asked, when the system ends. One that then proves invalid
/// changes nothing, and is the system's error.
pub struct Deferred<'w> {
    queue: &'w mut ChangeQueue,
    counter: &'w mut u64,
    cause: Cause,
}

impl Deferred<'_> {
    /// Says which entity the changes are on behalf of. Errors then name it, and the
    /// [`Origin`](crate::Origin)s of what it spawns and emits do not depend on what others do.
    /// In a per-entity system this is so already.
    ///
    /// A predicted tick spawns and emits nothing for an entity that it does not [simulate](World::is_simulated).
    pub fn by(&mut self, entity: Entity) -> Deferred<'_> {
        Deferred { queue: self.queue, counter: self.counter, cause: Cause::Entity(entity) }
    }

    /// Like [`by`](Self::by), for the sender of a command or an input. One player's late command
    /// then does not change the origins of what another's did.
    pub fn by_seat(&mut self, seat: impl Into<Option<Seat>>) -> Deferred<'_> {
        Deferred { queue: self.queue, counter: self.counter, cause: Cause::Sender(seat.into()) }
    }

    /// Gives a new entity its number at once. See [`World::spawn`].
    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        let entity = Entity(*self.counter);
        *self.counter += 1;
        self.create(move |world| world.spawn_as(entity, bundle));
        entity
    }

    /// Gives new entities their numbers at once. See [`World::spawn_batch`].
    pub fn spawn_batch<B: Bundle>(&mut self, bundles: impl IntoIterator<Item = B>) -> Vec<Entity> {
        let bundles = Vec::from_iter(bundles);
        let first = *self.counter;
        *self.counter += bundles.len() as u64;
        self.create(move |world| world.spawn_batch_as(first, bundles));
        (first..*self.counter).map(Entity).collect()
    }

    /// Gives the prefab's own entity its number at once. See [`World::spawn_prefab`].
    pub fn spawn_prefab(&mut self, name: impl Into<String>, bundle: impl Bundle) -> Entity {
        let name = name.into();
        let entity = Entity(*self.counter);
        *self.counter += 1;
        self.create(move |world| world.spawn_prefab_as(entity, &name, bundle));
        entity
    }

    /// See [`World::despawn`].
    pub fn despawn(&mut self, entity: Entity) {
        self.run(move |world| world.despawn(entity).map(drop));
    }

    /// See [`World::insert`].
    pub fn insert(&mut self, entity: Entity, bundle: impl Bundle) {
        self.run(move |world| world.insert(entity, bundle));
    }

    /// See [`World::remove`].
    pub fn remove<T: State>(&mut self, entity: Entity) {
        self.run(move |world| world.remove::<T>(entity).map(drop));
    }

    /// See [`World::relate`].
    pub fn relate<R: State>(&mut self, subject: Entity, data: R, object: Entity) {
        self.run(move |world| world.relate(subject, data, object));
    }

    /// See [`World::unrelate`].
    pub fn unrelate<R: State>(&mut self, subject: Entity, object: Entity) {
        self.run(move |world| world.unrelate::<R>(subject, object).map(drop));
    }

    /// See [`World::reparent`].
    pub fn reparent<R: State>(&mut self, child: Entity, data: R, parent: Entity) {
        self.run(move |world| world.reparent(child, data, parent));
    }

    /// See [`World::emit`].
    pub fn emit<E: State>(&mut self, event: impl Into<Event<E>>) {
        let event = event.into();
        self.create(move |world| world.emit::<E>(event));
    }

    /// Does anything else to the world, in its turn.
    #[inline]
    pub fn run(&mut self, change: impl FnOnce(&mut World) -> Result + Send + Sync + 'static) {
        self.queue.push(self.cause, Effect::Other, move |world, _| change(world));
    }

    #[inline]
    fn create(&mut self, creation: impl FnOnce(&mut World) -> Result + Send + Sync + 'static) {
        self.queue.push(self.cause, Effect::Creation, move |world, _| creation(world));
    }

    /// An empty queue, for one page of a parallel query.
    pub(crate) fn branch(&mut self) -> ChangeQueue {
        self.queue.new_branch()
    }

    /// Takes such a queue back, and gives its spawns their numbers.
    pub(crate) fn merge(&mut self, branch: ChangeQueue, spawned: u64) {
        self.queue.append_branch(branch, *self.counter);
        *self.counter += spawned;
    }
}

impl Param for Deferred<'_> {
    type State = ();
    type Item<'w> = Deferred<'w>;

    fn declare(declared: &mut Declared<'_>) {
        declared.sole("Deferred");
        declared.needs.has_deferred = true;
    }
    #[inline]
    fn fetch<'w>(_: &(), loans: &mut Loans<'w>) -> Result<Deferred<'w>> {
        let (queue, counter) = loans.deferred.take().expect("a system has only one");
        Ok(Deferred { queue, counter, cause: Cause::Nobody })
    }
    #[inline]
    fn lend<'a>(deferred: &'a mut Deferred<'_>, entity: Entity) -> Deferred<'a> {
        deferred.by(entity)
    }
}

impl World {
    /// Makes the changes that a system deferred, once it has ended.
    pub(crate) fn apply_deferred(&mut self, site: &Site<'_>) -> Result {
        if !self.deferred.is_empty() {
            let mut queue = std::mem::take(&mut self.deferred);
            queue.apply(self, site, 0)?;
            self.deferred = queue;
        }
        Ok(())
    }
}

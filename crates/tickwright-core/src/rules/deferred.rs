//! Changes to the world's structure, put off until the system that asks for them ends.

use std::any::{Any, TypeId};
use std::collections::VecDeque;

use super::{Declared, Loans, Param, Site};
use crate::world::Cause;
use crate::{Bundle, Entity, Event, Result, Seat, State, World};

/// A change. It is given the number of its queue's first spawn, for resolving tokens.
trait Change: FnOnce(&mut World, u64) -> Result + Send + Sync + 'static {}

impl<F: FnOnce(&mut World, u64) -> Result + Send + Sync + 'static> Change for F {}

/// The waiting changes of one type. Keeping them by type spares a box for each.
trait Lane: Any + Send + Sync {
    fn apply_next(&mut self, world: &mut World, first: u64) -> Result;
    fn clear(&mut self);
}

impl<F: Change> Lane for VecDeque<F> {
    fn apply_next(&mut self, world: &mut World, first: u64) -> Result {
        self.pop_front().map_or(Ok(()), |change| change(world, first))
    }
    fn clear(&mut self) {
        VecDeque::clear(self);
    }
}

enum Entry {
    Change {
        lane: usize,
        cause: Cause,
    },
    /// The queue of one page of a parallel query, and the number of its first spawn.
    Branch {
        first: u64,
    },
}

#[derive(Default)]
pub struct Queue {
    entries: Vec<Entry>,
    lanes: Vec<(TypeId, Box<dyn Lane>)>,
    branches: VecDeque<Queue>,
    spare: Vec<Queue>,
}

impl Queue {
    #[inline]
    pub fn push<F>(&mut self, cause: Cause, change: F)
    where
        F: FnOnce(&mut World, u64) -> Result + Send + Sync + 'static,
    {
        let lane =
            self.lanes.iter().position(|(id, _)| *id == TypeId::of::<F>()).unwrap_or_else(|| {
                self.lanes.push((TypeId::of::<F>(), Box::new(VecDeque::<F>::new())));
                self.lanes.len() - 1
            });
        let waiting = (&mut *self.lanes[lane].1 as &mut dyn Any).downcast_mut::<VecDeque<F>>();
        waiting.expect("a lane is found by its type").push_back(change);
        self.entries.push(Entry::Change { lane, cause });
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// After an error the queue has to be cleared.
    pub fn apply(&mut self, world: &mut World, site: &Site<'_>, first: u64) -> Result {
        for entry in self.entries.drain(..) {
            match entry {
                Entry::Change { lane, cause } => {
                    world.set_cause(cause);
                    let outcome = self.lanes[lane].1.apply_next(world, first);
                    site.judge(outcome.map_err(|error| error.on(cause.entity())))?;
                }
                Entry::Branch { first } => {
                    let mut branch = self.branches.pop_front().expect("an entry for each branch");
                    branch.apply(world, site, first)?;
                    self.spare.push(branch);
                }
            }
        }
        Ok(())
    }

    pub fn clear(&mut self) {
        self.entries.clear();
        self.branches.clear();
        self.lanes.iter_mut().for_each(|(_, lane)| lane.clear());
    }
}

/// Lets a system spawn, despawn, insert, remove, relate and emit while it iterates.
///
/// The changes apply in the order asked, when the system ends. One that then proves invalid
/// changes nothing, and is the system's error.
pub struct Deferred<'w> {
    queue: &'w mut Queue,
    counter: &'w mut u64,
    cause: Cause,
}

impl Deferred<'_> {
    /// Says which entity the changes are on behalf of. Errors then name it, and the
    /// [`Origin`](crate::Origin)s of what it spawns and emits do not depend on what others do.
    /// In a per-entity system this is so already.
    pub fn by(&mut self, entity: Entity) -> Deferred<'_> {
        Deferred { queue: self.queue, counter: self.counter, cause: Cause::Entity(entity) }
    }

    /// The same for the sender of a command or an input, so that one player's late command does not
    /// change the origins of what another's did.
    pub fn by_seat(&mut self, seat: impl Into<Option<Seat>>) -> Deferred<'_> {
        Deferred { queue: self.queue, counter: self.counter, cause: Cause::Sender(seat.into()) }
    }

    /// Gives a new entity its number at once. See [`World::spawn`].
    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        let entity = Entity(*self.counter);
        *self.counter += 1;
        self.run(move |world| world.spawn_as(entity, bundle));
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
        self.run(move |world| world.emit::<E>(event));
    }

    /// Does anything else to the world, in its turn.
    #[inline]
    pub fn run(&mut self, change: impl FnOnce(&mut World) -> Result + Send + Sync + 'static) {
        self.queue.push(self.cause, move |world, _| change(world));
    }

    /// An empty queue, for one page of a parallel query.
    pub(crate) fn branch(&mut self) -> Queue {
        self.queue.spare.pop().unwrap_or_default()
    }

    /// Takes such a queue back, and gives its spawns their numbers.
    pub(crate) fn merge(&mut self, branch: Queue, spawned: u64) {
        if branch.is_empty() {
            return self.queue.spare.push(branch);
        }
        self.queue.entries.push(Entry::Branch { first: *self.counter });
        self.queue.branches.push_back(branch);
        *self.counter += spawned;
    }
}

impl Param for Deferred<'_> {
    type State = ();
    type Item<'w> = Deferred<'w>;

    fn declare(declared: &mut Declared<'_>) {
        declared.sole("Deferred");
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

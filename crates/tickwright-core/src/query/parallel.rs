//! Running a query on several threads, with the result that one thread gives.
//!
//! The unit of work is a page. Each page queues its own deferred changes, and the queues are
//! joined in order of page, so nothing depends on which thread took which.

use std::convert::Infallible;
use std::panic::resume_unwind;
use std::sync::{Mutex, PoisonError};

use super::Query;
use super::filter::Filter;
use super::join::{Join, Matches};
use super::rows::Bound;
use super::term::{Data, Item, Term};
use super::visit::visit_page;
use crate::entity::Entity;
use crate::error::{Error, Outcome, Result};
use crate::events::Event;
use crate::panics;
use crate::state::State;
use crate::world::{Bundle, Cause, ChangeQueue, Deferred, Effect};

impl<D: Data, F: Filter> Query<'_, D, F> {
    /// Like [`each`](Self::each), on all of the simulation's threads.
    ///
    /// For random numbers, fork the generator beforehand, and give each entity its own
    /// [`stream`](crate::Random::stream) of that.
    pub fn par_each(&mut self, visit: impl Fn(Entity, Item<'_, D>) + Sync) {
        self.par_pages(&mut (), |()| (), |(), entity, item| visit(entity, item), |(), ()| ());
    }

    /// Like [`par_each`](Self::par_each), with a [`Task`] to spawn, despawn and emit through.
    /// Numbers and the order of events are settled afterwards, in the order of the entities that asked.
    ///
    /// `visit` may return a `Result`. Every match is visited all the same, so that what is written
    /// does not depend on the threads, and the first error in spawn order is returned.
    ///
    /// ```
    /// # use tickwright_core::*;
    /// # #[derive(State, Clone)] struct Nest;
    /// # #[derive(State, Clone)] struct Egg;
    /// fn lay(mut nests: Query<&Nest>, mut deferred: Deferred, mut random: ResMut<Random>) -> Result {
    ///     let luck = random.fork();
    ///     nests.par_each_with(&mut deferred, |nest, _, task| {
    ///         if luck.stream(nest).chance(0.01)? {
    ///             let egg = task.spawn(Egg);
    ///             task.relate(egg, ChildOf, nest);
    ///         }
    ///         Ok(())
    ///     })
    /// }
    /// ```
    pub fn par_each_with<O: Outcome>(
        &mut self,
        deferred: &mut Deferred<'_>,
        visit: impl Fn(Entity, Item<'_, D>, &mut Task<'_>) -> O + Sync,
    ) -> O {
        let mut first_error = None;
        self.par_pages(
            deferred,
            |deferred| Share { queue: deferred.branch(), spawned: 0, error: None },
            |share, entity, item| {
                if let Err(error) = visit(entity, item, &mut Task { share, entity }).into_result() {
                    share.error.get_or_insert(error.on(entity));
                }
            },
            |deferred, share| {
                deferred.merge(share.queue, share.spawned);
                first_error = first_error.take().or(share.error);
            },
        );
        O::from_result(first_error.map_or(Ok(()), Err))
    }

    /// Gives each page a state from `begin`, and hands the states to `end` in order of page.
    fn par_pages<C: Send, S: Send>(
        &mut self,
        context: &mut C,
        begin: impl Fn(&mut C) -> S + Sync,
        visit: impl Fn(&mut S, Entity, Item<'_, D>) + Sync,
        mut end: impl FnMut(&mut C, S),
    ) {
        let (plan, shapes) = (&**self.plan, self.shapes);
        let run_page = |page, matches: Matches<'_>, mut state: S| {
            let mut visit = |entity, item: Item<'_, D>| {
                visit(&mut state, entity, item);
                Ok::<_, Infallible>(())
            };
            let Ok(()) =
                visit_page::<D::Term, _>(page, matches, Bound::OPEN, plan, shapes, &mut visit);
            state
        };
        let mut columns = D::Term::reborrow(&mut self.columns);
        let mut join = Join::new(plan, shapes, Bound::OPEN).within(self.visited);
        let helpers = self.workers.helpers().min(join.most_pages().saturating_sub(1));
        if helpers == 0 && !self.workers.is_contrary {
            while let Some(matches) = join.next() {
                let page = D::Term::open(&mut columns, matches.run, matches.want(), F::SEES_DEAD);
                let state = run_page(page, matches, begin(context));
                end(context, state);
            }
            return;
        }

        // Pages are opened as they are taken, so one thread saves its page while others work.
        let (untaken, finished) =
            (Mutex::new((join, columns, &mut *context)), Mutex::new(Vec::new()));
        let take = || {
            let (join, columns, context) = &mut *untaken.lock().ok()?;
            let matches = join.next()?;
            let page = D::Term::open(columns, matches.run, matches.want(), F::SEES_DEAD);
            Some((page, matches.run, *matches.mask, begin(context)))
        };
        let stacked =
            self.workers.is_contrary.then(|| Mutex::new(Vec::from_iter(std::iter::from_fn(take))));
        self.workers.share(helpers, &|| {
            let next = stacked.as_ref().map_or_else(take, |stacked| stacked.lock().ok()?.pop());
            let Some((page, run, mask, state)) = next else { return false };
            let matches = Matches { run, mask: &mask, is_exact: false, listed: None };
            let outcome = panics::catch(|| run_page(page, matches, state));
            finished.lock().unwrap_or_else(PoisonError::into_inner).push((run, outcome));
            true
        });
        drop(stacked);
        drop(untaken);
        let mut finished = finished.into_inner().unwrap_or_else(PoisonError::into_inner);
        #[expect(clippy::disallowed_methods, reason = "no key comes twice")]
        finished.sort_unstable_by_key(|(run, _)| *run);
        for (_, outcome) in finished {
            // The first panic in spawn order is the one that a single thread would have met.
            end(context, outcome.unwrap_or_else(|panic| resume_unwind(panic.pass_on())));
        }
    }
}

/// What the entities of one page share.
struct Share {
    queue: ChangeQueue,
    spawned: u64,
    error: Option<Error>,
}

/// One entity's way to change the world from a parallel query: a [`Deferred`] of its own.
pub struct Task<'a> {
    share: &'a mut Share,
    entity: Entity,
}

/// A token for an entity that a [`Task`] asked for, and that has no number yet. It serves only
/// with the task that made it.
#[derive(Clone, Copy, Debug)]
pub struct Spawned(u64);

/// An [`Entity`], or a [`Spawned`] token for one.
pub trait Target: sealed::Sealed + Copy + Send + Sync + 'static {
    /// `first` is the number given to the page's first spawn.
    #[doc(hidden)]
    fn resolve(self, first: u64) -> Entity;
}

mod sealed {
    pub trait Sealed {}
    impl Sealed for crate::Entity {}
    impl Sealed for super::Spawned {}
}

impl Target for Entity {
    fn resolve(self, _: u64) -> Entity {
        self
    }
}

impl Target for Spawned {
    fn resolve(self, first: u64) -> Entity {
        Entity(first + self.0)
    }
}

impl Task<'_> {
    /// Spawns an entity when the system ends.
    pub fn spawn(&mut self, bundle: impl Bundle) -> Spawned {
        let token = Spawned(self.share.spawned);
        self.share.spawned += 1;
        self.push(Effect::Creation, move |world, first| {
            world.spawn_as(token.resolve(first), bundle)
        });
        token
    }

    /// Despawns an entity when the system ends.
    pub fn despawn(&mut self, entity: impl Target) {
        self.push(Effect::Other, move |world, first| {
            world.despawn(entity.resolve(first)).map(drop)
        });
    }

    /// Adds or replaces components when the system ends.
    pub fn insert(&mut self, entity: impl Target, bundle: impl Bundle) {
        self.push(Effect::Other, move |world, first| world.insert(entity.resolve(first), bundle));
    }

    /// Removes a component when the system ends.
    pub fn remove<T: State>(&mut self, entity: impl Target) {
        self.push(Effect::Other, move |world, first| {
            world.remove::<T>(entity.resolve(first)).map(drop)
        });
    }

    /// Adds a pair when the system ends.
    pub fn relate<R: State>(&mut self, subject: impl Target, data: R, object: impl Target) {
        self.push(Effect::Other, move |world, first| {
            world.relate(subject.resolve(first), data, object.resolve(first))
        });
    }

    /// Removes a pair when the system ends.
    pub fn unrelate<R: State>(&mut self, subject: impl Target, object: impl Target) {
        self.push(Effect::Other, move |world, first| {
            world.unrelate::<R>(subject.resolve(first), object.resolve(first)).map(drop)
        });
    }

    /// Moves an entity to another parent when the system ends.
    pub fn reparent<R: State>(&mut self, child: impl Target, data: R, parent: impl Target) {
        self.push(Effect::Other, move |world, first| {
            world.reparent(child.resolve(first), data, parent.resolve(first))
        });
    }

    /// Queues an event when the system ends.
    pub fn emit<E: State>(&mut self, event: impl Into<Event<E>>) {
        let event = event.into();
        self.push(Effect::Creation, move |world, _| world.emit::<E>(event));
    }

    fn push(
        &mut self,
        effect: Effect,
        change: impl FnOnce(&mut crate::World, u64) -> Result + Send + Sync + 'static,
    ) {
        self.share.queue.push(Cause::Entity(self.entity), effect, change);
    }
}

//! Queries: which entities match, and access to their values.
//!
//! The two are kept apart. A [`Plan`] joins the columns' masks and knows no types, so it is
//! compiled once. A [`Term`] turns a slot that matched into references, and is all that is
//! generic.

mod access;
mod ad_hoc;
mod bundle_fields;
mod filter;
mod iter;
mod join;
mod mentions;
mod paired;
mod parallel;
mod param;
mod planner;
mod rows;
mod term;
mod visit;

use std::borrow::Cow;
use std::convert::Infallible;
use std::marker::PhantomData;
use std::sync::Arc;

pub use filter::{Changed, Filter, In, Not, Out, Whole, With};
pub use iter::{Entities, Iter};
pub use mentions::Mentions;
pub use parallel::{Spawned, Target, Task};
pub use term::{Data, Item, ReadItem, Readable, Slices};

use self::join::Join;
use self::rows::{Bound, Rows};
use self::term::{ANY, Place, Reading, SliceTerm, Term, Want};
use self::visit::visit_page;
use crate::entity::Entity;
use crate::error::{Result, error};
use crate::matching::{Plan, Simulated};
use crate::registry::ENTITIES;
use crate::store::{Lent, Mask, Shape, split};
use crate::workers::Workers;

/// The entities that have the [`Data`] `D` and pass the [`Filter`] `F`, always in spawn order.
///
/// ```
/// # use tickwright_core::{*, math::Vec3};
/// # #[derive(State, Clone)] struct Position(Vec3);
/// # #[derive(State, Clone)] struct Velocity(Vec3);
/// # #[derive(State, Clone)] struct Anchored;
/// fn movement(mut bodies: Query<(&mut Position, &Velocity), Not<Anchored>>, tick: Tick) {
///     bodies.each(|_, (position, velocity)| position.0 += velocity.0 * tick.seconds());
/// }
/// ```
///
/// A system may write a component through one query and read it through another. The reader then
/// sees the values as they were when the system began. Several queries may write it if they cannot
/// match the same entity: they are of different classes, or one has a [`Not`] of what another requires.
///
/// In a [predicted](crate::Tick::is_predicted) tick, `each` and its kin visit only the
/// [simulated](crate::World::is_simulated) matches of a query that writes. `iter`, `count`, `get` and
/// `get_mut` find them all.
pub struct Query<'w, D: Data, F: Filter = ()> {
    columns: <D::Term as Term>::Columns<'w>,
    shapes: &'w [Shape],
    plan: Cow<'w, Arc<Plan>>,
    /// Whether a look-up has to consult the plan.
    is_filtered: bool,
    /// In a predicted tick: the only entities that `each` and its kin visit.
    visited: Option<&'w Simulated>,
    workers: &'w Workers,
    filter: PhantomData<fn() -> F>,
}

impl<'w, D: Data, F: Filter> Query<'w, D, F> {
    #[inline]
    pub(crate) fn new(plan: Cow<'w, Arc<Plan>>, lent: &mut Lent<'w>, workers: &'w Workers) -> Self {
        let columns = D::Term::borrow(lent, &mut plan.terms.iter());
        Self {
            columns,
            shapes: lent.shapes,
            is_filtered: plan.is_filtered(),
            plan,
            visited: None,
            workers,
            filter: PhantomData,
        }
    }

    /// Has a query that writes visit only what is simulated.
    #[inline]
    fn within(mut self, simulated: Option<&'w Simulated>) -> Self {
        self.visited = simulated.filter(|_| self.plan.writes_anything());
        self
    }

    #[inline]
    pub(crate) fn visit_only(&mut self, simulated: Option<&'w Simulated>) {
        self.visited = simulated;
    }

    #[inline]
    pub(crate) fn reborrow(&mut self) -> Query<'_, D, F> {
        let (columns, plan) = (D::Term::reborrow(&mut self.columns), Cow::Borrowed(&*self.plan));
        Query {
            columns,
            shapes: self.shapes,
            is_filtered: self.is_filtered,
            plan,
            visited: self.visited,
            workers: self.workers,
            filter: PhantomData,
        }
    }

    /// Visits every match. With a [`Pair`](crate::Pair) in the data, that is every pair.
    #[inline]
    pub fn each(&mut self, mut visit: impl FnMut(Entity, Item<'_, D>)) {
        let Ok(()) = self.visit::<Infallible>(Bound::OPEN, |entity, item| {
            visit(entity, item);
            Ok(())
        });
    }

    /// Like [`each`](Self::each), but stops at the first error, and names the entity in it.
    #[inline]
    pub fn try_each(&mut self, mut visit: impl FnMut(Entity, Item<'_, D>) -> Result) -> Result {
        self.visit(Bound::OPEN, |entity, item| {
            visit(entity, item).map_err(|error| error.on(entity))
        })
    }

    /// Visits the matches whose pairs have these objects: one for each `Pair` in the data, in
    /// order, or `None` to leave that one open. The cost follows the number of those pairs.
    ///
    /// ```
    /// # use tickwright_core::*;
    /// # #[derive(State, Clone)] struct Mother;
    /// # #[derive(State, Clone)] struct Father;
    /// # #[derive(State, Clone)] struct Pocket(u32);
    /// # fn allowance(eve: Entity, adam: Entity,
    /// mut children: Query<(&mut Pocket, Pair<&Mother>, Pair<&Father>)>
    /// # ) {
    /// children.each_of([eve, adam], |_, (pocket, _, _)| pocket.0 += 2);
    /// children.each_of([Some(eve), None], |_, (pocket, _, _)| pocket.0 += 1);
    /// # }
    /// ```
    pub fn each_of<const N: usize>(
        &mut self,
        objects: [impl Into<Option<Entity>>; N],
        mut visit: impl FnMut(Entity, Item<'_, D>),
    ) {
        let Ok(()) = self.visit::<Infallible>(Bound::to::<D::Term, N>(objects), |entity, item| {
            visit(entity, item);
            Ok(())
        });
    }

    /// Visits the matches as slices that line up with each other, for loops that vectorise.
    ///
    /// A slice is a whole page, up to 2,048 entities, where every entity in it that has one of the
    /// components matches. Elsewhere it is a stretch of consecutive entities.
    #[inline]
    pub fn each_slice(&mut self, mut visit: impl FnMut(Entities<'_>, Slices<'_, D>))
    where
        D::Term: SliceTerm,
    {
        let mut columns = D::Term::reborrow(&mut self.columns);
        let mut join = Join::new(&self.plan, self.shapes, Bound::OPEN).within(self.visited);
        while let Some(matches) = join.next() {
            let page = D::Term::open(&mut columns, matches.run, matches.want(), F::SEES_DEAD);
            visit::visit_slices::<D::Term>(page, matches, F::SEES_DEAD, &mut visit);
        }
    }

    /// Reads every match.
    pub fn iter(&self) -> Iter<'_, D> {
        self.iter_bound(Bound::OPEN)
    }

    /// Reads the matches whose pairs have these objects, as [`each_of`](Self::each_of) does.
    pub fn iter_of<const N: usize>(&self, objects: [impl Into<Option<Entity>>; N]) -> Iter<'_, D> {
        self.iter_bound(Bound::to::<D::Term, N>(objects))
    }

    /// How many matches there are.
    pub fn count(&self) -> usize {
        if D::Term::RELATIONS > 0 {
            return self.iter().count();
        }
        let mut join = Join::new(&self.plan, self.shapes, Bound::OPEN);
        std::iter::from_fn(|| join.next().map(|matches| matches.mask.count())).sum()
    }

    /// Whether the entity matches.
    pub fn contains(&self, entity: Entity) -> bool {
        self.get(entity).is_some()
    }

    /// Reads one entity, if it matches. Of several pairs it gives the first.
    #[inline]
    pub fn get(&self, entity: Entity) -> Option<ReadItem<'_, D>> {
        let (mut page, rows) = self.locate(entity)?;
        Some(Reading::<D>::take::<ANY>(&mut page, Place::at(split(entity.0).1), rows.picks()))
    }

    /// Writes one entity, if it matches. Of several pairs it gives the first.
    #[inline]
    pub fn get_mut(&mut self, entity: Entity) -> Option<Item<'_, D>> {
        // Without pairs, the page is opened only once. If the entity then lacks part of the data,
        // the rest counts as written in vain.
        let rows = if D::Term::RELATIONS > 0 {
            self.locate(entity)?.1
        } else if self.is_filtered && !self.plan.passes(self.shapes, entity) {
            return None;
        } else {
            Rows::DONE
        };
        let (run, slot) = split(entity.0);
        let mut columns = D::Term::reborrow(&mut self.columns);
        let mut page = D::Term::open(&mut columns, run, Want::One(slot), F::SEES_DEAD);
        if !D::Term::has(&page, slot) {
            return None;
        }
        Some(D::Term::take::<ANY>(&mut page, Place::at(slot), rows.picks()))
    }

    /// Writes several living entities at once. They must be distinct, and all match.
    pub fn get_many_mut<const N: usize>(
        &mut self,
        entities: [Entity; N],
    ) -> Result<[Item<'_, D>; N]> {
        let mut found = smallvec::SmallVec::<[_; N]>::new();
        for (given, entity) in entities.into_iter().enumerate() {
            let alive = self.shapes[ENTITIES.index()].contains(entity.0);
            let (_, rows) = (self.locate(entity).filter(|_| alive))
                .ok_or_else(|| error!(Missing, "the entity does not match the query").on(entity))?;
            found.push((entity, given, rows));
        }
        // Pages and values are split off from the front, so they are taken in order.
        #[expect(clippy::disallowed_methods, reason = "a tie is an error")]
        found.sort_unstable_by_key(|(entity, ..)| *entity);
        if let Some(twice) = found.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            return Err(
                error!(Argument, "an entity cannot be written twice at once").on(twice[0].0)
            );
        }
        let mut columns = D::Term::reborrow(&mut self.columns);
        let mut items = [const { None }; N];
        for together in found.chunk_by(|a, b| split(a.0.0).0 == split(b.0.0).0) {
            let mut mask = Mask::EMPTY;
            together.iter().for_each(|(entity, ..)| mask.set(split(entity.0).1));
            let want = Want::Run { mask: &mask, is_exact: false };
            let mut page = D::Term::open(&mut columns, split(together[0].0.0).0, want, false);
            for (nth, (entity, given, rows)) in together.iter().enumerate() {
                let place = Place { slot: split(entity.0).1, nth };
                items[*given] = Some(D::Term::take::<ANY>(&mut page, place, rows.picks()));
            }
        }
        Ok(items.map(|item| item.expect("every entity was found")))
    }

    /// The entity's page for reading, and its first row.
    #[inline(always)]
    fn locate(&self, entity: Entity) -> Option<(<Reading<D> as Term>::Page<'_>, Rows)> {
        let (run, slot) = split(entity.0);
        let mut columns = D::Term::read_only(&self.columns);
        let page = Reading::<D>::open(&mut columns, run, Want::One(slot), F::SEES_DEAD);
        if !Reading::<D>::has(&page, slot)
            || (self.is_filtered && !self.plan.passes(self.shapes, entity))
        {
            return None;
        }
        let mut rows = Rows::new::<Reading<D>>(&page, slot, Bound::OPEN);
        let found = rows.next::<Reading<D>>(&page, entity, &self.plan, self.shapes);
        found.then_some((page, rows))
    }

    fn iter_bound(&self, bound: Bound) -> Iter<'_, D> {
        Iter::new(D::Term::read_only(&self.columns), &self.plan, self.shapes, bound)
    }

    #[inline]
    fn visit<E>(
        &mut self,
        bound: Bound,
        mut visit: impl FnMut(Entity, Item<'_, D>) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut columns = D::Term::reborrow(&mut self.columns);
        let mut join = Join::new(&self.plan, self.shapes, bound).within(self.visited);
        while let Some(matches) = join.next() {
            let page = D::Term::open(&mut columns, matches.run, matches.want(), F::SEES_DEAD);
            visit_page::<D::Term, E>(page, matches, bound, &self.plan, self.shapes, &mut visit)?;
        }
        Ok(())
    }
}

impl<'q, D: Data, F: Filter> IntoIterator for &'q Query<'_, D, F> {
    type Item = (Entity, ReadItem<'q, D>);
    type IntoIter = Iter<'q, D>;

    fn into_iter(self) -> Iter<'q, D> {
        self.iter()
    }
}

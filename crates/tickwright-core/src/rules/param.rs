//! What a system can ask for.

use std::borrow::Cow;
use std::sync::Arc;

use super::{Kind, Mentions, Queue, Rulebook};
use crate::error::error;
use crate::query::{Plan, Workers};
use crate::store::{Claims, ColumnId, Lent};
use crate::world::{AnyOpaque, DerivedSlot};
use crate::{Command, Data, Entity, Filter, Query, Result, Tick};

/// A type that a system can take as a parameter.
///
/// | Parameter | Gives |
/// |---|---|
/// | [`Query`] | entities |
/// | [`Res`](crate::Res), [`ResMut`](crate::ResMut), or an `Option` of one | a resource; `ResMut<Random>` is the generator |
/// | [`Deferred`](crate::Deferred) | spawning, despawning, inserting, relating and emitting |
/// | [`Tick`] | the tick's number and length |
/// | [`Commands`](crate::Commands), [`Inputs`](crate::Inputs) | what the players did |
/// | [`Grid`](crate::Grid), [`GridMut`](crate::GridMut), [`PagedVec`](crate::PagedVec), [`PagedVecMut`](crate::PagedVecMut) | large data that changes |
/// | [`Const`](crate::Const), `&`[`Table`](crate::Table) | data that does not |
/// | [`Derived`](crate::Derived), [`OpaqueMut`](crate::OpaqueMut) | derived data, and a plugin's own state |
pub trait Param {
    #[doc(hidden)]
    type State: Send + Sync + 'static;
    #[doc(hidden)]
    type Item<'w>;

    #[doc(hidden)]
    fn declare(declared: &mut Declared<'_>) -> Self::State;
    #[doc(hidden)]
    fn fetch<'w>(state: &'w Self::State, loans: &mut Loans<'w>) -> Result<Self::Item<'w>>;
    /// Reborrows it for one call of a per-entity system.
    #[doc(hidden)]
    fn lend<'a>(item: &'a mut Self::Item<'_>, entity: Entity) -> Self::Item<'a>;
}

/// What a system's parameters need of the world.
#[derive(Default)]
pub struct Needs {
    pub(crate) claims: Claims,
    /// Derived data, to be brought up to date first.
    pub(crate) derived: Vec<usize>,
    /// The queries that write drafts, to be merged afterwards.
    pub(crate) drafting: Vec<Arc<Plan>>,
}

/// [`Needs`] in the making.
pub struct Declared<'a> {
    pub(crate) book: &'a mut Rulebook,
    pub(crate) needs: Needs,
    pub(super) system: &'a str,
    taken: Vec<&'static str>,
    queries: Vec<Arc<Plan>>,
}

impl<'a> Declared<'a> {
    pub(super) fn gather<S>(
        book: &'a mut Rulebook,
        system: &'a str,
        declare: impl FnOnce(&mut Self) -> S,
    ) -> (Needs, S) {
        let earlier_faults = book.faults.len();
        let mut declared =
            Self { book, needs: Needs::default(), system, taken: Vec::new(), queries: Vec::new() };
        let states = declare(&mut declared);
        for fault in &mut declared.book.faults[earlier_faults..] {
            *fault = fault.clone().by(system);
        }
        (declared.needs, states)
    }

    pub(crate) fn read<K: Kind>(&mut self) -> ColumnId {
        let column = self.book.register::<K>();
        self.needs.claims.read(column);
        column
    }

    pub(crate) fn write<K: Kind>(&mut self) -> ColumnId {
        let column = self.book.register::<K>();
        Mentions::registering(self.book).claim_write(&mut self.needs.claims, column);
        column
    }

    /// For a parameter that a system can have only one of.
    pub(crate) fn sole(&mut self, parameter: &'static str) {
        if self.taken.contains(&parameter) {
            self.book.fault(error!(Rules, "a system can take only one `{parameter}`"));
        }
        self.taken.push(parameter);
    }
}

/// The parts of a world that parameters are made from.
pub struct Loans<'w> {
    pub(crate) lent: Lent<'w>,
    pub(crate) book: &'w Rulebook,
    pub(crate) workers: &'w Workers,
    pub(crate) tick: Tick,
    pub(crate) commands: &'w [Command],
    pub(crate) derived: &'w [DerivedSlot],
    pub(crate) opaques: &'w mut [Arc<dyn AnyOpaque>],
    /// The queue of deferred changes, and the entity counter.
    pub(crate) deferred: Option<(&'w mut Queue, &'w mut u64)>,
}

impl<D: Data + 'static, F: Filter> Param for Query<'_, D, F> {
    type State = Arc<Plan>;
    type Item<'w> = Query<'w, D, F>;

    fn declare(Declared { book, needs, queries, .. }: &mut Declared<'_>) -> Arc<Plan> {
        let types = &mut Mentions::registering(book);
        let plan = Arc::new(Plan::new::<D, F>(types, &mut needs.claims, queries));
        queries.push(plan.clone());
        if plan.has_drafts() {
            needs.drafting.push(plan.clone());
        }
        plan
    }
    #[inline]
    fn fetch<'w>(plan: &'w Arc<Plan>, loans: &mut Loans<'w>) -> Result<Query<'w, D, F>> {
        Ok(Query::new(Cow::Borrowed(plan), &mut loans.lent, loans.workers))
    }
    #[inline]
    fn lend<'a>(query: &'a mut Query<'_, D, F>, _: Entity) -> Query<'a, D, F> {
        query.reborrow()
    }
}

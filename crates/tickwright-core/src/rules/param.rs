//! What a system can ask for.

use std::any::TypeId;
use std::borrow::Cow;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use super::{AsResource, Kind, Mentions, Queue, Rulebook};
use crate::error::error;
use crate::query::{Plan, Workers};
use crate::store::{Claims, ColumnId, Lent, Values};
use crate::world::{AnyOpaque, DerivedSlot};
use crate::{Command, Data, Entity, Error, Filter, Query, Result, State, Table, TickRate};

/// A type that a system can take as a parameter.
///
/// | Parameter | Gives |
/// |---|---|
/// | [`Query`] | entities |
/// | [`Res`], [`ResMut`], or an `Option` of one | a resource; `ResMut<Random>` is the generator |
/// | [`Deferred`](crate::Deferred) | spawning, despawning, inserting, relating and emitting |
/// | [`Tick`] | the tick's number and length |
/// | [`Commands`](crate::Commands), [`Inputs`](crate::Inputs) | what the players did |
/// | [`Grid`](crate::Grid), [`GridMut`](crate::GridMut), [`PagedVec`](crate::PagedVec), [`PagedVecMut`](crate::PagedVecMut) | large data that changes |
/// | [`Const`], `&`[`Table`] | data that does not |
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
}

/// [`Needs`] in the making.
pub struct Declared<'a> {
    pub(crate) book: &'a mut Rulebook,
    pub(crate) needs: Needs,
    system: &'a str,
    taken: Vec<&'static str>,
}

impl<'a> Declared<'a> {
    pub(super) fn gather<S>(
        book: &'a mut Rulebook,
        system: &'a str,
        declare: impl FnOnce(&mut Self) -> S,
    ) -> (Needs, S) {
        let earlier_faults = book.faults.len();
        let mut declared = Self { book, needs: Needs::default(), system, taken: Vec::new() };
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

    fn constant<T: 'static>(&mut self, if_missing: Error) {
        self.book.wanted.push((TypeId::of::<T>(), if_missing.by(self.system)));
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

    fn declare(Declared { book, needs, .. }: &mut Declared<'_>) -> Arc<Plan> {
        Arc::new(Plan::new::<D, F>(&mut Mentions::registering(book), &mut needs.claims))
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

/// The tick that is running.
#[derive(Clone, Copy, Debug)]
pub struct Tick {
    pub(crate) number: u64,
    pub(crate) rate: TickRate,
}

impl Tick {
    /// How many ticks were completed before it. The first is number 0.
    #[inline]
    pub fn number(self) -> u64 {
        self.number
    }

    /// Its length in seconds. For an `f64`, ask the [`rate`](Self::rate).
    #[inline]
    pub fn seconds(self) -> f32 {
        self.rate.tick_seconds() as f32
    }

    /// The number of the tick that is nearest to this many seconds later. Timers are these.
    #[inline]
    pub fn after(self, seconds: impl Into<f64>) -> u64 {
        self.number.saturating_add(self.rate.ticks_in(seconds))
    }

    /// The simulation's rate.
    #[inline]
    pub fn rate(self) -> TickRate {
        self.rate
    }
}

impl Param for Tick {
    type State = ();
    type Item<'w> = Tick;

    fn declare(_: &mut Declared<'_>) {}
    #[inline]
    fn fetch(_: &(), loans: &mut Loans<'_>) -> Result<Tick> {
        Ok(loans.tick)
    }
    #[inline]
    fn lend(tick: &mut Tick, _: Entity) -> Tick {
        *tick
    }
}

/// Reads a resource. It is the system's error if the resource has no value.
pub struct Res<'w, T>(&'w T);

/// Writes a resource. Only a mutable use counts as a write.
pub struct ResMut<'w, T>(&'w mut Values<T>);

impl<T> Deref for Res<'_, T> {
    type Target = T;
    #[inline]
    fn deref(&self) -> &T {
        self.0
    }
}

const HAS_VALUE: &str = "a `ResMut` is made only of a resource that has a value";

impl<T: State> Deref for ResMut<'_, T> {
    type Target = T;
    #[inline]
    fn deref(&self) -> &T {
        self.0.at(0).expect(HAS_VALUE)
    }
}

impl<T: State> DerefMut for ResMut<'_, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        self.0.at_mut(0).expect(HAS_VALUE)
    }
}

#[cold]
pub(crate) fn missing_resource<T: State>() -> Error {
    let name = T::name();
    error!(
        Missing,
        "the resource `{name}` has no value; give it one with `.resource({name} {{ … }})` in the rules"
    )
}

macro_rules! resources {
    ($($param:ident: $claim:ident;)*) => {$(
        impl<T: State> Param for $param<'_, T> {
            type State = ColumnId;
            type Item<'w> = $param<'w, T>;

            fn declare(declared: &mut Declared<'_>) -> ColumnId {
                declared.$claim::<AsResource<T>>()
            }
            #[inline]
            fn fetch<'w>(column: &ColumnId, loans: &mut Loans<'w>) -> Result<$param<'w, T>> {
                $param::new(loans.lent.$claim::<T>(*column)).ok_or_else(missing_resource::<T>)
            }
            #[inline]
            fn lend<'a>(resource: &'a mut $param<'_, T>, _: Entity) -> $param<'a, T> {
                $param(resource.0)
            }
        }

        impl<T: State> Param for Option<$param<'_, T>> {
            type State = ColumnId;
            type Item<'w> = Option<$param<'w, T>>;

            fn declare(declared: &mut Declared<'_>) -> ColumnId {
                declared.$claim::<AsResource<T>>()
            }
            #[inline]
            fn fetch<'w>(column: &ColumnId, loans: &mut Loans<'w>) -> Result<Self::Item<'w>> {
                Ok($param::new(loans.lent.$claim::<T>(*column)))
            }
            #[inline]
            fn lend<'a>(resource: &'a mut Self::Item<'_>, _: Entity) -> Self::Item<'a> {
                resource.as_mut().map(|resource| $param(resource.0))
            }
        }
    )*};
}

resources! {
    Res: read;
    ResMut: write;
}

impl<'w, T: State> Res<'w, T> {
    #[inline]
    fn new(values: &'w Values<T>) -> Option<Self> {
        values.at(0).map(Self)
    }
}

impl<'w, T: State> ResMut<'w, T> {
    #[inline]
    fn new(values: &'w mut Values<T>) -> Option<Self> {
        values.at(0).is_some().then_some(Self(values))
    }
}

/// Reads constant data that was added with [`Rules::constant`](crate::Rules::constant).
pub struct Const<'w, T>(&'w T);

impl<T> Deref for Const<'_, T> {
    type Target = T;
    #[inline]
    fn deref(&self) -> &T {
        self.0
    }
}

#[cold]
pub(crate) fn missing_constant<T: State>() -> Error {
    let name = T::name();
    error!(
        Unregistered,
        "the rules have no constant `{name}`; add `.constant({name} {{ … }})` to them"
    )
}

#[cold]
pub(crate) fn missing_table<T: State>() -> Error {
    error!(Unregistered, "the rules have no table of `{}`; add `.table(rows)` to them", T::name())
}

impl<T: State> Param for Const<'_, T> {
    type State = ();
    type Item<'w> = Const<'w, T>;

    fn declare(declared: &mut Declared<'_>) {
        declared.constant::<T>(missing_constant::<T>());
    }
    fn fetch<'w>(_: &(), loans: &mut Loans<'w>) -> Result<Const<'w, T>> {
        loans.book.constant().map(Const).ok_or_else(missing_constant::<T>)
    }
    fn lend<'a>(constant: &'a mut Const<'_, T>, _: Entity) -> Const<'a, T> {
        Const(constant.0)
    }
}

impl<T: State> Param for &Table<T> {
    type State = ();
    type Item<'w> = &'w Table<T>;

    fn declare(declared: &mut Declared<'_>) {
        declared.constant::<Table<T>>(missing_table::<T>());
    }
    fn fetch<'w>(_: &(), loans: &mut Loans<'w>) -> Result<&'w Table<T>> {
        loans.book.constant().ok_or_else(missing_table::<T>)
    }
    fn lend<'a>(table: &'a mut &Table<T>, _: Entity) -> &'a Table<T> {
        table
    }
}

//! What a query asks of an entity besides its data.

use std::marker::PhantomData;

use super::Edge;
use crate::rules::{AsComponent, AsRelation, Mentions};
use crate::store::{ColumnId, Mask};
use crate::{Pair, State};

/// A condition on an entity: the second parameter of a [`Query`](super::Query).
///
/// | Filter | Passes an entity that |
/// |---|---|
/// | a component, a [`Bundle`](crate::Bundle) struct, or [`Pair<R>`] | has it |
/// | a [`Class`](crate::Class) | is of it |
/// | a tuple | passes every filter in it |
/// | [`With<F>`] | passes `F`; it only reads better |
/// | [`Not<F>`] | fails `F` |
/// | [`In<F>`], [`Out<F>`], [`Changed<F>`] | began to pass, stopped, or changed in the previous tick |
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a query filter",
    note = "a filter is a component, a class, `Pair<R>`, `With`, `Not`, `In`, `Out`, `Changed`, or a tuple of those"
)]
pub trait Filter: 'static {
    /// Known while compiling, so that other queries have no code for the despawned.
    #[doc(hidden)]
    const SEES_DEAD: bool = false;

    #[doc(hidden)]
    fn test(types: &mut Mentions<'_>) -> Test;
}

/// Passes what passes `F`.
pub struct With<F>(PhantomData<F>);

/// Passes what fails `F`. So `Not<(A, B)>` lacks one of the two, and `(Not<A>, Not<B>)` both.
pub struct Not<F>(PhantomData<F>);

/// A monitor: passes what began to pass `F` during the previous tick, and is still alive.
///
/// Monitors compare the last two tick boundaries. Every system gets the same answer, for one tick,
/// and what came and went within a tick is not seen. Over a relation they work pair by pair.
/// With no parameter, a monitor is over the whole query.
pub struct In<F = Whole>(PhantomData<F>);

/// A monitor, like [`In`]: passes what stopped passing `F` during the previous tick, by a removal
/// or by a despawn.
///
/// Of a despawned entity the query reads, and filters on, the values that it last had. What it
/// writes to one goes nowhere.
pub struct Out<F = Whole>(PhantomData<F>);

/// A monitor, like [`In`]: passes what has all of `F`, and had it a tick earlier with some other
/// value. Writing an equal value is no change. With no parameter it watches the data that the query
/// requires.
pub struct Changed<F = Whole>(PhantomData<F>);

/// Stands for the rest of the query, in a monitor with no parameter.
pub struct Whole(());

/// A filter with its types resolved to columns.
#[derive(Clone, PartialEq)]
pub enum Test {
    /// Has a value in this column.
    Has(ColumnId),
    /// Has a value in one of these two.
    Either(ColumnId, ColumnId),
    /// Passes all of these.
    All(Vec<Test>),
    /// Fails this.
    Not(Box<Test>),
    /// A monitor over this, or over the whole query. A plan replaces it by its result's column.
    Monitor(Edge, Option<Box<Test>>),
}

/// The test that all of these pass.
pub fn all(tests: impl IntoIterator<Item = Test>) -> Test {
    Test::All(tests.into_iter().flat_map(Test::conjuncts).collect())
}

impl Test {
    pub(crate) fn conjuncts(self) -> Vec<Test> {
        match self {
            Self::All(tests) => tests,
            only => vec![only],
        }
    }

    /// The slots of a run that pass, given each column's mask of it.
    pub(super) fn mask<'a>(&self, of: &impl Fn(ColumnId) -> &'a Mask) -> Mask {
        match self {
            Self::Has(column) => *of(*column),
            Self::Either(a, b) => *of(*a) | *of(*b),
            Self::All(tests) => tests.iter().fold(!Mask::EMPTY, |all, test| all & test.mask(of)),
            Self::Not(test) => !test.mask(of),
            Self::Monitor(..) => unreachable!("plans resolve monitors"),
        }
    }

    /// Whether one entity passes, given which columns it has.
    pub(super) fn holds(&self, has: &impl Fn(ColumnId) -> bool) -> bool {
        match self {
            Self::Has(column) => has(*column),
            Self::Either(a, b) => has(*a) || has(*b),
            Self::All(tests) => tests.iter().all(|test| test.holds(has)),
            Self::Not(test) => !test.holds(has),
            Self::Monitor(..) => unreachable!("plans resolve monitors"),
        }
    }

    pub(crate) fn has_monitor(&self) -> bool {
        match self {
            Self::Has(_) | Self::Either(..) => false,
            Self::All(tests) => tests.iter().any(Self::has_monitor),
            Self::Not(test) => test.has_monitor(),
            Self::Monitor(..) => true,
        }
    }

    /// The column, if this does no more than require one.
    pub(crate) fn required(&self) -> Option<ColumnId> {
        match *self {
            Self::Has(column) => Some(column),
            _ => None,
        }
    }
}

impl<T: State> Filter for T {
    fn test(types: &mut Mentions<'_>) -> Test {
        Test::Has(types.column::<AsComponent<T>>())
    }
}

impl<R: State> Filter for Pair<R> {
    fn test(types: &mut Mentions<'_>) -> Test {
        Test::Has(types.column::<AsRelation<R>>())
    }
}

impl<F: Filter> Filter for With<F> {
    const SEES_DEAD: bool = F::SEES_DEAD;

    fn test(types: &mut Mentions<'_>) -> Test {
        F::test(types)
    }
}

impl<F: Filter> Filter for Not<F> {
    fn test(types: &mut Mentions<'_>) -> Test {
        Test::Not(Box::new(F::test(types)))
    }
}

macro_rules! monitors {
    ($($edge:ident),*) => {$(
        impl<F: Filter> Filter for $edge<F> {
            const SEES_DEAD: bool = matches!(Edge::$edge, Edge::Out);

            fn test(types: &mut Mentions<'_>) -> Test {
                Test::Monitor(Edge::$edge, Some(Box::new(F::test(types))))
            }
        }

        impl Filter for $edge<Whole> {
            const SEES_DEAD: bool = matches!(Edge::$edge, Edge::Out);

            fn test(_: &mut Mentions<'_>) -> Test {
                Test::Monitor(Edge::$edge, None)
            }
        }
    )*};
}
monitors!(In, Out, Changed);

macro_rules! tuple {
    ($($name:ident $index:tt),*) => {
        #[allow(unused_variables)]
        impl<$($name: Filter),*> Filter for ($($name,)*) {
            const SEES_DEAD: bool = false $(|| $name::SEES_DEAD)*;

            fn test(types: &mut Mentions<'_>) -> Test {
                all([$($name::test(types)),*])
            }
        }
    };
}
for_tuples!(tuple);

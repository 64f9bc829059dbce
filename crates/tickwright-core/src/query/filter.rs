//! What a query asks of an entity besides its data.

use std::marker::PhantomData;

use super::mentions::Mentions;
use crate::matching::{Test, all};
use crate::registry::{AsComponent, AsRelation, Edge, Pair};
use crate::state::State;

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

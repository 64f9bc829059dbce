//! What the fields of a derived bundle mean to a query, where they are not plain components or
//! pairs.

use super::filter::Filter;
use super::mentions::Mentions;
use super::term::Readable;
use crate::matching::{Test, all};
use crate::registry::Pair;
use crate::state::State;

impl<B: Filter> Filter for Option<B> {
    fn test(types: &mut Mentions<'_>) -> Test {
        B::test(types);
        all([])
    }
}

impl<B: Readable> Readable for Option<B> {
    type Read = Option<B::Read>;
    type Write = Option<B::Write>;
}

impl<R: State> Filter for Vec<Pair<R>> {
    fn test(types: &mut Mentions<'_>) -> Test {
        Pair::<R>::test(types)
    }
}

impl<R: State> Readable for Vec<Pair<R>> {
    type Read = <Pair<R> as Readable>::Read;
    type Write = <Pair<R> as Readable>::Write;
}

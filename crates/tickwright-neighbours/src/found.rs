//! The answer of a search.

use std::ops::Range;

use crate::index::Neighbour;
use crate::point::Point;

/// An answer of fewer than this allocates nothing.
pub const FEW: usize = 32;

/// An iterator over what a search has found.
pub struct Found<'a, P: Point, D = ()> {
    /// It has them all, unless `many` has.
    few: [Option<&'a Neighbour<P, D>>; FEW],
    many: Vec<&'a Neighbour<P, D>>,
    unread: Range<usize>,
}

impl<'a, P: Point, D> Found<'a, P, D> {
    pub(crate) fn nothing() -> Self {
        Self::of_many(Vec::new())
    }

    #[inline]
    pub(crate) fn of(all: impl ExactSizeIterator<Item = &'a Neighbour<P, D>>) -> Self {
        let count = all.len();
        if count > FEW {
            return Self::of_many(all.collect());
        }
        let mut few = [None; FEW];
        for (slot, neighbour) in few.iter_mut().zip(all) {
            *slot = Some(neighbour);
        }
        Self::of_few(few, count)
    }

    #[inline]
    pub(crate) fn of_few(few: [Option<&'a Neighbour<P, D>>; FEW], count: usize) -> Self {
        Self { few, many: Vec::new(), unread: 0..count }
    }

    pub(crate) fn of_many(many: Vec<&'a Neighbour<P, D>>) -> Self {
        Self { few: [None; FEW], unread: 0..many.len(), many }
    }
}

impl<'a, P: Point, D> Iterator for Found<'a, P, D> {
    type Item = &'a Neighbour<P, D>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let index = self.unread.next()?;
        if self.many.is_empty() { self.few[index] } else { Some(self.many[index]) }
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.unread.size_hint()
    }
}

impl<P: Point, D> ExactSizeIterator for Found<'_, P, D> {}

//! A long list that changes a little at a time.

use super::World;
use super::param::{Declared, Loans, Param};
use crate::entity::Entity;
use crate::error::Result;
use crate::registry::AsVector;
use crate::state::State;
use crate::store::{ColumnId, Values};

/// Reads the world's one paged vector of `T`, which starts empty.
///
/// It is kept in pages of 512 items, so rewinding and hashing cost only as much as was written.
/// A `Vec` in a resource is copied and hashed whole.
pub struct PagedVec<'w, T>(pub(super) &'w Values<T>);

/// Writes a [`PagedVec`].
pub struct PagedVecMut<'w, T>(pub(super) &'w mut Values<T>);

macro_rules! reading {
    ($($view:ident: $claim:ident),*) => {$(
        impl<T: State> $view<'_, T> {
            /// How many items there are.
            pub fn len(&self) -> usize {
                self.0.len()
            }

            /// Whether there are none.
            pub fn is_empty(&self) -> bool {
                self.len() == 0
            }

            /// The item at `index`, if there is one.
            #[inline]
            pub fn get(&self, index: usize) -> Option<&T> {
                self.0.at(index)
            }

            /// Every item, in order.
            pub fn iter(&self) -> impl Iterator<Item = &T> {
                self.0.pages().iter().flat_map(|page| &page.items)
            }
        }

        impl<T: State> Param for $view<'_, T> {
            type State = ColumnId;
            type Item<'w> = $view<'w, T>;

            fn declare(declared: &mut Declared<'_>) -> ColumnId {
                declared.$claim::<AsVector<T>>()
            }
            fn fetch<'w>(column: &ColumnId, loans: &mut Loans<'w>) -> Result<$view<'w, T>> {
                Ok($view(loans.lent.$claim(*column)))
            }
            fn lend<'a>(vector: &'a mut $view<'_, T>, _: Entity) -> $view<'a, T> {
                $view(vector.0)
            }
        }
    )*};
}
reading!(PagedVec: read, PagedVecMut: write);

impl<T: State> PagedVecMut<'_, T> {
    /// The item at `index` for writing, if there is one.
    #[inline]
    pub fn get_mut(&mut self, index: usize) -> Option<&mut T> {
        self.0.at_mut(index)
    }

    /// Adds an item at the end.
    pub fn push(&mut self, item: T) {
        self.0.push(item);
    }

    /// Removes the last item.
    pub fn pop(&mut self) -> Option<T> {
        self.0.pop()
    }

    /// Removes every item from index `len` on.
    pub fn truncate(&mut self, len: usize) {
        self.0.truncate(len);
    }
}

/// Paged vectors.
impl World {
    /// The paged vector of `T`.
    pub fn paged_vec<T: State>(&self) -> Result<PagedVec<'_, T>> {
        Ok(PagedVec(self.store.column(self.book.column::<AsVector<T>>()?).values))
    }

    /// The paged vector of `T`, for writing.
    pub fn paged_vec_mut<T: State>(&mut self) -> Result<PagedVecMut<'_, T>> {
        Ok(PagedVecMut(self.store.column_mut(self.book.column::<AsVector<T>>()?).values))
    }
}

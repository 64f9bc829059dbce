//! What a [`Cursor`] can follow.

use super::cursor::{Cursor, Source};
use super::grid::{Extent, Grid};
use super::paged_vec::PagedVec;
use super::resources::Res;
use crate::entity::Entity;
use crate::registry::{AsComponent, AsGrid, AsRelation, AsResource, AsVector, Pair};
use crate::state::State;

macro_rules! sources {
    ($($source:ty: $kind:ident, $key:ty, $make:expr $(, $layout:ty)?;)*) => {$(
        impl<T: State> Source for $source {
            type Key = $key;
            type Kind = $kind<T>;
            fn key(number: u64) -> $key {
                $make(number)
            }
            fn layout() -> Cursor {
                Cursor::new()$(.follow::<$layout>())?
            }
        }
    )*};
}

sources! {
    T: AsComponent, Entity, Entity;
    Pair<T>: AsRelation, Entity, Entity;
    Res<'_, T>: AsResource, (), |_| ();
    Grid<'_, T>: AsGrid, usize, |index| index as usize, Res<'_, Extent<T>>;
    PagedVec<'_, T>: AsVector, usize, |index| index as usize;
}

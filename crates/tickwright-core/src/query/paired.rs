//! The term for a relation.

use std::marker::PhantomData;
use std::slice;

use super::access::{Read, Write};
use super::planner::Declaration;
use super::term::{ANY, How, Place, ReadTerm, Term, Want};
use crate::entity::Entity;
use crate::matching::TermPlan;
use crate::registry::{AsRelation, Pair};
use crate::state::State;
use crate::store::Lent;

/// Gives one pair out of all that the term `T` gives for a subject.
pub struct Paired<T>(PhantomData<T>);

macro_rules! paired {
    ($access:ident $(, $mutable:tt)?) => {
        impl<R: State> Term for Paired<$access<AsRelation<R>>> {
            const RELATIONS: usize = 1;
            type Columns<'w> = <$access<AsRelation<R>> as Term>::Columns<'w>;
            type Page<'w> = <$access<AsRelation<R>> as Term>::Page<'w>;
            type Item<'w> = Pair<&'w $($mutable)? R>;
            type Read = Paired<Read<AsRelation<R>>>;

            fn declare(data: &mut Declaration<'_, '_>) {
                $access::<AsRelation<R>>::declare(data);
            }
            #[inline]
            fn borrow<'w>(lent: &mut Lent<'w>, terms: &mut slice::Iter<'_, TermPlan>) -> Self::Columns<'w> {
                $access::<AsRelation<R>>::borrow(lent, terms)
            }
            #[inline]
            fn reborrow<'a>(columns: &'a mut Self::Columns<'_>) -> Self::Columns<'a> {
                $access::<AsRelation<R>>::reborrow(columns)
            }
            #[inline]
            fn read_only<'a>(columns: &'a Self::Columns<'_>) -> <Self::Read as Term>::Columns<'a> {
                $access::<AsRelation<R>>::read_only(columns)
            }
            #[inline(always)]
            fn open<'w>(columns: &mut Self::Columns<'w>, run: u64, want: Want<'_>, old: bool) -> Self::Page<'w> {
                $access::<AsRelation<R>>::open(columns, run, want, old)
            }
            #[inline(always)]
            fn reborrow_page<'a>(page: &'a mut Self::Page<'_>) -> Self::Page<'a> {
                $access::<AsRelation<R>>::reborrow_page(page)
            }
            #[inline(always)]
            fn has(page: &Self::Page<'_>, slot: usize) -> bool {
                $access::<AsRelation<R>>::has(page, slot)
            }
            /// A subject may have many pairs, so they do not line up with anything.
            #[inline(always)]
            fn access(_: &Self::Page<'_>) -> How {
                ANY
            }
            #[inline]
            fn is_absent(page: &Self::Page<'_>) -> bool {
                $access::<AsRelation<R>>::is_absent(page)
            }
            fn clip(_: &mut Self::Page<'_>, _: usize) {}
            #[inline(always)]
            fn take<'w, const HOW: How>(
                page: &mut Self::Page<'w>,
                place: Place,
                picks: &[usize],
            ) -> Self::Item<'w> {
                let pairs = $access::<AsRelation<R>>::take::<ANY>(page, place, &[]);
                let (object, data) = & $($mutable)? pairs.0[picks[0]];
                Pair { object: *object, data }
            }
            #[inline]
            fn pair_count(page: &Self::Page<'_>, slot: usize, _: usize) -> usize {
                page.peek(slot).map_or(0, |pairs| pairs.0.len())
            }
            #[inline]
            fn object(page: &Self::Page<'_>, slot: usize, _: usize, pick: usize) -> Option<Entity> {
                Some(page.peek(slot)?.0.get(pick)?.0)
            }
        }
    };
}
paired!(Read);
paired!(Write, mut);

impl<R: State> ReadTerm for Paired<Read<AsRelation<R>>> {}

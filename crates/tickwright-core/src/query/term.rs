//! What a query hands out for each match, and how terms combine.

use std::slice;

use super::access::{Read, Write};
use super::paired::Paired;
use super::planner::Declaration;
use crate::matching::TermPlan;
use crate::registry::{AsComponent, AsRelation, Pair};
use crate::state::State;
use crate::store::{Lent, Mask};

/// What a [`Query`](super::Query) reads and writes: its first parameter.
///
/// | Data | Gives |
/// |---|---|
/// | `&T`, `&mut T` | a component |
/// | `Pair<&R>`, `Pair<&mut R>` | one pair of a relation: the query has a match for each |
/// | `&B`, `&mut B` | the fields of a [`Bundle`](crate::Bundle) struct, as a tuple |
/// | `Option<D>` | `D` if the entity has it |
/// | a tuple | each of those in it |
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not something that a query can give",
    note = "use `&T`, `&mut T`, `Pair<&R>`, `Pair<&mut R>`, an `Option` of those, or a tuple",
    note = "filters go in the query's second parameter, and the entity is always given"
)]
pub trait Data {
    #[doc(hidden)]
    type Term: Term;
}

/// What the data `D` gives for one match.
pub type Item<'a, D> = <<D as Data>::Term as Term>::Item<'a>;
/// [`Item`], with every reference shared.
pub type ReadItem<'a, D> = <Reading<D> as Term>::Item<'a>;
/// [`Item`], with a slice for every reference.
pub type Slices<'a, D> = <<D as Data>::Term as SliceTerm>::Slices<'a>;
pub type Reading<D> = <<D as Data>::Term as Term>::Read;

/// A component, or a named set of them.
#[diagnostic::on_unimplemented(note = "add `#[derive(State, Clone)]` to `{Self}`")]
pub trait Readable {
    /// The term for `&Self`.
    type Read: Term;
    /// The term for `&mut Self`.
    type Write: Term;
}

impl<T: State> Readable for T {
    type Read = Read<AsComponent<T>>;
    type Write = Write<AsComponent<T>>;
}

impl<R: State> Readable for Pair<R> {
    type Read = Paired<Read<AsRelation<R>>>;
    type Write = Paired<Write<AsRelation<R>>>;
}

impl<B: Readable> Data for &B {
    type Term = B::Read;
}

impl<B: Readable> Data for &mut B {
    type Term = B::Write;
}

impl<R: State> Data for Pair<&R> {
    type Term = Paired<Read<AsRelation<R>>>;
}

impl<R: State> Data for Pair<&mut R> {
    type Term = Paired<Write<AsRelation<R>>>;
}

impl<D: Data> Data for Option<D> {
    type Term = Option<D::Term>;
}

/// Which slots of a page will be asked for.
#[derive(Clone, Copy)]
pub enum Want<'a> {
    One(usize),
    /// With `is_exact`, the mask is known to be that of the term's own page.
    Run {
        mask: &'a Mask,
        is_exact: bool,
    },
}

impl Want<'_> {
    /// Forgets that the mask is the term's own, if the join did not require the term's column.
    #[inline]
    pub fn unless(self, optional: bool) -> Self {
        match self {
            Self::Run { mask, is_exact } => Self::Run { mask, is_exact: is_exact && !optional },
            one => one,
        }
    }
}

/// How simple it is to find a page's values. The inner loop is compiled once for each.
pub type How = u8;
/// The page holds exactly the wanted slots, so the nth value is the nth wanted.
pub const PACKED: How = 2;
/// It is that, or else the page has no gaps, so an index is the slot less the first.
pub const DIRECT: How = 1;
/// Indexes may have to be counted out, and there may be old values.
pub const ANY: How = 0;

/// A slot, and how many wanted slots come before it.
#[derive(Clone, Copy)]
pub struct Place {
    pub slot: usize,
    pub nth: usize,
}

impl Place {
    #[inline]
    pub fn at(slot: usize) -> Self {
        Self { slot, nth: 0 }
    }
}

/// Access to columns, in three steps: the columns, a page, an item.
///
/// A writing term splits what it hands out off the front of what it holds. So pages are opened and
/// items taken in order, and to take the same one twice the holder is reborrowed first. That is
/// what lets pages go to threads, and several items out at once, in safe code.
pub trait Term: 'static {
    /// How many `Pair`s it has.
    const RELATIONS: usize;
    type Columns<'w>: Send + Sync;
    type Page<'w>: Send;
    type Item<'w>;
    type Read: ReadTerm;

    fn declare(data: &mut Declaration<'_, '_>);
    fn borrow<'w>(lent: &mut Lent<'w>, terms: &mut slice::Iter<'_, TermPlan>) -> Self::Columns<'w>;
    fn reborrow<'a>(columns: &'a mut Self::Columns<'_>) -> Self::Columns<'a>;
    fn read_only<'a>(columns: &'a Self::Columns<'_>) -> <Self::Read as Term>::Columns<'a>;

    /// With `old`, the page includes the values that an `Out` monitor reports.
    fn open<'w>(
        columns: &mut Self::Columns<'w>,
        run: u64,
        want: Want<'_>,
        old: bool,
    ) -> Self::Page<'w>;
    fn reborrow_page<'a>(page: &'a mut Self::Page<'_>) -> Self::Page<'a>;
    fn has(page: &Self::Page<'_>, slot: usize) -> bool;
    /// The simplest way that reaches this page's values.
    fn access(page: &Self::Page<'_>) -> How;
    /// Whether the page has nothing that is wanted.
    fn is_absent(page: &Self::Page<'_>) -> bool;
    /// Cuts a packed page to the length it has, so that the compiler sees all lengths as one.
    fn clip(page: &mut Self::Page<'_>, count: usize);

    /// `picks` says which of the subject's pairs to give, for each `Pair`. Only with `ANY` can more
    /// be taken afterwards.
    fn take<'w, const HOW: How>(
        page: &mut Self::Page<'w>,
        place: Place,
        picks: &[usize],
    ) -> Self::Item<'w>;

    /// How many pairs the slot has in the term's `relation`th `Pair`.
    fn pair_count(_page: &Self::Page<'_>, _slot: usize, _relation: usize) -> usize {
        0
    }
    /// The object of one of those.
    fn object(
        _page: &Self::Page<'_>,
        _slot: usize,
        _relation: usize,
        _pick: usize,
    ) -> Option<crate::Entity> {
        None
    }
}

/// A term that only reads, and so can take anything any number of times.
pub trait ReadTerm: Term {}

/// A term whose values lie side by side.
#[diagnostic::on_unimplemented(
    message = "slices are of components only",
    note = "use `&T` and `&mut T`, with no `Option` or `Pair`"
)]
pub trait SliceTerm: Term {
    type Slices<'w>;

    /// The values of `count` wanted slots that lie together.
    fn take_slices<'w>(page: &mut Self::Page<'w>, first: Place, count: usize) -> Self::Slices<'w>;
}

impl<T: Term> Term for Option<T> {
    const RELATIONS: usize = T::RELATIONS;
    type Columns<'w> = T::Columns<'w>;
    type Page<'w> = T::Page<'w>;
    type Item<'w> = Option<T::Item<'w>>;
    type Read = Option<T::Read>;

    fn declare(data: &mut Declaration<'_, '_>) {
        let outer = std::mem::replace(&mut data.optional, true);
        T::declare(data);
        data.optional = outer;
    }
    #[inline]
    fn borrow<'w>(lent: &mut Lent<'w>, terms: &mut slice::Iter<'_, TermPlan>) -> T::Columns<'w> {
        T::borrow(lent, terms)
    }
    #[inline]
    fn reborrow<'a>(columns: &'a mut T::Columns<'_>) -> T::Columns<'a> {
        T::reborrow(columns)
    }
    #[inline]
    fn read_only<'a>(columns: &'a T::Columns<'_>) -> <T::Read as Term>::Columns<'a> {
        T::read_only(columns)
    }
    #[inline(always)]
    fn open<'w>(columns: &mut T::Columns<'w>, run: u64, want: Want<'_>, old: bool) -> T::Page<'w> {
        T::open(columns, run, want.unless(true), old)
    }
    #[inline(always)]
    fn reborrow_page<'a>(page: &'a mut T::Page<'_>) -> T::Page<'a> {
        T::reborrow_page(page)
    }
    #[inline(always)]
    fn has(_: &T::Page<'_>, _: usize) -> bool {
        true
    }
    #[inline(always)]
    fn access(page: &T::Page<'_>) -> How {
        if T::is_absent(page) { PACKED } else { T::access(page) }
    }
    #[inline]
    fn is_absent(_: &T::Page<'_>) -> bool {
        false
    }
    #[inline]
    fn clip(page: &mut T::Page<'_>, count: usize) {
        if !T::is_absent(page) {
            T::clip(page, count);
        }
    }
    #[inline(always)]
    fn take<'w, const HOW: How>(
        page: &mut T::Page<'w>,
        place: Place,
        picks: &[usize],
    ) -> Self::Item<'w> {
        let is_there = if HOW == PACKED { !T::is_absent(page) } else { T::has(page, place.slot) };
        is_there.then(|| T::take::<HOW>(page, place, picks))
    }
    #[inline]
    fn pair_count(page: &T::Page<'_>, slot: usize, relation: usize) -> usize {
        if T::has(page, slot) { T::pair_count(page, slot, relation) } else { 0 }
    }
    #[inline]
    fn object(
        page: &T::Page<'_>,
        slot: usize,
        relation: usize,
        pick: usize,
    ) -> Option<crate::Entity> {
        T::has(page, slot).then(|| T::object(page, slot, relation, pick))?
    }
}

impl<T: ReadTerm> ReadTerm for Option<T> {}

macro_rules! tuple {
    ($($name:ident $index:tt),*) => {
        impl<$($name: Data),*> Data for ($($name,)*) {
            type Term = ($($name::Term,)*);
        }

        impl<$($name: Readable),*> Readable for ($($name,)*) {
            type Read = ($($name::Read,)*);
            type Write = ($($name::Write,)*);
        }

        #[allow(unused_variables, unused_mut, unused_assignments, clippy::unused_unit)]
        impl<$($name: Term),*> Term for ($($name,)*) {
            const RELATIONS: usize = 0 $(+ $name::RELATIONS)*;
            type Columns<'w> = ($($name::Columns<'w>,)*);
            type Page<'w> = ($($name::Page<'w>,)*);
            type Item<'w> = ($($name::Item<'w>,)*);
            type Read = ($($name::Read,)*);

            fn declare(data: &mut Declaration<'_, '_>) {
                $($name::declare(data);)*
            }
            #[inline]
            fn borrow<'w>(lent: &mut Lent<'w>, terms: &mut slice::Iter<'_, TermPlan>) -> Self::Columns<'w> {
                ($($name::borrow(lent, terms),)*)
            }
            #[inline]
            fn reborrow<'a>(columns: &'a mut Self::Columns<'_>) -> Self::Columns<'a> {
                ($($name::reborrow(&mut columns.$index),)*)
            }
            #[inline]
            fn read_only<'a>(columns: &'a Self::Columns<'_>) -> <Self::Read as Term>::Columns<'a> {
                ($($name::read_only(&columns.$index),)*)
            }
            #[inline(always)]
            fn open<'w>(columns: &mut Self::Columns<'w>, run: u64, want: Want<'_>, old: bool) -> Self::Page<'w> {
                ($($name::open(&mut columns.$index, run, want, old),)*)
            }
            #[inline(always)]
            fn reborrow_page<'a>(page: &'a mut Self::Page<'_>) -> Self::Page<'a> {
                ($($name::reborrow_page(&mut page.$index),)*)
            }
            #[inline(always)]
            fn has(page: &Self::Page<'_>, slot: usize) -> bool {
                true $(&& $name::has(&page.$index, slot))*
            }
            #[inline(always)]
            fn access(page: &Self::Page<'_>) -> How {
                PACKED$(.min($name::access(&page.$index)))*
            }
            #[inline]
            fn is_absent(page: &Self::Page<'_>) -> bool {
                false $(|| $name::is_absent(&page.$index))*
            }
            #[inline]
            fn clip(page: &mut Self::Page<'_>, count: usize) {
                $($name::clip(&mut page.$index, count);)*
            }
            #[inline(always)]
            fn take<'w, const HOW: How>(
                page: &mut Self::Page<'w>,
                place: Place,
                mut picks: &[usize],
            ) -> Self::Item<'w> {
                ($({
                    let own;
                    (own, picks) = picks.split_at($name::RELATIONS);
                    $name::take::<HOW>(&mut page.$index, place, own)
                },)*)
            }
            #[inline]
            fn pair_count(page: &Self::Page<'_>, slot: usize, mut relation: usize) -> usize {
                $(match relation.checked_sub($name::RELATIONS) {
                    Some(later) => relation = later,
                    None => return $name::pair_count(&page.$index, slot, relation),
                })*
                0
            }
            #[inline]
            fn object(
                page: &Self::Page<'_>,
                slot: usize,
                mut relation: usize,
                pick: usize,
            ) -> Option<crate::Entity> {
                $(match relation.checked_sub($name::RELATIONS) {
                    Some(later) => relation = later,
                    None => return $name::object(&page.$index, slot, relation, pick),
                })*
                None
            }
        }

        impl<$($name: ReadTerm),*> ReadTerm for ($($name,)*) {}

        #[allow(unused_variables, clippy::unused_unit)]
        impl<$($name: SliceTerm),*> SliceTerm for ($($name,)*) {
            type Slices<'w> = ($($name::Slices<'w>,)*);

            #[inline(always)]
            fn take_slices<'w>(page: &mut Self::Page<'w>, first: Place, count: usize) -> Self::Slices<'w> {
                ($($name::take_slices(&mut page.$index, first, count),)*)
            }
        }
    };
}
for_tuples!(tuple);

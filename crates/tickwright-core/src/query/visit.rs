//! The inner loops.

use super::iter::Entities;
use super::join::Matches;
use super::rows::{Bound, Rows};
use super::term::{ANY, DIRECT, How, PACKED, Place, SliceTerm, Term};
use crate::entity::Entity;
use crate::error::Result;
use crate::matching::Plan;
use crate::panics;
use crate::store::{Shape, join};

/// Visits the matches of one page.
#[inline(always)]
pub fn visit_page<T: Term, E>(
    mut page: T::Page<'_>,
    matches: Matches<'_>,
    bound: Bound,
    plan: &Plan,
    shapes: &[Shape],
    visit: &mut impl FnMut(Entity, T::Item<'_>) -> Result<(), E>,
) -> Result<(), E> {
    let mut buffer = None;
    let slots = matches.slots(&mut buffer);
    // Counting up to the length lets the compiler see that a packed page's indexes are in bounds.
    let places = (0..slots.len()).map(|nth| Place { slot: slots[nth].into(), nth });
    if T::RELATIONS == 0 && T::access(&page) == PACKED {
        // Every column holds just the matches, so this is a loop over parallel slices.
        T::clip(&mut page, slots.len());
        return visit_places::<T, E, PACKED>(page, matches.run, places, visit);
    }
    if T::RELATIONS == 0 && T::access(&page) == DIRECT {
        return visit_places::<T, E, DIRECT>(page, matches.run, places, visit);
    }
    for place in places {
        let entity = Entity(join(matches.run, place.slot));
        let mut rows = Rows::new::<T>(&page, place.slot, bound);
        while rows.next::<T>(&page, entity, plan, shapes) {
            let item = T::take::<ANY>(&mut T::reborrow_page(&mut page), place, rows.picks());
            panics::with_entity(entity, || visit(entity, item))?;
        }
    }
    Ok(())
}

#[inline(always)]
fn visit_places<T: Term, E, const HOW: How>(
    mut page: T::Page<'_>,
    run: u64,
    places: impl Iterator<Item = Place>,
    visit: &mut impl FnMut(Entity, T::Item<'_>) -> Result<(), E>,
) -> Result<(), E> {
    for place in places {
        let item = T::take::<HOW>(&mut T::reborrow_page(&mut page), place, &[]);
        let entity = Entity(join(run, place.slot));
        panics::with_entity(entity, || visit(entity, item))?;
    }
    Ok(())
}

/// Visits the matches of one page as slices. Old values lie apart, so with them it goes `singly`.
#[inline(always)]
pub fn visit_slices<T: SliceTerm>(
    mut page: T::Page<'_>,
    matches: Matches<'_>,
    singly: bool,
    visit: &mut impl FnMut(Entities<'_>, T::Slices<'_>),
) {
    let mut buffer = None;
    let (slots, is_packed) = (matches.slots(&mut buffer), T::access(&page) == PACKED);
    let mut nth = 0;
    while let Some(&first) = slots.get(nth) {
        let consecutive = || slots[nth..].iter().zip(first..).take_while(|(a, b)| *a == b).count();
        let count = if is_packed {
            slots.len()
        } else if singly {
            1
        } else {
            consecutive()
        };
        let place = Place { slot: first.into(), nth };
        let slices = T::take_slices(&mut T::reborrow_page(&mut page), place, count);
        visit(Entities::new(matches.run, &slots[nth..nth + count]), slices);
        nth += count;
    }
}

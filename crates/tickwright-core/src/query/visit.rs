//! The inner loops.

use super::join::Matches;
use super::rows::{Bound, Rows};
use super::term::{Place, SliceTerm};
use super::{Entities, Plan, Term};
use crate::store::{Shape, join};
use crate::{Entity, blame};

/// Visits the matches of one page.
#[inline]
pub fn visit_page<T: Term, E>(
    mut page: T::Page<'_>,
    Matches { run, mask, .. }: Matches<'_>,
    bound: Bound,
    plan: &Plan,
    shapes: &[Shape],
    visit: &mut impl FnMut(Entity, T::Item<'_>) -> Result<(), E>,
) -> Result<(), E> {
    let mut count = None;
    if T::RELATIONS == 0 && T::is_packed(&page, &mut count) {
        // Every column holds just the matches, so this is a loop over parallel slices.
        let count = count.unwrap_or_else(|| mask.count());
        let mut slots = mask.slots();
        T::clip(&mut page, count);
        for nth in 0..count {
            let slot = slots.advance();
            let item = T::take::<true>(&mut T::reborrow_page(&mut page), Place { slot, nth }, &[]);
            let entity = Entity(join(run, slot));
            blame::entity(entity, || visit(entity, item))?;
        }
        return Ok(());
    }
    for (nth, slot) in mask.slots().enumerate() {
        let (entity, place) = (Entity(join(run, slot)), Place { slot, nth });
        let mut rows = Rows::new::<T>(&page, slot, bound);
        while rows.next::<T>(&page, entity, plan, shapes) {
            let item = T::take::<false>(&mut T::reborrow_page(&mut page), place, rows.picks());
            blame::entity(entity, || visit(entity, item))?;
        }
    }
    Ok(())
}

/// Visits the matches of one page as slices. Old values lie apart, so with them it goes `singly`.
#[inline]
pub fn visit_slices<T: SliceTerm>(
    mut page: T::Page<'_>,
    Matches { run, mask, .. }: Matches<'_>,
    singly: bool,
    visit: &mut impl FnMut(Entities<'_>, T::Slices<'_>),
) {
    let mut count = None;
    if T::is_packed(&page, &mut count) {
        let count = count.unwrap_or_else(|| mask.count());
        let slices = T::take_slices(&mut page, Place::at(0), count);
        return visit(Entities::new(run, mask.slots(), count), slices);
    }
    let (mut slots, mut nth) = (mask.slots(), 0);
    loop {
        let from_first = slots.clone();
        let Some(slot) = slots.next() else { return };
        let mut count = 1;
        while !singly && slots.clone().next() == Some(slot + count) {
            slots.advance();
            count += 1;
        }
        let slices = T::take_slices(&mut T::reborrow_page(&mut page), Place { slot, nth }, count);
        visit(Entities::new(run, from_first, count), slices);
        nth += count;
    }
}

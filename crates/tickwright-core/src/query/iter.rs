//! Queries as iterators.

use super::join::Join;
use super::rows::{Bound, Rows};
use super::term::{ANY, Data, Place, ReadItem, Reading, Term};
use crate::entity::Entity;
use crate::matching::Plan;
use crate::store::{Mask, Shape, Slots, join};

/// Reads a query's matches, in spawn order.
pub struct Iter<'q, D: Data> {
    columns: <Reading<D> as Term>::Columns<'q>,
    plan: &'q Plan,
    shapes: &'q [Shape],
    bound: Bound,
    join: Join<'q>,
    page: Option<<Reading<D> as Term>::Page<'q>>,
    run: u64,
    slots: std::iter::Enumerate<Slots<Mask>>,
    place: Place,
    rows: Rows,
}

impl<'q, D: Data> Iter<'q, D> {
    pub(super) fn new(
        columns: <Reading<D> as Term>::Columns<'q>,
        plan: &'q Plan,
        shapes: &'q [Shape],
        bound: Bound,
    ) -> Self {
        let (join, slots) = (Join::new(plan, shapes, bound), Mask::EMPTY.into_slots().enumerate());
        let (place, rows) = (Place::at(0), Rows::DONE);
        Self { columns, plan, shapes, bound, join, page: None, run: 0, slots, place, rows }
    }

    fn turn_page(&mut self) -> Option<()> {
        let matches = self.join.next()?;
        self.page = Some(Reading::<D>::open(
            &mut self.columns,
            matches.run,
            matches.want(),
            self.plan.sees_dead,
        ));
        (self.run, self.slots) = (matches.run, matches.mask.into_slots().enumerate());
        Some(())
    }
}

impl<'q, D: Data> Iterator for Iter<'q, D> {
    type Item = (Entity, ReadItem<'q, D>);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let has_pairs = D::Term::RELATIONS > 0;
        loop {
            let Some(page) = &mut self.page else {
                self.turn_page()?;
                continue;
            };
            let entity = Entity(join(self.run, self.place.slot));
            if has_pairs && self.rows.next::<Reading<D>>(page, entity, self.plan, self.shapes) {
                return Some((
                    entity,
                    Reading::<D>::take::<ANY>(page, self.place, self.rows.picks()),
                ));
            }
            let Some((nth, slot)) = self.slots.next() else {
                self.page = None;
                continue;
            };
            self.place = Place { slot, nth };
            if !has_pairs {
                let item = Reading::<D>::take::<ANY>(page, self.place, &[]);
                return Some((Entity(join(self.run, slot)), item));
            }
            self.rows = Rows::new::<Reading<D>>(page, slot, self.bound);
        }
    }
}

/// The entities that a query's slices are of, in the same order.
#[derive(Clone)]
pub struct Entities<'a> {
    run: u64,
    slots: std::slice::Iter<'a, u16>,
}

impl<'a> Entities<'a> {
    #[inline]
    pub(super) fn new(run: u64, slots: &'a [u16]) -> Self {
        Self { run, slots: slots.iter() }
    }
}

impl Iterator for Entities<'_> {
    type Item = Entity;

    #[inline]
    fn next(&mut self) -> Option<Entity> {
        self.slots.next().map(|&slot| Entity(join(self.run, slot.into())))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.slots.size_hint()
    }
}

impl ExactSizeIterator for Entities<'_> {}

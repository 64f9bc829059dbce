//! Finding what matches, a run at a time, from masks alone.

use std::iter::Peekable;

use super::Plan;
use super::rows::Bound;
use super::term::Want;
use crate::store::{ColumnId, Indexed, Mask, Shape, split};

/// The slots of one run that match.
#[derive(Clone, Copy)]
pub struct Matches<'a> {
    pub run: u64,
    pub mask: &'a Mask,
    /// Whether every required column has exactly this mask.
    pub is_own: bool,
}

impl<'a> Matches<'a> {
    #[inline]
    pub fn want(self) -> Want<'a> {
        Want::Run { mask: self.mask, is_own: self.is_own }
    }
}

pub struct Join<'w> {
    plan: &'w Plan,
    shapes: &'w [Shape],
    lead: Lead<'w>,
    narrowed: Mask,
}

/// Where the candidates come from.
enum Lead<'w> {
    /// A column's pages, from this position on.
    Column(ColumnId, usize),
    /// One object's subjects.
    Subjects(Peekable<Indexed<'w>>),
}

impl<'w> Join<'w> {
    pub fn new(plan: &'w Plan, shapes: &'w [Shape], bound: Bound) -> Self {
        let shape = |column: &ColumnId| &shapes[column.index()];
        // The index has only the pairs that exist now.
        let object = plan.relations.iter().zip(bound.0).find_map(|(r, object)| Some((r, object?)));
        let lead = match object.filter(|_| !plan.sees_dead) {
            Some((relation, object)) => {
                Lead::Subjects(shape(relation).indexed(object.0).peekable())
            }
            None => {
                let fewest = plan.required.iter().min_by_key(|column| shape(column).runs().len());
                Lead::Column(*fewest.expect("a plan requires something"), 0)
            }
        };
        Self { plan, shapes, lead, narrowed: Mask::EMPTY }
    }

    #[inline]
    pub fn next(&mut self) -> Option<Matches<'_>> {
        let (plan, shapes) = (self.plan, self.shapes);
        loop {
            let run = match &mut self.lead {
                Lead::Column(lead, position) => {
                    let shape = &shapes[lead.index()];
                    let run = *shape.runs().get(*position)?;
                    let mask = &shape.pages()[*position].present;
                    *position += 1;
                    let agrees = |c: &ColumnId| c == lead || shapes[c.index()].mask(run) == mask;
                    if plan.tests.is_empty()
                        && shape.pages()[*position - 1].is_occupied()
                        && plan.required.iter().all(agrees)
                    {
                        return Some(Matches { run, mask, is_own: true });
                    }
                    self.narrowed = *mask;
                    run
                }
                Lead::Subjects(subjects) => {
                    let (run, _) = split(*subjects.peek()?);
                    self.narrowed = Mask::EMPTY;
                    while let Some(subject) = subjects.next_if(|subject| split(*subject).0 == run) {
                        self.narrowed.set(split(subject).1);
                    }
                    run
                }
            };
            if self.narrow(run) {
                return Some(Matches { run, mask: &self.narrowed, is_own: false });
            }
        }
    }

    /// Says whether any candidate is left.
    fn narrow(&mut self, run: u64) -> bool {
        let of = |column: ColumnId| self.shapes[column.index()].mask(run);
        let mask =
            self.plan.required.iter().fold(self.narrowed, |mask, column| mask & *of(*column));
        self.narrowed = self.plan.tests.iter().fold(mask, |mask, test| mask & test.mask(&of));
        !self.narrowed.is_empty()
    }
}

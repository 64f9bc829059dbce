//! Finding what matches, a run at a time, from masks alone.

use std::iter::Peekable;

use super::rows::Bound;
use super::term::Want;
use crate::matching::{Plan, Simulated};
use crate::store::{ColumnId, Indexed, Mask, RUN, Shape, ShapePage, split};

/// The slots of one run that match.
#[derive(Clone, Copy)]
pub struct Matches<'a> {
    pub run: u64,
    pub mask: &'a Mask,
    /// Whether every required column has exactly this mask.
    pub is_exact: bool,
    /// The mask's slots, if some page has them listed already.
    pub listed: Option<&'a [u16]>,
}

impl<'a> Matches<'a> {
    /// The slots in order. They are listed in `buffer` if no page has them so.
    #[inline(always)]
    pub fn slots<'b>(self, buffer: &'b mut Option<[u16; RUN]>) -> &'b [u16]
    where
        'a: 'b,
    {
        self.listed.unwrap_or_else(|| self.mask.list(buffer.insert([0; RUN])))
    }

    #[inline]
    pub fn want(self) -> Want<'a> {
        Want::Run { mask: self.mask, is_exact: self.is_exact }
    }
}

pub struct Join<'w> {
    plan: &'w Plan,
    shapes: &'w [Shape],
    lead: Lead<'w>,
    /// If only these entities can match.
    simulated: Option<&'w Simulated>,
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
                let fewest = plan.required.iter().min_by_key(|column| shape(column).len());
                Lead::Column(*fewest.expect("a plan requires something"), 0)
            }
        };
        Self { plan, shapes, lead, simulated: None, narrowed: Mask::EMPTY }
    }

    /// Leaves out the entities that are not in the set, if there is one.
    #[inline]
    pub fn within(mut self, simulated: Option<&'w Simulated>) -> Self {
        self.simulated = simulated;
        self
    }

    /// No more pages than this can have a match.
    pub fn most_pages(&self) -> usize {
        let pages =
            self.plan.required.iter().map(|column| self.shapes[column.index()].runs().len());
        pages.min().unwrap_or(0)
    }

    #[inline(always)]
    pub fn next(&mut self) -> Option<Matches<'_>> {
        if let Lead::Column(lead, position) = &mut self.lead
            && self.simulated.is_none()
        {
            let shape = &self.shapes[lead.index()];
            let (&run, page) = shape.runs().get(*position).zip(shape.pages().get(*position))?;
            let mut is_exact = self.plan.tests.is_empty() && page.count() > 0;
            for column in self.plan.required.iter().filter(|column| *column != lead) {
                let other = self.shapes[column.index()].page(run);
                is_exact = is_exact && other.is_some_and(|(_, other)| other.is_like(page));
            }
            if is_exact {
                *position += 1;
                let listed = page.is_compact().then(|| page.slots());
                return Some(Matches { run, mask: &page.present, is_exact, listed });
            }
        }
        self.next_narrowed()
    }

    fn next_narrowed(&mut self) -> Option<Matches<'_>> {
        loop {
            let mut lead_page = None;
            let run = match &mut self.lead {
                Lead::Column(lead, position) => {
                    let shape = &self.shapes[lead.index()];
                    if let Some(simulated) = self.simulated {
                        // The pages in which nothing is simulated are passed over in one step.
                        let next_run = simulated.next_run(*shape.runs().get(*position)?);
                        *position = shape.runs().partition_point(|run| *run < next_run);
                    }
                    self.narrowed = lead_page.insert(shape.pages().get(*position)?).present;
                    *position += 1;
                    shape.runs()[*position - 1]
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
                let mask = &self.narrowed;
                let listed = lead_page.filter(|page| page.is_compact() && page.present == *mask);
                return Some(Matches {
                    run,
                    mask,
                    is_exact: false,
                    listed: listed.map(ShapePage::slots),
                });
            }
        }
    }

    /// Says whether any candidate is left.
    fn narrow(&mut self, run: u64) -> bool {
        if let Some(simulated) = self.simulated {
            self.narrowed = self.narrowed & simulated.mask(run);
        }
        let of = |column: ColumnId| self.shapes[column.index()].mask(run);
        let mask =
            self.plan.required.iter().fold(self.narrowed, |mask, column| mask & *of(*column));
        self.narrowed = self.plan.tests.iter().fold(mask, |mask, test| mask & test.mask(&of));
        !self.narrowed.is_empty()
    }
}

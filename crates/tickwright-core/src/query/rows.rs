//! The matches of one subject: one for each combination of its pairs.

use super::planner::MAX_RELATIONS;
use super::term::Term;
use crate::entity::Entity;
use crate::matching::{MarkColumn, Plan};
use crate::store::{Shape, split};

/// The object that each `Pair` of the data must have, if any.
#[derive(Clone, Copy)]
pub struct Bound(pub [Option<Entity>; MAX_RELATIONS]);

impl Bound {
    pub const OPEN: Self = Self([None; MAX_RELATIONS]);

    pub fn to<T: Term, const N: usize>(objects: [impl Into<Option<Entity>>; N]) -> Self {
        const { assert!(N == T::RELATIONS, "give one object for each `Pair` in the query's data") };
        let mut bound = Self::OPEN;
        bound.0[..N].copy_from_slice(&objects.map(Into::into));
        bound
    }
}

/// An odometer over a subject's pairs. With no `Pair` in the data it has one reading, and
/// compiles to nothing.
#[derive(Clone, Copy)]
pub struct Rows {
    starts: [usize; MAX_RELATIONS],
    ends: [usize; MAX_RELATIONS],
    picks: [usize; MAX_RELATIONS],
    stage: Stage,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Fresh,
    Turning,
    Done,
}

impl Rows {
    pub const DONE: Self = {
        let zeros = [0; MAX_RELATIONS];
        Self { starts: zeros, ends: zeros, picks: zeros, stage: Stage::Done }
    };

    #[inline]
    pub fn new<T: Term>(page: &T::Page<'_>, slot: usize, bound: Bound) -> Self {
        let mut rows = Self { stage: Stage::Fresh, ..Self::DONE };
        for relation in 0..T::RELATIONS {
            let count = T::pair_count(page, slot, relation);
            let (start, end) = match bound.0[relation] {
                // An optional relation with no pair still has its one row.
                None => (0, count.max(1)),
                wanted => match search(count, |pick| T::object(page, slot, relation, pick), wanted)
                {
                    Some(pick) => (pick, pick + 1),
                    None => return Self::DONE,
                },
            };
            (rows.starts[relation], rows.picks[relation], rows.ends[relation]) =
                (start, start, end);
        }
        rows
    }

    /// Which of its pairs each relation gives in this row.
    #[inline]
    pub fn picks(&self) -> &[usize] {
        &self.picks
    }

    /// Moves to the next row that the plan's monitors report, and says whether there is one.
    #[inline]
    pub fn next<T: Term>(
        &mut self,
        page: &T::Page<'_>,
        subject: Entity,
        plan: &Plan,
        shapes: &[Shape],
    ) -> bool {
        while self.turn(T::RELATIONS) {
            let is_marked = |&MarkColumn { marked, relation }: &MarkColumn| {
                let marked = &shapes[marked.index()];
                let Some(relation) = relation else { return marked.contains(subject.0) };
                let object = T::object(page, split(subject.0).1, relation, self.picks[relation]);
                object.is_some_and(|object| marked.is_indexed(object.0, subject.0))
            };
            if T::RELATIONS == 0 || plan.marks.iter().all(|marks| marks.iter().any(is_marked)) {
                return true;
            }
        }
        false
    }

    #[inline]
    fn turn(&mut self, relations: usize) -> bool {
        if self.stage == Stage::Turning {
            self.stage = Stage::Done;
            for relation in (0..relations).rev() {
                self.picks[relation] += 1;
                if self.picks[relation] < self.ends[relation] {
                    self.stage = Stage::Turning;
                    break;
                }
                self.picks[relation] = self.starts[relation];
            }
        } else if self.stage == Stage::Fresh {
            self.stage = Stage::Turning;
        }
        self.stage == Stage::Turning
    }
}

/// A binary search among `count` objects in order.
fn search(
    count: usize,
    object: impl Fn(usize) -> Option<Entity>,
    wanted: Option<Entity>,
) -> Option<usize> {
    let (mut low, mut high) = (0, count);
    while low < high {
        let middle = low.midpoint(high);
        if object(middle) < wanted { low = middle + 1 } else { high = middle }
    }
    (object(low) == wanted).then_some(low)
}

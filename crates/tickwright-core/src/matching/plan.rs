//! A query with its types resolved to columns. `query/planner.rs` makes one.

use super::scope::Scope;
use super::test::Test;
use crate::entity::Entity;
use crate::store::{ColumnId, DraftId, Mask, Shape, Store};

/// How to run a query.
pub struct Plan {
    /// One for each column of the data, in order.
    pub(crate) terms: Vec<TermPlan>,
    /// The columns that an entity must have. The one with fewest entities leads the join.
    pub(crate) required: Vec<ColumnId>,
    /// The rest of the conditions.
    pub(crate) tests: Vec<Test>,
    /// All conditions but those that having the data implies, for looking up one entity.
    pub(crate) filter: Vec<Test>,
    /// The column of each `Pair` in the data.
    pub(crate) relations: Vec<ColumnId>,
    /// For each monitor over relations: the columns that mark the pairs it reports.
    /// A row needs a mark from every monitor.
    pub(crate) marks: Vec<Vec<MarkColumn>>,
    /// Whether there is an `Out` monitor, so that despawned entities can match.
    pub(crate) sees_dead: bool,
    pub(crate) scope: Scope,
}

pub struct TermPlan {
    pub column: ColumnId,
    /// Where old values are, which come before the column's own.
    pub fallback: Option<ColumnId>,
    /// What it writes in place of the column, if an earlier query of its system writes that.
    pub draft: Option<DraftId>,
    pub(crate) writes: bool,
    pub(crate) optional: bool,
}

impl TermPlan {
    pub fn writes_to(&self, column: ColumnId) -> bool {
        self.writes && self.column == column
    }

    /// Passes what the term has a value for.
    pub fn test(&self) -> Test {
        self.fallback.map_or(Test::Has(self.column), |old| Test::Either(self.column, old))
    }
}

/// A column in which a monitor marks the pairs that it reports.
#[derive(Clone, Copy)]
pub struct MarkColumn {
    pub marked: ColumnId,
    /// The relation's place among [`Plan::relations`], if the query's data has it.
    pub relation: Option<usize>,
}

impl Plan {
    pub(crate) fn writes(&self, column: ColumnId) -> bool {
        self.terms.iter().any(|term| term.writes_to(column))
    }

    pub(crate) fn writes_anything(&self) -> bool {
        self.terms.iter().any(|term| term.writes)
    }

    pub(crate) fn has_drafts(&self) -> bool {
        self.terms.iter().any(|term| term.draft.is_some())
    }

    /// Takes what the query wrote to drafts into the columns, once its system has returned.
    pub(crate) fn merge_drafts(&self, store: &mut Store) {
        for draft in self.terms.iter().filter_map(|term| term.draft) {
            store.merge_draft(draft, &|shapes, run| self.matches(shapes, run));
        }
    }

    /// The slots of a run that match.
    fn matches(&self, shapes: &[Shape], run: u64) -> Mask {
        let of = |column: ColumnId| shapes[column.index()].mask(run);
        let having = self.required.iter().fold(!Mask::EMPTY, |mask, column| mask & *of(*column));
        self.tests.iter().fold(having, |mask, test| mask & test.mask(&of))
    }

    pub(crate) fn is_filtered(&self) -> bool {
        !self.filter.is_empty()
    }

    /// Whether an entity that has the data passes the filter.
    pub(crate) fn passes(&self, shapes: &[Shape], entity: Entity) -> bool {
        self.filter
            .iter()
            .all(|test| test.holds(&|column| shapes[column.index()].contains(entity.0)))
    }
}

//! A filter with its types resolved to columns.

use crate::registry::Edge;
use crate::store::{ColumnId, Mask};

/// A filter with its types resolved to columns.
#[derive(Clone, PartialEq)]
pub enum Test {
    /// Has a value in this column.
    Has(ColumnId),
    /// Has a value in one of these two.
    Either(ColumnId, ColumnId),
    /// Passes all of these.
    All(Vec<Test>),
    /// Fails this.
    Not(Box<Test>),
    /// A monitor over this, or over the whole query. A plan replaces it by its result's column.
    Monitor(Edge, Option<Box<Test>>),
}

/// The test that all of these pass.
pub fn all(tests: impl IntoIterator<Item = Test>) -> Test {
    Test::All(tests.into_iter().flat_map(Test::conjuncts).collect())
}

impl Test {
    pub(crate) fn conjuncts(self) -> Vec<Test> {
        match self {
            Self::All(tests) => tests,
            only => vec![only],
        }
    }

    /// The slots of a run that pass, given each column's mask of it.
    pub(crate) fn mask<'a>(&self, of: &impl Fn(ColumnId) -> &'a Mask) -> Mask {
        match self {
            Self::Has(column) => *of(*column),
            Self::Either(a, b) => *of(*a) | *of(*b),
            Self::All(tests) => tests.iter().fold(!Mask::EMPTY, |all, test| all & test.mask(of)),
            Self::Not(test) => !test.mask(of),
            Self::Monitor(..) => unreachable!("plans resolve monitors"),
        }
    }

    /// Whether one entity passes, given which columns it has.
    pub(crate) fn holds(&self, has: &impl Fn(ColumnId) -> bool) -> bool {
        match self {
            Self::Has(column) => has(*column),
            Self::Either(a, b) => has(*a) || has(*b),
            Self::All(tests) => tests.iter().all(|test| test.holds(has)),
            Self::Not(test) => !test.holds(has),
            Self::Monitor(..) => unreachable!("plans resolve monitors"),
        }
    }

    pub(crate) fn has_monitor(&self) -> bool {
        match self {
            Self::Has(_) | Self::Either(..) => false,
            Self::All(tests) => tests.iter().any(Self::has_monitor),
            Self::Not(test) => test.has_monitor(),
            Self::Monitor(..) => true,
        }
    }

    /// The column, if this does no more than require one.
    pub(crate) fn required(&self) -> Option<ColumnId> {
        match *self {
            Self::Has(column) => Some(column),
            _ => None,
        }
    }
}

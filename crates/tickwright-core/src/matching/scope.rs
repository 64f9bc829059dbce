//! Proving from their types alone that two queries never match the same entity.

use super::test::Test;
use crate::registry::{ColumnSpec, Edge, Role};
use crate::store::ColumnId;

/// What is known of every living entity that a query matches.
pub struct Scope {
    class: Option<ColumnId>,
    /// Tests that it passes, none of which has a monitor.
    facts: Vec<Test>,
}

impl Scope {
    /// `conditions` are all that the query requires, of its data and by its filter.
    pub fn new(conditions: &[Test], columns: &[ColumnSpec]) -> Self {
        let class = conditions.iter().find_map(|test| class_required_by(test, columns));
        // Such a query reports what has stopped passing its conditions.
        let reports_leavers = conditions.contains(&Test::Monitor(Edge::Out, None));
        let is_fact = |test: &&Test| !reports_leavers && !test.has_monitor();
        Self { class, facts: conditions.iter().filter(is_fact).cloned().collect() }
    }

    /// Whether no entity can be in both.
    pub fn is_apart_from(&self, other: &Self) -> bool {
        let classes_differ =
            self.class.is_some() && other.class.is_some() && self.class != other.class;
        classes_differ || self.forbids(other) || other.forbids(self)
    }

    /// Whether this has a `Not` of something that the other requires.
    fn forbids(&self, other: &Self) -> bool {
        self.facts.iter().any(|fact| match fact {
            Test::Not(forbidden) => other.requires(forbidden),
            _ => false,
        })
    }

    fn requires(&self, test: &Test) -> bool {
        match test {
            Test::All(tests) => tests.iter().all(|test| self.requires(test)),
            Test::Has(column) if self.class == Some(*column) => true,
            _ => self.facts.contains(test),
        }
    }
}

/// An entity keeps its class for life, so a monitor over a class reports only its members.
fn class_required_by(test: &Test, columns: &[ColumnSpec]) -> Option<ColumnId> {
    match test {
        Test::Has(column) if columns[column.index()].role == Role::Class => Some(*column),
        Test::All(tests) => tests.iter().find_map(|test| class_required_by(test, columns)),
        Test::Monitor(_, Some(over)) => class_required_by(over, columns),
        _ => None,
    }
}

//! Making a [`Plan`] from a query's types: finding their columns, adding monitors, and claiming
//! access.

use std::sync::Arc;

use super::filter::Filter;
use super::mentions::Mentions;
use super::term::{Data, Term};
use crate::error::error;
use crate::matching::{MarkColumn, Plan, Scope, TermPlan, Test, all};
use crate::registry::{ENTITIES, Edge, Kind, Role};
use crate::store::{Claims, ColumnId, DraftId};

/// The most `Pair`s in one query's data. One more does not compile:
///
/// ```compile_fail,E0080
/// # use tickwright_core::*;
/// type Up = Pair<&'static ChildOf>;
/// _ = Rules::new().query::<(Up, Up, Up, Up, Up), ()>();
/// ```
pub(super) const MAX_RELATIONS: usize = 4;

/// Collects the columns of a query's data.
pub struct Declaration<'a, 'b> {
    types: &'a mut Mentions<'b>,
    terms: Vec<TermPlan>,
    pub optional: bool,
}

impl Declaration<'_, '_> {
    pub fn term<K: Kind>(&mut self, writes: bool) {
        let column = self.types.column::<K>();
        let optional = self.optional;
        self.terms.push(TermPlan { column, fallback: None, draft: None, writes, optional });
    }
}

impl Plan {
    /// `earlier` are the other queries of its system so far.
    pub(crate) fn new<D: Data, F: Filter>(
        types: &mut Mentions<'_>,
        claims: &mut Claims,
        earlier: &[Arc<Self>],
    ) -> Self {
        const { assert!(D::Term::RELATIONS <= MAX_RELATIONS, "a query has at most four pairs") };
        let mut data = Declaration { types, terms: Vec::new(), optional: false };
        D::Term::declare(&mut data);
        let terms = data.terms;
        let mut plan = Self::resolve(terms, F::test(types), types);
        plan.choose_drafts(earlier);
        plan.claim(types, claims);
        plan
    }

    fn resolve(terms: Vec<TermPlan>, filter: Test, types: &mut Mentions<'_>) -> Self {
        let is_relation = |column: &ColumnId| types.spec(*column).role == Role::Relation;
        let relations = terms.iter().map(|term| term.column).filter(is_relation).collect();
        let data: Vec<_> =
            terms.iter().filter(|t| !t.optional).map(|t| Test::Has(t.column)).collect();
        let conditions = filter.conjuncts();
        let scope = Scope::new(&[&data[..], &conditions].concat(), types.columns());
        let (monitors, mut plain): (Vec<_>, Vec<_>) =
            conditions.into_iter().partition(Test::has_monitor);
        let whole =
            Wholes { data: all(data.clone()), query: all(data.iter().chain(&plain).cloned()) };
        let sees_dead = monitors.iter().any(|test| matches!(test, Test::Monitor(Edge::Out, _)));
        if monitors.contains(&Test::Monitor(Edge::Out, None)) {
            // They say what stopped matching. That they fail now is the point.
            plain.clear();
        }

        let mut plan = Self {
            terms,
            required: Vec::new(),
            tests: Vec::new(),
            filter: Vec::new(),
            relations,
            marks: Vec::new(),
            sees_dead,
            scope,
        };
        // A join has to be led by some column. If the query requires none, the living entities
        // lead.
        let needs_life =
            !sees_dead && data.is_empty() && plain.iter().all(|t| t.required().is_none());
        if needs_life {
            plain.push(Test::Has(ENTITIES));
        }
        if sees_dead {
            for term in &mut plan.terms {
                term.fallback = Some(types.last(term.column));
            }
            // What is spawned on behalf of a despawned entity takes its origin from that one's.
            types.last(ENTITIES);
        }
        for test in monitors.into_iter().chain(plain) {
            let test = plan.rewrite(test, true, &whole, types);
            plan.filter.push(test);
        }
        let data = plan.terms.iter().filter(|term| !term.optional).map(TermPlan::test);
        for test in data.chain(plan.filter.clone()) {
            match test.required() {
                Some(column) if plan.required.contains(&column) => {}
                Some(column) => plan.required.push(column),
                None => plan.tests.push(test),
            }
        }
        plan
    }

    /// Replaces monitors by their results, and lets tests see the dead if the query does.
    /// A monitor at the `top` narrows which pairs are visited, as well as which subjects.
    fn rewrite(&mut self, test: Test, top: bool, whole: &Wholes, types: &mut Mentions<'_>) -> Test {
        match test {
            Test::Has(column) if self.sees_dead => Test::Either(column, types.last(column)),
            Test::Has(_) | Test::Either(..) => test,
            Test::All(tests) => {
                all(tests.into_iter().map(|t| self.rewrite(t, false, whole, types)))
            }
            Test::Not(test) => Test::Not(Box::new(self.rewrite(*test, false, whole, types))),
            Test::Monitor(edge, over) => {
                let whole = if edge == Edge::Changed { &whole.data } else { &whole.query };
                let over = over.map_or_else(|| whole.clone(), |over| *over);
                let Some(monitor) = types.monitor(edge, over) else { return Test::Has(ENTITIES) };
                if top && !monitor.pairs.is_empty() {
                    let place = |relation| self.relations.iter().position(|r| *r == relation);
                    self.marks.push(
                        monitor
                            .pairs
                            .iter()
                            .map(|pairs| MarkColumn {
                                marked: pairs.marked,
                                relation: place(pairs.relation),
                            })
                            .collect(),
                    );
                    for pairs in monitor.pairs.iter().filter(|pairs| pairs.former.is_some()) {
                        self.read_former_pairs(pairs.relation, pairs.former, types);
                    }
                }
                Test::Has(monitor.result)
            }
        }
    }

    fn read_former_pairs(
        &mut self,
        relation: ColumnId,
        former: Option<ColumnId>,
        types: &mut Mentions<'_>,
    ) {
        for term in self.terms.iter_mut().filter(|term| term.column == relation) {
            term.fallback = former;
            if term.writes {
                let name = &types.spec(relation).name;
                types
                    .fault(error!(Rules, "the `{name}` pairs that `Out` reports can only be read"));
            }
        }
    }

    /// Gives a term a draft if earlier queries write its column too, but never for the same entity.
    /// If they might, it is left to claim the column itself, and be refused.
    fn choose_drafts(&mut self, earlier: &[Arc<Self>]) {
        for at in 0..self.terms.len() {
            let TermPlan { column, writes, .. } = self.terms[at];
            let rivals: Vec<_> = earlier.iter().filter(|plan| plan.writes(column)).collect();
            let is_apart = rivals.iter().all(|rival| rival.scope.is_apart_from(&self.scope));
            let is_repeated = self.terms[..at].iter().any(|term| term.writes_to(column));
            if writes && !rivals.is_empty() && is_apart && !is_repeated {
                self.terms[at].draft = Some(DraftId { column, earlier_writers: rivals.len() });
            }
        }
    }

    fn claim(&self, types: &mut Mentions<'_>, claims: &mut Claims) {
        for term in &self.terms {
            if let Some(fallback) = term.fallback {
                claims.read(fallback);
            }
            if let Some(draft) = term.draft {
                claims.write_draft(draft);
            } else if term.writes {
                types.claim_write(claims, term.column);
            } else {
                claims.read(term.column);
            }
        }
    }
}

/// What a monitor with no parameter is over.
struct Wholes {
    data: Test,
    query: Test,
}

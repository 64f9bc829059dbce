//! A query as a system's parameter.

use std::borrow::Cow;
use std::sync::Arc;

use super::Query;
use super::filter::Filter;
use super::mentions::Mentions;
use super::term::Data;
use crate::entity::Entity;
use crate::error::Result;
use crate::matching::Plan;
use crate::world::{Declared, Loans, Param};

impl<D: Data + 'static, F: Filter> Param for Query<'_, D, F> {
    type State = Arc<Plan>;
    type Item<'w> = Query<'w, D, F>;

    fn declare(Declared { book, needs, queries, .. }: &mut Declared<'_>) -> Arc<Plan> {
        let types = &mut Mentions::registering(book);
        let plan = Arc::new(Plan::new::<D, F>(types, &mut needs.claims, queries));
        queries.push(plan.clone());
        if plan.has_drafts() {
            needs.drafting.push(plan.clone());
        }
        plan
    }
    #[inline]
    fn fetch<'w>(plan: &'w Arc<Plan>, loans: &mut Loans<'w>) -> Result<Query<'w, D, F>> {
        Ok(Query::new(Cow::Borrowed(plan), &mut loans.lent, loans.workers).within(loans.simulated))
    }
    #[inline]
    fn lend<'a>(query: &'a mut Query<'_, D, F>, _: Entity) -> Query<'a, D, F> {
        query.reborrow()
    }
}

//! Queries that are made on the spot, and not as a system's parameter.

use std::any::TypeId;
use std::borrow::Cow;
use std::sync::{Arc, PoisonError};

use super::Query;
use super::filter::Filter;
use super::mentions::Mentions;
use super::term::{Data, ReadTerm};
use crate::error::Result;
use crate::matching::Plan;
use crate::store::Claims;
use crate::world::World;

/// Queries.
impl World {
    /// A query that only reads.
    pub fn query<D: Data + 'static, F: Filter>(&self) -> Result<Query<'_, D, F>>
    where
        D::Term: ReadTerm,
    {
        let (plan, claims) = self.plan::<D, F>()?;
        Ok(Query::new(Cow::Owned(plan), &mut self.store.lend_shared(&claims), &self.workers))
    }

    /// A query that may write.
    pub fn query_mut<D: Data + 'static, F: Filter>(&mut self) -> Result<Query<'_, D, F>> {
        let (plan, claims) = self.plan::<D, F>()?;
        let query = Query::new(Cow::Owned(plan), &mut self.store.lend(&claims), &self.workers);
        Ok(query.within(self.simulated.as_ref()))
    }

    fn plan<D: Data + 'static, F: Filter>(&self) -> Result<(Arc<Plan>, Arc<Claims>)> {
        let mut plans = self.plans.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = plans.get(&TypeId::of::<(D, F)>()) {
            return Ok(known.clone());
        }
        let mut types = Mentions::looking_up(&self.book);
        let mut claims = Claims::default();
        let plan = Plan::new::<D, F>(&mut types, &mut claims, &[]);
        types.finish()?;
        Ok(plans.entry(TypeId::of::<(D, F)>()).or_insert((plan.into(), claims.into())).clone())
    }
}

//! Which entities match a query, worked out from the columns' masks with no types.
//!
//! A [`Test`] is a filter over columns, a [`Plan`] is all of one query's tests, and a [`Monitor`]
//! answers `In`, `Out` or `Changed` as each tick is sealed. `query/` makes these from a query's
//! types. They are below the world because the rules list the monitors, and a world keeps its
//! plans.

mod monitor;
mod plan;
mod scope;
mod simulated;
mod test;

pub use monitor::EarlierReports;
pub(crate) use monitor::{Monitor, Monitors};
pub(crate) use plan::{MarkColumn, Plan, TermPlan};
pub(crate) use scope::Scope;
pub(crate) use simulated::Simulated;
pub use test::{Test, all};

//! Spreading the searches for paths over ticks.
//!
//! A search's effort follows from the state alone, and so does the order in which agents are served. So
//! each gets its path in the same tick on every machine, and again after a rewind.

use tickwright_core::State;

use super::agent::{Route, Status};
use super::ground::{Ground, Way};
use super::walker::{Task, Walker};
use crate::Waypoint;

/// What a search counts for besides the nodes that it expands.
const OVERHEAD: u32 = 16;

/// What one tick's searches leave for the next.
#[derive(State, Clone, Copy, Default, PartialEq)]
#[state(name = "tickwright::SearchBacklog")]
pub struct Backlog {
    /// A search is never cut short. What it takes beyond the budget comes out of the next ticks'.
    debt: u32,
    /// Agents are served in turn, from this number up and then round again, so that none waits for ever.
    next_in_line: u64,
}

/// Finds paths for the walkers that need one, until the budget is spent.
pub fn search<G: Ground>(
    ground: &G,
    walkers: &mut [&mut Walker<'_, G>],
    before: Backlog,
    budget: u32,
) -> Backlog {
    let mut spent = before.debt;
    let first = walkers.partition_point(|walker| walker.entity.number() < before.next_in_line);
    let (last_served, first_served) = walkers.split_at_mut(first);
    for walker in first_served.iter_mut().chain(last_served) {
        let Some([start, end]) = walker.ends_for(Task::Search) else { continue };
        if spent >= budget {
            return Backlog { debt: spent - budget, next_in_line: walker.entity.number() };
        }
        spent = spent.saturating_add(OVERHEAD);
        let place = G::place(&end);
        let way = if ground.is_shortcut(&start, place) {
            Ok(Way { waypoints: vec![Waypoint { place, is_jump: false }], effort: 0 })
        } else {
            ground.search(&start, &end)
        };
        match way {
            Ok(Way { mut waypoints, effort }) => {
                spent = spent.saturating_add(effort);
                waypoints.reverse();
                walker.set_route(Route { waypoints, jump: None });
                walker.task = Task::Travel;
            }
            Err(why) => {
                // A search that fails has been everywhere, and does not say how far that was.
                spent = spent.saturating_add(budget);
                walker.stand(Status::Blocked(why));
            }
        }
    }
    Backlog { debt: spent.saturating_sub(budget), next_in_line: 0 }
}

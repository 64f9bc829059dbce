//! The queue behind [`Deferred`](super::Deferred): changes to the world that wait for their system
//! to end.

use std::any::{Any, TypeId};
use std::collections::VecDeque;

use super::World;
use super::origins::Cause;
use super::site::Site;
use crate::error::Result;
use crate::type_map::TypeMap;

/// A change. It is given the number of its queue's first spawn, for resolving tokens.
trait Change: FnOnce(&mut World, u64) -> Result + Send + Sync + 'static {}

impl<F: FnOnce(&mut World, u64) -> Result + Send + Sync + 'static> Change for F {}

/// The waiting changes of one type. Keeping them by type spares a box for each.
trait Lane: Any + Send + Sync {
    fn apply_next(&mut self, world: &mut World, first: u64) -> Result;
    fn skip_next(&mut self);
    fn clear(&mut self);
}

impl<F: Change> Lane for VecDeque<F> {
    fn apply_next(&mut self, world: &mut World, first: u64) -> Result {
        match self.pop_front() {
            Some(change) => change(world, first),
            None => Ok(()),
        }
    }
    fn skip_next(&mut self) {
        self.pop_front();
    }
    fn clear(&mut self) {
        VecDeque::clear(self);
    }
}

/// What sort of change one is.
#[derive(Clone, Copy, PartialEq)]
pub enum Effect {
    /// A spawn or an event.
    Creation,
    Other,
}

enum Entry {
    Change {
        lane: usize,
        cause: Cause,
        effect: Effect,
    },
    /// The queue of one page of a parallel query, and the number of its first spawn.
    Branch {
        first: u64,
    },
}

#[derive(Default)]
pub struct ChangeQueue {
    /// The order of the changes, whatever their types.
    entries: Vec<Entry>,
    lanes: Vec<Box<dyn Lane>>,
    /// The place of each type's lane, and that of the one that was used last.
    places: TypeMap<usize>,
    latest: Option<(TypeId, usize)>,
    /// One for each [`Entry::Branch`], in order.
    branches: VecDeque<ChangeQueue>,
    /// Empty branches, kept for their memory.
    spare: Vec<ChangeQueue>,
}

impl ChangeQueue {
    // Out of line, it keeps the closure of a query that sometimes defers a change small enough to inline.
    #[inline(never)]
    pub fn push<F>(&mut self, cause: Cause, effect: Effect, change: F)
    where
        F: FnOnce(&mut World, u64) -> Result + Send + Sync + 'static,
    {
        let lane = self.lane::<F>();
        let waiting = (&mut *self.lanes[lane] as &mut dyn Any).downcast_mut::<VecDeque<F>>();
        waiting.expect("a lane is found by its type").push_back(change);
        self.entries.push(Entry::Change { lane, cause, effect });
    }

    #[inline]
    fn lane<F: Change>(&mut self) -> usize {
        match self.latest {
            Some((latest, lane)) if latest == TypeId::of::<F>() => lane,
            _ => self.change_lane(TypeId::of::<F>(), || Box::new(VecDeque::<F>::new())),
        }
    }

    fn change_lane(&mut self, change: TypeId, new: fn() -> Box<dyn Lane>) -> usize {
        let lane = *self.places.entry(change).or_insert_with(|| {
            self.lanes.push(new());
            self.lanes.len() - 1
        });
        self.latest = Some((change, lane));
        lane
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// After an error the queue has to be cleared.
    pub fn apply(&mut self, world: &mut World, site: &Site<'_>, first: u64) -> Result {
        for entry in self.entries.drain(..) {
            match entry {
                // An entity that a prediction leaves as it is would create the same again in every tick.
                Entry::Change { lane, cause, effect } if is_still(world, cause) => match effect {
                    Effect::Creation => self.lanes[lane].skip_next(),
                    Effect::Other => {
                        world.set_cause(cause);
                        // It may name a spawn that was left out. The real tick reports any other fault.
                        _ = self.lanes[lane].apply_next(world, first);
                    }
                },
                Entry::Change { lane, cause, .. } => {
                    world.set_cause(cause);
                    let outcome = self.lanes[lane].apply_next(world, first);
                    site.judge(outcome.map_err(|error| error.on(cause.entity())))?;
                }
                Entry::Branch { first } => {
                    let mut branch = self.branches.pop_front().expect("an entry for each branch");
                    branch.apply(world, site, first)?;
                    self.spare.push(branch);
                }
            }
        }
        Ok(())
    }

    pub fn clear(&mut self) {
        self.entries.clear();
        self.branches.clear();
        for lane in &mut self.lanes {
            lane.clear();
        }
    }

    /// An empty queue, for one page of a parallel query.
    pub fn new_branch(&mut self) -> Self {
        self.spare.pop().unwrap_or_default()
    }

    /// Takes such a queue back. `first` is the number that its first spawn is to have.
    pub fn append_branch(&mut self, branch: Self, first: u64) {
        if branch.is_empty() {
            self.spare.push(branch);
            return;
        }
        self.entries.push(Entry::Branch { first });
        self.branches.push_back(branch);
    }
}

/// Whether the cause is an entity that this tick does not simulate.
#[inline]
fn is_still(world: &World, cause: Cause) -> bool {
    cause.entity().is_some_and(|entity| !world.is_simulated(entity))
}

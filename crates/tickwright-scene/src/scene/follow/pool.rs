//! The node sets of one class that wait for an entity.

use std::collections::VecDeque;

use crate::NodeId;

const DEFAULT_SIZE: usize = 8;

pub struct Pool {
    pub size: usize,
    /// The oldest first.
    pub roots: VecDeque<NodeId>,
}

impl Default for Pool {
    fn default() -> Self {
        Self { size: DEFAULT_SIZE, roots: VecDeque::new() }
    }
}

impl Pool {
    /// Takes the latest set that will do.
    pub fn take(&mut self, fits: impl Fn(NodeId) -> bool) -> Option<NodeId> {
        let place = self.roots.iter().rposition(|root| fits(*root))?;
        self.roots.remove(place)
    }

    /// Takes a set that there is no room for. The oldest goes, so that a pool comes to hold the
    /// forms that its class now has.
    pub fn take_surplus(&mut self) -> Option<NodeId> {
        if self.roots.len() > self.size { self.roots.pop_front() } else { None }
    }
}

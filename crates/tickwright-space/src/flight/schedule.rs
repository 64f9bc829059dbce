//! How far ahead each entity on rails is known to meet nothing. This is not state: a look at a tick finds
//! the same whenever it is made, and writes nothing.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use tickwright_core::{Cursor, Entity, World};

use super::course::Rails;

/// How many starts are remembered for a rewind to take back. One that goes further starts everything anew.
const REMEMBERED: usize = 4096;

pub struct Schedule {
    cursor: Cursor,
    /// That of the surroundings in which the times were worked out.
    revision: u64,
    /// The next tick of each that has to be looked at.
    wakes: BTreeMap<Entity, u64>,
    /// The same, by time, without those that never wake.
    queue: BTreeSet<(u64, Entity)>,
    /// The ticks from which the latest entities have been looked at. Nothing is known of their earlier ones.
    starts: VecDeque<(u64, Entity)>,
    /// The same for all the others.
    start: u64,
}

impl Default for Schedule {
    fn default() -> Self {
        let (wakes, queue, starts) = Default::default();
        Self {
            cursor: Cursor::new().follow::<Rails>(),
            revision: 0,
            wakes,
            queue,
            starts,
            start: 0,
        }
    }
}

impl Schedule {
    /// Starts anew on whatever has changed, or has been rewound to before its start.
    pub fn catch_up(&mut self, world: &World, revision: u64) {
        let now = world.tick().number();
        let changes = self.cursor.read_if_changed(world);
        let mut stale: Vec<_> =
            changes.into_iter().flat_map(|own| own.changed::<Rails>()).collect();
        while let Some((_, entity)) = self.starts.pop_back_if(|(tick, _)| *tick > now) {
            stale.push(entity);
        }
        for entity in stale {
            self.set(entity, world.get::<Rails>(entity).map(|_| now));
            if self.starts.len() == REMEMBERED {
                self.start = self.start.max(self.starts.pop_front().map_or(0, |(tick, _)| tick));
            }
            self.starts.push_back((now, entity));
        }
        if std::mem::replace(&mut self.revision, revision) != revision || self.start > now {
            self.wakes.values_mut().for_each(|wake| *wake = now);
            self.queue = self.wakes.keys().map(|entity| (now, *entity)).collect();
            self.start = now;
            self.starts.clear();
        }
    }

    /// The first that has to be looked at, and at which tick.
    pub fn next(&self) -> Option<(u64, Entity)> {
        self.queue.first().copied()
    }

    /// Those that are due in a tick, in spawn order.
    pub fn due(&self, tick: u64) -> Vec<Entity> {
        let due = self.queue.iter().take_while(|(wake, _)| *wake <= tick);
        let mut due: Vec<_> = due.map(|(_, entity)| *entity).collect();
        #[expect(clippy::disallowed_methods, reason = "ties are identical")]
        due.sort_unstable();
        due
    }

    /// Notes that an entity meets nothing before a tick.
    pub fn sleep(&mut self, entity: Entity, wake: u64) {
        self.set(entity, Some(wake));
    }

    fn set(&mut self, entity: Entity, wake: Option<u64>) {
        let old = match wake {
            Some(wake) => self.wakes.insert(entity, wake),
            None => self.wakes.remove(&entity),
        };
        old.map(|old| self.queue.remove(&(old, entity)));
        self.queue.extend(wake.filter(|wake| *wake < u64::MAX).map(|wake| (wake, entity)));
    }
}

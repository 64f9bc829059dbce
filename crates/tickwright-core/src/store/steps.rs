//! Sealing, rewinding and hashing the store, each at the cost of the columns that were written.

use super::undo::Step;
use super::{ColumnId, Store};

/// The step under which a rewind seals the open records, so as to undo them like the others.
const ABANDONED: Step = Step::MAX - 1;

impl Store {
    #[inline]
    pub(super) fn mark_written(&mut self, id: ColumnId) {
        if self.written.insert(id) {
            self.values[id.index()].set_recording(self.recording || self.is_watched[id.index()]);
        }
    }

    /// The columns that may have been written since the last boundary, in no order.
    pub fn written(&self) -> &[ColumnId] {
        self.written.members()
    }

    /// Whether writes are recorded from now on. Columns that a monitor compares always are.
    pub fn set_recording(&mut self, recording: bool) {
        self.recording = recording;
        for id in self.written.members() {
            self.values[id.index()].set_recording(recording || self.is_watched[id.index()]);
        }
    }

    /// Lets go of removed values. Where they lie decides where slices are cut, and edits that are
    /// made again from a journal leave fewer of them, so a tick has to begin with none.
    pub fn compact(&mut self) {
        for id in self.written.members() {
            let shape = &mut self.shapes[id.index()];
            self.values[id.index()].compact(shape);
            shape.compact();
        }
    }

    /// Closes the open record as that of `step`, and forgets the steps before `oldest`.
    pub fn seal(&mut self, step: Step, oldest: Step) {
        while let Some((_, id)) = self.history.pop_front_if(|(step, _)| *step < oldest) {
            // A written column forgets as it is sealed.
            if !self.written.contains(id) {
                self.values[id.index()].forget(oldest);
                self.shapes[id.index()].forget(oldest);
            }
        }
        self.collect_arrivals();
        while let Some(id) = self.written.pop() {
            if cfg!(debug_assertions) {
                self.values[id.index()].validate_writes(&self.shapes[id.index()]);
            }
            self.seal_column(id, step, oldest);
            if cfg!(debug_assertions) {
                self.values[id.index()].validate_boundary(&self.shapes[id.index()]);
            }
        }
        self.occupancy.retain(self.shapes[self.living.index()].runs());
    }

    fn seal_column(&mut self, id: ColumnId, step: Step, oldest: Step) {
        let shape = &mut self.shapes[id.index()];
        self.values[id.index()].seal(shape, step, oldest, &mut self.buffer);
        shape.seal(step, oldest);
        self.unhashed.insert(id);
        if step >= oldest {
            self.history.push_back((step, id));
        }
    }

    /// Undoes the open record, and every step from `step` on.
    pub fn rewind(&mut self, step: Step) {
        self.collect_arrivals();
        while let Some(id) = self.written.pop() {
            self.seal_column(id, ABANDONED, 0);
        }
        // `written` is empty, so it can serve to name each column once.
        while let Some((_, id)) = self.history.pop_back_if(|(sealed, _)| *sealed >= step) {
            self.written.insert(id);
        }
        while let Some(id) = self.written.pop() {
            let shape = &mut self.shapes[id.index()];
            self.values[id.index()].rewind(shape, step);
            shape.rewind(step);
            self.occupancy.collect(id, &mut shape.arrivals);
            self.unhashed.insert(id);
        }
    }

    /// The sum of every page's digest.
    pub fn digest(&mut self) -> u128 {
        for &id in self.written.members() {
            self.unhashed.insert(id);
        }
        while let Some(id) = self.unhashed.pop() {
            let share = self.values[id.index()].digest(&self.shapes[id.index()], &mut self.buffer);
            let old = std::mem::replace(&mut self.shares[id.index()], share);
            self.digest = self.digest.wrapping_sub(old).wrapping_add(share);
        }
        self.digest
    }
}

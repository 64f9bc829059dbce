//! A stack of undo records, one for each step that wrote something.
//!
//! The *open* record takes whatever is overwritten from one boundary to the next. Sealing puts it
//! on the stack under its step, and drops the records that are too old to rewind to. A shape and
//! its values each have a stack, with a [`Record`] type of their own.
//!
//! A page has to be saved once in a step, however often it is written. So each page carries a
//! [`Saved`] note, with the *epoch* of the record that it was last saved in. Sealing starts a new
//! epoch, which makes every note stale at once, with no pass over the pages.

use std::collections::VecDeque;

/// The place of an entry in history: a tick, or a skip of many.
pub type Step = u64;

pub trait Record: Default {
    fn is_empty(&self) -> bool;
    /// Empties it, and keeps its memory.
    fn clear(&mut self);
}

/// Where a page was last saved.
#[derive(Clone, Copy, Default)]
pub struct Saved {
    epoch: u64,
    index: u32,
    /// Whether the record has all of it, so that later writes need save nothing.
    is_whole: bool,
}

/// Records are reused, so that a steady tick allocates nothing.
pub struct Undo<R> {
    /// What has been overwritten since the last boundary.
    pub open: R,
    sealed: VecDeque<(Step, R)>,
    spare: Vec<R>,
    /// Names the open record. Unlike a step, it never repeats after a rewind.
    epoch: u64,
}

impl<R: Record> Default for Undo<R> {
    fn default() -> Self {
        Self { open: R::default(), sealed: VecDeque::new(), spare: Vec::new(), epoch: 1 }
    }
}

impl<R: Record> Undo<R> {
    /// The page's place in the open record, if it is there.
    #[inline]
    pub fn place(&self, saved: Saved) -> Option<usize> {
        (saved.epoch == self.epoch).then_some(saved.index as usize)
    }

    /// Whether the open record has all of the page.
    #[inline]
    pub fn has_whole(&self, saved: Saved) -> bool {
        saved.epoch == self.epoch && saved.is_whole
    }

    /// The note for a page that is at this place in the open record.
    #[inline]
    pub fn note(&self, index: usize, is_whole: bool) -> Saved {
        Saved { epoch: self.epoch, index: index as u32, is_whole }
    }

    /// The record of `step`, if that is the latest to have written anything.
    pub fn latest(&self, step: Step) -> Option<&R> {
        self.sealed.back().filter(|(latest, _)| *latest == step).map(|(_, record)| record)
    }

    /// The record of `step`, if it wrote anything.
    pub fn of(&self, step: Step) -> Option<&R> {
        let (found, record) = self.sealed.get(self.first_since(step))?;
        (*found == step).then_some(record)
    }

    /// Closes the open record as that of `step`, and drops the records of steps before `oldest`.
    pub fn seal(&mut self, step: Step, oldest: Step) {
        self.forget(oldest);
        if step < oldest {
            self.open.clear();
        } else if !self.open.is_empty() {
            debug_assert!(
                self.sealed.back().is_none_or(|(last, _)| *last < step),
                "steps are in order"
            );
            let next = self.spare.pop().unwrap_or_default();
            debug_assert!(next.is_empty(), "spare records are empty");
            self.sealed.push_back((step, std::mem::replace(&mut self.open, next)));
        }
        self.epoch += 1;
    }

    /// Drops the records of steps before `oldest`.
    pub fn forget(&mut self, oldest: Step) {
        while let Some((_, record)) = self.sealed.pop_front_if(|(step, _)| *step < oldest) {
            self.recycle(record);
        }
    }

    /// The sealed records from `step` on, oldest first.
    pub fn since(&self, step: Step) -> impl Iterator<Item = &R> {
        self.sealed.range(self.first_since(step)..).map(|(_, record)| record)
    }

    /// The same with their steps, for undoing them.
    pub fn since_mut(&mut self, step: Step) -> impl DoubleEndedIterator<Item = &mut (Step, R)> {
        debug_assert!(self.open.is_empty(), "the open record is sealed before a rewind");
        self.sealed.range_mut(self.first_since(step)..)
    }

    /// The note by which a rewind marks the pages that it has put back whole. The oldest copy of a
    /// page is the one to restore, and the others are passed over.
    pub fn restored(&self) -> Saved {
        Saved { epoch: self.epoch + 1, ..Saved::default() }
    }

    /// Ends a rewind to `step`, and drops the records that it undid.
    pub fn drop_since(&mut self, step: Step) {
        while let Some((_, record)) = self.sealed.pop_back_if(|(sealed, _)| *sealed >= step) {
            self.recycle(record);
        }
        // One epoch marked the restored pages, and the new open record needs one that no page has.
        self.epoch += 2;
    }

    fn first_since(&self, step: Step) -> usize {
        self.sealed.partition_point(|(sealed, _)| *sealed < step)
    }

    fn recycle(&mut self, mut record: R) {
        record.clear();
        self.spare.push(record);
    }
}

impl Saved {
    /// Whether the rewind that has this note has put the page back whole.
    pub fn is(self, restored: Saved) -> bool {
        self.epoch == restored.epoch
    }
}

//! The slots of a column that were written lately, in order, for readers that keep their own place.
//!
//! An undo record lasts only as long as history does, and is gone after a rewind. A reader such as a
//! cursor may be further behind than that, or look twice in one tick. So it has a [`Bookmark`] in
//! this log, which goes on through seals and rewinds, and holds no values.
//!
//! A column keeps a log only once somebody has read it. The log is bounded: a reader that it has
//! left behind is told so, and looks at every page whose version has changed.

use std::sync::atomic::{AtomicBool, Ordering};

use super::mask::Mask;

/// What was done to a page.
#[derive(Clone, Copy)]
pub enum Write {
    /// A slot's value was written, or it was given one.
    Value(u16),
    /// That may be so of this slot and of every later one.
    ValuesFrom(u16),
    /// Some slots came or went. Only the first removal from a page is told of at once, and the
    /// others when it is compacted.
    Reshaped,
    /// Anything at all.
    Page,
}

#[derive(Clone, Copy)]
struct Entry {
    run: u64,
    write: Write,
}

/// A small column's log has room for a few writes to each value, up to this many.
const AMPLE_ENTRIES: usize = 4096;
const FEWEST_ENTRIES: usize = 64;

pub struct WriteLog {
    /// It is set through a shared borrow of the world, which is all that a cursor has.
    is_followed: AtomicBool,
    entries: Vec<Entry>,
    /// How many earlier entries have been let go.
    dropped: u64,
    limit: usize,
}

impl Default for WriteLog {
    fn default() -> Self {
        Self {
            is_followed: AtomicBool::new(false),
            entries: Vec::new(),
            dropped: 0,
            limit: FEWEST_ENTRIES,
        }
    }
}

impl WriteLog {
    #[inline(always)]
    pub(super) fn is_followed(&mut self) -> bool {
        *self.is_followed.get_mut()
    }

    /// Sizes the log for a column of so many values. Past a sixteenth of a large one, sorting the
    /// entries costs as much as reading whole pages.
    #[inline]
    pub(super) fn fit(&mut self, values: usize) {
        let ample = (4 * values).clamp(FEWEST_ENTRIES, AMPLE_ENTRIES);
        self.limit = ample.max(values / 16).next_power_of_two();
    }

    #[inline(always)]
    pub(super) fn note(&mut self, run: u64, write: Write) {
        if self.is_followed() {
            self.push(Entry { run, write });
        }
    }

    pub(super) fn note_values(&mut self, run: u64, slots: &Mask) {
        if self.is_followed() {
            for slot in slots.slots() {
                self.push(Entry { run, write: Write::Value(slot as u16) });
            }
        }
    }

    #[inline(never)]
    fn push(&mut self, entry: Entry) {
        if self.entries.len() >= self.limit {
            let older = self.entries.len() - self.limit / 2;
            self.entries.drain(..older);
            self.dropped += older as u64;
        }
        // All at once, so that a steady tick allocates nothing.
        self.entries.reserve_exact(self.limit - self.entries.len());
        self.entries.push(entry);
    }

    fn end(&self) -> u64 {
        self.dropped + self.entries.len() as u64
    }
}

/// A page that was written since a reader last looked. Its slots may have come and gone too.
pub struct PageWrites {
    pub run: u64,
    /// The slots that may have another value. Some may be absent.
    pub slots: Mask,
}

/// A reader's place in one column's log.
#[derive(Default)]
pub struct Bookmark {
    /// How many entries it has read, unless it has yet to read this log.
    position: Option<u64>,
    /// What is to be read, sorted by page.
    unread: Vec<Entry>,
}

impl Bookmark {
    /// Forgets its place, as it must before it reads another column's log.
    pub fn reset(&mut self) {
        self.position = None;
    }

    pub fn is_at_end(&self, log: &WriteLog) -> bool {
        self.position == Some(log.end())
    }

    /// Moves to the end of the log, and takes what it passed, to be [`read`](Self::read). It says
    /// whether the log still had all of that.
    #[must_use]
    pub fn advance(&mut self, log: &WriteLog) -> bool {
        log.is_followed.store(true, Ordering::Relaxed);
        self.unread.clear();
        let position = self.position.replace(log.end());
        let Some(first) = position.and_then(|position| position.checked_sub(log.dropped)) else {
            return false;
        };
        self.unread.extend_from_slice(&log.entries[first as usize..]);
        true
    }

    /// Adds to what is to be read.
    pub fn add(&mut self, runs: impl IntoIterator<Item = u64>, write: Write) {
        self.unread.extend(runs.into_iter().map(|run| Entry { run, write }));
    }

    /// What it took, a page at a time, in order of run.
    pub fn read(&mut self) -> impl Iterator<Item = PageWrites> {
        #[expect(clippy::disallowed_methods, reason = "ties are gathered in a mask")]
        self.unread.sort_unstable_by_key(|entry| entry.run);
        self.unread.chunk_by(|a, b| a.run == b.run).map(gather)
    }
}

fn gather(entries: &[Entry]) -> PageWrites {
    let mut page = PageWrites { run: entries[0].run, slots: Mask::EMPTY };
    for entry in entries {
        match entry.write {
            Write::Value(slot) => page.slots.set(slot.into()),
            Write::ValuesFrom(slot) => page.slots = page.slots | !Mask::first(slot.into()),
            Write::Reshaped => {}
            Write::Page => page.slots = Mask::FULL,
        }
    }
    page
}

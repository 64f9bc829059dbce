//! What a reader last saw of a column, by which it learns what has changed since.
//!
//! The column's [log](super::write_log) says which slots to look at. It cannot say whether they
//! differ: a write may have left a value as it was, a re-run may have brought it back, and the reader
//! may last have looked at another simulation. So a mirror keeps each page's mask, and for each
//! value a *fingerprint* of at most 8 bytes. It keeps no values, and knows no types.

use super::any_values::AnyValues;
use super::directory::Directory;
use super::mask::{Mask, Ranked};
use super::repack::segments;
use super::shape::Shape;
use super::write_log::{Bookmark, PageWrites, Write};
use crate::state::Buffers;

struct MirrorPage {
    version: u64,
    mask: Mask,
    /// Packed in order of slot.
    fingerprints: Vec<u8>,
    /// The slots that were written while they were not [heeded](Heed::Among), so that their fingerprints say nothing.
    stale: Mask,
}

/// A number that is not as it was, with its fingerprints where it had a value or has one.
pub struct Difference {
    pub number: u64,
    pub old: Option<u64>,
    pub new: Option<u64>,
}

#[derive(Default)]
pub struct Mirror {
    bookmark: Bookmark,
    /// How many entities had a value at the last look.
    len: usize,
    pages: Pages,
}

#[derive(Default)]
struct Pages {
    directory: Directory<MirrorPage>,
    /// How many numbers a page covers, and how many bytes of a fingerprint are kept.
    span: u64,
    width: usize,
    /// The fingerprints of the slots that are being looked at.
    fresh: Vec<u64>,
    buffer: Buffers,
    /// Buffers of pages that vanished or were repacked, for the next that need one.
    spare: Vec<Vec<u8>>,
}

/// One column of one world.
#[derive(Clone, Copy)]
pub struct Mirrored<'a> {
    pub shape: &'a Shape,
    pub values: &'a dyn AnyValues,
    /// Whether it is the one that was seen last. A log and versions mean nothing in another.
    pub is_same: bool,
    /// It is of the same kind at each look.
    pub heed: Heed<'a>,
}

/// Which of the slots that were written are reported. Those that are gone always are.
#[derive(Clone, Copy)]
pub enum Heed<'a> {
    /// Those that differ.
    Differences,
    /// The same, among those of a run's slots that a function picks.
    Among(&'a dyn Fn(u64, &Mask) -> Mask),
    /// All of them, for which it needs no fingerprints.
    Writes,
}

impl Mirror {
    /// Reports each number that differs, in order of run. No column counts as an empty one.
    pub fn catch_up(&mut self, column: Option<Mirrored<'_>>, report: &mut dyn FnMut(Difference)) {
        let Some(column) = column else {
            self.bookmark.reset();
            return self.pages.clear(report);
        };
        let Mirrored { shape, values, is_same, heed } = column;
        if !is_same {
            self.bookmark.reset();
            self.pages.span = values.span();
            self.pages.width = match heed {
                Heed::Differences | Heed::Among(_) => values.fingerprint_width(),
                Heed::Writes => 0,
            };
        }
        let is_len_same = std::mem::replace(&mut self.len, shape.len()) == shape.len();
        if self.bookmark.is_at_end(values.log()) && is_len_same {
            return;
        }
        if self.bookmark.advance(values.log()) {
            // The log has only the first removal from each page, until that is compacted.
            self.bookmark.add(shape.reshaped(), Write::Reshaped);
        } else {
            let runs = self.pages.directory.runs.iter().chain(values.runs());
            self.bookmark.add(runs.copied(), Write::Page);
        }
        let mut emptied = false;
        for writes in self.bookmark.read() {
            emptied |= self.pages.catch_up(column, &writes, report);
        }
        if emptied {
            self.pages.drop_empty();
        }
    }

    /// Adds every number that had a value at the last look.
    pub fn list_all(&self, numbers: &mut Vec<u64>) {
        for (run, page) in self.pages.directory.iter() {
            numbers.extend(page.mask.slots().map(|slot| run * self.pages.span + slot as u64));
        }
    }
}

impl Pages {
    /// Looks at the slots of one page that were written, and says whether it is now empty.
    fn catch_up(
        &mut self,
        column: Mirrored<'_>,
        writes: &PageWrites,
        report: &mut dyn FnMut(Difference),
    ) -> bool {
        let Mirrored { shape, values, is_same, heed } = column;
        let (present, version) = values.present(shape, writes.run);
        if present.is_empty() && self.directory.get(writes.run).is_none() {
            return false;
        }
        let position = self.directory.ensure(writes.run, || MirrorPage {
            version: 0,
            mask: Mask::EMPTY,
            fingerprints: self.spare.pop().unwrap_or_default(),
            stale: Mask::EMPTY,
        });
        let page = &mut self.directory.pages[position];
        let is_unwritten = std::mem::replace(&mut page.version, version) == version && is_same;
        let mut seen = page.mask;
        if seen != present {
            self.reshape(position, present, report);
        }
        let written = if is_unwritten { Mask::EMPTY } else { writes.slots };
        let mut candidates = present & (written | !seen);
        match heed {
            Heed::Differences => {}
            Heed::Among(pick) => {
                let stale = &mut self.directory.pages[position].stale;
                let heeded = pick(writes.run, &candidates);
                seen = seen & !*stale;
                *stale = (*stale | candidates) & !heeded;
                candidates = heeded;
            }
            Heed::Writes => {
                report_blindly(writes.run * self.span, &candidates, report);
                return present.is_empty();
            }
        }
        self.fresh.clear();
        values.fingerprints(shape, writes.run, &candidates, &mut self.fresh, &mut self.buffer);
        self.compare(position, &candidates, &seen, report);
        present.is_empty()
    }

    /// Reports the slots that a page has lost, and makes room for those that it has gained.
    fn reshape(&mut self, position: usize, present: Mask, report: &mut dyn FnMut(Difference)) {
        let width = self.width;
        let first = self.directory.runs[position] * self.span;
        let page = &mut self.directory.pages[position];
        let lost = page.mask & !present;
        if width == 0 {
            page.mask = present;
            return report_blindly(first, &lost, report);
        }
        let ranks = Ranked::new(page.mask, page.fingerprints.len() / width);
        for slot in lost.slots() {
            let old = read(&page.fingerprints[ranks.rank(slot) * width..][..width]);
            report(Difference { number: first + slot as u64, old: Some(old), new: None });
        }
        let mut repacked = self.spare.pop().unwrap_or_default();
        for segment in segments(&page.mask, &present) {
            repacked.resize(segment.to * width, 0);
            repacked.extend(&page.fingerprints[segment.from * width..][..segment.len * width]);
        }
        repacked.resize(present.count() * width, 0);
        page.mask = present;
        let old = std::mem::replace(&mut page.fingerprints, repacked);
        recycle(&mut self.spare, old);
    }

    /// Takes the fresh fingerprints, which are those of `slots`. Only the `seen` had one before.
    fn compare(
        &mut self,
        position: usize,
        slots: &Mask,
        seen: &Mask,
        report: &mut dyn FnMut(Difference),
    ) {
        let width = self.width;
        let first = self.directory.runs[position] * self.span;
        let page = &mut self.directory.pages[position];
        let ranks = Ranked::new(page.mask, page.fingerprints.len() / width);
        for (slot, &new) in slots.slots().zip(&self.fresh) {
            let kept = &mut page.fingerprints[ranks.rank(slot) * width..][..width];
            let old = Some(read(kept)).filter(|_| seen.get(slot));
            if old != Some(new) {
                write(kept, new);
                report(Difference { number: first + slot as u64, old, new: Some(new) });
            }
        }
    }

    fn clear(&mut self, report: &mut dyn FnMut(Difference)) {
        for position in 0..self.directory.runs.len() {
            self.reshape(position, Mask::EMPTY, report);
        }
        self.drop_empty();
    }

    fn drop_empty(&mut self) {
        self.directory.retain(|_, page| {
            let is_empty = page.fingerprints.is_empty() && page.mask.is_empty();
            if is_empty {
                recycle(&mut self.spare, std::mem::take(&mut page.fingerprints));
            }
            !is_empty
        });
    }
}

/// Reports some slots of the page that begins at `first`, with no fingerprints.
fn report_blindly(first: u64, slots: &Mask, report: &mut dyn FnMut(Difference)) {
    for slot in slots.slots() {
        report(Difference { number: first + slot as u64, old: None, new: None });
    }
}

fn recycle(spare: &mut Vec<Vec<u8>>, mut buffer: Vec<u8>) {
    const MOST_SPARE: usize = 8;
    if spare.len() < MOST_SPARE {
        buffer.clear();
        spare.push(buffer);
    }
}

#[inline]
fn read(bytes: &[u8]) -> u64 {
    match bytes.try_into() {
        Ok(word) => u64::from_le_bytes(word),
        Err(_) => bytes.iter().rev().fold(0, |word, byte| word << 8 | u64::from(*byte)),
    }
}

#[inline]
fn write(bytes: &mut [u8], fingerprint: u64) {
    let word = fingerprint.to_le_bytes();
    match <&mut [u8; 8]>::try_from(&mut *bytes) {
        Ok(whole) => *whole = word,
        Err(_) => bytes.copy_from_slice(&word[..bytes.len()]),
    }
}

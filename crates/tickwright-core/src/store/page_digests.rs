//! A column's share of the hash, kept up to date page by page. `docs/hash.md` has the definition.
//!
//! Each page has a digest of its column's key, its run, its mask and its values. The column's share
//! is the wrapping sum of those, so one page can be taken out and put back without reading the
//! others. A write subtracts the page's digest, sets it to zero, and lists the run as stale.
//! Nothing is hashed until the hash is asked for, and then only the stale pages are.
//!
//! The sum is always that of the digests that the pages hold. An undo record keeps a page's digest
//! with its values, so a rewind hashes nothing again.

use super::directory::find;
use super::mask::Mask;
use super::shape::Shape;
use super::shape_page::ShapePage;
use super::values::{Page, Values, look_ahead};
use crate::digest::digest;
use crate::state::{Buffers, Field, encode_all};

/// A world that nobody hashes would list its stale pages for ever, so past this many the list
/// gives way to a scan.
const MOST_LISTED: usize = 1024;

#[derive(Default)]
pub struct Digests {
    /// The sum of the digests that pages hold.
    sum: u128,
    /// The runs whose digest is missing.
    stale: Vec<u64>,
}

impl Digests {
    pub fn sum(&self) -> u128 {
        self.sum
    }

    /// Gives a page a new digest, or with zero marks it as stale.
    #[inline]
    pub fn replace(&mut self, run: u64, digest: &mut u128, new: u128) {
        self.sum = self.sum.wrapping_sub(*digest).wrapping_add(new);
        let old = std::mem::replace(digest, new);
        if old != 0 && new == 0 {
            self.list(run);
        }
    }

    pub fn new_page<T>(&mut self, run: u64) -> Page<T> {
        self.list(run);
        Page::default()
    }

    #[inline]
    fn list(&mut self, run: u64) {
        if self.stale.len() < MOST_LISTED {
            self.stale.push(run);
        }
    }
}

impl<T: Field> Values<T> {
    pub(super) fn sum_digests(&mut self, shape: &Shape, key: u128, buffer: &mut Buffers) -> u128 {
        let mut stale = std::mem::take(&mut self.tracker.digests.stale);
        if stale.len() >= MOST_LISTED {
            stale.clear();
            stale.extend(
                self.directory.iter().filter(|(_, page)| page.digest == 0).map(|(run, _)| run),
            );
        } else if !stale.is_sorted_by(|a, b| a < b) {
            #[expect(clippy::disallowed_methods, reason = "ties are identical")]
            stale.sort_unstable();
            stale.dedup();
        }
        // Between ticks a page may be empty, or hold removed values. It can then change again with
        // no write to say so, so it keeps no digest and stays listed.
        let mut unsettled = 0u128;
        stale.retain(|&run| {
            let found = find(&self.directory.runs, run).ok();
            let Some(position) = found.filter(|at| self.pages()[*at].digest == 0) else {
                return false;
            };
            let items = &self.directory.pages[position].items;
            let slots = shape.pages().get(position);
            if items.is_empty() || slots.is_some_and(|slots| !slots.is_compact()) {
                let mut present = Vec::new();
                self.view(shape, run).copy_to(&mut present);
                unsettled = unsettled.wrapping_add(page_digest(key, run, slots, &present, buffer));
                return true;
            }
            look_ahead(self.pages(), position);
            let digest = page_digest(key, run, slots, items, buffer);
            self.tracker.digests.replace(run, &mut self.directory.pages[position].digest, digest);
            false
        });
        self.tracker.digests.stale = stale;
        self.tracker.digests.sum.wrapping_add(unsettled)
    }
}

#[inline]
fn page_digest<T: Field>(
    key: u128,
    run: u64,
    slots: Option<&ShapePage>,
    values: &[T],
    buffer: &mut Buffers,
) -> u128 {
    if values.is_empty() {
        return 0;
    }
    let mask = slots.map_or_else(|| Mask::first(values.len()).digest(), ShapePage::mask_digest);
    digest(encode_all(&page_header(key, run, mask), values, buffer))
}

#[inline]
pub(super) fn page_header(key: u128, run: u64, mask: u128) -> [u8; 40] {
    let mut header = [0; 40];
    header[..16].copy_from_slice(&key.to_le_bytes());
    header[16..24].copy_from_slice(&run.to_le_bytes());
    header[24..].copy_from_slice(&mask.to_le_bytes());
    header
}

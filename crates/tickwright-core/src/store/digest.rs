//! A column's share of the hash, kept up to date page by page. `docs/hash.md` has the definition.

use super::directory::find;
use super::mask::WORDS;
use super::{Mask, Page, Shape, Values};
use crate::Field;
use crate::state::encode_all;

/// XXH3-128.
#[inline]
pub fn digest(bytes: &[u8]) -> u128 {
    twox_hash::XxHash3_128::oneshot(bytes)
}

/// A world that nobody hashes would list its stale pages for ever, so past this many the list
/// gives way to a scan.
const MOST_LISTED: usize = 1024;

#[derive(Default)]
pub struct Digests {
    /// Of the digests that pages hold. A sum can be corrected for one page without the others.
    sum: u128,
    /// The runs whose digest is missing.
    stale: Vec<u64>,
}

impl Digests {
    #[inline]
    pub fn replace(&mut self, run: u64, digest: &mut u128, new: u128) {
        self.sum = self.sum.wrapping_sub(*digest).wrapping_add(new);
        if std::mem::replace(digest, new) != 0 && new == 0 {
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
    pub(super) fn sum_digests(&mut self, shape: &Shape, key: u128, buffer: &mut Vec<u8>) -> u128 {
        let mut stale = std::mem::take(&mut self.book.digests.stale);
        // An empty page has no digest, and stays listed since it may be filled again.
        if stale.len() < MOST_LISTED {
            stale.retain(|&run| {
                let position = find(&self.directory.runs, run);
                position.is_ok_and(|position| !self.refresh(shape, position, key, buffer))
            });
        } else {
            stale.clear();
            for position in 0..self.pages().len() {
                if !self.refresh(shape, position, key, buffer) {
                    stale.push(self.directory.runs[position]);
                }
            }
        }
        self.book.digests.stale = stale;
        self.book.digests.sum
    }

    /// Gives the page a digest, unless it is empty, and says whether it has one.
    #[inline]
    fn refresh(&mut self, shape: &Shape, position: usize, key: u128, buffer: &mut Vec<u8>) -> bool {
        let (run, page) = (self.directory.runs[position], &self.directory.pages[position]);
        if page.digest != 0 || page.items.is_empty() {
            return page.digest != 0;
        }
        let (mask, values) = match shape.directory.pages.get(position) {
            None => (&Mask::first(page.items.len()), encode_all(&page.items, buffer)),
            Some(slots) if slots.is_compact() => (&slots.present, encode_all(&page.items, buffer)),
            Some(slots) if slots.present.is_empty() => return false,
            Some(slots) => {
                buffer.clear();
                self.view(shape, run).iter().for_each(|(_, value)| value.encode(buffer));
                (&slots.present, &buffer[..])
            }
        };
        let digest = page_digest(key, run, mask, values);
        self.book.digests.replace(run, &mut self.directory.pages[position].digest, digest);
        true
    }
}

#[inline]
fn page_digest(key: u128, run: u64, mask: &Mask, values: &[u8]) -> u128 {
    let mut bytes = [0; 16 + 8 + WORDS * 8 + 16];
    bytes[..16].copy_from_slice(&key.to_le_bytes());
    bytes[16..24].copy_from_slice(&run.to_le_bytes());
    let (words, tail) = bytes[24..].split_at_mut(WORDS * 8);
    for (out, word) in words.as_chunks_mut().0.iter_mut().zip(mask.0) {
        *out = word.to_le_bytes();
    }
    tail.copy_from_slice(&digest(values).to_le_bytes());
    digest(&bytes)
}

//! A page as canonical bytes, which needs no type to be kept, hashed or compared.
//!
//! An encoded page is its run, its mask, and the values of the mask's slots end to end. It is never
//! empty. It hashes exactly as the live page does, so a program without the game's types can work
//! out the hash of a save. The bytes are shared, which makes a copy of an image cheap. They may
//! come from a file or a peer: decoding here checks the mask, and the values are checked against
//! their schema by whoever holds them.

use std::sync::Arc;

use super::mask::{Mask, RUN};
use super::value_digest::{Terms, condense_bytes, page_factor};
use crate::error::{Result, error};
use crate::state::{Decoder, Field, encode_bytes};

#[derive(Clone, PartialEq)]
pub struct EncodedPage {
    pub run: u64,
    /// Never empty.
    pub mask: Mask,
    /// A value for each slot of the mask, end to end.
    pub bytes: Arc<[u8]>,
}

impl EncodedPage {
    /// Its share of the hash, in the column with this key. `values` are its bytes, cut at each value.
    pub fn digest<'a>(&self, key: u128, values: impl Iterator<Item = &'a [u8]>) -> u128 {
        let terms = Terms::new();
        let mut sum = 0u128;
        for (slot, bytes) in self.mask.slots().zip(values) {
            sum = sum.wrapping_add(terms.of(slot, condense_bytes(bytes)));
        }
        sum.wrapping_mul(page_factor(key, self.run))
    }

    /// Most pages have no gaps, and need only their count.
    pub fn encode(&self, out: &mut Vec<u8>) {
        let count = self.mask.count();
        debug_assert!(count > 0, "an empty page is not kept");
        let has_gaps = self.mask.end() > count;
        self.run.encode(out);
        (count as u16).encode(out);
        has_gaps.then_some(self.mask.0).encode(out);
        encode_bytes(&self.bytes, out);
    }

    pub fn decode(input: &mut Decoder<'_>) -> Result<Self> {
        let (run, count, words) = <(u64, u16, Option<_>)>::decode(input)?;
        let count = usize::from(count);
        let mask = match words {
            Some(words) => Mask(words),
            None => Mask::first(count.min(RUN)),
        };
        if count == 0 || mask.count() != count {
            return Err(error!(
                Data,
                "a page is empty, or does not have the {count} values that it says"
            ));
        }
        Ok(Self { run, mask, bytes: input.bytes()?.into() })
    }
}

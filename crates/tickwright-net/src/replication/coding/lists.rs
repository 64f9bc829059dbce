//! A list of short items that are much alike, such as one tick's events.
//!
//! Items of one length are taken to be of one kind. Each goes as the amounts by which its bytes differ
//! from those of the last of its kind, with a model for each byte. Nothing is kept from list to list.

use std::collections::BTreeMap;

use tickwright_core::Result;

use super::numbers::NumberModel;
use super::range_coder::{Decoder, Encoder};
use crate::error::malformed;

const LONGEST_ITEM_BYTES: usize = 255;

/// By length: for each byte, its last value and its model.
#[derive(Default)]
struct Kinds(BTreeMap<usize, Vec<(u8, NumberModel)>>);

impl Kinds {
    fn of_length(&mut self, length: usize) -> &mut [(u8, NumberModel)] {
        self.0.entry(length).or_insert_with(|| vec![Default::default(); length])
    }
}

/// Adds some items to `bytes`, unless one is empty or too long for that to pay.
pub fn pack_list(bytes: Vec<u8>, items: impl Iterator<Item = Vec<u8>>) -> Option<Vec<u8>> {
    let mut encoder = Encoder::new(bytes);
    let mut length_model = NumberModel::default();
    let mut last_length = 0;
    let mut kinds = Kinds::default();
    for item in items {
        if !(1..=LONGEST_ITEM_BYTES).contains(&item.len()) {
            return None;
        }
        encoder.signed(&mut length_model, item.len() as i64 - last_length);
        last_length = item.len() as i64;
        for (byte, (last, model)) in item.iter().zip(kinds.of_length(item.len())) {
            encoder.signed(model, byte.wrapping_sub(*last).cast_signed().into());
            *last = *byte;
        }
    }
    // A length of 0 is the end.
    encoder.signed(&mut length_model, -last_length);
    Some(encoder.finish())
}

/// Gives `take` each item of bytes that may be anything. It is an error if there are more than `most`.
pub fn unpack_list(bytes: &[u8], most: usize, mut take: impl FnMut(&[u8]) -> Result) -> Result {
    let mut decoder = Decoder::new(bytes);
    let mut length_model = NumberModel::default();
    let mut length = 0usize;
    let mut kinds = Kinds::default();
    let mut item = Vec::new();
    for _ in 0..=most {
        length = length.wrapping_add_signed(decoder.signed(&mut length_model) as isize);
        if length > LONGEST_ITEM_BYTES || decoder.is_exhausted() {
            break;
        }
        if length == 0 {
            return Ok(());
        }
        item.clear();
        for (last, model) in kinds.of_length(length) {
            *last = last.wrapping_add(decoder.signed(model) as u8);
            item.push(*last);
        }
        take(&item)?;
    }
    Err(malformed("a list does not end"))
}

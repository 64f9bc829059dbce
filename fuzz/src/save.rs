//! Saves, as bytes and as JSON: reading, comparing, migrating and playing on.

#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use tickwright_fuzz::{exercise, mutate};

fuzz_target!(|file: &[u8]| exercise::save(file));
fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    mutate(data, size, most, seed)
});

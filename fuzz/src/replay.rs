//! Replays: opening, comparing, playing and seeking.

#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use tickwright_fuzz::{exercise, mutate};

fuzz_target!(|file: &[u8]| exercise::replay(file));
fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    mutate(data, size, most, seed)
});

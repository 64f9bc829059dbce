//! What the fuzz targets share with the tests: games with every kind of state, and all that can be
//! done with their files and datagrams. `docs/testing.md` says how to run them.

#[path = "../../crates/tickwright-files/tests/files/exercise.rs"]
pub mod exercise;
#[path = "../../crates/tickwright-net/tests/net/tamper.rs"]
pub mod tamper;
#[path = "../../crates/tickwright-net/tests/net/yard.rs"]
pub mod yard;
#[path = "../../crates/tickwright-files/tests/files/zoo.rs"]
pub mod zoo;

use libfuzzer_sys::fuzzer_mutate;

/// Mutates a file of chunks. Chance would never get past a checksum, so mostly this mutates inside
/// one chunk and puts the checksums right.
pub fn mutate(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let mut chunks = exercise::Chunks::of(&data[..size]);
    let count = chunks.1.len();
    if count == 0 || seed.is_multiple_of(16) {
        return fuzzer_mutate(data, size, max_size);
    }
    let (_, tick, bytes) = &mut chunks.1[(seed as usize >> 8) % count];
    if seed % 16 == 1 {
        fuzzer_mutate(tick, 8, 8);
    } else {
        let old = bytes.len();
        bytes.resize(old + 64, 0);
        let new = fuzzer_mutate(bytes, old, old + 64);
        bytes.truncate(new);
    }
    let file = chunks.seal();
    let size = file.len().min(max_size);
    data[..size].copy_from_slice(&file[..size]);
    size
}

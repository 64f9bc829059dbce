//! The hash function behind world hashes, fingerprints and checksums.

/// XXH3-128.
#[inline]
pub fn digest(bytes: &[u8]) -> u128 {
    twox_hash::XxHash3_128::oneshot(bytes)
}

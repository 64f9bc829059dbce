//! A hash map for keys that are hashes already, such as `TypeId`s.

use std::any::TypeId;
use std::hash::{BuildHasherDefault, Hasher};

/// Nothing iterates over one of these maps, so its order cannot reach the state.
#[expect(clippy::disallowed_types)]
pub type TypeMap<V, K = TypeId> = std::collections::HashMap<K, V, BuildHasherDefault<Unhashed>>;

#[derive(Default)]
pub struct Unhashed(u64);

impl Hasher for Unhashed {
    fn write(&mut self, bytes: &[u8]) {
        self.0 ^= twox_hash::XxHash3_64::oneshot(bytes);
    }
    #[inline]
    fn write_u64(&mut self, hash: u64) {
        self.0 ^= hash;
    }
    #[inline]
    fn finish(&self) -> u64 {
        self.0
    }
}

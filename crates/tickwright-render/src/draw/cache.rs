//! What the GPU holds for something that a scene shares.

#![expect(clippy::disallowed_types, reason = "drawing is outside the ticks")]

use std::sync::{Arc, Weak};

use rustc_hash::FxHashMap;

/// Each value lasts as long as what it was made from. Holding that weakly keeps its address from
/// being used again.
pub struct Cache<T, V>(FxHashMap<usize, (Weak<T>, V)>);

impl<T, V> Default for Cache<T, V> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

impl<T, V> Cache<T, V> {
    pub fn get(&mut self, source: &Arc<T>, make: impl FnOnce(&T) -> V) -> &V {
        let entry = self.0.entry(Arc::as_ptr(source).addr());
        &entry.or_insert_with(|| (Arc::downgrade(source), make(source))).1
    }

    #[cfg(feature = "sprites")]
    pub fn has(&self, source: &Arc<T>) -> bool {
        self.0.contains_key(&Arc::as_ptr(source).addr())
    }

    pub fn sweep(&mut self) {
        self.0.retain(|_, (source, _)| source.strong_count() > 0);
    }
}

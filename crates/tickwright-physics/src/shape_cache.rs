//! Shapes that take long to build, kept by what they were built from.

use std::any::Any;
use std::collections::VecDeque;
use std::sync::{Mutex, PoisonError};

/// The latest `MOST` that were built. It changes no result, so it is not state. A predicting client
/// needs it: it makes all of its colliders again each time that it starts from the server's state.
pub struct ShapeCache<const MOST: usize>(Mutex<VecDeque<Box<dyn Any + Send>>>);

impl<const MOST: usize> ShapeCache<MOST> {
    pub const fn new() -> Self {
        Self(Mutex::new(VecDeque::new()))
    }

    /// What `build` makes. The key has to hold all that `build` goes by.
    pub fn get_or_build<K, T>(&self, key: K, build: impl FnOnce() -> T) -> T
    where
        K: PartialEq + Send + 'static,
        T: Clone + Send + 'static,
    {
        let mut built = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        for known in built.iter() {
            if let Some((known_key, value)) = known.downcast_ref::<(K, T)>()
                && *known_key == key
            {
                return value.clone();
            }
        }
        let value = build();
        built.truncate(MOST - 1);
        built.push_front(Box::new((key, value.clone())));
        value
    }
}

//! A value that a feed shares with the code that draws.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// A value that a [`Feed`](crate::Feed) shares with the code that draws, such as the way that the camera
/// faces. A driver owns its feeds, so each side keeps a clone. It is not state.
///
/// ```
/// # use tickwright_core::*;
/// # #[derive(State, Clone, Default)] struct Heading(f32);
/// let heading = Shared::new(0.0);
/// let for_feed = heading.clone();
/// let feed = move |controls: &mut Controls| controls.set_input(Heading(for_feed.get()));
///
/// // In each frame:
/// heading.set(90.0);
/// ```
#[derive(Debug, Default)]
pub struct Shared<T>(Arc<Mutex<T>>);

impl<T> Clone for Shared<T> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<T> Shared<T> {
    /// Shares a value.
    pub fn new(value: T) -> Self {
        Self(Arc::new(Mutex::new(value)))
    }

    /// A copy of the value.
    pub fn get(&self) -> T
    where
        T: Clone,
    {
        self.lock().clone()
    }

    /// Replaces the value.
    pub fn set(&self, value: T) {
        *self.lock() = value;
    }

    /// Takes the value, and leaves the default.
    pub fn take(&self) -> T
    where
        T: Default,
    {
        std::mem::take(&mut self.lock())
    }

    /// Changes the value in place. `change` must not use a clone of this, which would wait for ever.
    pub fn update<R>(&self, change: impl FnOnce(&mut T) -> R) -> R {
        change(&mut self.lock())
    }

    /// A feed's panic is reported as an error, and the game may go on, so it spoils no lock.
    fn lock(&self) -> MutexGuard<'_, T> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

//! The files that are loaded or loading. Whoever wants one holds an `Arc` of its [`Entry`], and
//! the cache only a `Weak`, so the `Arc`'s count is the file's.

use std::collections::BTreeMap;
use std::panic::AssertUnwindSafe;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use futures_channel::oneshot;
use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared};
use tickwright_core::Result;

use super::source::AnySource;
use super::{Assets, LoadTask};
use crate::Model;
use crate::error::{error, within};
use crate::import::import;

/// What is made of a file's bytes.
pub trait Loaded: Send + Sync + 'static {
    fn load(source: &dyn AnySource, file: &str) -> impl Future<Output = Result<Arc<Self>>> + Send;
}

impl Loaded for [u8] {
    async fn load(source: &dyn AnySource, file: &str) -> Result<Arc<Self>> {
        source.fetch(file).await.map(Arc::from)
    }
}

impl Loaded for Model {
    async fn load(source: &dyn AnySource, file: &str) -> Result<Arc<Self>> {
        import(source, file).await.map(Arc::new)
    }
}

#[cfg(feature = "sprites")]
impl Loaded for crate::Sheet {
    async fn load(source: &dyn AnySource, path: &str) -> Result<Arc<Self>> {
        Self::read(source, path).await.map(Arc::new)
    }
}

type Entries<T> = Mutex<BTreeMap<String, Weak<Entry<T>>>>;

pub struct Cache<T: ?Sized>(Arc<Entries<T>>);

pub struct Entry<T: ?Sized> {
    file: String,
    outcome: Shared<BoxFuture<'static, Result<Arc<T>>>>,
    entries: Weak<Entries<T>>,
}

/// Nothing that can panic runs under these locks.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<T: Loaded + ?Sized> Cache<T> {
    pub fn new() -> Self {
        Self(Arc::default())
    }

    pub fn find(&self, file: &str) -> Option<Arc<Entry<T>>> {
        lock(&self.0).get(file)?.upgrade()
    }

    /// The file's entry. A load is started unless one is under way or has succeeded.
    pub fn request(&self, file: String, assets: &Assets) -> Arc<Entry<T>> {
        // It outlives the guard, since dropping an entry takes the lock.
        let known;
        let mut entries = lock(&self.0);
        known = entries.get(&file).and_then(Weak::upgrade);
        if let Some(entry) = &known
            && !matches!(entry.peek(), Some(Err(_)))
        {
            return entry.clone();
        }
        let (task, outcome) = prepare(assets.source.clone(), file.clone());
        let entry = Arc::new(Entry {
            file: file.clone(),
            outcome: outcome.shared(),
            entries: Arc::downgrade(&self.0),
        });
        entries.insert(file, Arc::downgrade(&entry));
        drop(entries);
        (assets.executor)(task);
        entry
    }
}

impl<T: ?Sized> Clone for Cache<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

/// The work of a load, and its outcome. They are apart so that waiting does none of the work.
fn prepare<T: Loaded + ?Sized>(
    source: Arc<dyn AnySource>,
    file: String,
) -> (LoadTask, BoxFuture<'static, Result<Arc<T>>>) {
    let (sender, receiver) = oneshot::channel();
    let in_file = within(file.clone());
    let task = async move {
        let outcome = AssertUnwindSafe(T::load(&*source, &file)).catch_unwind().await;
        _ = sender.send(outcome.unwrap_or_else(|_| Err(error!(Panic, "its loading panicked"))));
    };
    let outcome = async move {
        let dropped = |_| Err(error!(Io, "the executor dropped its load"));
        receiver.await.unwrap_or_else(dropped).map_err(in_file)
    };
    (Box::pin(task), Box::pin(outcome))
}

impl<T: ?Sized> Entry<T> {
    pub async fn wait(&self) -> Result<Arc<T>> {
        self.outcome.clone().await
    }

    /// The outcome, if there is one yet.
    pub fn peek(&self) -> Option<Result<Arc<T>>> {
        self.outcome.clone().now_or_never()
    }
}

impl<T: ?Sized> Drop for Entry<T> {
    fn drop(&mut self) {
        let Some(entries) = self.entries.upgrade() else { return };
        let mut entries = lock(&entries);
        // A later request may have put another entry in this one's place.
        if entries.get(&self.file).is_some_and(|entry| entry.strong_count() == 0) {
            entries.remove(&self.file);
        }
    }
}

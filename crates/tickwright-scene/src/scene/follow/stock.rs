//! What a source has been asked for, and asking again when a file could not be read.

use std::collections::{BTreeMap, BTreeSet};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use tickwright_core::{ErrorKind, Result};

use crate::AssetPath;

/// In frames: how long a scene waits after a first failure. It doubles with each, up to the second.
const FIRST_WAIT: u32 = 60;
const LONGEST_WAIT: u32 = 60 * 32;

/// Turns paths into meshes, or into sheets.
pub trait Source {
    type Item;
    /// What an entity lacks when this fails, for the log.
    const PRODUCT: &str;

    fn ask(&self, path: &str) -> BoxFuture<'static, Result<Self::Item>>;
}

pub struct Stock<S: Source> {
    source: S,
    paths: BTreeMap<AssetPath, Supply<S::Item>>,
    requests: Vec<Request<S>>,
}

pub enum Supply<T> {
    /// It may yet come.
    Pending,
    Ready(T),
    /// Asking again would not help.
    Failed,
}

/// The asking for a path that is pending.
struct Request<S: Source> {
    path: AssetPath,
    attempt: Attempt<S::Item>,
    /// The frames that it waited after its last failure. It is 0 before the first.
    last_wait: u32,
}

enum Attempt<T> {
    Loading(BoxFuture<'static, Result<T>>),
    Waiting { frames_left: u32 },
}

impl<S: Source> Stock<S> {
    pub fn new(source: S) -> Self {
        Self { source, paths: BTreeMap::new(), requests: Vec::new() }
    }

    pub fn get(&mut self, path: &AssetPath) -> &Supply<S::Item> {
        self.paths.entry(path.clone()).or_insert_with(|| {
            let attempt = Attempt::Loading(self.source.ask(path));
            let mut request = Request { path: path.clone(), attempt, last_wait: 0 };
            let supply = request.poll(&self.source);
            if let Supply::Pending = supply {
                self.requests.push(request);
            }
            supply
        })
    }

    /// Call it once a frame. It gives the paths that have stopped being pending.
    pub fn poll(&mut self) -> BTreeSet<AssetPath> {
        let mut settled = BTreeSet::new();
        self.requests.retain_mut(|request| match request.poll(&self.source) {
            Supply::Pending => true,
            supply => {
                self.paths.insert(request.path.clone(), supply);
                settled.insert(request.path.clone());
                false
            }
        });
        settled
    }

    /// Only first attempts count, so that a missing file does not hold up a game that waits for this.
    pub fn is_loading(&self) -> bool {
        self.requests.iter().any(|request| request.last_wait == 0)
    }
}

impl<S: Source> Request<S> {
    fn poll(&mut self, source: &S) -> Supply<S::Item> {
        let outcome = match &mut self.attempt {
            Attempt::Loading(supplying) => supplying.now_or_never(),
            Attempt::Waiting { frames_left: 0 } => {
                self.attempt = Attempt::Loading(source.ask(&self.path));
                None
            }
            Attempt::Waiting { frames_left } => {
                *frames_left -= 1;
                None
            }
        };
        outcome.map_or(Supply::Pending, |outcome| self.settle(outcome))
    }

    fn settle(&mut self, outcome: Result<S::Item>) -> Supply<S::Item> {
        let path: &str = &self.path;
        let failure = match outcome {
            Ok(supplied) => return Supply::Ready(supplied),
            Err(failure) => failure,
        };
        let may_pass = failure.kind() == ErrorKind::Io;
        if self.last_wait == 0 || !may_pass {
            tracing::error!("entities that look like {path:?} have no {}: {failure}", S::PRODUCT);
        }
        if !may_pass {
            return Supply::Failed;
        }
        self.last_wait = (2 * self.last_wait).clamp(FIRST_WAIT, LONGEST_WAIT);
        self.attempt = Attempt::Waiting { frames_left: self.last_wait };
        Supply::Pending
    }
}

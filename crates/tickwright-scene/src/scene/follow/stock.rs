//! What a supplier has been asked for, and asking again when a file could not be read.

use std::collections::{BTreeMap, BTreeSet};

use futures_util::FutureExt;
use tickwright_core::{ErrorKind, Result};

use super::supplier::{Supplied, Supplier, Supplying};
use crate::AssetPath;
use crate::error::{error, within};

/// In frames: how long a scene waits after a first failure. It doubles with each, up to the second.
const FIRST_WAIT: u32 = 60;
const LONGEST_WAIT: u32 = 60 * 32;

pub struct Stock {
    supplier: Supplier,
    paths: BTreeMap<AssetPath, Supply>,
    requests: Vec<Request>,
}

pub enum Supply {
    /// It may yet come.
    Pending,
    Ready(Supplied),
    /// Asking again would not help.
    Failed,
}

/// The asking for a path that is pending.
struct Request {
    path: AssetPath,
    attempt: Attempt,
    /// The frames that it waited after its last failure. It is 0 before the first.
    last_wait: u32,
}

enum Attempt {
    Loading(Supplying),
    Waiting { frames_left: u32 },
}

impl Stock {
    pub fn new(supplier: Supplier) -> Self {
        Self { supplier, paths: BTreeMap::new(), requests: Vec::new() }
    }

    pub fn get(&mut self, path: &AssetPath) -> &Supply {
        self.paths.entry(path.clone()).or_insert_with(|| {
            let attempt = Attempt::Loading(self.supplier.ask(path));
            let mut request = Request { path: path.clone(), attempt, last_wait: 0 };
            let supply = request.poll(&self.supplier);
            if let Supply::Pending = supply {
                self.requests.push(request);
            }
            supply
        })
    }

    /// Call it once a frame. It gives the paths that have stopped being pending.
    pub fn poll(&mut self) -> BTreeSet<AssetPath> {
        let mut settled = BTreeSet::new();
        self.requests.retain_mut(|request| match request.poll(&self.supplier) {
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

impl Request {
    fn poll(&mut self, supplier: &Supplier) -> Supply {
        let outcome = match &mut self.attempt {
            Attempt::Loading(supplying) => supplying.now_or_never(),
            Attempt::Waiting { frames_left: 0 } => {
                self.attempt = Attempt::Loading(supplier.ask(&self.path));
                None
            }
            Attempt::Waiting { frames_left } => {
                *frames_left -= 1;
                None
            }
        };
        outcome.map_or(Supply::Pending, |outcome| self.settle(outcome))
    }

    fn settle(&mut self, outcome: Result<Supplied>) -> Supply {
        let path: &str = &self.path;
        let failure = match outcome {
            Ok(Supplied::Asset(asset)) if asset.model().is_none() => {
                within(path)(error!(Argument, "it is not a `.gltf` or a `.glb`"))
            }
            Ok(supplied) => return Supply::Ready(supplied),
            Err(failure) => failure,
        };
        let may_pass = failure.kind() == ErrorKind::Io;
        if self.last_wait == 0 || !may_pass {
            tracing::error!("entities that look like {path:?} have no mesh: {failure}");
        }
        if !may_pass {
            return Supply::Failed;
        }
        self.last_wait = (2 * self.last_wait).clamp(FIRST_WAIT, LONGEST_WAIT);
        self.attempt = Attempt::Waiting { frames_left: self.last_wait };
        Supply::Pending
    }
}

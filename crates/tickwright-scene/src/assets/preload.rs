//! Loading many files, with news of how it goes.

use std::pin::Pin;

use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};
use tickwright_core::{Bus, Error, Result, State};

use super::{Asset, Assets};

const AT_A_TIME: usize = 6;

/// One path of a preload has loaded, or has failed to.
#[derive(State, Clone, Debug, PartialEq, Eq)]
#[state(name = "tickwright::PreloadProgress")]
#[non_exhaustive]
pub struct PreloadProgress {
    /// The path.
    pub path: String,
    /// How many have finished, with this one.
    pub done: u32,
    /// How many there are.
    pub total: u32,
}

/// Every path of a preload has loaded.
#[derive(State, Clone, Debug, PartialEq, Eq)]
#[state(name = "tickwright::PreloadComplete")]
#[non_exhaustive]
pub struct PreloadComplete {
    /// The paths, as they were given.
    pub paths: Vec<String>,
}

impl Assets {
    /// [Loads](Self::load) every path, six at a time, and gives the assets in the same order.
    ///
    /// Each finish queues a [`PreloadProgress`] on the bus, and full success a [`PreloadComplete`].
    /// Otherwise every path is still tried, and one error lists those that failed.
    /// The future borrows nothing, and starts loads only as it is polled.
    pub fn preload(
        &self,
        paths: impl IntoIterator<Item: AsRef<str>>,
        bus: &Bus,
    ) -> Pin<Box<dyn Future<Output = Result<Vec<Asset>>> + Send>> {
        let paths = paths.into_iter().map(|path| path.as_ref().to_owned()).collect();
        Box::pin(preload(self.clone(), paths, bus.clone()))
    }
}

async fn preload(assets: Assets, paths: Vec<String>, bus: Bus) -> Result<Vec<Asset>> {
    let total = paths.len();
    let start = |index: usize| assets.load(&paths[index]).map(move |outcome| (index, outcome));
    let mut waiting = 0..total;
    let mut running: FuturesUnordered<_> = waiting.by_ref().take(AT_A_TIME).map(&start).collect();
    let mut finished = Vec::with_capacity(total);
    while let Some((index, outcome)) = running.next().await {
        if let Some(next) = waiting.next() {
            running.push(start(next));
        }
        finished.push((index, outcome));
        let path = paths[index].clone();
        bus.emit(PreloadProgress { path, done: finished.len() as u32, total: total as u32 });
    }

    finished.sort_by_key(|(index, _)| *index);
    let mut loaded = Vec::with_capacity(total);
    let mut failures = Vec::new();
    for (index, outcome) in finished {
        match outcome {
            Ok(asset) => loaded.push(asset),
            Err(error) => failures.push((&*paths[index], error)),
        }
    }
    if !failures.is_empty() {
        return Err(gather(&failures, total));
    }
    bus.emit(PreloadComplete { paths: paths.clone() });
    Ok(loaded)
}

fn gather(failures: &[(&str, Error)], total: usize) -> Error {
    let mut message = format!("{} of {total} assets failed to load:", failures.len());
    for (path, error) in failures {
        // An error names its file, which for a fragment is not the whole of the path.
        message += &match error.message().starts_with(path) {
            true => format!("\n  {error}"),
            false => format!("\n  {}: {error}", path.escape_debug()),
        };
    }
    Error::new(failures[0].1.kind(), message)
}

//! The cache of files and models.

mod asset;
mod cache;
mod executor;
#[cfg(not(target_family = "wasm"))]
mod folder;
#[cfg(target_family = "wasm")]
mod http;
pub mod path;
mod preload;
mod source;

use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::Either;
use tickwright_core::Result;

pub use asset::Asset;
use cache::Cache;
pub use cache::lock;
pub use executor::LoadTask;
use path::{is_model, normalise, split_fragment};
pub use preload::{PreloadComplete, PreloadProgress};
pub use source::{AnySource, AssetSource};

use crate::Model;
use crate::error::{error, within};

const MAX_FILE_BYTES: u64 = 1 << 30;

/// Loads files and models, and keeps each while anything holds it. Clones are the same cache.
///
/// A load starts when it is asked for, and runs off the caller's thread. The futures only wait for
/// it: they borrow nothing, and can be polled by any executor, or once a frame. Requests for one
/// file share one load, and a load that failed is tried again by the next.
///
/// ```
/// # use tickwright_scene::*;
/// let assets = Assets::embedded(&[("credits.txt", b"Thanks for playing.")]);
/// let credits = pollster::block_on(assets.load("credits.txt"))?;
/// assert!(assets.loaded("credits.txt").is_some());
///
/// drop(credits);
/// assert!(assets.loaded("credits.txt").is_none());
/// # Ok::<(), tickwright_core::Error>(())
/// ```
#[derive(Clone)]
pub struct Assets {
    source: Arc<dyn AnySource>,
    executor: Arc<dyn Fn(LoadTask) + Send + Sync>,
    files: Cache<[u8]>,
    models: Cache<Model>,
    #[cfg(feature = "sprites")]
    sheets: Cache<crate::Sheet>,
}

impl Assets {
    /// Assets from a source of the game's own.
    pub fn new(source: impl AssetSource) -> Self {
        Self {
            source: Arc::new(source),
            executor: Arc::new(executor::spawn),
            files: Cache::new(),
            models: Cache::new(),
            #[cfg(feature = "sprites")]
            sheets: Cache::new(),
        }
    }

    /// Assets from the game's binary, each a path and its `include_bytes!`.
    pub fn embedded(files: &[(&str, &'static [u8])]) -> Self {
        Self::new(source::Embedded::new(files))
    }

    /// Assets from under a folder.
    #[cfg(not(target_family = "wasm"))]
    pub fn folder(root: impl Into<std::path::PathBuf>) -> Self {
        Self::new(folder::Folder(root.into()))
    }

    /// Assets from under an address, which may be relative to the page.
    #[cfg(target_family = "wasm")]
    pub fn http(root: impl Into<String>) -> Self {
        Self::new(http::Http(root.into()))
    }

    /// Hands each load to this executor, in place of a pool of threads or the browser's event loop.
    #[must_use]
    pub fn run_on(self, executor: impl Fn(LoadTask) + Send + Sync + 'static) -> Self {
        Self { executor: Arc::new(executor), ..self }
    }

    /// Loads a model, one mesh as `file.glb#name`, or the bytes of any other file, and counts it.
    pub fn load(&self, path: &str) -> impl Future<Output = Result<Asset>> + Send + use<> {
        let (file, _) = split_fragment(path);
        let request = normalise(file).map_err(within(path)).map(|file| match is_model(&file) {
            true => Either::Left(Asset::of_model(path.into(), self.models.request(file, self))),
            false => Either::Right(Asset::of_bytes(path.into(), self.files.request(file, self))),
        });
        async move { request?.await }
    }

    /// Loads a [sheet](Asset::sheet) of sprites, and counts it.
    ///
    /// | Path | Is |
    /// |---|---|
    /// | `sky.png` | an image, as one frame |
    /// | `items.png#16x16`, `items.png#16x16,margin=1,spacing=2` | an image, cut in a grid |
    /// | `items.png#16x16,clear=ff00ff` | the same, with one colour made clear |
    /// | `items.png#part=16x24+32+8` | 16 by 24 pixels, from 32 to the right and 8 down. All parts of an image share its pixels |
    /// | `hero.aseprite` | the visible layers of an Aseprite file |
    /// | `hero.aseprite#body,sword` | only these layers or groups |
    /// | `hero.json` | an atlas that Aseprite or TexturePacker exported, and the image that it names |
    #[cfg(feature = "sprites")]
    pub fn load_sheet(&self, path: &str) -> impl Future<Output = Result<Asset>> + Send + use<> {
        let (whole, _) = crate::sheet::parts::split(path);
        let spelling = crate::sheet::normalise_sheet(whole).map_err(within(path));
        let request =
            spelling.map(|own| Asset::of_sheet(path.into(), self.sheets.request(own, self)));
        async move { request?.await }
    }

    /// What [`load`](Self::load) would give, if that is there without waiting.
    pub fn loaded(&self, path: &str) -> Option<Asset> {
        let file = normalise(split_fragment(path).0).ok()?;
        let outcome = match is_model(&file) {
            true => Asset::of_model(path.into(), self.models.find(&file)?).now_or_never(),
            false => Asset::of_bytes(path.into(), self.files.find(&file)?).now_or_never(),
        };
        outcome?.ok()
    }

    /// The bytes of any file, uncounted. They are ready at once if it is loaded, and not a model.
    pub fn bytes(&self, path: &str) -> impl Future<Output = Result<Arc<[u8]>>> + Send + use<> {
        let entry =
            normalise(path).map_err(within(path)).map(|file| self.files.request(file, self));
        async move { entry?.wait().await }
    }

    /// The path from the asset root of a file that the file at `base` names. It is an error if that is
    /// outside the root.
    pub fn resolve(base: &str, written: &str) -> Result<String> {
        path::resolve(base, written)
    }

    /// A whole model, uncounted: the cache keeps it only if it is also loaded. A failure is logged
    /// as well as returned.
    pub fn read(&self, path: &str) -> impl Future<Output = Result<Arc<Model>>> + Send + use<> {
        let entry = whole_file(path).map(|file| self.models.request(file, self));
        let model = async move { entry?.wait().await };
        async move { model.await.inspect_err(|error| tracing::error!("{error}")) }
    }
}

/// The one spelling of a path that is not a fragment's.
pub fn whole_file(path: &str) -> Result<String> {
    let file = match split_fragment(path) {
        (file, None) => normalise(file),
        (_, Some(_)) => Err(error!(Argument, "this is one mesh, and a whole file is needed")),
    };
    file.map_err(within(path))
}

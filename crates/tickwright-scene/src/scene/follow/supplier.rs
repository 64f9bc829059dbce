//! From the path in a `Visual` to what it shows.

use std::collections::BTreeMap;
use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use tickwright_core::Result;

use crate::error::{error, within};
use crate::{Asset, AssetPath, Assets, Mesh, Model};

type Supplying = BoxFuture<'static, Result<Supplied>>;

/// Turns the path in a [`Visual`](crate::Visual) into what it shows. A scene's own loads the path
/// from its assets.
///
/// It is asked once for each path. The future is polled once a frame, and must not block.
#[derive(Clone)]
pub struct Supplier(Arc<dyn Fn(&str) -> Supplying + Send + Sync>);

/// What a [`Supplier`] gives.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Supplied {
    /// One mesh, for the entity's own node.
    Mesh(Arc<Mesh>),
    /// A model, which is copied under the entity's node.
    Model(Arc<Model>),
    /// Either of those from the cache, which the scene then holds as long as it lives.
    Asset(Asset),
}

impl Supplier {
    /// A supplier of the game's own.
    pub fn new<F>(supply: impl Fn(&str) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<Supplied>> + Send + 'static,
    {
        Self(Arc::new(move |path| supply(path).boxed()))
    }
}

impl From<&Assets> for Supplier {
    fn from(assets: &Assets) -> Self {
        let assets = assets.clone();
        Self::new(move |path| assets.load(path).map(|asset| asset.map(Supplied::Asset)))
    }
}

impl Supplied {
    pub(super) fn mesh(&self) -> Option<&Arc<Mesh>> {
        match self {
            Self::Mesh(mesh) => Some(mesh),
            Self::Model(_) => None,
            Self::Asset(asset) => asset.mesh(),
        }
    }

    pub(super) fn model(&self) -> Option<&Arc<Model>> {
        match self {
            Self::Mesh(_) => None,
            Self::Model(model) => Some(model),
            Self::Asset(asset) => asset.model(),
        }
    }
}

/// What a supplier has been asked for.
pub struct Stock {
    supplier: Supplier,
    paths: BTreeMap<AssetPath, Supply>,
    pending: Vec<(AssetPath, Supplying)>,
}

pub enum Supply {
    Pending,
    Ready(Supplied),
    Failed,
}

impl Stock {
    pub fn new(supplier: Supplier) -> Self {
        Self { supplier, paths: BTreeMap::new(), pending: Vec::new() }
    }

    pub fn get(&mut self, path: &AssetPath) -> &Supply {
        self.paths.entry(path.clone()).or_insert_with(|| {
            let mut supplying = (self.supplier.0)(path);
            let supply = poll(path, &mut supplying);
            if let Supply::Pending = supply {
                self.pending.push((path.clone(), supplying));
            }
            supply
        })
    }

    /// Says whether anything has stopped being pending.
    pub fn poll(&mut self) -> bool {
        let before = self.pending.len();
        self.pending.retain_mut(|(path, supplying)| match poll(path, supplying) {
            Supply::Pending => true,
            supply => {
                self.paths.insert(path.clone(), supply);
                false
            }
        });
        self.pending.len() < before
    }

    pub fn is_pending(&self) -> bool {
        !self.pending.is_empty()
    }
}

fn poll(path: &str, supplying: &mut Supplying) -> Supply {
    let failure = match supplying.now_or_never() {
        None => return Supply::Pending,
        Some(Ok(Supplied::Asset(asset))) if asset.model().is_none() => {
            within(path)(error!(Argument, "it is not a `.gltf` or a `.glb`"))
        }
        Some(Ok(supplied)) => return Supply::Ready(supplied),
        Some(Err(failure)) => failure,
    };
    tracing::error!("entities that look like {path:?} have no mesh: {failure}");
    Supply::Failed
}

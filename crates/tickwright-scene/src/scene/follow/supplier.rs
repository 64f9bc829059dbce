//! From the path in a `Visual` to what it shows.

use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use tickwright_core::Result;

use super::stock::Source;
use crate::error::{error, within};
use crate::{Asset, Assets, Mesh, Model};

type Supplying = BoxFuture<'static, Result<Supplied>>;

/// Turns the path in a [`Visual`](crate::Visual) into what it shows. A scene's own loads the path
/// from its assets.
///
/// It is asked once for each path, and again after a while if it fails with an error of the kind `Io`.
/// The future is polled once a frame, and must not block.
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

impl Source for Supplier {
    type Item = Supplied;
    const PRODUCT: &str = "mesh";

    fn ask(&self, path: &str) -> Supplying {
        let in_file = within(path.to_owned());
        let check = |outcome| match outcome {
            Ok(Supplied::Asset(asset)) if asset.model().is_none() => {
                Err(in_file(error!(Argument, "it is not a `.gltf` or a `.glb`")))
            }
            other => other,
        };
        (self.0)(path).map(check).boxed()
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

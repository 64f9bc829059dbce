//! A counted reference to a loaded file.

use std::fmt;
use std::sync::Arc;

use tickwright_core::Result;

use super::cache::Entry;
#[cfg(feature = "sprites")]
use crate::Sheet;
use crate::error::within;
use crate::{Mesh, Model};

/// A loaded file, or one mesh of it. The file stays in the cache until its last `Asset` is dropped.
#[derive(Clone)]
pub struct Asset {
    path: Arc<str>,
    held: Held,
}

#[derive(Clone)]
enum Held {
    Bytes {
        _count: Arc<Entry<[u8]>>,
        bytes: Arc<[u8]>,
    },
    Model {
        _count: Arc<Entry<Model>>,
        model: Arc<Model>,
        mesh: Option<Arc<Mesh>>,
    },
    #[cfg(feature = "sprites")]
    Sheet {
        _count: Arc<Entry<Sheet>>,
        sheet: Arc<Sheet>,
    },
}

impl Asset {
    pub(super) async fn of_bytes(path: Arc<str>, entry: Arc<Entry<[u8]>>) -> Result<Self> {
        let bytes = entry.wait().await?;
        Ok(Self { path, held: Held::Bytes { _count: entry, bytes } })
    }

    pub(super) async fn of_model(path: Arc<str>, entry: Arc<Entry<Model>>) -> Result<Self> {
        let model = entry.wait().await?;
        let mesh = match super::path::split_fragment(&path) {
            (file, Some(name)) => Some(model.mesh(name).map_err(within(file))?.clone()),
            (_, None) => None,
        };
        Ok(Self { path, held: Held::Model { _count: entry, model, mesh } })
    }

    #[cfg(feature = "sprites")]
    pub(super) async fn of_sheet(path: Arc<str>, entry: Arc<Entry<Sheet>>) -> Result<Self> {
        use crate::sheet::parts;

        let whole = entry.wait().await?;
        let sheet = match parts::split(&path) {
            (_, Some(named)) => Arc::new(parts::cut(&whole, named).map_err(within(&*path))?),
            (_, None) => whole,
        };
        Ok(Self { path, held: Held::Sheet { _count: entry, sheet } })
    }

    /// The path, as it was asked for.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// The content of a file that is not a model.
    pub fn bytes(&self) -> Option<&Arc<[u8]>> {
        match &self.held {
            Held::Bytes { bytes, .. } => Some(bytes),
            _ => None,
        }
    }

    /// The whole model, of a `.gltf` or `.glb` file or of a fragment of one.
    pub fn model(&self) -> Option<&Arc<Model>> {
        match &self.held {
            Held::Model { model, .. } => Some(model),
            _ => None,
        }
    }

    /// The mesh that `file.glb#name` names.
    pub fn mesh(&self) -> Option<&Arc<Mesh>> {
        match &self.held {
            Held::Model { mesh, .. } => mesh.as_ref(),
            _ => None,
        }
    }

    /// The sheet, of what [`Assets::load_sheet`](super::Assets::load_sheet) gave.
    #[cfg(feature = "sprites")]
    pub fn sheet(&self) -> Option<&Arc<Sheet>> {
        match &self.held {
            Held::Sheet { sheet, .. } => Some(sheet),
            _ => None,
        }
    }
}

impl fmt::Debug for Asset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Asset").field(&self.path).finish()
    }
}

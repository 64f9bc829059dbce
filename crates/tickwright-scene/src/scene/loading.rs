//! Putting assets into a scene.

use std::sync::Arc;

use futures_util::future::{Either, ready};
use tickwright_core::math::Transform;
use tickwright_core::{Result, Value};

use super::copy::{self, Keep};
use super::{Meshes, ModelCopy, NodeId, Scene};
use crate::assets::path::split_fragment;
use crate::assets::{lock, whole_file};
use crate::error::{error, within};
use crate::{Material, Mesh, Model};

/// Assets.
impl Scene {
    /// Adds a node that shares the mesh of a loaded `file.glb#name`, and its materials.
    pub fn instance(&mut self, path: &str, transform: Transform) -> Result<NodeId> {
        self.add(self.fragment(path)?, transform)
    }

    /// Adds a node with a mesh and materials of its own, copied from a loaded `file.glb#name`.
    pub fn clone_mesh(&mut self, path: &str, transform: Transform) -> Result<NodeId> {
        let mut mesh = Mesh::clone(&*self.fragment(path)?);
        for material in mesh.materials_mut() {
            *material = Arc::new(Material::clone(material));
        }
        self.add(Arc::new(mesh), transform)
    }

    fn fragment(&self, path: &str) -> Result<Arc<Mesh>> {
        let (file, Some(name)) = split_fragment(path) else {
            return Err(within(path)(error!(Argument, "name one mesh, as in `file.glb#name`")));
        };
        match self.assets.loaded(file).as_ref().and_then(|asset| asset.model()) {
            Some(model) => model.mesh(name).cloned().map_err(within(file)),
            None => Err(within(path)(error!(Missing, "it is not loaded; load or preload it"))),
        }
    }

    /// A whole file, to [instantiate](Self::instantiate). It is read once and kept as long as the
    /// scene, outside the cache's counts. The future does not borrow the scene.
    pub fn read(&self, path: &str) -> impl Future<Output = Result<Arc<Model>>> + Send + use<> {
        let kept = whole_file(path).ok().and_then(|file| lock(&self.models).get(&file).cloned());
        if let Some(model) = kept {
            return Either::Left(ready(Ok(model)));
        }
        let (reading, models) = (self.assets.read(path), Arc::downgrade(&self.models));
        Either::Right(async move {
            let model = reading.await?;
            let Some(models) = models.upgrade() else { return Ok(model) };
            Ok(lock(&models).entry(model.path.clone()).or_insert(model).clone())
        })
    }

    /// Adds a copy of a model's scene, without its extras. Materials are shared.
    pub fn instantiate(&mut self, model: &Model, meshes: Meshes) -> ModelCopy {
        let copy = copy::copy(&mut self.tree, model, None, |_| Keep::All);
        for (original, id) in copy.pairs(model) {
            if let Some(mesh) = &original.mesh
                && (meshes == Meshes::Cloned || original.skin.is_some())
            {
                self.tree[id].mesh = Some(Arc::new(Mesh::clone(mesh)));
            }
        }
        self.tree.settle();
        copy
    }

    /// Adds a model's scene as it is, with instanced meshes and its extras. With names it adds only
    /// the meshes or nodes of those names, their descendants, and empty nodes for their ancestors
    /// and joints. An unknown name is logged as well as returned, and then nothing is added.
    pub fn import(&mut self, model: &Model, names: &[&str]) -> Result<ModelCopy> {
        let kept = copy::select(model, names)
            .map_err(within(&model.path))
            .inspect_err(|error| tracing::error!("{error}"))?;
        let copy = copy::copy(&mut self.tree, model, None, |index| kept[index]);
        for (original, id) in copy.pairs(model) {
            if original.extras != Value::None {
                self.tree[id].details_mut().extras = Some(Box::new(original.extras.clone()));
            }
        }
        self.tree.settle();
        Ok(copy)
    }

    /// Removes what is left of a copy, wherever its nodes have been moved to.
    pub fn dispose_copy(&mut self, copy: ModelCopy) {
        for id in copy.nodes.iter().flatten() {
            if self.check_own(*id).is_ok() {
                self.tree.remove(*id);
            }
        }
    }
}

//! Skins.

use std::sync::Arc;

use gltf::json::{self, Root};
use tickwright_core::Result;
use tickwright_core::math::Mat4;

use super::{Document, at};
use crate::error::error;
use crate::{Mesh, Skin};

impl Document<'_> {
    pub(super) fn skin(&mut self, json: &json::Skin) -> Result<Arc<Skin>> {
        let joints = self.node_places(&json.joints)?;
        let count = joints.len();
        let inverse_binds = match json.inverse_bind_matrices {
            Some(index) => {
                self.floats(index)?.iter().take(count).map(Mat4::from_cols_array).collect()
            }
            None => vec![Mat4::IDENTITY; self.budget.spend::<Mat4>(count as u64)?],
        };
        if inverse_binds.len() < count {
            return Err(error!(Data, "it has fewer inverse bind matrices than joints"));
        }
        Ok(Arc::new(Skin { name: json.name.clone().unwrap_or_default(), joints, inverse_binds }))
    }
}

/// Checks that each node's skin has all the joints that its mesh names.
pub fn check_joints(json: &Root, meshes: &[Arc<Mesh>]) -> Result {
    let last_joint = |mesh: &Arc<Mesh>| {
        mesh.parts().iter().flat_map(|part| part.geometry().joints.as_flattened()).max().copied()
    };
    let last_joints: Vec<_> = meshes.iter().map(last_joint).collect();
    for (index, node) in json.nodes.iter().enumerate() {
        if let (Some(mesh), Some(skin)) = (node.mesh, node.skin)
            && let Some(joint) = *at(&last_joints, mesh, "mesh")?
            && usize::from(joint) >= at(&json.skins, skin, "skin")?.joints.len()
        {
            return Err(error!(Data, "node {index}: joint {joint} is out of range of skin {skin}"));
        }
    }
    Ok(())
}

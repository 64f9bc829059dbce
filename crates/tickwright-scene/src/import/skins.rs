//! Skins.

use std::sync::Arc;

use gltf::json::{self, Root};
use tickwright_core::Result;
use tickwright_core::math::{Mat4, Vec4};

use super::{Document, at};
use crate::error::error;
use crate::{JointSet, Mesh, Skin};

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

/// Makes each vertex's weights sum to 1, unless it has none. Exporters round them, drop the least,
/// or write them as they were painted, and a vertex would then be pulled to or from the origin.
pub fn normalise_weights(sets: &mut [JointSet]) {
    let vertices = sets.first().map_or(0, |set| set.weights.len());
    for vertex in 0..vertices {
        let painted = |set: &JointSet| set.weights[vertex].max(Vec4::ZERO).as_dvec4();
        let total: f64 = sets.iter().map(|set| painted(set).element_sum()).sum();
        for set in &mut *sets {
            set.weights[vertex] =
                if total > 0.0 { (painted(set) / total).as_vec4() } else { Vec4::ZERO };
        }
    }
}

/// Checks that each node's skin has all the joints that move its mesh.
pub fn check_joints(json: &Root, meshes: &[Arc<Mesh>]) -> Result {
    let last_joint = |mesh: &Arc<Mesh>| {
        let geometries = mesh.parts().iter().map(|part| part.geometry());
        let influences = geometries
            .flat_map(|own| (0..own.joints.len()).flat_map(|vertex| own.influences(vertex)));
        influences.map(|(joint, _)| joint).max()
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

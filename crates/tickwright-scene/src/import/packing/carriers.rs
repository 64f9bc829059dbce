//! Giving meshes back to the nodes that had them.

use std::collections::BTreeMap;
use std::sync::Arc;

use tickwright_core::Result;
use tickwright_core::math::Transform;

use super::{Role, bereft_parent};
use crate::import::Document;
use crate::{Mesh, MeshPart, Model};

impl Document<'_> {
    /// Each carrier that is just where its parent is hands its mesh up, and is left empty.
    pub(super) fn return_meshes(&mut self, model: &mut Model, roles: &[Role]) -> Result {
        let mut by_parent = BTreeMap::<usize, Vec<usize>>::new();
        // The nodes after the file's own are instances.
        for (index, node) in model.nodes[..self.json.nodes.len()].iter().enumerate() {
            if roles[index] == Role::Carrier
                && node.mesh.is_some()
                && node.local == Transform::IDENTITY
                && let Some(parent) = bereft_parent(model, index)
            {
                by_parent.entry(parent).or_default().push(index);
            }
        }

        let mut new_holders = BTreeMap::new();
        for (parent, carriers) in by_parent {
            let Some(mesh) = self.whole_mesh(model, &carriers)? else { continue };
            model.nodes[parent].mesh = Some(mesh);
            for carrier in carriers {
                model.nodes[carrier].mesh = None;
                model.nodes[parent].skin = model.nodes[carrier].skin.take();
                model.nodes[parent].weights = std::mem::take(&mut model.nodes[carrier].weights);
                new_holders.insert(carrier, parent);
            }
        }
        // A carrier's only channels are of its weights.
        for clip in &mut model.clips {
            let clip = Arc::get_mut(clip).expect("the model has not been shared yet");
            for channel in &mut clip.channels {
                channel.node = new_holders.get(&channel.node).copied().unwrap_or(channel.node);
            }
        }
        Ok(())
    }

    /// The one mesh of these carriers, unless they are posed apart. gltfpack splits a mesh where
    /// another has one of the same primitives.
    fn whole_mesh(&mut self, model: &Model, carriers: &[usize]) -> Result<Option<Arc<Mesh>>> {
        let nodes = || carriers.iter().map(|index| &model.nodes[*index]);
        let first = &model.nodes[carriers[0]];
        if carriers.len() == 1 {
            return Ok(first.mesh.clone());
        }
        if nodes().any(|node| node.skin != first.skin || !node.weights.is_empty()) {
            return Ok(None);
        }
        let parts: Vec<MeshPart> =
            nodes().flat_map(|node| &node.mesh).flat_map(|mesh| mesh.parts()).cloned().collect();
        // Finding its bounds reads every position, which a small file could ask for many times over.
        self.budget
            .spend::<u8>(parts.iter().map(|part| part.geometry().positions.len() as u64).sum())?;
        Ok(Some(Arc::new(Mesh::of_parts("", parts))))
    }
}

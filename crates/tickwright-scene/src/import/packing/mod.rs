//! Undoing what a packer does to a file's meshes and nodes.
//!
//! A quantised mesh has whole numbers for positions, and leaves it to a node or a skin to scale them
//! back. That draws well, but the mesh alone is the wrong size, as `file.glb#name` and a collider take
//! it. So the scaling is moved into the mesh. A packer may also give the mesh to a new child of its
//! node, called a carrier here, from which it is moved back. Neither changes how the model looks.

mod carriers;
mod quantisation;

use tickwright_core::{Result, Value};

use super::Document;
use crate::Model;
use crate::clip::Property;

impl Document<'_> {
    pub(super) fn unpack(&mut self, model: &mut Model) -> Result {
        let roles = roles(model);
        self.dequantise(model, &roles)?;
        self.return_meshes(model, &roles)
    }
}

/// What a node's transform is for.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// It is animated, or it places a child, a joint, a camera or a light. It has to stay as it is.
    Fixed,
    /// It places only its mesh, and the author gave it a name or extras.
    Holder,
    /// It places only its mesh, and has nothing else at all.
    Carrier,
}

fn roles(model: &Model) -> Vec<Role> {
    let mut roles = Vec::with_capacity(model.nodes.len());
    for node in &model.nodes {
        roles.push(if !node.children.is_empty() || node.camera.is_some() || node.light.is_some() {
            Role::Fixed
        } else if node.name.is_empty() && node.extras == Value::None {
            Role::Carrier
        } else {
            Role::Holder
        });
    }
    for joint in model.skins.iter().flat_map(|skin| &skin.joints) {
        roles[*joint] = Role::Fixed;
    }
    for channel in model.clips.iter().flat_map(|clip| &clip.channels) {
        if channel.property != Property::Weights {
            roles[channel.node] = Role::Fixed;
        }
    }
    roles
}

/// The node whose mesh a carrier may have been given: its parent, if that has a name and no mesh.
fn bereft_parent(model: &Model, carrier: usize) -> Option<usize> {
    let parent = model.nodes[carrier].parent?;
    let node = &model.nodes[parent];
    (node.mesh.is_none() && !node.name.is_empty()).then_some(parent)
}

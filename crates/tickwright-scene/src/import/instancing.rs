//! One node's mesh in many places: `EXT_mesh_gpu_instancing`. Each instance becomes a child of the
//! node, since a scene draws the nodes that share a mesh together anyway.

use gltf::json::{Accessor, Index};
use serde::Deserialize;
use tickwright_core::math::{Transform, Vec3};
use tickwright_core::{Result, Value};

use super::Document;
use super::extensions::INSTANCING;
use crate::error::{error, within};
use crate::{ModelNode, clip, placement};

#[derive(Deserialize)]
struct Instancing {
    attributes: Attributes,
}

#[derive(Deserialize)]
#[serde(rename_all = "UPPERCASE")]
struct Attributes {
    translation: Option<Index<Accessor>>,
    rotation: Option<Index<Accessor>>,
    scale: Option<Index<Accessor>>,
}

impl Document<'_> {
    /// The new nodes come after all of the file's own, which so keep their places in the list.
    pub(super) fn add_instances(&mut self, nodes: &mut Vec<ModelNode>) -> Result {
        for index in 0..self.json.nodes.len() {
            self.add_instances_of(index, nodes).map_err(within(format_args!("node {index}")))?;
        }
        Ok(())
    }

    fn add_instances_of(&mut self, index: usize, nodes: &mut Vec<ModelNode>) -> Result {
        let others = self.json.nodes[index].extensions.as_ref().map(|all| &all.others);
        let Some(Instancing { attributes }) = INSTANCING.on(others)? else { return Ok(()) };
        let places = self.places(&attributes)?;
        let Some(mesh) = nodes[index].mesh.take_if(|_| !places.is_empty()) else { return Ok(()) };
        let weights = std::mem::take(&mut nodes[index].weights);
        let skin = nodes[index].skin.take();
        // As for any node, a copy of the model may clone the mesh.
        let bytes = size_of::<ModelNode>() + size_of_val(&weights[..]) + size_of_val(mesh.parts());
        self.budget.spend::<u8>((bytes as u64).saturating_mul(places.len() as u64))?;
        for local in places {
            let child = nodes.len();
            nodes[index].children.push(child);
            nodes.push(ModelNode {
                name: "".into(),
                parent: None,
                children: Vec::new(),
                local,
                world: local,
                matrix: placement::matrix(&local),
                mesh: Some(mesh.clone()),
                weights: weights.clone(),
                skin,
                camera: None,
                light: None,
                extras: Value::None,
            });
        }
        Ok(())
    }

    fn places(&mut self, attributes: &Attributes) -> Result<Vec<Transform>> {
        let translations = self.optional_floats(attributes.translation)?;
        let rotations = self.optional_floats(attributes.rotation)?;
        let scales = self.optional_floats(attributes.scale)?;
        let counts = [translations.len(), rotations.len(), scales.len()];
        let count = counts.into_iter().max().unwrap_or(0);
        if counts.iter().any(|own| *own != 0 && *own != count) {
            return Err(error!(Data, "its instances' attributes have different counts"));
        }
        self.budget.spend::<Transform>(count as u64)?;
        let place = |nth: usize| Transform {
            translation: translations.get(nth).copied().map_or(Vec3::ZERO, Vec3::from).as_dvec3(),
            rotation: rotations.get(nth).copied().map(clip::unit).unwrap_or_default(),
            scale: scales.get(nth).copied().map_or(Vec3::ONE, Vec3::from),
        };
        Ok((0..count).map(place).collect())
    }

    fn optional_floats<const N: usize>(
        &mut self,
        index: Option<Index<Accessor>>,
    ) -> Result<Vec<[f32; N]>> {
        index.map_or(Ok(Vec::new()), |index| self.floats(index))
    }
}

//! Nodes, each on its own.

use std::sync::Arc;

use gltf::json::{self, Index, camera};
use tickwright_core::Result;
use tickwright_core::math::glam::DAffine3;
use tickwright_core::math::{Mat4, Quat, Transform, Vec3};

use super::{Document, at, check_finite, extras, known};
use crate::error::error;
use crate::{Camera, Light, Mesh, MeshPart, ModelNode, Orthographic, Perspective, clip, placement};

impl Document<'_> {
    /// The node as if it had no parent, which is for the hierarchy to find.
    pub(super) fn node(
        &mut self,
        json: &json::Node,
        meshes: &[Arc<Mesh>],
        lights: &[Light],
    ) -> Result<ModelNode> {
        let (local, matrix) = place(json)?;
        let mesh = json.mesh.map(|index| at(meshes, index, "mesh")).transpose()?;
        // A copy of the model may clone the mesh for each node.
        self.budget.spend::<MeshPart>(mesh.map_or(0, |mesh| mesh.parts().len()) as u64)?;
        if let Some(index) = json.skin {
            at(&self.json.skins, index, "skin")?;
        }
        let camera =
            json.camera.map(|index| at(&self.json.cameras, index, "camera")).transpose()?;
        let light = json.extensions.as_ref().and_then(|all| all.khr_lights_punctual.as_ref());
        Ok(ModelNode {
            name: json.name.as_deref().unwrap_or_default().into(),
            parent: None,
            children: self.node_places(json.children.as_deref().unwrap_or_default())?,
            local,
            world: local,
            matrix,
            weights: self.weights(json, mesh.map_or(0, |mesh| mesh.morph_target_count()))?,
            mesh: mesh.cloned(),
            skin: json.skin.map(|index| index.value()),
            camera: camera.map(lens).transpose()?,
            light: light.map(|own| at(lights, own.light, "light")).transpose()?.copied(),
            extras: extras::value(&json.extras)?,
        })
    }

    pub(super) fn node_places(&self, nodes: &[Index<json::Node>]) -> Result<Vec<usize>> {
        let place = |index: &Index<_>| at(&self.json.nodes, *index, "node").map(|_| index.value());
        nodes.iter().map(place).collect()
    }

    /// The node's own, or else its mesh's.
    fn weights(&mut self, json: &json::Node, targets: usize) -> Result<Vec<f32>> {
        let of_mesh = || self.json.meshes[json.mesh?.value()].weights.as_deref();
        let given = json.weights.as_deref().or_else(of_mesh).unwrap_or_default();
        let mut weights = vec![0.0; self.budget.spend::<f32>(targets as u64)?];
        for (weight, given) in weights.iter_mut().zip(given) {
            *weight = *given;
        }
        check_finite(&weights)?;
        Ok(weights)
    }
}

/// Where a node is in its parent, as a transform and exactly.
fn place(json: &json::Node) -> Result<(Transform, DAffine3)> {
    if let Some(columns) = &json.matrix {
        check_finite(columns)?;
        let matrix = DAffine3::from_mat4(Mat4::from_cols_array(columns).as_dmat4());
        return Ok((placement::decompose(&matrix), matrix));
    }
    let translation = json.translation.unwrap_or_default();
    let rotation = json.rotation.map_or(Quat::IDENTITY.into(), |rotation| rotation.0);
    let scale = json.scale.unwrap_or([1.0; 3]);
    for numbers in [&translation[..], &rotation, &scale] {
        check_finite(numbers)?;
    }
    let local = Transform {
        translation: Vec3::from(translation).as_dvec3(),
        rotation: clip::unit(rotation),
        scale: scale.into(),
    };
    Ok((local, placement::matrix(&local)))
}

fn lens(json: &json::Camera) -> Result<Camera> {
    match (known(&json.type_, "type")?, &json.perspective, &json.orthographic) {
        (camera::Type::Perspective, Some(lens), _) => Ok(Camera::Perspective(Perspective {
            fov_y: lens.yfov,
            near: lens.znear,
            far: lens.zfar.unwrap_or(f32::INFINITY),
        })),
        (camera::Type::Orthographic, _, Some(lens)) => Ok(Camera::Orthographic(Orthographic {
            height: 2.0 * lens.ymag,
            near: lens.znear,
            far: lens.zfar,
        })),
        _ => Err(error!(Data, "its camera lacks the settings for its type")),
    }
}

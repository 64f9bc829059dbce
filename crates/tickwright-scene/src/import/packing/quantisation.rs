//! Giving quantised meshes their size again.

use std::collections::BTreeMap;
use std::sync::Arc;

use gltf::json::accessor::{ComponentType, GenericComponentType};
use gltf::json::mesh::{Primitive, Semantic};
use gltf::json::validation::Checked;
use tickwright_core::Result;
use tickwright_core::math::{self, DAffine3, DMat4, Mat4, Quat, Transform, Vec3};

use super::{Role, bereft_parent};
use crate::import::Document;
use crate::{Mesh, Model, Skin, placement};

/// From a mesh's stored positions to its true ones.
#[derive(Clone, Copy, PartialEq)]
struct Scaling {
    scale: Vec3,
    offset: Vec3,
}

impl Document<'_> {
    pub(super) fn dequantise(&mut self, model: &mut Model, roles: &[Role]) -> Result {
        let mut scalings = vec![Scaling::NONE; model.nodes.len()];
        for (mesh, holders) in holders(model).into_iter().enumerate() {
            let scaling = self.scaling(model, mesh, &holders, roles);
            let Some(scaling) = scaling.filter(|own| *own != Scaling::NONE) else { continue };
            let unpacked = model.meshes[mesh].scaled_and_moved(scaling.scale, scaling.offset);
            if !is_finite(&unpacked) {
                continue;
            }
            model.meshes[mesh] = Arc::new(unpacked);
            for index in holders {
                model.nodes[index].mesh = Some(model.meshes[mesh].clone());
                scalings[index] = scaling;
                // A skinned mesh is placed by its joints, and its own node does not matter.
                if model.nodes[index].skin.is_none() {
                    set_local(model, index, scaling.taken_from(&model.nodes[index].local));
                } else if roles[index] == Role::Carrier {
                    set_local(model, index, Transform::IDENTITY);
                }
            }
        }
        self.rebind_skins(model, &scalings)
    }

    /// What a packer has taken out of a mesh, if it has, and if the mesh's nodes can do without it.
    fn scaling(
        &self,
        model: &Model,
        mesh: usize,
        holders: &[usize],
        roles: &[Role],
    ) -> Option<Scaling> {
        let first = &model.nodes[*holders.first()?];
        let is_quantised =
            self.json.meshes[mesh].primitives.iter().any(|own| self.is_quantised(own));
        let are_carriers = holders.iter().all(|index| {
            roles[*index] == Role::Carrier && model.nodes[*index].local == first.local
        });

        // gltfpack's carriers have the scaling and nothing else.
        let is_nameless = model.meshes[mesh].name().is_empty();
        let is_packed = is_quantised
            || is_nameless && holders.iter().all(|index| bereft_parent(model, *index).is_some());
        if is_packed
            && are_carriers
            && first.local.rotation == Quat::IDENTITY
            && first.local != Transform::IDENTITY
        {
            return Scaling::new(first.local.scale, first.local.translation.as_vec3());
        }
        let can_change =
            |index: &usize| roles[*index] != Role::Fixed || model.nodes[*index].skin.is_some();
        if !is_quantised || !holders.iter().all(can_change) {
            return None;
        }

        // glTF-Transform multiplies it into the author's own transform, or into the skin, and the two
        // cannot be told apart again. The mesh gets the size that the file first shows it at.
        let shown = match first.skin {
            Some(skin) => at_rest(model, &model.skins[skin])?,
            None => first.local,
        };
        let scale = shown.scale.abs();
        let offset = shown.translation.as_vec3();
        // It also puts the mesh's origin at its middle. One that is around its parent's origin was most
        // likely modelled there. A marker's place means more than its mesh's origin, and is kept.
        let bounds = model.meshes[mesh].bounds();
        let origin = -offset / scale;
        let slack = (bounds.max - bounds.min).max_element() / 1000.0;
        let is_at_origin = shown.rotation.abs_diff_eq(Quat::IDENTITY, 1e-4)
            && origin.cmpge(bounds.min - slack).all()
            && origin.cmple(bounds.max + slack).all();
        let has_marker = holders.iter().any(|index| model.nodes[*index].marker_class().is_some());
        Scaling::new(scale, if is_at_origin && !has_marker { offset } else { Vec3::ZERO })
    }

    fn is_quantised(&self, primitive: &Primitive) -> bool {
        let positions = primitive.attributes.get(&Checked::Valid(Semantic::Positions));
        positions.and_then(|index| self.json.get(*index)).is_some_and(|accessor| {
            !matches!(
                accessor.component_type,
                Checked::Valid(GenericComponentType(ComponentType::F32))
            )
        })
    }

    /// Takes each node's scaling out of its skin. One whose meshes are scaled differently is copied.
    fn rebind_skins(&mut self, model: &mut Model, scalings: &[Scaling]) -> Result {
        let packed = model.skins.clone();
        let mut variants = vec![BTreeMap::new(); packed.len()];
        for (node, scaling) in model.nodes.iter_mut().zip(scalings) {
            let Some(skin) = node.skin.filter(|_| node.mesh.is_some()) else { continue };
            let key = [scaling.scale, scaling.offset].map(|own| own.to_array().map(math::to_bits));
            if !variants[skin].contains_key(&key) {
                self.budget.spend::<Mat4>(packed[skin].joints.len() as u64)?;
                let rebound = scaling.taken_from_skin(&packed[skin]);
                if variants[skin].is_empty() {
                    variants[skin].insert(key, skin);
                    model.skins[skin] = rebound;
                } else {
                    variants[skin].insert(key, model.skins.len());
                    model.skins.push(rebound);
                }
            }
            node.skin = Some(variants[skin][&key]);
        }
        Ok(())
    }
}

impl Scaling {
    const NONE: Self = Self { scale: Vec3::ONE, offset: Vec3::ZERO };

    /// Only one that mirrors nothing, and that can be undone.
    fn new(scale: Vec3, offset: Vec3) -> Option<Self> {
        let is_usable = scale.to_array().iter().all(|own| own.is_normal() && *own > 0.0);
        is_usable.then_some(Self { scale, offset })
    }

    /// What puts the true positions where `local` puts the stored ones.
    fn taken_from(&self, local: &Transform) -> Transform {
        let unscaled = Transform { scale: local.scale / self.scale, ..*local };
        Transform { translation: unscaled.transform_point(-self.offset.as_dvec3()), ..unscaled }
    }

    fn taken_from_skin(&self, skin: &Arc<Skin>) -> Arc<Skin> {
        if *self == Self::NONE {
            return skin.clone();
        }
        let to_stored = DMat4::from_scale(self.scale.as_dvec3().recip())
            * DMat4::from_translation(-self.offset.as_dvec3());
        let rebind = |matrix: &Mat4| (matrix.as_dmat4() * to_stored).as_mat4();
        Arc::new(Skin {
            name: skin.name.clone(),
            joints: skin.joints.clone(),
            inverse_binds: skin.inverse_binds.iter().map(rebind).collect(),
        })
    }
}

/// By mesh, the nodes that have it.
fn holders(model: &Model) -> Vec<Vec<usize>> {
    let places: BTreeMap<_, _> = model.meshes.iter().map(Arc::as_ptr).zip(0..).collect();
    let mut holders = vec![Vec::new(); model.meshes.len()];
    for (index, node) in model.nodes.iter().enumerate() {
        if let Some(mesh) = &node.mesh {
            let place: usize = places[&Arc::as_ptr(mesh)];
            holders[place].push(index);
        }
    }
    holders
}

/// Where a skin's first joint puts a mesh, before any animation.
fn at_rest(model: &Model, skin: &Skin) -> Option<Transform> {
    let joint = &model.nodes[*skin.joints.first()?];
    let inverse_bind = DAffine3::from_mat4(skin.inverse_binds.first()?.as_dmat4());
    Some(placement::decompose(&(joint.matrix * inverse_bind)))
}

/// For a node with no children.
fn set_local(model: &mut Model, index: usize, local: Transform) {
    let above = model.nodes[index].parent.map(|parent| model.nodes[parent].matrix);
    let node = &mut model.nodes[index];
    node.local = local;
    node.matrix = placement::matrix(&local);
    node.world = local;
    if let Some(above) = above {
        node.matrix = above * node.matrix;
        node.world = placement::decompose(&node.matrix);
    }
}

fn is_finite(mesh: &Mesh) -> bool {
    mesh.parts().iter().map(|part| part.geometry()).all(|geometry| {
        let changes = geometry.morph_targets.iter().flat_map(|target| &target.positions);
        geometry.positions.iter().chain(changes).all(|own| own.is_finite())
    })
}

//! Meshes.

use std::sync::{Arc, LazyLock};

use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked;
use gltf::json::{self, Accessor, Index};
use tickwright_core::Result;
use tickwright_core::math::{Vec3, Vec4};

use super::{Document, at, each, known, skins};
use crate::error::error;
use crate::mesh::check_indices;
use crate::{Geometry, JointSet, Material, Mesh, MeshPart, MorphTarget, Topology};

/// What glTF gives a primitive that names none.
static DEFAULT_MATERIAL: LazyLock<Arc<Material>> =
    LazyLock::new(|| Arc::new(Material { metallic: 1.0, roughness: 1.0, ..Material::default() }));

impl Document<'_> {
    pub(super) fn mesh(
        &mut self,
        json: &json::Mesh,
        materials: &[Arc<Material>],
    ) -> Result<Arc<Mesh>> {
        let parts = each(&json.primitives, "primitive", |primitive| {
            let material = match primitive.material {
                Some(index) => at(materials, index, "material")?,
                None => &*DEFAULT_MATERIAL,
            };
            Ok(MeshPart::new(self.geometry(primitive)?, material.clone()))
        })?;
        let mesh = Mesh::of_parts(json.name.as_deref().unwrap_or_default(), parts);
        let targets = mesh.morph_target_count();
        if mesh.parts().iter().any(|part| part.geometry().morph_targets.len() != targets) {
            return Err(error!(Data, "its primitives have different numbers of morph targets"));
        }
        Ok(Arc::new(mesh))
    }

    fn geometry(&mut self, json: &Primitive) -> Result<Geometry> {
        #[cfg(feature = "draco")]
        let triangles = self.decompress(json)?;
        #[cfg(not(feature = "draco"))]
        let triangles = None;
        let mut geometry = self.vertices(json)?;
        self.decompressed.clear();
        let vertices = geometry.positions.len();
        // Draco gives separate triangles, even of a strip.
        let mode = if triangles.is_some() { Mode::Triangles } else { known(&json.mode, "mode")? };
        let indices = match (triangles, json.indices) {
            (Some(triangles), _) => triangles,
            (None, Some(index)) => self.integers::<1>(index)?.into_flattened(),
            (None, None) => (0..self.budget.spend::<u32>(vertices as u64)? as u32).collect(),
        };
        check_indices(&indices, vertices)?;
        geometry.topology = match mode {
            Mode::Points => Topology::Points,
            Mode::Lines | Mode::LineStrip | Mode::LineLoop => Topology::Lines,
            Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan => Topology::Triangles,
        };
        geometry.indices = self.list(mode, indices)?;
        if geometry.topology == Topology::Triangles && geometry.normals.is_empty() {
            /// The most that a vertex can have, apart from its morph targets and more joints.
            const VERTEX_BYTES: u64 = 84;
            let morph_bytes = size_of::<Vec3>() * geometry.morph_targets.len();
            let joint_bytes =
                (size_of::<[u16; 4]>() + size_of::<Vec4>()) * geometry.more_joints.len();
            let bytes = VERTEX_BYTES + morph_bytes as u64 + joint_bytes as u64;
            self.budget.spend::<u8>(bytes.saturating_mul(geometry.indices.len() as u64))?;
            geometry.shade_flat();
        }
        Ok(geometry)
    }

    fn vertices(&mut self, json: &Primitive) -> Result<Geometry> {
        let find = |semantic| json.attributes.get(&Checked::Valid(semantic)).copied();
        let position =
            find(Semantic::Positions).ok_or_else(|| error!(Data, "it has no POSITION"))?;
        let positions: Vec<_> = self.floats(position)?.into_iter().map(Vec3::from).collect();
        let count = positions.len();
        let mut joint_sets = self.joint_sets(json, count)?.into_iter();
        let first_joints = joint_sets.next().unwrap_or_default();
        Ok(Geometry {
            positions,
            normals: self.attribute(find(Semantic::Normals), count)?,
            tangents: self.attribute::<_, 4>(find(Semantic::Tangents), count)?,
            uvs: [
                self.attribute(find(Semantic::TexCoords(0)), count)?,
                self.attribute(find(Semantic::TexCoords(1)), count)?,
            ],
            colours: self.colours(find(Semantic::Colors(0)), count)?,
            joints: first_joints.joints,
            joint_weights: first_joints.weights,
            more_joints: joint_sets.collect(),
            morph_targets: each(json.targets.as_deref().unwrap_or(&[]), "morph target", |json| {
                Ok(MorphTarget {
                    positions: self.attribute(json.positions, count)?,
                    normals: self.attribute(json.normals, count)?,
                    tangents: self.attribute(json.tangents, count)?,
                })
            })?,
            ..Geometry::default()
        })
    }

    fn joint_sets(&mut self, json: &Primitive, vertices: usize) -> Result<Vec<JointSet>> {
        let find = |semantic| json.attributes.get(&Checked::Valid(semantic)).copied();
        let mut sets = Vec::new();
        for set in 0.. {
            match (find(Semantic::Joints(set)), find(Semantic::Weights(set))) {
                (None, None) => break,
                (Some(joints), weights @ Some(_)) => sets.push(JointSet {
                    joints: self.joints(joints, vertices)?,
                    weights: self.attribute::<_, 4>(weights, vertices)?,
                }),
                _ => return Err(error!(Data, "it has only one of JOINTS_{set} and WEIGHTS_{set}")),
            }
        }
        skins::normalise_weights(&mut sets);
        Ok(sets)
    }

    fn attribute<T: From<[f32; N]>, const N: usize>(
        &mut self,
        index: Option<Index<Accessor>>,
        vertices: usize,
    ) -> Result<Vec<T>> {
        let Some(index) = index else { return Ok(Vec::new()) };
        let values = self.floats(index)?;
        check_count(index, values.len(), vertices)?;
        Ok(values.into_iter().map(T::from).collect())
    }

    fn colours(&mut self, index: Option<Index<Accessor>>, vertices: usize) -> Result<Vec<Vec4>> {
        if let Some(accessor) = index
            && self.width(accessor)? == 3
        {
            let opaque: Vec<Vec3> = self.attribute(index, vertices)?;
            return Ok(opaque.iter().map(|colour| colour.extend(1.0)).collect());
        }
        self.attribute::<_, 4>(index, vertices)
    }

    fn joints(&mut self, index: Index<Accessor>, vertices: usize) -> Result<Vec<[u16; 4]>> {
        let joints = self.integers::<4>(index)?;
        check_count(index, joints.len(), vertices)?;
        if joints.as_flattened().iter().any(|joint| *joint > u16::MAX.into()) {
            return Err(error!(Data, "accessor {index} has a joint that is out of range"));
        }
        Ok(joints.iter().map(|four| four.map(|joint| joint as u16)).collect())
    }

    /// The indices of a strip, a loop or a fan, as those of separate lines or triangles.
    fn list(&mut self, mode: Mode, mut indices: Vec<u32>) -> Result<Vec<u32>> {
        let count = indices.len();
        if !matches!(mode, Mode::Points | Mode::Lines | Mode::Triangles) {
            self.budget.spend::<[u32; 2]>(count as u64)?;
        }
        match mode {
            Mode::Lines if !count.is_multiple_of(2) => {
                Err(error!(Data, "{count} vertices do not make whole lines"))
            }
            Mode::Triangles if !count.is_multiple_of(3) => {
                Err(error!(Data, "{count} vertices do not make whole triangles"))
            }
            Mode::Points | Mode::Lines | Mode::Triangles => Ok(indices),
            Mode::LineStrip | Mode::LineLoop => {
                if mode == Mode::LineLoop && count > 1 {
                    indices.push(indices[0]);
                }
                Ok(indices.windows(2).flatten().copied().collect())
            }
            Mode::TriangleStrip => {
                // Every other triangle of a strip winds backwards.
                let triangle = |i: usize| [i, i + 1 + i % 2, i + 2 - i % 2].map(|at| indices[at]);
                Ok((0..count.saturating_sub(2)).flat_map(triangle).collect())
            }
            Mode::TriangleFan => {
                Ok((2..count).flat_map(|i| [indices[i - 1], indices[i], indices[0]]).collect())
            }
        }
    }
}

fn check_count(index: Index<Accessor>, count: usize, vertices: usize) -> Result {
    match count == vertices {
        true => Ok(()),
        false => Err(error!(Data, "accessor {index} has {count} elements for {vertices} vertices")),
    }
}

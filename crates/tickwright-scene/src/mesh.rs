//! Meshes.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use tickwright_core::Result;
use tickwright_core::math::{self, Vec3, Vec4};

use crate::box_tree::BoxTree;
use crate::error::error;
use crate::{Bounds, Geometry, Material};

/// Something to draw, in parts of one material each. Nodes that hold the same `Arc` of it are its
/// instances.
#[derive(Clone, Debug)]
pub struct Mesh {
    name: Arc<str>,
    parts: Vec<MeshPart>,
    bounds: Bounds,
}

/// The part of a mesh that has one material.
#[derive(Clone, Debug)]
pub struct MeshPart {
    geometry: Arc<Geometry>,
    material: Arc<Material>,
    /// Built when a ray first reaches the part, since most are never picked.
    boxes: Arc<OnceLock<BoxTree>>,
}

/// A surface and no more, as a collider wants it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Triangles {
    /// The corners.
    pub positions: Vec<Vec3>,
    /// The corners of each triangle, anticlockwise as seen from the front.
    pub indices: Vec<[u32; 3]>,
}

impl Mesh {
    /// A mesh of the game's own, shaded flat.
    pub fn new(triangles: Triangles, material: Material) -> Result<Self> {
        let Triangles { positions, indices } = triangles;
        let mut geometry = checked(positions, indices)?;
        geometry.shade_flat();
        Ok(Self::of_parts("", vec![MeshPart::new(geometry, Arc::new(material))]))
    }

    /// One that is shaded smoothly, from a normal and a linear colour for each position.
    pub fn smooth(
        triangles: Triangles,
        normals: Vec<Vec3>,
        colours: Vec<Vec4>,
        material: impl Into<Arc<Material>>,
    ) -> Result<Self> {
        let geometry = checked(triangles.positions, triangles.indices)?;
        let count = geometry.positions.len();
        let is_finite =
            normals.iter().all(|own| own.is_finite()) && colours.iter().all(|own| own.is_finite());
        if !is_finite || normals.len() != count || colours.len() != count {
            return Err(error!(
                Argument,
                "a mesh of {count} positions needs as many normals and colours, all finite"
            ));
        }
        Ok(Self::of_parts(
            "",
            vec![MeshPart::new(Geometry { normals, colours, ..geometry }, material.into())],
        ))
    }

    pub(crate) fn of_parts(name: &str, parts: Vec<MeshPart>) -> Self {
        let positions = parts.iter().flat_map(|part| &part.geometry.positions);
        Self { name: name.into(), bounds: Bounds::around(positions.copied()), parts }
    }

    /// Its name, which may be empty.
    pub fn name(&self) -> &Arc<str> {
        &self.name
    }

    /// Its parts.
    pub fn parts(&self) -> &[MeshPart] {
        &self.parts
    }

    /// The material of each part, to change or replace.
    pub fn materials_mut(&mut self) -> impl Iterator<Item = &mut Arc<Material>> {
        self.parts.iter_mut().map(|part| &mut part.material)
    }

    /// The box around it, before skins and morph targets.
    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// How many triangles it has.
    pub fn triangle_count(&self) -> usize {
        self.parts.iter().map(|part| part.geometry.triangles().len()).sum()
    }

    /// The triangles of all its parts. Corners at one place are one, so that the surface has no seams.
    pub fn triangles(&self) -> Triangles {
        let mut all = Triangles::default();
        let mut known = BTreeMap::new();
        for MeshPart { geometry, .. } in &self.parts {
            let mut weld = |index: u32| {
                // Adding zero makes -0 into +0.
                let position = geometry.positions[index as usize] + 0.0;
                *known.entry(position.to_array().map(math::to_bits)).or_insert_with(|| {
                    all.positions.push(position);
                    all.positions.len() as u32 - 1
                })
            };
            all.indices.extend(geometry.triangles().iter().map(|corners| corners.map(&mut weld)));
        }
        all
    }

    /// A copy that is stretched along its axes, by factors above zero, and then moved.
    pub(crate) fn scaled_and_moved(&self, scale: Vec3, offset: Vec3) -> Self {
        let moved = |part: &MeshPart| {
            let mut geometry = Geometry::clone(&part.geometry);
            geometry.scale_and_move(scale, offset);
            MeshPart::new(geometry, part.material.clone())
        };
        Self::of_parts(&self.name, self.parts.iter().map(moved).collect())
    }

    /// How many weights a node has for it.
    pub(crate) fn morph_target_count(&self) -> usize {
        self.parts.first().map_or(0, |part| part.geometry.morph_targets.len())
    }
}

impl MeshPart {
    pub(crate) fn new(geometry: Geometry, material: Arc<Material>) -> Self {
        Self { geometry: Arc::new(geometry), material, boxes: Arc::default() }
    }

    pub(crate) fn boxes(&self) -> &BoxTree {
        self.boxes.get_or_init(|| BoxTree::new(&self.geometry))
    }

    /// Its vertices. They never change, so even a clone of the mesh shares them.
    pub fn geometry(&self) -> &Arc<Geometry> {
        &self.geometry
    }

    /// How it looks.
    pub fn material(&self) -> &Arc<Material> {
        &self.material
    }
}

fn checked(positions: Vec<Vec3>, indices: Vec<[u32; 3]>) -> Result<Geometry> {
    let indices = indices.into_flattened();
    check_indices(&indices, positions.len())?;
    if !positions.iter().all(|position| position.is_finite()) {
        return Err(error!(Argument, "a mesh's positions must be finite"));
    }
    Ok(Geometry { positions, indices, ..Geometry::default() })
}

pub fn check_indices(indices: &[u32], vertices: usize) -> Result {
    match indices.iter().max() {
        Some(&index) if index as usize >= vertices => {
            Err(error!(Data, "the index {index} is out of range, with {vertices} vertices"))
        }
        _ => Ok(()),
    }
}

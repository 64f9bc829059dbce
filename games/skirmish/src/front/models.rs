//! The meshes. Each is about a metre in radius, and a ship's bow is along +X.

use std::f32::consts::TAU;
use std::sync::Arc;

use tickwright::prelude::*;
use tickwright::scene::{Colour, Material, Mesh, Triangles};

/// A hull, from the right half of its outline, bow first, and the top of its ridge.
type Hull = (&'static [[f32; 2]], [f32; 2]);

pub const FIGHTER: &[Hull] = &[(&[[1.2, 0.0], [-0.9, 0.8], [-0.45, 0.0]], [-0.3, 0.35])];
pub const FRIGATE: &[Hull] = &[
    (&[[1.4, 0.0], [0.5, 0.3], [-0.9, 0.36], [-1.1, 0.0]], [-0.4, 0.4]),
    (&[[0.0, 0.0], [-0.6, 0.75], [-1.15, 0.7], [-0.8, 0.0]], [-0.6, 0.2]),
];
pub const CARRIER: &[Hull] = &[
    (&[[1.25, 0.0], [1.15, 0.35], [0.5, 0.6], [-0.9, 0.6], [-1.2, 0.35], [-1.2, 0.0]], [0.0, 0.2]),
    (&[[0.3, 0.0], [-0.3, 0.22], [-0.9, 0.22], [-1.0, 0.0]], [-0.55, 0.55]),
];
pub const WRECK: &[Hull] =
    &[(&[[0.8, 0.0], [0.1, 0.55], [-0.2, 0.2], [-0.7, 0.4], [-0.5, 0.0]], [0.1, 0.4])];
pub const BOLT: &[Hull] = &[(&[[1.0, 0.0], [0.4, 0.12], [-1.0, 0.0]], [0.4, 0.12])];

pub fn plating() -> Material {
    let mut material = Material::default();
    (material.metallic, material.roughness) = (0.3, 0.5);
    material
}

/// Each edge of an outline is joined to its ridge, and to the same below.
pub fn ship(hulls: &[Hull], material: Material) -> Result<Arc<Mesh>> {
    let faces = hulls.iter().flat_map(|(outline, [x, height])| {
        outline.array_windows().flat_map(move |edge: &[[f32; 2]; 2]| {
            let [fore, aft] = edge.map(|[x, z]| Vec3::new(x, 0.0, z));
            let (top, keel) = (Vec3::new(*x, *height, 0.0), Vec3::new(*x, -height / 2.0, 0.0));
            let mirrored =
                |corners: [Vec3; 3]| [0, 2, 1].map(|nth| corners[nth].with_z(-corners[nth].z));
            [[aft, fore, top], [fore, aft, keel]]
                .into_iter()
                .flat_map(move |face| [face, mirrored(face)])
        })
    });
    mesh(faces, material)
}

/// A flat ring that faces up, from this radius out to 1.
pub fn ring(inner: f32) -> Result<Arc<Mesh>> {
    const SIDES: u8 = 20;
    let faces = (0..SIDES).flat_map(|side| {
        let [from, to] = [side, side + 1]
            .map(|side| Quat::from_rotation_y(TAU * f32::from(side) / f32::from(SIDES)) * Vec3::X);
        [[from * inner, from, to], [from * inner, to, to * inner]]
    });
    mesh(faces, Material::unlit(Colour::WHITE))
}

fn mesh(faces: impl Iterator<Item = [Vec3; 3]>, material: Material) -> Result<Arc<Mesh>> {
    let positions: Vec<_> = faces.flatten().collect();
    let indices =
        (0..positions.len() as u32).step_by(3).map(|first| [first, first + 1, first + 2]).collect();
    Mesh::new(Triangles { positions, indices }, material).map(Arc::new)
}

//! A geometry on the GPU.

use bytemuck::{Pod, Zeroable};
use tickwright_core::math::Vec4;
use tickwright_scene::Geometry;
use wgpu::{BindingResource, BufferUsages};

use super::storage::{Table, bind, buffer};
use crate::gpu::Gpu;

/// See `Vertex` in `mesh.wgsl`. What a geometry lacks is zero, but for its colour.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Vertex {
    position: [f32; 3],
    normal: [f32; 3],
    tangent: [f32; 4],
    uvs: [[f32; 2]; 2],
    colour: [f32; 4],
    joints: [u16; 4],
    joint_weights: [f32; 4],
}

#[derive(Clone)]
pub struct Vertices {
    pub vertices: wgpu::Buffer,
    pub indices: wgpu::Buffer,
    pub count: u32,
    /// Its morph targets, and the joints beyond four of each vertex, if it has either.
    pub morphs: Option<wgpu::BindGroup>,
}

impl Vertices {
    /// There are none for a geometry that is empty, or that is too large, which is logged.
    pub fn new(
        gpu: &Gpu,
        morph_layout: &wgpu::BindGroupLayout,
        geometry: &Geometry,
    ) -> Option<Self> {
        if geometry.indices.is_empty() {
            return None;
        }
        let made = Self::upload(gpu, morph_layout, geometry);
        if made.is_none() {
            let count = geometry.positions.len();
            tracing::error!(
                "a mesh of {count} vertices is too large for this device, and is not drawn"
            );
        }
        made
    }

    fn upload(
        gpu: &Gpu,
        morph_layout: &wgpu::BindGroupLayout,
        geometry: &Geometry,
    ) -> Option<Self> {
        let Geometry { positions, indices, morph_targets, more_joints, .. } = geometry;
        let largest = (positions.len() * size_of::<Vertex>()).max(size_of_val(&indices[..]));
        if largest as u64 > gpu.device.limits().max_buffer_size {
            return None;
        }
        let vertex = |nth| Vertex {
            position: at(positions, nth).into(),
            normal: at(&geometry.normals, nth).into(),
            tangent: at(&geometry.tangents, nth).into(),
            uvs: geometry.uvs.each_ref().map(|uvs| at(uvs, nth).into()),
            colour: geometry.colours.get(nth).copied().unwrap_or(Vec4::ONE).into(),
            joints: at(&geometry.joints, nth),
            joint_weights: at(&geometry.joint_weights, nth).into(),
        };
        let vertices: Vec<_> = (0..positions.len()).map(vertex).collect();

        let mut morphs = None;
        if !morph_targets.is_empty() || !more_joints.is_empty() {
            let per_vertex = morph_targets.len() * 3 + more_joints.len() * 2;
            let table = Table::new(gpu, 1 + positions.len() * per_vertex)?;
            table.write(gpu, &mut morph_texels(geometry));
            morphs = Some(bind(gpu, morph_layout, [BindingResource::TextureView(&table.0)]));
        }
        Some(Self {
            vertices: buffer(gpu, BufferUsages::VERTEX, bytemuck::cast_slice(&vertices)),
            indices: buffer(gpu, BufferUsages::INDEX, bytemuck::cast_slice(indices)),
            count: indices.len() as u32,
            morphs,
        })
    }
}

/// See `morphs` in `mesh.wgsl`.
fn morph_texels(geometry: &Geometry) -> Vec<[f32; 4]> {
    let Geometry { positions, morph_targets, more_joints, .. } = geometry;
    let mut texels = vec![[morph_targets.len() as f32, more_joints.len() as f32, 0.0, 0.0]];
    for vertex in 0..positions.len() {
        for target in morph_targets {
            let lists = [&target.positions, &target.normals, &target.tangents];
            texels.extend(lists.map(|list| at(list, vertex).extend(0.0).to_array()));
        }
        for set in more_joints {
            texels.push(set.joints[vertex].map(f32::from));
            texels.push(set.weights[vertex].into());
        }
    }
    texels
}

fn at<T: Copy + Default>(attribute: &[T], nth: usize) -> T {
    attribute.get(nth).copied().unwrap_or_default()
}

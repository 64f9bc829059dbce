//! A geometry on the GPU.

use bytemuck::{Pod, Zeroable};
use tickwright_core::math::{Vec3, Vec4};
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
    /// Its morph targets, if it has any.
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
        let Geometry { positions, indices, morph_targets, .. } = geometry;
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
        if !morph_targets.is_empty() {
            // The count of targets, and then for each vertex and target its three offsets.
            let table = Table::new(gpu, 1 + positions.len() * morph_targets.len() * 3)?;
            let offsets = (0..positions.len()).flat_map(|nth| {
                let lists = morph_targets
                    .iter()
                    .flat_map(|own| [&own.positions, &own.normals, &own.tangents]);
                lists.map(move |list| at(list, nth))
            });
            let all = [Vec3::X * morph_targets.len() as f32].into_iter().chain(offsets);
            table.write(gpu, &mut all.map(|own| own.extend(0.0).into()).collect());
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

fn at<T: Copy + Default>(attribute: &[T], nth: usize) -> T {
    attribute.get(nth).copied().unwrap_or_default()
}

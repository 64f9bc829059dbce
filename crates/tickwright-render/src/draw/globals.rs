//! What all of a frame's draws share: the camera, the lamps, the poses and the shadow maps.

use bytemuck::{Pod, Zeroable};
use tickwright_core::Result;
use tickwright_core::math::{UVec2, Vec3};
use tickwright_scene::preparation::{CASCADES, Lamp, MAP_SIZE, MOST_LIGHTS, Preparation, View};
use tickwright_scene::{Air, Backdrop};
use wgpu::{BindingResource, BufferUsages, TextureUsages};

use super::pipelines::DEPTH;
use super::storage::{self, Table, bind, buffer};
use crate::error::error;
use crate::gpu::Gpu;

/// See `Frame` in `frame.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Frame {
    to_clip: [f32; 16],
    to_maps: [[f32; 16]; CASCADES],
    cascades: [[f32; 4]; CASCADES],
    backdrop: [[f32; 4]; 3],
    air: [[f32; 4]; 2],
    right: [f32; 4],
    up: [f32; 4],
    forward: [f32; 3],
    is_orthographic: u32,
    lamp_count: [u32; 4],
    lamps: [Lamp; MOST_LIGHTS],
}

pub struct Globals {
    /// The camera's, and then one for each shadow map.
    frames: [wgpu::Buffer; 1 + CASCADES],
    poses: Table,
    sampler: wgpu::Sampler,
    /// What is bound while the real maps are drawn into, or until a light needs them.
    no_maps: Maps,
    pub maps: Option<Maps>,
    groups: Option<[wgpu::BindGroup; 1 + CASCADES]>,
}

pub struct Maps {
    all: wgpu::TextureView,
    pub layers: [wgpu::TextureView; CASCADES],
}

impl Globals {
    pub fn new(gpu: &Gpu) -> Self {
        let usage = BufferUsages::UNIFORM | BufferUsages::COPY_DST;
        Self {
            frames: std::array::from_fn(|_| {
                buffer(gpu, usage, bytemuck::bytes_of(&Frame::zeroed()))
            }),
            poses: Table::new(gpu, 1).expect("one row fits"),
            sampler: gpu.device.create_sampler(&wgpu::SamplerDescriptor {
                mag_filter: wgpu::FilterMode::Linear,
                min_filter: wgpu::FilterMode::Linear,
                compare: Some(wgpu::CompareFunction::LessEqual),
                ..Default::default()
            }),
            no_maps: Maps::new(gpu, 1),
            maps: None,
            groups: None,
        }
    }

    /// Gives the camera's group, and then one for each shadow map.
    pub fn write(
        &mut self,
        gpu: &Gpu,
        layout: &wgpu::BindGroupLayout,
        (view, backdrop, air): (&View, Backdrop, Option<Air>),
        preparation: &mut Preparation,
    ) -> Result<[wgpu::BindGroup; 1 + CASCADES]> {
        let poses = preparation.poses();
        if poses.len() > self.poses.capacity() {
            let table = Table::new(gpu, poses.len().next_power_of_two());
            self.poses = table
                .ok_or_else(|| error!(Limit, "a frame has too many joints and morph targets"))?;
            self.groups = None;
        }
        if poses.len() > 1 {
            self.poses.write(gpu, preparation.poses_mut());
        }
        let lamps = preparation.lamps();
        let wide = |axis: Vec3, spread: f32| (axis * spread).extend(0.0).into();
        let mut frame = Frame {
            to_clip: view.to_clip().to_cols_array(),
            air: air.map_or(
                [[0.0; 4]; 2],
                |Air { centre, radius, scale_height, scattering, .. }| {
                    [
                        (centre - view.eye).as_vec3().extend(radius).into(),
                        scattering.extend(scale_height).into(),
                    ]
                },
            ),
            backdrop: [backdrop.above, backdrop.horizon, backdrop.below]
                .map(|own| own.linear().into()),
            right: wide(view.right, view.spread.x),
            up: wide(view.up, view.spread.y),
            forward: view.forward.into(),
            is_orthographic: view.is_orthographic().into(),
            lamp_count: [lamps.len() as u32; 4],
            ..Frame::zeroed()
        };
        frame.lamps[..lamps.len()].copy_from_slice(lamps);
        if let Some(shadows) = preparation.shadows() {
            frame.to_maps = std::array::from_fn(|nth| shadows.to_clip(nth).to_cols_array());
            frame.cascades = shadows.cascades.map(|own| [own.end, own.texel(), 0.0, 0.0]);
            for (buffer, to_clip) in self.frames[1..].iter().zip(&frame.to_maps) {
                gpu.queue.write_buffer(buffer, 0, bytemuck::bytes_of(to_clip));
            }
            if self.maps.is_none() {
                (self.maps, self.groups) = (Some(Maps::new(gpu, MAP_SIZE)), None);
            }
        }
        gpu.queue.write_buffer(&self.frames[0], 0, bytemuck::bytes_of(&frame));

        let group = |nth: usize| {
            let maps = self.maps.as_ref().filter(|_| nth == 0).unwrap_or(&self.no_maps);
            let [poses, maps] = [&self.poses.0, &maps.all].map(BindingResource::TextureView);
            bind(
                gpu,
                layout,
                [
                    self.frames[nth].as_entire_binding(),
                    poses,
                    maps,
                    BindingResource::Sampler(&self.sampler),
                ],
            )
        };
        Ok(self.groups.get_or_insert_with(|| std::array::from_fn(group)).clone())
    }
}

impl Maps {
    fn new(gpu: &Gpu, size: u32) -> Self {
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING;
        let mut texture = storage::texture(UVec2::splat(size), DEPTH, usage);
        texture.size.depth_or_array_layers = CASCADES as u32;
        let all = storage::view(gpu, &texture);
        let layer = |nth| {
            all.texture().create_view(&wgpu::TextureViewDescriptor {
                dimension: Some(wgpu::TextureViewDimension::D2),
                base_array_layer: nth as u32,
                array_layer_count: Some(1),
                ..Default::default()
            })
        };
        Self { layers: std::array::from_fn(layer), all }
    }
}

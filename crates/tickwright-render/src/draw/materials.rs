//! Materials and their textures on the GPU.

#![expect(clippy::disallowed_types, reason = "drawing is outside the ticks")]

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use rustc_hash::FxHashMap;
use tickwright_scene::{Alpha, Image, Material, Sampler, Sampling, Texture, Wrap};
use wgpu::BindingResource;

use super::cache::Cache;
use super::images::{self, Encoding};
use super::storage::{bind, buffer};
use crate::gpu::Gpu;

/// See `Material` in `material.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Factors {
    base_colour: [f32; 4],
    emissive: [f32; 3],
    cutoff: f32,
    metallic: f32,
    roughness: f32,
    normal_scale: f32,
    occlusion_strength: f32,
    second_uvs: u32,
    flags: u32,
    _padding: [u32; 2],
    uv_rows: [[[f32; 4]; 2]; 5],
}

pub struct Materials {
    groups: Cache<Material, wgpu::BindGroup>,
    textures: Textures,
}

struct Textures {
    /// By encoding.
    images: [Cache<Image, wgpu::TextureView>; 2],
    samplers: FxHashMap<Sampler, wgpu::Sampler>,
    /// What stands in for a texture that a material lacks.
    blank: (wgpu::TextureView, wgpu::Sampler),
}

/// In the order in which the shader has them.
pub fn textures(material: &Material) -> [(Option<&Texture>, Encoding); 5] {
    [
        (material.base_colour_texture.as_ref(), Encoding::Srgb),
        (material.metallic_roughness_texture.as_ref(), Encoding::Linear),
        (material.normal_texture.as_ref(), Encoding::Linear),
        (material.occlusion_texture.as_ref(), Encoding::Linear),
        (material.emissive_texture.as_ref(), Encoding::Srgb),
    ]
}

impl Materials {
    pub fn new(gpu: &Gpu) -> Self {
        let white = images::upload(gpu, [1, 1].into(), &[u8::MAX; 4], Encoding::Linear);
        let blank = (white, gpu.device.create_sampler(&Default::default()));
        let textures =
            Textures { images: Default::default(), samplers: FxHashMap::default(), blank };
        Self { groups: Cache::default(), textures }
    }

    pub fn group(
        &mut self,
        gpu: &Gpu,
        layout: &wgpu::BindGroupLayout,
        material: &Arc<Material>,
    ) -> &wgpu::BindGroup {
        self.groups.get(material, |material| {
            let factors =
                buffer(gpu, wgpu::BufferUsages::UNIFORM, bytemuck::bytes_of(&factors(material)));
            let textures =
                textures(material).map(|(own, encoding)| self.textures.get(gpu, own, encoding));
            let textures = textures.iter().flat_map(|(view, sampler)| {
                [BindingResource::TextureView(view), BindingResource::Sampler(sampler)]
            });
            bind(gpu, layout, [factors.as_entire_binding()].into_iter().chain(textures))
        })
    }

    pub fn sweep(&mut self) {
        self.groups.sweep();
        self.textures.images.iter_mut().for_each(Cache::sweep);
    }
}

fn factors(material: &Material) -> Factors {
    let bits = |bits: &[bool]| bits.iter().rfold(0, |all, bit| all << 1 | u32::from(*bit));
    Factors {
        base_colour: material.base_colour.into(),
        emissive: material.emissive.into(),
        cutoff: if let Alpha::Mask(cutoff) = material.alpha { cutoff } else { -1.0 },
        metallic: material.metallic,
        roughness: material.roughness,
        normal_scale: material.normal_scale,
        occlusion_strength: material.occlusion_strength,
        second_uvs: bits(
            &textures(material).map(|(own, _)| own.is_some_and(|own| own.uv_set == 1)),
        ),
        flags: bits(&[
            material.unlit,
            material.double_sided,
            material.alpha == Alpha::Blend,
            material.normal_texture.is_some(),
        ]),
        _padding: [0; 2],
        uv_rows: textures(material).map(|(own, _)| uv_rows(own)),
    }
}

fn uv_rows(texture: Option<&Texture>) -> [[f32; 4]; 2] {
    let transform = texture.map(|own| own.uv_transform).unwrap_or_default();
    let [along_u, along_v, offset] = transform.to_cols_array_2d();
    [0, 1].map(|row| [along_u[row], along_v[row], offset[row], 0.0])
}

impl Textures {
    fn get(
        &mut self,
        gpu: &Gpu,
        texture: Option<&Texture>,
        encoding: Encoding,
    ) -> (wgpu::TextureView, wgpu::Sampler) {
        let Some(Texture { image, sampler, .. }) = texture else { return self.blank.clone() };
        let view = self.images[encoding as usize].get(image, |image| {
            images::upload(gpu, [image.width, image.height].into(), &image.rgba, encoding)
        });
        let sampler = (self.samplers.entry(*sampler))
            .or_insert_with(|| gpu.device.create_sampler(&describe(sampler)));
        (view.clone(), sampler.clone())
    }
}

fn describe(
    &Sampler { magnify, minify, mipmaps, wrap, .. }: &Sampler,
) -> wgpu::SamplerDescriptor<'static> {
    let filter = |sampling| match sampling {
        Sampling::Nearest => wgpu::FilterMode::Nearest,
        Sampling::Linear => wgpu::FilterMode::Linear,
    };
    let [address_mode_u, address_mode_v] = wrap.map(|wrap| match wrap {
        Wrap::Repeat => wgpu::AddressMode::Repeat,
        Wrap::Mirror => wgpu::AddressMode::MirrorRepeat,
        Wrap::Clamp => wgpu::AddressMode::ClampToEdge,
    });
    let is_smooth = [Some(magnify), Some(minify), mipmaps] == [Some(Sampling::Linear); 3];
    wgpu::SamplerDescriptor {
        address_mode_u,
        address_mode_v,
        mag_filter: filter(magnify),
        min_filter: filter(minify),
        mipmap_filter: match mipmaps {
            Some(Sampling::Linear) => wgpu::MipmapFilterMode::Linear,
            _ => wgpu::MipmapFilterMode::Nearest,
        },
        // Above 0, a texture that is small on the screen still counts as minified.
        lod_max_clamp: if mipmaps.is_some() { 32.0 } else { 0.25 },
        anisotropy_clamp: if is_smooth { 8 } else { 1 },
        ..Default::default()
    }
}

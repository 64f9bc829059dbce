//! The pipelines, each made when it is first needed.

#![expect(clippy::disallowed_types, reason = "drawing is outside the ticks")]

use rustc_hash::FxHashMap;
use tickwright_scene::Topology;
use tickwright_scene::preparation::{Billboard, Instance};
use wgpu::{BindingType, ShaderStages, TextureSampleType, TextureViewDimension};

use super::vertices::Vertex;
use crate::Backend;
use crate::gpu::Gpu;

pub const COLOUR: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8UnormSrgb;
pub const DEPTH: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

const SHADER: &str = concat!(
    include_str!("shaders/frame.wgsl"),
    include_str!("shaders/mesh.wgsl"),
    include_str!("shaders/material.wgsl"),
    include_str!("shaders/lighting.wgsl"),
    include_str!("shaders/air.wgsl"),
    include_str!("shaders/surface.wgsl"),
    include_str!("shaders/particle.wgsl"),
);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Job {
    Backdrop,
    Lines,
    Particles,
    Mesh(Variant),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Variant {
    pub stage: Stage,
    pub topology: Topology,
    pub is_textured: bool,
    pub is_bent: bool,
    /// Whether the rasteriser drops back faces. It cannot where some instances are mirrored.
    pub culls: bool,
    /// Whether the fragment shader drops anything, which is slower.
    pub cuts: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Stage {
    Shadow,
    Opaque,
    Blended,
}

pub struct Pipelines {
    pub frame_layout: wgpu::BindGroupLayout,
    pub material_layout: wgpu::BindGroupLayout,
    pub morph_layout: wgpu::BindGroupLayout,
    pub samples: u32,
    shader: wgpu::ShaderModule,
    made: FxHashMap<Job, wgpu::RenderPipeline>,
}

impl Pipelines {
    pub fn new(gpu: &Gpu, samples: u32) -> Self {
        let layout = |bindings: &[(ShaderStages, BindingType)]| {
            let entry = |(binding, &(visibility, ty))| wgpu::BindGroupLayoutEntry {
                binding,
                visibility,
                ty,
                count: None,
            };
            let entries = &(0..).zip(bindings).map(entry).collect::<Vec<_>>();
            gpu.device
                .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries })
        };
        let ty = wgpu::BufferBindingType::Uniform;
        let uniform = BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
        let texture = |sample_type, view_dimension| BindingType::Texture {
            sample_type,
            view_dimension,
            multisampled: false,
        };
        let flat =
            |filterable| texture(TextureSampleType::Float { filterable }, TextureViewDimension::D2);
        let (table, fragment) =
            ((ShaderStages::VERTEX, flat(false)), |ty| (ShaderStages::FRAGMENT, ty));
        let image =
            [flat(true), BindingType::Sampler(wgpu::SamplerBindingType::Filtering)].map(fragment);
        Self {
            frame_layout: layout(&[
                (ShaderStages::VERTEX_FRAGMENT, uniform),
                table,
                fragment(texture(TextureSampleType::Depth, TextureViewDimension::D2Array)),
                fragment(BindingType::Sampler(wgpu::SamplerBindingType::Comparison)),
            ]),
            material_layout: layout(&[&[fragment(uniform)], [image; 5].as_flattened()].concat()),
            morph_layout: layout(&[table]),
            samples,
            shader: gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor {
                label: Some("scene"),
                source: wgpu::ShaderSource::Wgsl(SHADER.into()),
            }),
            made: FxHashMap::default(),
        }
    }

    pub fn get(&mut self, gpu: &Gpu, job: Job) -> wgpu::RenderPipeline {
        self.made.get(&job).cloned().unwrap_or_else(|| {
            let pipeline = self.make(gpu, job);
            self.made.insert(job, pipeline.clone());
            pipeline
        })
    }

    fn make(&self, gpu: &Gpu, job: Job) -> wgpu::RenderPipeline {
        // GL takes depth through -1 to 1, and so loses what is near 0, unless a shader works it out.
        let is_gl = matches!(gpu.backend, Backend::Gl | Backend::WebGl2);
        let plain = |topology| Variant {
            stage: Stage::Blended,
            topology,
            is_textured: false,
            is_bent: false,
            culls: false,
            cuts: false,
        };
        let (variant, vertex, fragment, buffers) = match job {
            Job::Backdrop => {
                (plain(Topology::Triangles), "backdrop_vertex", Some("backdrop"), &[][..])
            }
            Job::Lines => (
                plain(Topology::Lines),
                "line_vertex",
                Some(if is_gl { "line_with_depth" } else { "line" }),
                LINE_BUFFERS,
            ),
            Job::Particles => (
                plain(Topology::Triangles),
                "particle_vertex",
                Some(if is_gl { "particle_with_depth" } else { "particle" }),
                PARTICLE_BUFFERS,
            ),
            Job::Mesh(variant) => {
                let fragment = match variant.stage {
                    Stage::Shadow => variant.cuts.then_some("shadow"),
                    _ => Some(if is_gl { "surface_with_depth" } else { "surface" }),
                };
                (variant, "mesh_vertex", fragment, MESH_BUFFERS)
            }
        };
        let Variant { stage, topology, is_textured, is_bent, culls, cuts } = variant;
        let groups = [&self.frame_layout, &self.material_layout, &self.morph_layout].map(Some);
        let layout = gpu.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: if let Job::Mesh(_) = job { &groups } else { &groups[..1] },
            ..Default::default()
        });
        let constants = [("TEXTURED", is_textured), ("BENT", is_bent), ("CUTS", cuts)];
        let constants = &constants.map(|(name, is_on)| (name, f64::from(u8::from(is_on))));
        let options = wgpu::PipelineCompilationOptions { constants, ..Default::default() };
        let is_shadow = stage == Stage::Shadow;
        let blend = match job {
            Job::Particles => Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING),
            _ => (stage == Stage::Blended).then_some(wgpu::BlendState::ALPHA_BLENDING),
        };
        let targets = [Some(wgpu::ColorTargetState { blend, ..COLOUR.into() })];
        gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(vertex),
            layout: Some(&layout),
            vertex: wgpu::VertexState {
                module: &self.shader,
                entry_point: Some(vertex),
                compilation_options: options.clone(),
                buffers,
            },
            fragment: fragment.map(|name| wgpu::FragmentState {
                module: &self.shader,
                entry_point: Some(name),
                compilation_options: options,
                targets: if is_shadow { &[] } else { &targets },
            }),
            primitive: wgpu::PrimitiveState {
                topology: match topology {
                    Topology::Points => wgpu::PrimitiveTopology::PointList,
                    Topology::Lines => wgpu::PrimitiveTopology::LineList,
                    Topology::Triangles => wgpu::PrimitiveTopology::TriangleList,
                },
                cull_mode: culls.then_some(wgpu::Face::Back),
                ..Default::default()
            },
            depth_stencil: Some(match is_shadow {
                true => wgpu::DepthStencilState {
                    depth_compare: Some(wgpu::CompareFunction::Less),
                    bias: wgpu::DepthBiasState { slope_scale: 1.5, ..Default::default() },
                    ..depth_test(true)
                },
                false => depth_test(stage == Stage::Opaque),
            }),
            multisample: wgpu::MultisampleState {
                count: if is_shadow { 1 } else { self.samples },
                ..Default::default()
            },
            multiview_mask: None,
            cache: None,
        })
    }
}

pub fn depth_test(writes: bool) -> wgpu::DepthStencilState {
    wgpu::DepthStencilState {
        format: DEPTH,
        depth_write_enabled: Some(writes),
        depth_compare: Some(wgpu::CompareFunction::GreaterEqual),
        stencil: Default::default(),
        bias: Default::default(),
    }
}

const MESH_BUFFERS: &[Option<wgpu::VertexBufferLayout<'_>>] = &[
    Some(wgpu::VertexBufferLayout {
        array_stride: size_of::<Vertex>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &wgpu::vertex_attr_array![
            0 => Float32x3, 1 => Float32x3, 2 => Float32x4, 3 => Float32x4, 4 => Float32x4,
            5 => Uint16x4, 6 => Float32x4,
        ],
    }),
    Some(wgpu::VertexBufferLayout {
        array_stride: size_of::<Instance>() as u64,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes: &wgpu::vertex_attr_array![
            7 => Float32x4, 8 => Float32x4, 9 => Float32x4, 10 => Unorm8x4, 11 => Uint32,
        ],
    }),
];

const PARTICLE_BUFFERS: &[Option<wgpu::VertexBufferLayout<'_>>] =
    &[Some(wgpu::VertexBufferLayout {
        array_stride: size_of::<Billboard>() as u64,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes: &wgpu::vertex_attr_array![
            0 => Float32x3, 1 => Float32x3, 2 => Float32x3, 3 => Unorm8x4, 4 => Uint16x2,
        ],
    })];

/// One end of a debug line.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct LineEnd {
    pub place: [f32; 3],
    pub colour: [u8; 4],
}

const LINE_BUFFERS: &[Option<wgpu::VertexBufferLayout<'_>>] = &[Some(wgpu::VertexBufferLayout {
    array_stride: size_of::<LineEnd>() as u64,
    step_mode: wgpu::VertexStepMode::Vertex,
    attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Unorm8x4],
})];

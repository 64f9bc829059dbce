//! Drawing all of a frame's sprites and tiles, in one call.

use bytemuck::{Pod, Zeroable};
use tickwright_core::Result;
use tickwright_core::math::UVec2;
use tickwright_scene::preparation::{Quad, Quads, View};
use wgpu::{BindingResource, BufferUsages};

use super::DrawStats;
use super::pipelines::{COLOUR, depth_test};
use super::storage::{Stream, bind, buffer};
use super::texels::Texels;
use crate::gpu::Gpu;

pub struct QuadPainter {
    pipeline: wgpu::RenderPipeline,
    camera: wgpu::Buffer,
    quads: Stream,
    texels: Option<(Texels, wgpu::BindGroup)>,
}

/// As `quad.wgsl` has it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Camera {
    to_clip: [f32; 16],
    pixels: [f32; 2],
    is_orthographic: u32,
    padding: u32,
}

impl QuadPainter {
    pub fn new(gpu: &Gpu, samples: u32) -> Self {
        let usage = BufferUsages::UNIFORM | BufferUsages::COPY_DST;
        Self {
            pipeline: pipeline(gpu, samples),
            camera: buffer(gpu, usage, bytemuck::bytes_of(&Camera::zeroed())),
            quads: Stream::default(),
            texels: None,
        }
    }

    pub fn draw(
        &mut self,
        gpu: &Gpu,
        pass: &mut wgpu::RenderPass<'_>,
        quads: &Quads,
        (view, size): (&View, UVec2),
        stats: &mut DrawStats,
    ) -> Result {
        let Some(instances) = self.quads.write(gpu, std::iter::once(quads.list()))? else {
            return Ok(());
        };
        let camera = Camera {
            to_clip: view.to_clip().to_cols_array(),
            pixels: size.as_vec2().into(),
            is_orthographic: view.is_orthographic().into(),
            padding: 0,
        };
        gpu.queue.write_buffer(&self.camera, 0, bytemuck::bytes_of(&camera));

        self.texels.take_if(|(texels, _)| !texels.has_room_for(quads.images()));
        let (texels, group) = self.texels.get_or_insert_with(|| {
            let texels = Texels::new(gpu, quads.images());
            let resources =
                [self.camera.as_entire_binding(), BindingResource::TextureView(&texels.view)];
            let group = bind(gpu, &self.pipeline.get_bind_group_layout(0), resources);
            (texels, group)
        });
        texels.update(gpu, quads.images());

        let count = quads.list().len() as u32;
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &*group, &[]);
        pass.set_vertex_buffer(0, instances.slice(..));
        pass.draw(0..4, 0..count);
        stats.draw_calls += 1;
        stats.instances += u64::from(count);
        stats.triangles += 2 * u64::from(count);
        Ok(())
    }
}

fn pipeline(gpu: &Gpu, samples: u32) -> wgpu::RenderPipeline {
    let module = &gpu.device.create_shader_module(wgpu::include_wgsl!("shaders/quad.wgsl"));
    let quads = wgpu::VertexBufferLayout {
        array_stride: size_of::<Quad>() as u64,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes: &wgpu::vertex_attr_array![
            0 => Float32x3, 1 => Float32x3, 2 => Float32x3, 3 => Float32x3,
            4 => Uint32, 5 => Uint32, 6 => Uint16x2, 7 => Unorm8x4, 8 => Uint32,
        ],
    };
    // With colours that are multiplied by their opacity already, one that claims none is added.
    let blend = Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
    gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some("quads"),
        layout: None,
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[Some(quads)],
        },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(wgpu::ColorTargetState { blend, ..COLOUR.into() })],
        }),
        primitive: wgpu::PrimitiveState {
            topology: wgpu::PrimitiveTopology::TriangleStrip,
            ..Default::default()
        },
        depth_stencil: Some(depth_test(false)),
        multisample: wgpu::MultisampleState { count: samples, ..Default::default() },
        multiview_mask: None,
        cache: None,
    })
}

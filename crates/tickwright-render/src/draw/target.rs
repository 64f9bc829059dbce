//! The textures that a scene is drawn into.

use tickwright_core::math::UVec2;
use wgpu::{LoadOp, Operations, StoreOp, TextureUsages};

use super::pipelines::{COLOUR, DEPTH};
use super::storage::{texture, view};
use crate::gpu::Gpu;

pub struct Target {
    pub size: UVec2,
    /// The finished scene.
    pub colour: wgpu::TextureView,
    samples: Option<wgpu::TextureView>,
    depth: wgpu::TextureView,
}

impl Target {
    pub fn new(gpu: &Gpu, size: UVec2, sample_count: u32) -> Self {
        let usage = TextureUsages::RENDER_ATTACHMENT;
        let sampled = |format| {
            view(gpu, &wgpu::TextureDescriptor { sample_count, ..texture(size, format, usage) })
        };
        Self {
            size,
            colour: view(gpu, &texture(size, COLOUR, usage | TextureUsages::TEXTURE_BINDING)),
            samples: (sample_count > 1).then(|| sampled(COLOUR)),
            depth: sampled(DEPTH),
        }
    }

    /// The first pass of a frame clears it, and the last resolves it.
    pub fn begin<'a>(
        &self,
        encoder: &'a mut wgpu::CommandEncoder,
        [is_first, is_last]: [bool; 2],
    ) -> wgpu::RenderPass<'a> {
        fn operations<V: Default>(clears: bool, discards: bool) -> Operations<V> {
            Operations {
                load: if clears { LoadOp::Clear(V::default()) } else { LoadOp::Load },
                store: if discards { StoreOp::Discard } else { StoreOp::Store },
            }
        }
        let resolves = is_last && self.samples.is_some();
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: self.samples.as_ref().unwrap_or(&self.colour),
                depth_slice: None,
                resolve_target: resolves.then_some(&self.colour),
                ops: operations(is_first, resolves),
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &self.depth,
                depth_ops: Some(operations(is_first, is_last)),
                stencil_ops: None,
            }),
            ..Default::default()
        })
    }

    pub fn samples(&self) -> u32 {
        self.depth.texture().sample_count()
    }
}

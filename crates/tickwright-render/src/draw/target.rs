//! The textures that a scene is drawn into, and a game's own passes over them.

use tickwright_core::math::{DVec3, Mat4, UVec2};
use wgpu::{LoadOp, Operations, StoreOp, TextureUsages};

use super::pipelines::{COLOUR, DEPTH, depth_test};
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
}

/// Drawing of a game's own. It comes after what is opaque, and before what is blended.
pub trait Pass {
    /// Adds its work to a frame.
    fn draw(&mut self, context: &mut PassContext<'_>);
}

impl<F: FnMut(&mut PassContext<'_>)> Pass for F {
    fn draw(&mut self, context: &mut PassContext<'_>) {
        self(context);
    }
}

/// What a [`Pass`] draws with.
pub struct PassContext<'a> {
    /// It is the same in every frame.
    pub device: &'a wgpu::Device,
    /// Its queue.
    pub queue: &'a wgpu::Queue,
    /// The frame's, for any work of the pass's own before it [begins](Self::begin).
    pub encoder: &'a mut wgpu::CommandEncoder,
    /// Where the camera is. Take this from a place in the world before making that `f32`.
    pub eye: DVec3,
    /// From what that gives to clip space, where depth goes from 1 at the nearest down to 0.
    pub to_clip: Mat4,
    pub(super) target: &'a Target,
}

impl PassContext<'_> {
    /// The pixels that the scene has.
    pub fn size(&self) -> UVec2 {
        self.target.size
    }

    /// Begins a render pass on the scene's colour and depth.
    pub fn begin(&mut self) -> wgpu::RenderPass<'_> {
        self.target.begin(self.encoder, [false; 2])
    }

    /// The format of that colour. A shader writes linear light, which is not tone mapped.
    pub fn colour_format(&self) -> wgpu::TextureFormat {
        COLOUR
    }

    /// The depth test for a pipeline, which may also write depth.
    pub fn depth_test(&self, writes: bool) -> wgpu::DepthStencilState {
        depth_test(writes)
    }

    /// The multisampling for a pipeline.
    pub fn multisample(&self) -> wgpu::MultisampleState {
        wgpu::MultisampleState {
            count: self.target.depth.texture().sample_count(),
            ..Default::default()
        }
    }
}

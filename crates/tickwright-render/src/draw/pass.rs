//! A game's own passes over a scene.

use tickwright_core::math::{DVec3, Mat4, UVec2};

use super::pipelines::{COLOUR, depth_test};
use super::target::Target;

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
        wgpu::MultisampleState { count: self.target.samples(), ..Default::default() }
    }
}

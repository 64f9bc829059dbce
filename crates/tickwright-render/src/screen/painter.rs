//! Putting a frame together: the scene, and the user interface over it.

use tickwright_core::Result;
use tickwright_core::math::{self, UVec2};
use tickwright_engine::Picture;
use wgpu::BindingResource;

use super::interface::Overlay;
use crate::draw::Renderer;
use crate::draw::storage::bind;
use crate::gpu::Gpu;
use crate::{DrawStats, Graphics};

pub struct Painter {
    pub renderer: Renderer,
    interface: egui_wgpu::Renderer,
    copy: wgpu::RenderPipeline,
    sampler: wgpu::Sampler,
    follows_pixel_ratio: bool,
}

/// The pixels that the scene has, on a screen of this size.
pub fn scene_size(size: UVec2, pixel_ratio: f32, follows_pixel_ratio: bool) -> UVec2 {
    let shrink = if follows_pixel_ratio { 1.0 } else { math::max(pixel_ratio, 1.0) };
    (size.as_vec2() / shrink).ceil().as_uvec2()
}

impl Painter {
    pub fn new(gpu: &Gpu, graphics: &Graphics, format: wgpu::TextureFormat) -> Self {
        let module = &gpu.device.create_shader_module(wgpu::include_wgsl!("copy.wgsl"));
        let copy = gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some("copy"),
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[],
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: Some(if format.is_srgb() { "plain" } else { "encoded" }),
                compilation_options: Default::default(),
                targets: &[Some(format.into())],
            }),
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });
        let smooth =
            wgpu::SamplerDescriptor { mag_filter: wgpu::FilterMode::Linear, ..Default::default() };
        Self {
            renderer: Renderer::new(gpu, graphics.is_antialiased),
            interface: egui_wgpu::Renderer::new(&gpu.device, format, Default::default()),
            copy,
            sampler: gpu.device.create_sampler(&smooth),
            follows_pixel_ratio: graphics.follows_pixel_ratio,
        }
    }

    /// This is needed even in a frame that is not painted.
    pub fn update_textures(&mut self, gpu: &Gpu, overlay: &mut Overlay) {
        for (id, deltas) in overlay.textures.set.drain() {
            deltas.iter().for_each(|delta| {
                self.interface.update_texture(&gpu.device, &gpu.queue, id, delta);
            });
        }
    }

    pub fn free_textures(&mut self, overlay: &mut Overlay) {
        overlay.textures.free.drain().for_each(|id| self.interface.free_texture(&id));
    }

    pub fn paint(
        &mut self,
        gpu: &Gpu,
        view: &wgpu::TextureView,
        picture: Picture<'_>,
        Overlay { primitives, pixel_ratio, .. }: &mut Overlay,
    ) -> Result<DrawStats> {
        let size = UVec2::new(view.texture().width(), view.texture().height());
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let (scene, stats) = self.renderer.draw(
            gpu,
            &mut encoder,
            picture,
            scene_size(size, *pixel_ratio, self.follows_pixel_ratio),
        )?;

        let screen = egui_wgpu::ScreenDescriptor {
            size_in_pixels: size.into(),
            pixels_per_point: *pixel_ratio,
        };
        let earlier = self.interface.update_buffers(
            &gpu.device,
            &gpu.queue,
            &mut encoder,
            primitives,
            &screen,
        );
        let attachment = wgpu::RenderPassColorAttachment {
            view,
            depth_slice: None,
            resolve_target: None,
            ops: Default::default(),
        };
        let pass = wgpu::RenderPassDescriptor {
            color_attachments: &[Some(attachment)],
            ..Default::default()
        };
        let mut pass = encoder.begin_render_pass(&pass).forget_lifetime();
        let resources =
            [BindingResource::TextureView(&scene), BindingResource::Sampler(&self.sampler)];
        pass.set_pipeline(&self.copy);
        pass.set_bind_group(0, &bind(gpu, &self.copy.get_bind_group_layout(0), resources), &[]);
        pass.draw(0..3, 0..1);
        self.interface.render(&mut pass, primitives, &screen);
        drop(pass);
        gpu.queue.submit(earlier.into_iter().chain([encoder.finish()]));
        Ok(stats)
    }
}

//! Drawing a scene into a texture.

mod cache;
mod calls;
mod globals;
mod images;
mod materials;
mod pass;
mod pipelines;
#[cfg(feature = "sprites")]
mod quads;
pub mod storage;
mod target;
#[cfg(feature = "sprites")]
mod texels;
mod vertices;

#[cfg(feature = "sprites")]
pub use cache::Cache;
pub use pass::{Pass, PassContext};
use tickwright_core::Result;
use tickwright_core::math::UVec2;
use tickwright_engine::Picture;
use tickwright_scene::preparation::{Preparation, View};

use self::calls::Calls;
use self::globals::Globals;
use self::pipelines::{COLOUR, DEPTH, Job, LineEnd, Pipelines, Stage};
use self::storage::Stream;
use self::target::Target;
use crate::Instant;
use crate::gpu::Gpu;

/// What the last frame took. It leaves out the user interface and a game's own passes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct DrawStats {
    /// The calls for meshes, shadows, sprites and tiles, particles, lines and the backdrop.
    pub draw_calls: u32,
    /// The triangles of those, shadows included.
    pub triangles: u64,
    /// The instances, sprites and tiles that were drawn for the camera.
    pub instances: u64,
    /// Those that it could not see.
    pub culled: u64,
    /// The processor's time in getting the scene to the GPU.
    pub draw_seconds: f64,
    /// The time since the frame before.
    pub frame_seconds: f64,
}

pub struct Renderer {
    preparation: Preparation,
    pipelines: Pipelines,
    globals: Globals,
    calls: Calls,
    instances: Stream,
    lines: Stream,
    /// It is made for the first sprite.
    #[cfg(feature = "sprites")]
    quads: Option<quads::QuadPainter>,
    particles: Stream,
    target: Option<Target>,
    pub passes: Vec<Box<dyn Pass>>,
}

impl Renderer {
    pub fn new(gpu: &Gpu, is_antialiased: bool) -> Self {
        let can = |format| {
            gpu.adapter.get_texture_format_features(format).flags.sample_count_supported(4)
        };
        let samples = if is_antialiased && can(COLOUR) && can(DEPTH) { 4 } else { 1 };
        let pipelines = Pipelines::new(gpu, samples);
        Self {
            preparation: Preparation::default(),
            globals: Globals::new(gpu),
            calls: Calls::new(gpu, &pipelines),
            pipelines,
            instances: Stream::default(),
            lines: Stream::default(),
            #[cfg(feature = "sprites")]
            quads: None,
            particles: Stream::default(),
            target: None,
            passes: Vec::new(),
        }
    }

    /// Gives the texture that the picture will be in.
    pub fn draw(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        Picture { scene, lines, .. }: Picture<'_>,
        size: UVec2,
    ) -> Result<(wgpu::TextureView, DrawStats)> {
        let (start, view) = (Instant::now(), View::of(scene, size));
        let Self { preparation, pipelines, globals, calls, passes, .. } = self;
        preparation.gather(scene, &view);
        calls.list(gpu, pipelines, preparation);
        let instances = self.instances.write(gpu, preparation.instances())?;
        let ends = lines.iter().flat_map(|(ends, colour)| {
            ends.map(|end| LineEnd {
                place: (end - view.eye).as_vec3().into(),
                colour: colour.to_array(),
            })
        });
        let ends = self.lines.write(gpu, std::iter::once(&ends.collect::<Vec<_>>()[..]))?;
        let air = scene.and_then(|scene| scene.air());
        let backdrop = scene.map(|scene| scene.backdrop()).unwrap_or_default();
        let [frame, cascades @ ..] =
            globals.write(gpu, &pipelines.frame_layout, (&view, backdrop, air), preparation)?;

        let seen = preparation.batches().iter().map(|batch| batch.seen.len() as u64).sum();
        let mut stats = DrawStats {
            instances: seen,
            culled: preparation.total_instances() - seen,
            ..DrawStats::default()
        };
        let maps = globals.maps.iter().filter(|_| preparation.shadows().is_some());
        for (layer, group) in maps.flat_map(|maps| &maps.layers).zip(&cascades) {
            let pass = &mut begin_shadows(encoder, layer);
            pass.set_bind_group(0, group, &[]);
            calls.make(pass, Stage::Shadow, instances.as_ref(), &mut stats);
        }

        let target = self.target.take().filter(|target| target.size == size);
        let target = &*self
            .target
            .insert(target.unwrap_or_else(|| Target::new(gpu, size, pipelines.samples)));
        let mut pass = target.begin(encoder, [true, passes.is_empty()]);
        pass.set_bind_group(0, &frame, &[]);
        calls.make(&mut pass, Stage::Opaque, instances.as_ref(), &mut stats);
        pass.set_pipeline(&pipelines.get(gpu, Job::Backdrop));
        pass.draw(0..3, 0..1);
        if !passes.is_empty() {
            drop(pass);
            let (device, queue, eye, to_clip) = (&gpu.device, &gpu.queue, view.eye, view.to_clip());
            let context = &mut PassContext { device, queue, encoder, eye, to_clip, target };
            passes.iter_mut().for_each(|own| own.draw(context));
            pass = target.begin(encoder, [false, true]);
            pass.set_bind_group(0, &frame, &[]);
        }
        calls.make(&mut pass, Stage::Blended, instances.as_ref(), &mut stats);
        #[cfg(feature = "sprites")]
        {
            let quads = preparation.quads();
            stats.culled += quads.culled();
            if !quads.list().is_empty() {
                let new = || quads::QuadPainter::new(gpu, pipelines.samples);
                let painter = self.quads.get_or_insert_with(new);
                painter.draw(gpu, &mut pass, quads, (&view, size), &mut stats)?;
                pass.set_bind_group(0, &frame, &[]);
            }
        }
        let billboards = preparation.billboards();
        if let Some(buffer) = self.particles.write(gpu, std::iter::once(billboards))? {
            pass.set_pipeline(&pipelines.get(gpu, Job::Particles));
            pass.set_vertex_buffer(0, buffer.slice(..));
            pass.draw(0..6, 0..billboards.len() as u32);
            stats.draw_calls += 1;
            stats.triangles += 2 * billboards.len() as u64;
        }
        if let Some(ends) = &ends {
            pass.set_pipeline(&pipelines.get(gpu, Job::Lines));
            pass.set_vertex_buffer(0, ends.slice(..));
            pass.draw(0..2 * lines.len() as u32, 0..1);
        }
        drop(pass);
        stats.draw_calls += 1 + u32::from(ends.is_some());
        stats.draw_seconds = start.elapsed().as_secs_f64();
        Ok((target.colour.clone(), stats))
    }
}

fn begin_shadows<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    map: &wgpu::TextureView,
) -> wgpu::RenderPass<'a> {
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
            view: map,
            depth_ops: Some(wgpu::Operations {
                load: wgpu::LoadOp::Clear(1.0),
                store: wgpu::StoreOp::Store,
            }),
            stencil_ops: None,
        }),
        ..Default::default()
    })
}

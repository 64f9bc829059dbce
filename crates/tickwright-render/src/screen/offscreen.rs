//! Drawing with no window.

use tickwright_core::Result;
use tickwright_core::math::UVec2;
use tickwright_engine::Engine;
use tickwright_scene::Colour;
use wgpu::{BufferUsages, TextureUsages};

use super::{Output, Screen};
use crate::Graphics;
use crate::draw::storage::{texture, view};
use crate::error::error;
use crate::gpu::Gpu;

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

/// A frame's pixels.
#[derive(Clone, PartialEq, Eq)]
pub struct Screenshot {
    size: UVec2,
    pub(super) pixels: Vec<[u8; 4]>,
}

/// Offscreen. These block, so a browser has none.
impl Screen {
    /// A screen of so many pixels, which needs no display. Its frames run the user interface, but only
    /// a [screenshot](Self::screenshot) draws anything.
    pub fn offscreen(size: UVec2, graphics: Graphics) -> Result<Self> {
        let (gpu, _) = pollster::block_on(Gpu::open(&graphics, None))?;
        let largest = gpu.device.limits().max_texture_dimension_2d.min(8192);
        if size.min_element() == 0 || size.max_element() > largest {
            let UVec2 { x, y } = size;
            return Err(error!(
                Argument,
                "a screen is 1 to {largest} pixels each way, not {x} by {y}"
            ));
        }
        let screen = Self::new(gpu, &graphics, FORMAT, Output::Offscreen(size, None));
        // Nothing is to be caught half faded in.
        screen.0.interface.context.all_styles_mut(|style| style.animation_time = 0.0);
        Ok(screen)
    }

    /// Runs a frame of no length in the engine that it [booted](Self::boot), and gives what that drew.
    pub fn screenshot(&self, engine: &Engine) -> Result<Screenshot> {
        let (gpu, size) = (&self.0.gpu, self.size());
        let set_target = |target| match &mut *self.0.output.borrow_mut() {
            Output::Offscreen(_, own) => {
                *own = target;
                Ok(())
            }
            Output::Pane(_) => {
                Err(error!(Argument, "only a screen that is offscreen takes screenshots"))
            }
        };
        if !engine.is_running() {
            return Err(error!(Halted, "a screenshot needs an engine that is running"));
        }
        let target = view(
            gpu,
            &texture(size, FORMAT, TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC),
        );
        set_target(Some(target.clone()))?;
        let drawn = engine.frame(0.0);
        set_target(None).and(drawn)?;
        let pixels = read(gpu, target.texture());
        gpu.check()?;
        pixels.map(|pixels| Screenshot { size, pixels })
    }
}

fn read(gpu: &Gpu, texture: &wgpu::Texture) -> Result<Vec<[u8; 4]>> {
    let row = (4 * texture.width()).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
    let buffer = &gpu.device.create_buffer(&wgpu::BufferDescriptor {
        label: Some("screenshot"),
        size: u64::from(row) * u64::from(texture.height()),
        usage: BufferUsages::COPY_DST | BufferUsages::MAP_READ,
        mapped_at_creation: false,
    });
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row), ..Default::default() };
    encoder.copy_texture_to_buffer(
        texture.as_image_copy(),
        wgpu::TexelCopyBufferInfo { buffer, layout },
        texture.size(),
    );
    gpu.queue.submit([encoder.finish()]);
    buffer.map_async(wgpu::MapMode::Read, .., drop);
    let failed =
        |cause: &dyn std::fmt::Display| error!(Io, "cannot read the picture back: {cause}");
    gpu.device.poll(wgpu::PollType::wait_indefinitely()).map_err(|cause| failed(&cause))?;
    let bytes = buffer.get_mapped_range(..).map_err(|cause| failed(&cause))?;
    let rows = bytes.chunks(row as usize).map(|row| &row.as_chunks().0[..texture.width() as usize]);
    Ok(rows.flatten().copied().collect())
}

impl Screenshot {
    /// Its size in pixels.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// A pixel, counted from the top left corner, if it has that one.
    pub fn pixel(&self, place: UVec2) -> Option<Colour> {
        let index = place.cmplt(self.size).all().then(|| place.y * self.size.x + place.x)?;
        let [red, green, blue, _] = self.pixels[index as usize];
        Some(Colour::rgb(red, green, blue))
    }
}

//! Buffers and textures of plain numbers.

use bytemuck::Pod;
use tickwright_core::Result;
use tickwright_core::math::UVec2;

use crate::error::error;
use crate::gpu::Gpu;

/// A vertex buffer that is written afresh in each frame, and grows.
#[derive(Default)]
pub struct Stream(Option<wgpu::Buffer>);

impl Stream {
    /// Writes the pieces end to end. It gives no buffer for no bytes.
    pub fn write<'a, T: Pod>(
        &mut self,
        gpu: &Gpu,
        pieces: impl Iterator<Item = &'a [T]> + Clone,
    ) -> Result<Option<wgpu::Buffer>> {
        let size = pieces.clone().map(|piece| size_of_val(piece) as u64).sum::<u64>();
        let most = gpu.device.limits().max_buffer_size;
        if size > most {
            return Err(error!(
                Limit,
                "a frame needs a buffer of {size} bytes, and the most is {most}"
            ));
        }
        let Some(length) = wgpu::BufferSize::new(size) else { return Ok(None) };
        let buffer = self.0.take().filter(|buffer| buffer.size() >= size).unwrap_or_else(|| {
            gpu.device.create_buffer(&wgpu::BufferDescriptor {
                label: Some("stream"),
                size: size.next_power_of_two().min(most),
                usage: wgpu::BufferUsages::VERTEX | wgpu::BufferUsages::COPY_DST,
                mapped_at_creation: false,
            })
        });
        // Without a view the device has an error, which the end of the frame reports.
        if let Some(mut view) = gpu.queue.write_buffer_with(&buffer, 0, length) {
            let mut start = 0;
            for bytes in pieces.map(bytemuck::cast_slice::<T, u8>) {
                view.slice(start..start + bytes.len()).copy_from_slice(bytes);
                start += bytes.len();
            }
        }
        Ok(Some(self.0.insert(buffer).clone()))
    }
}

/// Vectors for a vertex shader to look up. They are in a texture, since WebGL2 has no storage buffers.
pub struct Table(pub wgpu::TextureView);

impl Table {
    /// The same is in `mesh.wgsl`.
    const WIDTH: usize = 1024;

    /// One with room for so many, unless that is more than there can be.
    pub fn new(gpu: &Gpu, count: usize) -> Option<Self> {
        let rows = u32::try_from(count.div_ceil(Self::WIDTH).max(1)).ok()?;
        (rows <= gpu.device.limits().max_texture_dimension_2d).then(|| {
            let size = UVec2::new(Self::WIDTH as u32, rows);
            let usage = wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST;
            Self(view(gpu, &texture(size, wgpu::TextureFormat::Rgba32Float, usage)))
        })
    }

    pub fn capacity(&self) -> usize {
        Self::WIDTH * self.0.texture().height() as usize
    }

    /// It fills the last row up.
    pub fn write(&self, gpu: &Gpu, vectors: &mut Vec<[f32; 4]>) {
        vectors.resize(vectors.len().next_multiple_of(Self::WIDTH), [0.0; 4]);
        let size = UVec2::new(Self::WIDTH as u32, (vectors.len() / Self::WIDTH) as u32);
        write_level(gpu, self.0.texture(), 0, size, bytemuck::cast_slice(vectors));
    }
}

pub fn extent(size: UVec2) -> wgpu::Extent3d {
    wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 }
}

/// A plain flat texture.
pub fn texture(
    size: UVec2,
    format: wgpu::TextureFormat,
    usage: wgpu::TextureUsages,
) -> wgpu::TextureDescriptor<'static> {
    wgpu::TextureDescriptor {
        label: None,
        size: extent(size),
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
    }
}

pub fn view(gpu: &Gpu, texture: &wgpu::TextureDescriptor<'_>) -> wgpu::TextureView {
    gpu.device.create_texture(texture).create_view(&Default::default())
}

pub fn write_level(gpu: &Gpu, texture: &wgpu::Texture, mip_level: u32, size: UVec2, bytes: &[u8]) {
    let bytes_per_row = (bytes.len() as u32).checked_div(size.y);
    gpu.queue.write_texture(
        wgpu::TexelCopyTextureInfo { mip_level, ..texture.as_image_copy() },
        bytes,
        wgpu::TexelCopyBufferLayout { bytes_per_row, ..Default::default() },
        extent(size),
    );
}

/// A group whose bindings are numbered in order.
pub fn bind<'a>(
    gpu: &Gpu,
    layout: &wgpu::BindGroupLayout,
    resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
) -> wgpu::BindGroup {
    let entries =
        (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource });
    let entries = &entries.collect::<Vec<_>>();
    gpu.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries })
}

pub fn buffer(gpu: &Gpu, usage: wgpu::BufferUsages, contents: &[u8]) -> wgpu::Buffer {
    use wgpu::util::{BufferInitDescriptor, DeviceExt};
    gpu.device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage })
}

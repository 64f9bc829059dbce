//! The images of sprites and tiles on the GPU: one list of texels, folded into the rows of an array texture.

use std::sync::Arc;

use tickwright_core::math::UVec2;
use tickwright_scene::preparation::StoredImage;
use wgpu::TextureUsages;

use super::pipelines::COLOUR;
use super::storage::{extent, texture};
use crate::gpu::Gpu;

/// The same are in `quad.wgsl`. A page is not square, since GL would take six of those for a cube.
const WIDTH: u32 = StoredImage::ALIGNMENT;
const PAGE_ROWS: u32 = 512;
/// GL takes an array of one page for a plain texture.
const LEAST_PAGES: u32 = 2;

pub struct Texels {
    pub view: wgpu::TextureView,
    uploaded: Vec<StoredImage>,
}

impl Texels {
    /// One with room for these images, which it has yet to be given.
    pub fn new(gpu: &Gpu, images: &[StoredImage]) -> Self {
        let size = UVec2::new(WIDTH, PAGE_ROWS);
        let usage = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST;
        let mut descriptor = texture(size, COLOUR, usage);
        descriptor.size.depth_or_array_layers = pages(images).next_power_of_two().max(LEAST_PAGES);
        let view = gpu.device.create_texture(&descriptor).create_view(&Default::default());
        Self { view, uploaded: Vec::new() }
    }

    pub fn has_room_for(&self, images: &[StoredImage]) -> bool {
        pages(images) <= self.view.texture().depth_or_array_layers()
    }

    /// Uploads those that it does not hold in their places already.
    pub fn update(&mut self, gpu: &Gpu, images: &[StoredImage]) {
        for (index, stored) in images.iter().enumerate() {
            let is_held = self.uploaded.get(index).is_some_and(|held| {
                Arc::ptr_eq(&held.image, &stored.image) && held.first_texel == stored.first_texel
            });
            if !is_held {
                self.upload(gpu, stored);
            }
        }
        self.uploaded.clear();
        self.uploaded.extend_from_slice(images);
    }

    fn upload(&self, gpu: &Gpu, stored: &StoredImage) {
        let mut row = stored.first_texel / WIDTH;
        let mut rest = stored.image.rgba.as_chunks::<4>().0;
        while !rest.is_empty() {
            // As many whole rows as this page has room for, or else the part of a row that ends the image.
            let whole_rows = (rest.len() as u32 / WIDTH).min(PAGE_ROWS - row % PAGE_ROWS);
            let size = UVec2::new(WIDTH.min(rest.len() as u32), whole_rows.max(1));
            let (piece, after) = rest.split_at(size.element_product() as usize);
            let origin = wgpu::Origin3d { x: 0, y: row % PAGE_ROWS, z: row / PAGE_ROWS };
            gpu.queue.write_texture(
                wgpu::TexelCopyTextureInfo { origin, ..self.view.texture().as_image_copy() },
                piece.as_flattened(),
                wgpu::TexelCopyBufferLayout {
                    bytes_per_row: Some(4 * size.x),
                    ..Default::default()
                },
                extent(size),
            );
            row += size.y;
            rest = after;
        }
    }
}

fn pages(images: &[StoredImage]) -> u32 {
    images.last().map_or(0, StoredImage::end).div_ceil(WIDTH * PAGE_ROWS)
}

//! A map from afar, with one texel for each cell and one quad for each chunk.

use std::sync::{Arc, OnceLock};

use tickwright_core::math::{DVec2, UVec2};
use tickwright_tiles::CHUNK_SIDE;

use super::brush::Face;
use super::drawing::Lighting;
use super::{Canvas, LayerCopy, MapCopy};
use crate::Image;
use crate::preparation::View;
use crate::sprites::{Quad, StoredImage};

/// How many chunks share an image, one below another. An edit has its image made again.
const GROUP: usize = 8;
const SIDE: u32 = CHUNK_SIDE as u32;

/// Each image is made when a frame first needs it.
#[derive(Default)]
pub struct Overview(Vec<OnceLock<Arc<Image>>>);

impl Overview {
    /// For a chunk that is new or has changed.
    pub fn forget(&mut self, chunk: usize) {
        if self.0.len() <= chunk / GROUP {
            self.0.resize_with(chunk / GROUP + 1, OnceLock::new);
        }
        self.0[chunk / GROUP].take();
    }

    pub fn forget_all(&mut self) {
        self.0.fill_with(OnceLock::new);
    }
}

impl MapCopy {
    pub(super) fn draw_overview(
        &self,
        copy: &LayerCopy,
        lighting: Lighting,
        view: &View,
        canvas: &mut Canvas,
    ) {
        let start =
            *canvas.overview_start.get_or_insert_with(|| self.store_overview(&mut canvas.images));
        let origin = self.origin(copy, view);
        // A chunk's lowest row is the first in its image.
        let corners =
            [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::ONE].map(|own| own * f64::from(SIDE));
        for (first, number) in &copy.chunks {
            let Some(stored) = canvas.images.get(start + number / GROUP) else { continue };
            let corner = UVec2::new(0, (number % GROUP) as u32 * SIDE);
            let quad = Quad::of(&stored.image, stored.first_texel, corner, UVec2::splat(SIDE));
            let in_world = |corner| origin + (first.as_dvec2() + corner) * copy.layer.cell_size;
            let quad = lighting.quad(&Face { quad, corners }, view, in_world);
            if quad.is_seen_by(view) {
                canvas.quads.push(quad);
            }
        }
    }

    /// Adds all its images, so that none moves when the view does, and says where they start.
    fn store_overview(&self, images: &mut Vec<StoredImage>) -> usize {
        let start = images.len();
        for (group, image) in self.overview.0.iter().enumerate() {
            let image = image.get_or_init(|| Arc::new(self.overview_image(group)));
            images.extend(StoredImage::after(images.last(), image.clone()));
        }
        start
    }

    fn overview_image(&self, group: usize) -> Image {
        let height = SIDE * GROUP as u32;
        let mut rgba = vec![0; (4 * SIDE * height) as usize];
        let areas = rgba.as_chunks_mut::<4>().0.chunks_mut((SIDE * SIDE) as usize);
        for (copy, texels) in self.chunks.iter().skip(group * GROUP).zip(areas) {
            let Some(layer) = self.layers.get(usize::from(copy.chunk.layer.0)) else { continue };
            for (texel, brush) in texels.iter_mut().zip(*copy.cells) {
                *texel = layer.brushes[brush as usize].mean;
            }
        }
        Image { width: SIDE, height, rgba }
    }
}

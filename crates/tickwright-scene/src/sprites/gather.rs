//! A frame's sprites and tiles, as one sorted list.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use tickwright_core::math::{UVec2, Vec3};

use super::map::Canvas;
use super::outline::Outline;
use super::sorting::SortKey;
use super::{Shown, Sprites};
use crate::preparation::View;
use crate::{Image, Sampling};

/// A rectangle of an image, and where it is drawn.
///
/// All of a frame's [images](Quads::images) lie end to end in one list of texels, row after row. So one
/// draw call reads any number of images, of any size, and none has to be packed.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Quad {
    /// Where its top left, top right, bottom left and bottom right corners are, relative to the eye.
    /// Tiles that share a corner have the very same numbers for it.
    pub corners: [[f32; 3]; 4],
    /// The place of its top left texel in the list.
    pub first_texel: u32,
    /// From each texel to the one below it.
    pub stride: u32,
    /// Its width and height in texels.
    pub size: [u16; 2],
    /// Multiplies its texels. It is in sRGB, with an opacity.
    pub colour: [u8; 4],
    /// Some of the constants of this type.
    pub flags: u32,
}

impl Quad {
    /// Its light is added to what is behind.
    pub const ADDITIVE: u32 = 1;
    /// It is white wherever it is not clear.
    pub const WHITE: u32 = 2;
    /// Its texels are blended, and not taken one at a time.
    pub const SMOOTH: u32 = 4;
    /// If it is upright on the screen, its corners are to be rounded to whole pixels.
    pub const SNAPPED: u32 = 8;

    /// One that shows the first texel, which is white, and has yet to be placed.
    pub(super) const PLAIN: Self = Self {
        corners: [[0.0; 3]; 4],
        first_texel: 0,
        stride: 1,
        size: [1; 2],
        colour: [u8::MAX; 4],
        flags: 0,
    };

    /// One that shows a rectangle of an image that starts at `first_texel`, and has yet to be placed.
    pub(super) fn of(image: &Image, first_texel: u32, corner: UVec2, size: UVec2) -> Self {
        Self {
            first_texel: first_texel + corner.y * image.width + corner.x,
            stride: image.width,
            size: [size.x as u16, size.y as u16],
            ..Self::PLAIN
        }
    }

    pub(super) fn is_seen_by(&self, view: &View) -> bool {
        view.sees_polygon(self.corners.map(Vec3::from))
    }
}

/// An image, and its place in the list of texels that [`Quad`]s read.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StoredImage {
    /// Its pixels. To see whether it has to be uploaded again, compare addresses.
    pub image: Arc<Image>,
    /// A multiple of [`ALIGNMENT`](Self::ALIGNMENT).
    pub first_texel: u32,
}

impl StoredImage {
    /// In a texture of this width, each image starts a row.
    pub const ALIGNMENT: u32 = 2048;
    /// How long the list can be. With pages of 2048 by 512, it is the 256 that any device has.
    pub const MAX_TEXELS: u32 = 1 << 28;

    /// One that comes after another, if there is room.
    pub(super) fn after(last: Option<&Self>, image: Arc<Image>) -> Option<Self> {
        let stored = Self { image, first_texel: last.map_or(0, Self::end) };
        (stored.end() <= Self::MAX_TEXELS).then_some(stored)
    }

    /// Where the next image starts.
    pub fn end(&self) -> u32 {
        (self.first_texel + self.image.width * self.image.height).next_multiple_of(Self::ALIGNMENT)
    }
}

/// The sprites and tiles that a view sees.
#[derive(Default)]
pub struct Quads {
    canvas: Canvas,
    culled: u64,
    /// The sprites as they were found, and each one's key with its place there.
    unsorted: Vec<Quad>,
    keys: Vec<(SortKey, u32)>,
}

impl Quads {
    /// From the back to the front. Draw them in this order, tested against depth but not writing it.
    pub fn list(&self) -> &[Quad] {
        &self.canvas.quads
    }

    /// The images that they show, in the order of their places.
    pub fn images(&self) -> &[StoredImage] {
        &self.canvas.images
    }

    /// How many sprites were left out.
    pub fn culled(&self) -> u64 {
        self.culled
    }

    pub(crate) fn gather(&mut self, sprites: Option<&Sprites>, view: &View) {
        self.canvas.clear();
        self.culled = 0;
        let Some(sprites) = sprites else { return };
        self.canvas.images.extend_from_slice(sprites.library.images());
        self.find_sprites(sprites, view);
        let mut layers = sprites.map.layers().peekable();
        for (key, index) in &self.keys {
            while let Some((_, layer)) = layers.next_if(|(order, _)| *order <= key.layer()) {
                sprites.map.draw_layer(layer, sprites, view, &mut self.canvas);
            }
            self.canvas.quads.push(self.unsorted[*index as usize]);
        }
        for (_, layer) in layers {
            sprites.map.draw_layer(layer, sprites, view, &mut self.canvas);
        }
    }

    fn find_sprites(&mut self, sprites: &Sprites, view: &View) {
        self.unsorted.clear();
        self.keys.clear();
        sprites.search(view.footprint(), view, |shown, key| {
            if let Some(quad) = sprites.quad(shown, view) {
                self.keys.push((key(), self.unsorted.len() as u32));
                self.unsorted.push(quad);
            }
        });
        self.culled = (sprites.followed.len() + sprites.drawn.len() - self.keys.len()) as u64;
        sprites.map.search_decorations(sprites, view, |key, quad| {
            self.keys.push((key, self.unsorted.len() as u32));
            self.unsorted.push(quad);
        });
        #[expect(clippy::disallowed_methods, reason = "there are no ties")]
        self.keys.sort_unstable();
    }
}

impl Sprites {
    /// There is none for a sprite that is not seen.
    fn quad(&self, shown: &Shown, view: &View) -> Option<Quad> {
        let Shown { sprite, place, .. } = shown;
        let resolved = shown.resolved?;
        let frame = self.library.frame(sprite, resolved, &self.clock);
        let Outline { corner, across, down } = shown.outline(frame, self.pixels_per_unit());
        let corner = (place.origin - view.eye).as_vec3() + corner;
        let colour = sprite.colour.to_array();
        if colour[3] == 0 || frame.stored_size.min_element() == 0 {
            return None;
        }
        let mut flags = match self.sampling {
            Sampling::Nearest => Quad::SNAPPED,
            Sampling::Linear => Quad::SMOOTH,
        };
        if sprite.additive {
            flags |= Quad::ADDITIVE;
        }
        if self.clock.is_flashing(sprite) {
            flags |= Quad::WHITE;
        }
        let corners = [Vec3::ZERO, across, down, across + down].map(|step| (corner + step).into());
        let loaded = self.library.sheet(resolved);
        let texels =
            Quad::of(&loaded.sheet.image, loaded.first_texel, frame.corner, frame.stored_size);
        Some(Quad { corners, colour, flags, ..texels }).filter(|quad| quad.is_seen_by(view))
    }
}

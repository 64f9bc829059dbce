//! Where the pixels of a sprite's frame are in the world.

use tickwright_core::math::{self, DAffine3, DVec3, Mat3, Vec2, Vec3};

use super::Shown;
use super::library::Library;
use crate::sheet::Frame;

/// A sprite's anchor, and its axes.
#[derive(Clone, Copy, Default)]
pub struct Place {
    pub origin: DVec3,
    right: Vec3,
    up: Vec3,
}

impl Place {
    #[inline]
    pub fn new(axes: Mat3, origin: DVec3) -> Self {
        Self { origin, right: axes.x_axis, up: axes.y_axis }
    }

    pub fn of(matrix: &DAffine3) -> Self {
        Self::new(matrix.matrix3.as_mat3(), matrix.translation)
    }
}

/// A rectangle of an image, as it lies from a sprite's anchor.
pub struct Outline {
    /// The corner that is at the top left in the image.
    pub corner: Vec3,
    /// The edges from there: along a row of the image, and down a column.
    pub across: Vec3,
    pub down: Vec3,
}

impl Shown {
    pub fn outline(&self, frame: &Frame, pixels_per_unit: f32) -> Outline {
        let Self { sprite, place, .. } = self;
        let size = frame.size.as_vec2();
        let anchor = sprite.anchor.map(|anchor| Vec2::new(anchor.x, 1.0 - anchor.y) * size);
        let anchor = anchor.or(frame.pivot).unwrap_or(size / 2.0);
        let mut pixel = self.size(size, pixels_per_unit) / size;
        if sprite.flip_x {
            pixel.x = -pixel.x;
        }
        if sprite.flip_y {
            pixel.y = -pixel.y;
        }
        let rightwards = place.right * pixel.x;
        let downwards = place.up * -pixel.y;

        let start = frame.trim.as_vec2() - anchor;
        let corner = rightwards * start.x + downwards * start.y;
        let across = rightwards * frame.trimmed_size().x as f32;
        let down = downwards * frame.trimmed_size().y as f32;
        if frame.is_rotated {
            // The image has the frame's left edge along its top, from the bottom up.
            return Outline { corner: corner + down, across: -down, down: across };
        }
        Outline { corner, across, down }
    }

    /// In units, for a frame of so many pixels.
    fn size(&self, pixels: Vec2, pixels_per_unit: f32) -> Vec2 {
        match self.sprite.size {
            Some(size) => size,
            None if self.resolved.is_some_and(|own| own.is_plain()) => Vec2::ONE,
            None => pixels / pixels_per_unit,
        }
    }

    /// How far below its place it stands: on its anchor or its pivot, or with neither on its lower edge.
    pub fn foot_drop(&self, library: &Library, pixels_per_unit: f32) -> f32 {
        let Some(resolved) = self.resolved else { return 0.0 };
        // The first frame serves for all, so that an animation does not change what covers what.
        let frame = &library.sheet(resolved).sheet.frames[0];
        if self.sprite.anchor.is_some() || frame.pivot.is_some() {
            return 0.0;
        }
        self.size(frame.size.as_vec2(), pixels_per_unit).y.abs() * self.place.up.length() / 2.0
    }

    /// No frame of its sheet reaches farther than this from its anchor. It has none until that has loaded.
    pub fn radius(&self, library: &Library, pixels_per_unit: f32) -> Option<f32> {
        let loaded = library.sheet(self.resolved?);
        let side = self.size(Vec2::splat(loaded.reach), pixels_per_unit).abs().max_element();
        let anchor = self.sprite.anchor.unwrap_or_default();
        let outside = math::max(((anchor - 0.5).abs() - 0.5).max_element(), 0.0);
        let inside = if self.sprite.size.is_some() { loaded.reach_in_frames } else { 1.0 };
        Some(side * (inside + outside) * (self.place.right.length() + self.place.up.length()))
    }
}

//! From layers to quads.

use std::ops::RangeInclusive;

use tickwright_core::math::{DVec2, IVec2};
use tickwright_tiles::{Backdrop, CHUNK_SIDE, Layer, LayerKind, RenderOrder};

use super::brush::{Face, Stamp};
use super::{LayerCopy, MapCopy, slot};
use crate::Sampling;
use crate::preparation::View;
use crate::sprites::{Quad, Sprites, StoredImage};

/// With more cells of a layer in view than this, or more quads in the frame, a layer is drawn from its
/// overview. On a screen of 1920 by 1080, a cell is then under 3 pixels wide.
const MOST_CELLS: i64 = 1 << 18;
const MOST_QUADS: i64 = 1 << 21;
/// Each way from the middle of the view, for an image layer that repeats.
const MOST_REPEATS: i32 = 128;

/// What a frame's layers are drawn into.
#[derive(Default)]
pub struct Canvas {
    pub quads: Vec<Quad>,
    pub images: Vec<StoredImage>,
    /// Where the overview's images start among those, once the frame has needed them.
    pub(super) overview_start: Option<usize>,
    /// A layer's quads as they were found, and each one's depth with its place there.
    unsorted: Vec<Quad>,
    depths: Vec<(u16, u32)>,
}

impl Canvas {
    pub fn clear(&mut self) {
        self.quads.clear();
        self.images.clear();
        self.overview_start = None;
    }
}

/// What a layer does to all its quads.
#[derive(Clone, Copy)]
pub struct Lighting {
    tint: [u8; 4],
    flags: u32,
}

impl Lighting {
    /// There is none for a layer that cannot be seen.
    pub fn of(layer: &Layer, sampling: Sampling) -> Option<Self> {
        let mut tint = layer.tint;
        tint[3] = (f32::from(tint[3]) * layer.opacity).round() as u8;
        // Even smooth tiles are snapped, or antialiasing would draw a line along each edge.
        let flags = Quad::SNAPPED | if sampling == Sampling::Linear { Quad::SMOOTH } else { 0 };
        (layer.is_visible && tint[3] > 0).then_some(Self { tint, flags })
    }

    /// `in_world` says where each corner of the face is.
    #[inline]
    pub fn quad(self, face: &Face, view: &View, in_world: impl Fn(DVec2) -> DVec2) -> Quad {
        let corners =
            face.corners.map(|own| (in_world(own).extend(0.0) - view.eye).as_vec3().into());
        let colour = std::array::from_fn(|channel| {
            (u16::from(face.quad.colour[channel]) * u16::from(self.tint[channel]) / 255) as u8
        });
        Quad { corners, colour, flags: self.flags, ..face.quad }
    }
}

impl MapCopy {
    /// The sprite layer of each of its layers, from the back to the front, with the number to draw it by.
    pub fn layers(&self) -> impl Iterator<Item = (i16, usize)> {
        self.drawing_order.iter().map(|index| (self.layers[*index].layer.order, *index))
    }

    /// Where a layer's origin is for a view.
    pub(super) fn origin(&self, copy: &LayerCopy, view: &View) -> DVec2 {
        let shift =
            self.map.as_ref().map(|map| copy.layer.parallax_shift(map, view.eye.truncate()));
        copy.layer.origin + shift.unwrap_or_default()
    }

    /// Draws a layer's cells or its picture.
    pub fn draw_layer(&self, index: usize, sprites: &Sprites, view: &View, canvas: &mut Canvas) {
        let copy = &self.layers[index];
        let Some(lighting) = Lighting::of(&copy.layer, sprites.sampling) else { return };
        let origin = self.origin(copy, view);
        if let (LayerKind::Image(backdrop), Some(face)) = (&copy.layer.kind, &copy.picture) {
            for nth in repeats(backdrop, origin, view) {
                let in_world = |corner| origin + (nth.as_dvec2() + corner) * backdrop.size;
                canvas.quads.push(lighting.quad(face, view, in_world));
            }
        }
        let Some(range) = copy.cells_near(view.footprint_on_plane(), origin) else { return };
        let [least, most] = range.map(|cell| cell.as_i64vec2());
        let count = (most.x - least.x + 1).saturating_mul(most.y - least.y + 1);
        if count > MOST_CELLS || canvas.quads.len() as i64 + count > MOST_QUADS {
            return self.draw_overview(copy, lighting, view, canvas);
        }

        let milliseconds = sprites.clock.milliseconds();
        let Canvas { quads, unsorted, depths, .. } = canvas;
        self.visit_stamps(copy, range, |at, stamp| {
            let Some(face) = stamp.face(milliseconds) else { return };
            // Neighbours come to the same sum for a corner that they share, so no seam can open.
            let in_world = |corner| origin + (at.as_dvec2() + corner) * copy.layer.cell_size;
            let quad = lighting.quad(face, view, in_world);
            if copy.has_depths {
                depths.push((stamp.depth, unsorted.len() as u32));
                unsorted.push(quad);
            } else {
                quads.push(quad);
            }
        });
        #[expect(clippy::disallowed_methods, reason = "there are no ties")]
        depths.sort_unstable();
        quads.extend(depths.drain(..).map(|(_, index)| unsorted[index as usize]));
        unsorted.clear();
    }

    /// Visits the tiles from one cell to another, from the back to the front but for their depths.
    pub(super) fn visit_stamps(
        &self,
        copy: &LayerCopy,
        [least, most]: [IVec2; 2],
        mut visit: impl FnMut(IVec2, &Stamp),
    ) {
        let LayerKind::Tiles(RenderOrder { leftwards, upwards }) = copy.layer.kind else { return };
        let first_of_chunk = |cell: i32| cell & !(CHUNK_SIDE - 1);
        for y in directed(least.y..=most.y, !upwards) {
            let columns = least.x.div_euclid(CHUNK_SIDE)..=most.x.div_euclid(CHUNK_SIDE);
            for left in directed(columns, leftwards).map(|column| column * CHUNK_SIDE) {
                let Some(number) = copy.chunks.get(&IVec2::new(left, first_of_chunk(y))) else {
                    continue;
                };
                let cells = &self.chunks[*number].cells;
                for x in
                    directed(left.max(least.x)..=(left + (CHUNK_SIDE - 1)).min(most.x), leftwards)
                {
                    let at = IVec2::new(x, y);
                    for stamp in &copy.brushes[cells[slot(at)] as usize].stamps {
                        visit(at, stamp);
                    }
                }
            }
        }
    }
}

impl LayerCopy {
    /// The least and the greatest of its cells whose tiles may reach into a rectangle, or with none of all.
    pub(super) fn cells_near(
        &self,
        rectangle: Option<[DVec2; 2]>,
        origin: DVec2,
    ) -> Option<[IVec2; 2]> {
        let [mut least, mut most] = self.extent?;
        if let Some(rectangle) = rectangle {
            let [min, max] = rectangle.map(|corner| (corner - origin) / self.layer.cell_size);
            least = least.max((min - self.overhang).floor().as_ivec2());
            most = most.min((max + self.overhang).floor().as_ivec2());
        }
        least.cmple(most).all().then_some([least, most])
    }
}

fn directed(range: RangeInclusive<i32>, is_backwards: bool) -> impl Iterator<Item = i32> {
    let (first, last) = (*range.start(), *range.end());
    range.map(move |number| if is_backwards { last - (number - first) } else { number })
}

/// Which copies of an image layer's picture are in view, counted from the one at its origin.
fn repeats(backdrop: &Backdrop, origin: DVec2, view: &View) -> impl Iterator<Item = IVec2> {
    let nth = |place: DVec2| ((place - origin) / backdrop.size).floor().as_ivec2();
    let [least, most] =
        view.footprint_on_plane().map_or([IVec2::MIN, IVec2::MAX], |own| own.map(nth));
    let middle = nth(view.eye.truncate());
    let axes = IVec2::new(backdrop.repeats_x.into(), backdrop.repeats_y.into());
    let least = least.max(middle.saturating_sub(IVec2::splat(MOST_REPEATS))) * axes;
    let most = most.min(middle.saturating_add(IVec2::splat(MOST_REPEATS))) * axes;
    (least.y..=most.y).flat_map(move |y| (least.x..=most.x).map(move |x| IVec2::new(x, y)))
}

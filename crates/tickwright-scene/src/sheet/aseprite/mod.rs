//! Aseprite's own files.
//!
//! `aseprite-loader` parses the chunks and has the blend modes. Its own loader is not used, since that
//! shows hidden groups and reference layers, ignores the opacity and the z-index of cels, refuses tile map
//! layers and large palettes, and panics on some damaged files.

mod cels;
mod document;
mod layers;

use std::collections::BTreeMap;

use aseprite_loader::binary::chunks::slice::SliceChunk;
use aseprite_loader::binary::chunks::tags::AnimationDirection;
use tickwright_core::Result;
use tickwright_core::math::{UVec2, Vec2};

use self::cels::Painter;
use self::document::Document;
use super::{Direction, Frame, Sheet, check_frame_count};
use crate::Image;
use crate::error::{error, within};

/// In all the frames together, and in any one cel.
const MAX_PIXELS: u64 = 1 << 26;

/// Flattens each frame, and stacks them in one image. `chosen` names layers, with commas between.
pub fn read(bytes: &[u8], chosen: Option<&str>) -> Result<Sheet> {
    let document = Document::parse(bytes)?;
    let size = UVec2::new(document.header.width.into(), document.header.height.into());
    let count = document.frames.len();
    check_frame_count(count)?;
    let pixels = u64::from(size.x) * u64::from(size.y) * count as u64;
    if !(1..=MAX_PIXELS).contains(&pixels) {
        return Err(error!(
            Limit,
            "its frames have {pixels} pixels, and may have 1 to {MAX_PIXELS}"
        ));
    }

    let mut painter = Painter::new(&document, layers::opacities(&document, chosen)?);
    let mut rgba = vec![0; 4 * pixels as usize];
    let mut frames = Vec::new();
    for (number, canvas) in rgba.chunks_exact_mut(4 * pixels as usize / count).enumerate() {
        painter.paint(number, canvas).map_err(within(format_args!("frame {number}")))?;
        let corner = UVec2::new(0, number as u32 * size.y);
        let milliseconds = document.frames[number].milliseconds.into();
        frames.push(Frame { milliseconds, ..Frame::untrimmed(corner, size) });
    }
    if let Some(pivots) = document.slices.iter().map(pivots).find(|own| !own.is_empty()) {
        set_pivots(&mut frames, pivots);
    }

    let mut sheet =
        Sheet::new(Image { width: size.x, height: size.y * count as u32, rgba }, frames);
    for tag in &document.tags {
        let direction = match tag.animation_direction {
            AnimationDirection::Forward | AnimationDirection::Unknown(_) => Direction::Forward,
            AnimationDirection::Reverse => Direction::Reverse,
            AnimationDirection::PingPong => Direction::PingPong,
            AnimationDirection::PingPongReverse => Direction::PingPongReverse,
        };
        let frames = [*tag.frames.start(), *tag.frames.end()].map(u32::from);
        sheet.add_tag(tag.name, frames, direction, tag.animation_repeat.into())?;
    }
    Ok(sheet)
}

fn pivots(slice: &SliceChunk<'_>) -> BTreeMap<u32, Vec2> {
    let keys = slice.slice_keys.iter().filter_map(|key| {
        let pivot = key.pivot?;
        let corner = Vec2::new(key.x as f32, key.y as f32);
        Some((key.frame_number, corner + Vec2::new(pivot.x as f32, pivot.y as f32)))
    });
    keys.collect()
}

/// A slice's key holds from its frame until the next key.
pub fn set_pivots(frames: &mut [Frame], keys: BTreeMap<u32, Vec2>) {
    for (number, frame) in (0..).zip(frames) {
        frame.pivot = keys.range(..=number).next_back().map(|(_, pivot)| *pivot);
    }
}

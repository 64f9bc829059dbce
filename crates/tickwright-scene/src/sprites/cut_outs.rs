//! Single frames as images of their own, for a user interface.

use std::collections::BTreeMap;
use std::sync::Arc;

use tickwright_core::math::{IVec2, UVec2};

use super::Sprite;
use crate::sheet::Frame;
use crate::{Image, Scene};

/// Those that have been asked for, by the number of their sheet and then their own.
pub type CutOuts = BTreeMap<(u32, u32), Arc<Image>>;

impl Scene {
    /// The frame that a sprite shows now, once its sheet has loaded: upright and untrimmed, without the
    /// sprite's colour and flips. It is the same `Arc` whenever it is the same frame.
    pub fn sprite_picture(&mut self, sprite: &Sprite) -> Option<Arc<Image>> {
        let sprites = &mut self.sprites;
        let resolved = sprites.library.resolve(sprite)?;
        let number = sprites.library.frame_number(sprite, resolved, &sprites.clock);
        let sheet = &sprites.library.sheet(resolved).sheet;
        let cut = || Arc::new(cut_out(&sheet.image, &sheet.frames[number as usize]));
        Some(sprites.cut_outs.entry((resolved.sheet_number(), number)).or_insert_with(cut).clone())
    }
}

fn cut_out(sheet: &Image, frame: &Frame) -> Image {
    let UVec2 { x: width, y: height } = frame.size;
    let trimmed = frame.trimmed_size().as_ivec2();
    let mut rgba = Vec::with_capacity(4 * width as usize * height as usize);
    for at in (0..height).flat_map(|y| (0..width).map(move |x| UVec2::new(x, y))) {
        let inside = at.as_ivec2() - frame.trim;
        if inside.cmplt(IVec2::ZERO).any() || inside.cmpge(trimmed).any() {
            rgba.extend([0; 4]);
            continue;
        }
        // A rotated frame has its left edge along the top, from the bottom up.
        let stored =
            if frame.is_rotated { IVec2::new(trimmed.y - 1 - inside.y, inside.x) } else { inside };
        let pixel = frame.corner + stored.as_uvec2();
        rgba.extend(&sheet.rgba[4 * (pixel.y * sheet.width + pixel.x) as usize..][..4]);
    }
    Image { width, height, rgba }
}

#[test]
fn a_frame_that_is_trimmed_and_rotated_comes_out_whole_and_upright() {
    let image = |width, height, greys: &[u8]| Image {
        width,
        height,
        rgba: greys.iter().flat_map(|grey| [*grey; 4]).collect(),
    };
    let sheet = image(3, 3, &[9, 4, 1, 9, 5, 2, 9, 6, 3]);
    let frame = Frame {
        is_rotated: true,
        size: UVec2::new(4, 3),
        trim: IVec2::ONE,
        ..Frame::untrimmed(UVec2::X, UVec2::new(2, 3))
    };
    assert_eq!(
        cut_out(&sheet, &frame).rgba,
        image(4, 3, &[0, 0, 0, 0, 0, 1, 2, 3, 0, 4, 5, 6]).rgba
    );
}

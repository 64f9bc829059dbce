//! A plain image as a sheet: whole, or cut in a grid.

use tickwright_core::Result;
use tickwright_core::math::UVec2;

use super::{Frame, Sheet, check_frame_count};
use crate::error::error;
use crate::{Colour, Image};

/// What follows the `#`. Lengths are in pixels, and mean what they do in Tiled.
#[derive(Default)]
struct Options {
    frame: Option<UVec2>,
    /// Before the first frame.
    margin: u32,
    /// Between frames.
    spacing: u32,
    clear: Option<Colour>,
}

/// Frames are numbered along the rows, from the top left.
pub fn cut(mut image: Image, options: Option<&str>) -> Result<Sheet> {
    let Some(Options { frame, margin, spacing, clear }) =
        options.map_or(Some(Options::default()), parse)
    else {
        return Err(error!(Argument, "a grid is like `#16x16` or `#16x16,margin=1,spacing=2`"));
    };
    if let Some(clear) = clear {
        let pixels = image.rgba.as_chunks_mut::<4>().0.iter_mut();
        pixels.filter(|pixel| pixel[..3] == clear.to_array()[..3]).for_each(|pixel| pixel[3] = 0);
    }
    let Some(frame) = frame else { return Ok(Sheet::whole(image)) };
    let size = UVec2::new(image.width, image.height);
    let step = frame + spacing;
    let first = UVec2::splat(margin);
    let count = (size + spacing).saturating_sub(first) / step;
    if count.min_element() == 0 {
        return Err(error!(Argument, "no such frame fits in {} by {} pixels", size.x, size.y));
    }
    check_frame_count(count.element_product() as usize)?;
    let cells = (0..count.y).flat_map(|y| (0..count.x).map(move |x| UVec2::new(x, y)));
    Ok(Sheet::new(image, cells.map(|cell| Frame::untrimmed(cell * step + first, frame)).collect()))
}

fn parse(text: &str) -> Option<Options> {
    let pixels = |text: &str| text.parse::<u16>().ok().map(u32::from);
    let mut options = Options::default();
    for part in text.split(',').map(str::trim) {
        match part.split_once('=') {
            Some(("margin", value)) => options.margin = pixels(value)?,
            Some(("spacing", value)) => options.spacing = pixels(value)?,
            Some(("clear", value)) => options.clear = Some(format!("#{value}").parse().ok()?),
            Some(_) => return None,
            None => {
                let (width, height) = part.split_once('x')?;
                options.frame = Some(UVec2::new(pixels(width)?, pixels(height)?));
            }
        }
    }
    options.frame.is_none_or(|frame| frame.min_element() > 0).then_some(options)
}

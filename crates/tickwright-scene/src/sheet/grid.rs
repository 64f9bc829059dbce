//! A plain image as a sheet: whole, or cut in a grid.

use tickwright_core::Result;
use tickwright_core::math::UVec2;

use super::{Frame, Sheet, check_frame_count};
use crate::Image;
use crate::error::error;

/// In pixels, as Tiled has them.
struct Grid {
    frame: UVec2,
    /// Before the first frame.
    margin: u32,
    /// Between frames.
    spacing: u32,
}

/// Frames are numbered along the rows, from the top left.
pub fn cut(image: Image, options: Option<&str>) -> Result<Sheet> {
    let size = UVec2::new(image.width, image.height);
    let Some(options) = options else {
        return Ok(Sheet::whole(image));
    };
    let Some(Grid { frame, margin, spacing }) = parse(options) else {
        return Err(error!(Argument, "a grid is like `#16x16` or `#16x16,margin=1,spacing=2`"));
    };
    let step = frame + spacing;
    let count = (size + spacing).saturating_sub(UVec2::splat(margin)) / step;
    if count.min_element() == 0 {
        return Err(error!(Argument, "no such frame fits in {} by {} pixels", size.x, size.y));
    }
    check_frame_count(count.element_product() as usize)?;
    let cells = (0..count.y).flat_map(|y| (0..count.x).map(move |x| UVec2::new(x, y)));
    Ok(Sheet::new(image, cells.map(|cell| Frame::untrimmed(cell * step + margin, frame)).collect()))
}

fn parse(options: &str) -> Option<Grid> {
    let pixels = |text: &str| text.trim().parse::<u16>().ok().map(u32::from);
    let mut parts = options.split(',');
    let (width, height) = parts.next()?.split_once('x')?;
    let mut grid =
        Grid { frame: UVec2::new(pixels(width)?, pixels(height)?), margin: 0, spacing: 0 };
    for part in parts {
        let (name, value) = part.split_once('=')?;
        match name.trim() {
            "margin" => grid.margin = pixels(value)?,
            "spacing" => grid.spacing = pixels(value)?,
            _ => return None,
        }
    }
    (grid.frame.min_element() > 0).then_some(grid)
}

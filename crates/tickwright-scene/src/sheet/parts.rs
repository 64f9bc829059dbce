//! Rectangles of a sheet's image, as a sheet that shares its pixels: `atlas.png#part=16x24+32+8`.

use std::collections::BTreeMap;

use tickwright_core::Result;
use tickwright_core::math::UVec2;
use tickwright_tiles::{Look, TileSet};

use super::{Frame, Sheet, check_frame_count, split_options, with_clear_colour};
use crate::error::error;

const KEY: &str = "part=";

/// The path of the whole sheet, and the parts of it that this one names, if any. They are its last option.
pub fn split(path: &str) -> (&str, Option<&str>) {
    let last_option = split_options(path).1.and_then(|options| options.rsplit(',').next());
    match last_option.and_then(|option| option.strip_prefix(KEY)) {
        // One more byte goes for the `#` or the comma.
        Some(parts) => (&path[..path.len() - parts.len() - KEY.len() - 1], Some(parts)),
        None => (path, None),
    }
}

/// Each of the parts, which have `;` between them, is a frame.
pub fn cut(whole: &Sheet, parts: &str) -> Result<Sheet> {
    let frames: Vec<_> = (parts.split(';').map(parse).collect::<Option<_>>())
        .ok_or_else(|| error!(Argument, "a part is like `#part=16x24+32+8`"))?;
    check_frame_count(frames.len())?;
    let (width, height) = (whole.image.width, whole.image.height);
    let is_inside = |frame: &Frame| {
        frame.corner.saturating_add(frame.size).cmple(UVec2::new(width, height)).all()
    };
    if !frames.iter().all(is_inside) {
        return Err(error!(Argument, "no such part fits in {width} by {height} pixels"));
    }
    let image = whole.image.clone();
    Ok(Sheet { image, frames, animations: BTreeMap::new(), named_frames: BTreeMap::new() })
}

/// `WIDTHxHEIGHT+LEFT+TOP`, which may have `@MILLISECONDS` after it.
fn parse(part: &str) -> Option<Frame> {
    let pair = |text: &str, between: char| {
        let (x, y) = text.split_once(between)?;
        Some(UVec2::new(x.parse().ok()?, y.parse().ok()?))
    };
    let (rectangle, time) = part.split_once('@').unzip();
    let (size, corner) = rectangle.unwrap_or(part).split_once('+')?;
    let size = pair(size, 'x').filter(|size| size.min_element() > 0)?;
    let mut frame = Frame::untrimmed(pair(corner, '+')?, size);
    if let Some(time) = time {
        frame.milliseconds = time.parse().ok()?;
    }
    Some(frame)
}

/// The path of a sheet whose one frame is a tile's picture.
pub fn path_of_tile(set: &TileSet, index: u32) -> Option<String> {
    let (whole, part) = picture(set, index)?;
    Some(join(&whole, &part))
}

/// The path of a sheet whose frames are those of a tile's animation, if they are all in one image.
pub fn path_of_animation(set: &TileSet, index: u32) -> Option<String> {
    let animation = &set.tiles.get(&index)?.animation;
    let shown = || animation.iter().filter(|step| step.milliseconds > 0);
    let (whole, _) = picture(set, shown().next()?.index)?;
    let parts = shown().map(|step| {
        let (_, part) = picture(set, step.index).filter(|(own, _)| *own == whole)?;
        Some(format!("{part}@{}", step.milliseconds))
    });
    Some(join(&whole, &parts.collect::<Option<Vec<_>>>()?.join(";")))
}

/// The whole sheet that a tile is in, and its part of that.
fn picture(set: &TileSet, index: u32) -> Option<(String, String)> {
    let Look::Picture { image, corner, size, colour_key } = set.look(index)? else { return None };
    let part = format!("{}x{}+{}+{}", size.x, size.y, corner.x, corner.y);
    (size.min_element() > 0).then(|| (with_clear_colour(image, colour_key), part))
}

fn join(whole: &str, parts: &str) -> String {
    let between = if split_options(whole).1.is_some() { ',' } else { '#' };
    format!("{whole}{between}{KEY}{parts}")
}

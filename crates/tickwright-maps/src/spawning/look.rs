//! The sprite and the collider that an object gives its entity.

use tickwright_core::math::{UVec2, Vec2};
use tickwright_core::{ClassField, Value};
use tickwright_scene::{Colour, Order, Sprite};
use tickwright_tiles::{LayerKind, Look, TileSet};

use super::layer_of;
use crate::object::{Object, ObjectTile};
use crate::{Area, MapFile};

/// The type's name, by which it is set without this crate depending on physics.
pub const COLLIDER: &str = "physics2d::Collider";

/// How long a frame of a plain grid lasts.
const FRAME_MILLISECONDS: f32 = 100.0;

/// The sprite of an object's entity. `own` is the one that its class has, if any.
///
/// A class that has a sheet keeps it, and the tile only stands for it in the editor.
pub fn sprite(file: &MapFile, object: &Object, own: Option<&ClassField<'_>>) -> Option<Sprite> {
    let layer = layer_of(&file.contents.map, object.layer);
    let own: Option<Sprite> = own.and_then(|field| field.default.to().ok());
    let mut sprite = match own {
        Some(own) if !own.sheet.is_empty() => own,
        Some(own) => pictured(own.clone(), file, object).unwrap_or_else(|| plain(own, object)),
        None => pictured(Sprite::default(), file, object)?,
    };
    if let Some(tile) = object.tile {
        sprite.flip_x ^= tile.flips.horizontal;
        sprite.flip_y ^= tile.flips.vertical;
    }
    sprite.layer = sprite.layer.saturating_add(layer.order);
    Some(sprite)
}

/// A sprite of one colour fills its object's rectangle, unless it has a size.
fn plain(mut sprite: Sprite, object: &Object) -> Sprite {
    if let Area::Rectangle(size) = object.area {
        sprite.size.get_or_insert(size);
    }
    sprite
}

/// A sprite that looks as its object does in the editor, if that shows a picture.
fn pictured(mut sprite: Sprite, file: &MapFile, object: &Object) -> Option<Sprite> {
    let layer = layer_of(&file.contents.map, object.layer);
    let tile = object.tile.filter(|_| object.is_visible && layer.is_visible)?;
    show_tile(&mut sprite, file, tile)?;
    sprite.size = Some(tile.size);
    sprite.anchor = None;
    if sprite.colour == Colour::WHITE {
        let [red, green, blue, alpha] = layer.tint;
        let alpha = (f32::from(alpha) * layer.opacity * tile.opacity).round() as u8;
        sprite.colour = Colour::rgb(red, green, blue).with_alpha(alpha);
    }
    if layer.kind == (LayerKind::Objects { sorts_by_height: true }) {
        sprite.order = Order::Height;
    }
    Some(sprite)
}

/// Gives a sprite a tile's picture, if it has one that a sheet can be cut to.
fn show_tile(
    sprite: &mut Sprite,
    file: &MapFile,
    ObjectTile { tile, .. }: ObjectTile,
) -> Option<()> {
    let set = &file.contents.map.tile_sets()[usize::from(tile.set)];
    let (sheet, frame) = frame_of(file, set, tile.index)?;

    // A sprite can play frames that follow one another at an even pace.
    let animation = set.tiles.get(&tile.index).map_or(&[][..], |info| &info.animation);
    let steps: Option<Vec<_>> =
        animation.iter().map(|step| frame_of(file, set, step.index)).collect();
    if let (Some(steps), [first, _, ..]) = (steps, animation) {
        let start = steps[0].1;
        let is_run = (start..)
            .zip(&steps)
            .all(|(next, (own_sheet, frame))| *own_sheet == sheet && *frame == next);
        if is_run && first.milliseconds > 0 {
            let period: f32 = animation.iter().map(|step| step.milliseconds as f32).sum();
            sprite.animation = format!("{start}-{}", start + steps.len() as u32 - 1).into();
            sprite.speed = FRAME_MILLISECONDS * steps.len() as f32 / period;
        }
    }
    sprite.sheet = sheet.into();
    sprite.frame = frame;
    Some(())
}

/// The path of a sheet that has a tile, and its frame there. Tiles of one set share a sheet where they can.
fn frame_of(file: &MapFile, set: &TileSet, index: u32) -> Option<(String, u32)> {
    let Look::Picture { image, corner, size, colour_key } = set.look(index)? else { return None };
    let pixels = file.images.iter().find(|asset| asset.path() == image)?.sheet()?.frame_size();
    let is_aseprite =
        [".ase", ".aseprite"].iter().any(|ending| image.to_ascii_lowercase().ends_with(ending));
    if size == pixels && (colour_key.is_none() || is_aseprite) {
        return Some((image.to_owned(), 0));
    }
    if is_aseprite || size.min_element() == 0 {
        return None;
    }

    let spacing = set.sheet.as_ref().map_or(0, |sheet| sheet.spacing);
    let pitch = size.saturating_add(UVec2::splat(spacing));
    let first = set.sheet.as_ref().map_or(corner % pitch, |sheet| UVec2::splat(sheet.margin));
    let mut path = format!("{image}#{}x{}", size.x, size.y);
    for (option, pixels) in [("left", first.x), ("top", first.y), ("spacing", spacing)] {
        if pixels > 0 {
            path += &format!(",{option}={pixels}");
        }
    }
    if let Some([red, green, blue]) = colour_key {
        path += &format!(",clear={red:02x}{green:02x}{blue:02x}");
    }
    let columns = pixels.x.saturating_add(spacing).saturating_sub(first.x) / pitch.x;
    let cell = corner.saturating_sub(first) / pitch;
    Some((path, cell.y.saturating_mul(columns).saturating_add(cell.x)))
}

/// The shape of a collider for an object: its tile's outline, or else its own.
pub fn collider_shape(file: &MapFile, object: &Object) -> tickwright_core::Result<Value> {
    let outline = object.tile_outline(&file.contents.map);
    let area = match &outline[..] {
        [] => object.area.clone(),
        [sole] => Area::Polygon(sole.clone()),
        _ => {
            return Err(
                "it is `solid`, and its tile has several shapes, where a collider has one".into()
            );
        }
    };
    let with_size = |key: &str, size: Value| Value::map([(key, size)]);
    let (variant, data) = match &area {
        Area::Point => return Err("it is `solid`, and has no size".into()),
        Area::Rectangle(size) => ("Rectangle", with_size("size", Value::of(size)?)),
        Area::Ellipse(Vec2 { x, y }) if x == y => {
            ("Circle", with_size("radius", Value::of(&(x / 2.0))?))
        }
        Area::Ellipse(_) => ("Polygon", Value::of(&area.polygons(0.0).concat())?),
        Area::Polygon(corners) => ("Polygon", Value::of(corners)?),
        Area::Polyline(points) => ("Polyline", Value::of(points)?),
    };
    Ok(Value::map([(variant, data)]))
}

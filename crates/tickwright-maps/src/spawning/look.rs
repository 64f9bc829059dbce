//! The sprite and the collider that an object gives its entity.

use tickwright_core::math::Vec2;
use tickwright_core::{ClassField, Value};
use tickwright_scene::{Colour, Order, Sprite};
use tickwright_tiles::LayerKind;

use super::layer_of;
use crate::object::Object;
use crate::{Area, MapFile};

/// The type's name, by which it is set without this crate depending on physics.
pub const COLLIDER: &str = "physics2d::Collider";

/// The sprite of an object's entity. `own` is the one that its class has, if any.
///
/// A class that has a sheet keeps it, and the tile only stands for it in the editor.
pub fn sprite(file: &MapFile, object: &Object, own: Option<&ClassField<'_>>) -> Option<Sprite> {
    let layer = layer_of(&file.contents.map, object.layer);
    let own: Option<Sprite> = own.and_then(|field| field.default.to().ok());
    let is_hidden = is_hidden(file, object);
    let mut sprite = match own {
        Some(own) if !own.sheet.is_empty() => own,
        Some(own) => pictured(own.clone(), file, object).unwrap_or_else(|| plain(own, object)),
        None if is_hidden => return None,
        None => pictured(Sprite::default(), file, object)?,
    };
    if let Some(tile) = object.tile {
        sprite.flip_x ^= tile.flips.horizontal;
        sprite.flip_y ^= tile.flips.vertical;
    }
    sprite.layer = sprite.layer.saturating_add(layer.order);
    if is_hidden {
        sprite.colour = sprite.colour.with_alpha(0);
    }
    Some(sprite)
}

pub fn is_hidden(file: &MapFile, object: &Object) -> bool {
    !(object.is_visible && layer_of(&file.contents.map, object.layer).is_visible)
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
    let tile = object.tile?;
    let set = &file.contents.map.tile_sets()[usize::from(tile.tile.set)];
    let Sprite { sheet, animation, frame, .. } = Sprite::of_tile(set, tile.tile.index)?;
    sprite.sheet = sheet;
    sprite.animation = animation;
    sprite.frame = frame;
    sprite.size = Some(tile.size);
    // With none, it is sorted by its lower edge, as in the editor.
    sprite.anchor = Some(0.5 - tile.offset / tile.size)
        .filter(|own| own.is_finite() && tile.offset != Vec2::ZERO);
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

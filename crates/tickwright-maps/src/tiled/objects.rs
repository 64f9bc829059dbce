//! Objects, and the templates that they start from.

use std::sync::Arc;

use tickwright_core::math::{DVec2, Vec2};
use tickwright_tiles::{Flips, LayerId, TileId};

use super::tile_sets::GlobalIds;
use super::{Reader, class_of, properties};
use crate::element::{Document, Element, FromScalar, Scalar};

use crate::object::{Object, ObjectTile, turn};
use crate::property::{CustomProperty, Datum, Source};
use crate::{Area, Result};

/// An object's form, in Tiled's pixels.
#[derive(Clone, Default)]
pub struct Shape {
    kind: ShapeKind,
    size: DVec2,
    degrees: f64,
}

#[derive(Clone, Default)]
enum ShapeKind {
    #[default]
    Rectangle,
    Ellipse,
    Capsule,
    Point,
    Polygon(Vec<DVec2>),
    Polyline(Vec<DVec2>),
}

impl Shape {
    /// What the element leaves out is as in `base`.
    pub fn read(element: &Element<'_>, base: &Self) -> Result<Self> {
        let is = |name| {
            if element.is_json() {
                element.or(name, false)
            } else {
                Ok(element.child(name).is_some())
            }
        };
        let kind = if let Some(polygon) = element.child("polygon") {
            ShapeKind::Polygon(points(&polygon)?)
        } else if let Some(line) = element.child("polyline") {
            ShapeKind::Polyline(points(&line)?)
        } else if is("ellipse")? {
            ShapeKind::Ellipse
        } else if is("capsule")? {
            ShapeKind::Capsule
        } else if is("point")? {
            ShapeKind::Point
        } else {
            base.kind.clone()
        };
        let size =
            DVec2::new(element.or("width", base.size.x)?, element.or("height", base.size.y)?);
        Ok(Self { kind, size, degrees: element.or("rotation", base.degrees)? })
    }

    /// In radians, anticlockwise.
    pub fn angle(&self) -> f64 {
        0.0 - self.degrees.to_radians()
    }

    /// What its area is around, from the point of its rectangle that is at its position.
    pub fn middle(&self, anchor: DVec2) -> DVec2 {
        match self.kind {
            ShapeKind::Rectangle | ShapeKind::Ellipse | ShapeKind::Capsule => {
                (0.5 - anchor) * self.size
            }
            _ => DVec2::ZERO,
        }
    }

    /// `convert` takes a distance in pixels to the area's units.
    pub fn area(&self, convert: impl Fn(DVec2) -> DVec2) -> Area {
        let size = convert(self.size).abs().as_vec2();
        let all = |points: &[DVec2]| points.iter().map(|point| convert(*point).as_vec2()).collect();
        match &self.kind {
            ShapeKind::Polygon(points) => Area::Polygon(all(points)),
            ShapeKind::Polyline(points) => Area::Polyline(all(points)),
            _ if self.size == DVec2::ZERO => Area::Point,
            ShapeKind::Point => Area::Point,
            ShapeKind::Rectangle => Area::Rectangle(size),
            ShapeKind::Ellipse => Area::Ellipse(size),
            ShapeKind::Capsule => Area::capsule(size),
        }
    }
}

fn points(element: &Element<'_>) -> Result<Vec<DVec2>> {
    if element.is_json() {
        return element.items().map(|point| point.vector(["x", "y"], 0.0)).collect();
    }
    let point = |pair: &str| {
        let (x, y) = pair.split_once(',')?;
        Some(DVec2::new(f64::from_text(x)?, f64::from_text(y)?))
    };
    let points: Option<_> = element.text("points").split_whitespace().map(point).collect();
    points.ok_or_else(|| element.blame("expected points such as `0,0 16,8`"))
}

/// All that an object can have from a template.
#[derive(Clone, Default)]
pub struct Template {
    name: String,
    class: Option<String>,
    shape: Shape,
    tile: Option<(TileId, Flips)>,
    is_hidden: bool,
    properties: Vec<CustomProperty>,
}

impl Reader<'_> {
    /// `offset` is that of its layer.
    pub(super) fn add_object(
        &mut self,
        element: &Element<'_>,
        layer: LayerId,
        offset: DVec2,
    ) -> Result {
        let template = match element.given("template") {
            Some(written) => self.template(&written)?,
            None => Arc::default(),
        };
        let Template { name, mut class, mut shape, tile, is_hidden, mut properties } =
            self.over_template(element, &template, &self.ids)?;

        let mut middle = shape.middle(DVec2::ZERO);
        if let Some((tile, _)) = tile {
            let set = &self.map.tile_sets()[usize::from(tile.set)];
            let pixels = set.pixels(tile.index).as_dvec2().max(DVec2::ONE);
            if shape.size == DVec2::ZERO {
                shape.size = pixels;
            }
            let set_offset = set.offset.as_dvec2() * DVec2::new(1.0, -1.0) * shape.size / pixels;
            middle = shape.middle(self.sets.anchors[usize::from(tile.set)]) + set_offset;

            class = class.or_else(|| set.tiles.get(&tile.index).map(|info| info.class.clone()));
            let inherited = self.sets.properties.get(&tile).into_iter().flatten();
            properties.splice(
                ..0,
                inherited.map(|own| CustomProperty { source: Source::Tile, ..own.clone() }),
            );
        }

        let frame = self.frame;
        let anchor = frame.point(offset + element.vector(["x", "y"], 0.0)?);
        let area = shape.area(|pixels| frame.vector(pixels));
        let opacity = element.or("opacity", 1.0_f64)?.clamp(0.0, 1.0) as f32;
        let object = Object {
            key: element.text("id"),
            name,
            class: class.unwrap_or_default(),
            tags: Vec::new(),
            layer,
            position: anchor + turn(frame.vector(middle), shape.angle()),
            angle: shape.angle(),
            tile: tile.map(|(tile, flips)| ObjectTile {
                tile,
                flips,
                size: area.size(),
                offset: Vec2::ZERO,
                opacity,
            }),
            area,
            is_visible: !is_hidden,
            properties,
            place: element.place(),
        };
        self.objects.push(object, &self.map)
    }

    fn template(&mut self, written: &Scalar<'_>) -> Result<Arc<Template>> {
        let path = written.path()?;
        if let Some(template) = self.templates.get(&path) {
            return Ok(template.clone());
        }
        let document = Document::parse(self.files.text(written)?)?;
        let root = document.root();
        let ids = self.add_tile_sets(root.child("tileset").into_iter())?;
        let template = Arc::new(self.over_template(
            &root.required_child("object")?,
            &Template::default(),
            &ids,
        )?);
        self.templates.insert(path, template.clone());
        Ok(template)
    }

    /// What an object's element says, over what its template does. `ids` are those of the element's file.
    fn over_template(
        &self,
        element: &Element<'_>,
        template: &Template,
        ids: &GlobalIds,
    ) -> Result<Template> {
        let mut tile = template.tile;
        if let Some(written) = element.given("gid") {
            let own = ids.tile(written.parse()?).map_err(|cause| written.blame(cause))?;
            self.map.check_tile(own.0).map_err(|cause| written.blame(cause))?;
            tile = Some(own);
        }

        let mut properties = template.properties.clone();
        if let Some(text) = element.child("text") {
            let words = if text.is_json() { text.get("text") } else { text.content() };
            let words = Datum::Text(words.map(|words| words.text.into_owned()).unwrap_or_default());
            properties.push(CustomProperty {
                source: Source::Words,
                ..CustomProperty::new("text".into(), words, text.place())
            });
        }
        properties.extend(properties::read(element)?);
        Ok(Template {
            name: element
                .get("name")
                .map_or_else(|| template.name.clone(), |name| name.text.into_owned()),
            class: class_of(element).or_else(|| template.class.clone()),
            shape: Shape::read(element, &template.shape)?,
            tile,
            is_hidden: !element.or("visible", !template.is_hidden)?,
            properties,
        })
    }
}

//! Layers, and the groups that they are in.

use tickwright_core::math::{DVec2, I64Vec2, IVec2};
use tickwright_tiles::{Backdrop, Cell, Layer, LayerId, LayerKind, Picture, Properties, Rgba};

use super::cells::{self, Painted};
use super::references::{colour_key_of, image_of};
use super::{Reader, properties};
use crate::Result;
use crate::element::Element;
use crate::property::flatten;

/// The layers of a map or a group, from the back to the front.
pub fn layers_of<'a>(group: &Element<'a>) -> Box<dyn Iterator<Item = Element<'a>> + 'a> {
    if group.is_json() {
        return group.each("layer");
    }
    let is_layer = |child: &Element<'_>| {
        matches!(&*child.kind(), "layer" | "objectgroup" | "imagelayer" | "group")
    };
    Box::new(group.items().filter(is_layer))
}

/// What a layer has from the groups that it is in, or with its own added.
#[derive(Clone)]
pub struct Inherited {
    names: Vec<String>,
    /// In Tiled's pixels.
    offset: DVec2,
    is_visible: bool,
    opacity: f64,
    tint: Rgba,
    parallax: DVec2,
    properties: Properties,
}

impl Default for Inherited {
    fn default() -> Self {
        Self {
            names: Vec::new(),
            offset: DVec2::ZERO,
            is_visible: true,
            opacity: 1.0,
            tint: [255; 4],
            parallax: DVec2::ONE,
            properties: Properties::default(),
        }
    }
}

impl Inherited {
    fn with(&self, element: &Element<'_>) -> Result<Self> {
        let tint: Rgba = element.or("tintcolor", [255; 4])?;
        let multiply =
            |part: usize| (u16::from(self.tint[part]) * u16::from(tint[part])).div_ceil(255) as u8;
        Ok(Self {
            names: [&self.names[..], &[element.text("name")]].concat(),
            offset: self.offset + element.vector(["offsetx", "offsety"], 0.0)?,
            is_visible: self.is_visible && element.or("visible", true)?,
            opacity: self.opacity * element.or("opacity", 1.0_f64)?.clamp(0.0, 1.0),
            tint: std::array::from_fn(multiply),
            parallax: self.parallax * element.vector(["parallaxx", "parallaxy"], 1.0)?,
            properties: flatten(self.properties.clone(), &properties::read(element)?),
        })
    }
}

impl Reader<'_> {
    pub(super) fn add_layers(&mut self, group: &Element<'_>, inherited: &Inherited) -> Result {
        group.check_depth(inherited.names.len())?;
        for element in layers_of(group) {
            let own = inherited.with(&element)?;
            match &*element.kind() {
                "group" => self.add_layers(&element, &own)?,
                "layer" | "tilelayer" => self.add_tile_layer(&element, own)?,
                "imagelayer" => self.add_image_layer(&element, own)?,
                "objectgroup" => self.add_object_layer(&element, own)?,
                kind => {
                    return Err(element
                        .blame(format_args!("a layer of the type {kind:?} is not supported")));
                }
            }
        }
        Ok(())
    }

    fn add_layer(
        &mut self,
        element: &Element<'_>,
        mut own: Inherited,
        kind: LayerKind,
        origin: DVec2,
    ) -> Result<LayerId> {
        let mut layer = Layer::new(own.names.pop().unwrap_or_default(), kind);
        layer.groups = own.names;
        layer.class = element.text("class");
        layer.origin = origin;
        layer.cell_size = self.map.map().cell_size();
        layer.is_visible = own.is_visible;
        layer.opacity = own.opacity as f32;
        layer.tint = own.tint;
        layer.parallax = own.parallax.as_vec2();
        layer.properties = own.properties;
        self.map.add_layer(layer).map_err(|cause| element.blame(cause))
    }

    fn add_tile_layer(&mut self, element: &Element<'_>, own: Inherited) -> Result {
        let origin = self.frame.vector(own.offset);
        let layer = self.add_layer(element, own, LayerKind::Tiles(self.render_order), origin)?;
        let name = element.text("name");
        let first = self.frame.first_cell;
        cells::for_each(element, self.is_infinite, &mut self.budget, |Painted { at, gid }| {
            let at = IVec2::try_from(I64Vec2::new(at.x - first.x, first.y - at.y));
            let set = at.map_err(|_| "it is too far out".to_owned()).and_then(|at| {
                let (tile, flips) = self.ids.tile(gid)?;
                self.map.check_tile(tile).map_err(|cause| cause.to_string())?;
                self.map.set(layer, at, Cell::new(tile, flips)).map_err(|cause| cause.to_string())
            });
            set.map_err(|cause| format!("in the layer {name:?}, {cause}"))
        })
    }

    fn add_image_layer(&mut self, element: &Element<'_>, own: Inherited) -> Result {
        // A layer has no image until someone picks one.
        let Some(written) = image_of(element)? else { return Ok(()) };
        let (path, pixels) = self.files.image(&written)?;
        let mut picture = Picture::new(path, pixels);
        picture.colour_key = colour_key_of(element)?;
        let backdrop = Backdrop {
            picture,
            size: self.frame.vector(pixels.as_dvec2()).abs(),
            repeats_x: element.or("repeatx", false)?,
            repeats_y: element.or("repeaty", false)?,
        };
        // Before Tiled 0.15, an image had a position in place of an offset.
        let top_left = own.offset + element.vector(["x", "y"], 0.0)?;
        let origin = self.frame.point(top_left + DVec2::Y * f64::from(pixels.y));
        self.add_layer(element, own, LayerKind::Image(backdrop), origin).map(drop)
    }

    fn add_object_layer(&mut self, element: &Element<'_>, own: Inherited) -> Result {
        let offset = own.offset;
        let kind = LayerKind::Objects { sorts_by_height: element.text("draworder") != "index" };
        let layer = self.add_layer(element, own, kind, self.frame.vector(offset))?;
        element.each("object").try_for_each(|object| self.add_object(&object, layer, offset))
    }
}

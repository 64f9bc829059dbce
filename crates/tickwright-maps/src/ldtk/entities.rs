//! Entities, and what they look like.

use std::collections::BTreeMap;

use tickwright_core::math::{DVec2, UVec2};
use tickwright_tiles::{Flips, LayerId, Picture, TileId, TileInfo, TileSet};

use super::layers::Instance;
use super::{Reader, fields, numbers};
use crate::element::Element;
use crate::files::check_inside;

use crate::object::{Object, ObjectTile};
use crate::{Area, Result};

/// How much of the map shows through an entity that has only a colour.
const COLOUR_OPACITY: f32 = 0.6;

/// An entity's picture is any rectangle of an image, and one that has none is a colour in the editor.
/// Each different look is a tile of one more set, which comes after the others.
#[derive(Default)]
pub struct Looks {
    tiles: Vec<TileInfo>,
    /// Each one's index, by the JSON that it is from.
    indexes: BTreeMap<String, u32>,
}

impl Reader<'_, '_> {
    pub(super) fn add_entity(
        &mut self,
        element: &Element<'_>,
        instance: &Instance<'_, '_>,
        layer: LayerId,
    ) -> Result {
        let pixels = element.vector(["width", "height"], 0.0)?;
        let pivot = DVec2::from(numbers(element, "__pivot")?);
        let middle =
            instance.offset + DVec2::from(numbers(element, "px")?) + (0.5 - pivot) * pixels;

        let index = self.look(element)?;
        let (shown, opacity) = match &self.looks.tiles[index as usize].picture {
            Some(picture) => (self.shown_size(element, pixels, picture.size.as_dvec2())?, 1.0),
            None => (pixels, COLOUR_OPACITY),
        };
        let size = self.frame.length(shown).as_vec2();
        // The set's number is known only once the layers have added theirs.
        let tile = TileId { set: u16::MAX, index };
        // The picture has its pivot on the entity's.
        let offset = self.frame.length((pivot - 0.5) * (pixels - shown)) * DVec2::new(1.0, -1.0);

        let object = Object {
            key: element.text("iid"),
            name: element.text("iid"),
            class: element.text("__identifier"),
            tags: element
                .list("__tags")
                .filter_map(|tag| Some(tag.content()?.text.into_owned()))
                .collect(),
            layer,
            position: self.frame.point(middle),
            angle: 0.0,
            area: Area::Rectangle(self.frame.length(pixels).as_vec2()),
            tile: Some(ObjectTile {
                tile,
                flips: Flips::NONE,
                size,
                offset: offset.as_vec2(),
                opacity,
            }),
            is_visible: true,
            properties: fields::read(element, &self.context(instance.side, instance.offset))?,
            place: element.place(),
        };
        self.objects.push(object, &self.map)
    }

    /// How large an entity's picture is drawn. One that the editor repeats, crops or slices is stretched.
    fn shown_size(&self, element: &Element<'_>, entity: DVec2, picture: DVec2) -> Result<DVec2> {
        let definition = element.get("defUid").map(|uid| self.project.entity(&uid)).transpose()?;
        Ok(match definition.map(|definition| definition.text("tileRenderMode")).as_deref() {
            Some("FitInside") => picture * (entity / picture.max(DVec2::ONE)).min_element(),
            Some("FullSizeUncropped") => picture,
            _ => entity,
        })
    }

    /// The index of an entity's look.
    fn look(&mut self, element: &Element<'_>) -> Result<u32> {
        let key = element.text("__tile") + &element.text("__smartColor");
        if let Some(index) = self.looks.indexes.get(&key) {
            return Ok(*index);
        }
        let mut look = TileInfo::default();
        look.picture =
            element.child("__tile").map_or(Ok(None), |rectangle| self.picture(&rectangle))?;
        look.colour = element.optional("__smartColor")?;
        let index = self.looks.tiles.len() as u32;
        self.looks.tiles.push(look);
        self.looks.indexes.insert(key, index);
        Ok(index)
    }

    fn picture(&self, rectangle: &Element<'_>) -> Result<Option<Picture>> {
        let Some(uid) = rectangle.get("tilesetUid") else { return Ok(None) };
        let Some(written) = self.project.tile_set(&uid)?.given("relPath") else {
            return self.check_is_built_in(&uid).map(|()| None);
        };
        let (path, pixels) = self.files.image(&written)?;
        let mut picture = Picture::new(path, rectangle.size(["w", "h"])?);
        picture.corner = rectangle.size(["x", "y"])?;
        check_inside(&written, pixels, picture.corner, picture.size)?;
        Ok(Some(picture))
    }

    /// Adds the set of the entities' looks, if there are any.
    pub(super) fn add_looks(&mut self, level: &Element<'_>) -> Result {
        if self.objects.list.is_empty() {
            return Ok(());
        }
        let mut set = TileSet::new("Entities", UVec2::splat(self.frame.cell_pixels), None);
        set.tiles = (0..).zip(std::mem::take(&mut self.looks.tiles)).collect();
        let number = self.map.add_tile_set(set).map_err(|cause| level.blame(cause))?;
        for look in self.objects.list.iter_mut().filter_map(|object| object.tile.as_mut()) {
            look.tile.set = number;
        }
        Ok(())
    }
}

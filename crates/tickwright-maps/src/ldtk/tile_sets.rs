//! Tile sets, and the sets that stand for the values of IntGrid layers.

use tickwright_core::math::UVec2;
use tickwright_files::SourceText;
use tickwright_tiles::{Properties, Sheet, TileSet};

use super::{Reader, grid_size};
use crate::Result;
use crate::element::{Element, Scalar};
use crate::files::check_inside;
use crate::property::Datum;

impl Reader<'_, '_> {
    /// The map's number for a set, which is added if it is new. One with no image has none, as LDtk's own
    /// icons have not.
    pub(super) fn tile_set(&mut self, uid: &Scalar<'_>) -> Result<Option<u16>> {
        if let Some(number) = self.set_numbers.get(&uid.parse()?) {
            return Ok(Some(*number));
        }
        let definition = self.project.tile_set(uid)?;
        let Some(written) = definition.given("relPath") else { return Ok(None) };
        let (path, pixels) = self.files.image(&written)?;
        let saved_with = definition.size(["pxWid", "pxHei"])?;
        check_inside(&written, pixels, UVec2::ZERO, saved_with)?;

        // LDtk counts a last column or row that is not whole, and its ids go by that.
        let side = grid_size(definition, "tileGridSize")?;
        let margin: u32 = definition.or("padding", 0)?;
        let spacing = definition.or("spacing", 0)?;
        let count = |length: u32| {
            length.saturating_sub(margin.saturating_mul(2)).div_ceil(side.saturating_add(spacing))
        };
        let mut sheet = Sheet::new(path, saved_with.map(count));
        sheet.margin = margin;
        sheet.spacing = spacing;

        let mut set = TileSet::new(definition.text("identifier"), UVec2::splat(side), Some(sheet));
        add_notes(&mut set, definition)?;
        let number = self.map.add_tile_set(set).map_err(|cause| definition.blame(cause))?;
        self.set_numbers.insert(uid.parse()?, number);
        Ok(Some(number))
    }

    /// A set that has no image may be used only if it is the editor's own.
    pub(super) fn check_is_built_in(&self, uid: &Scalar<'_>) -> Result {
        let definition = self.project.tile_set(uid)?;
        if definition.given("embedAtlas").is_some() {
            return Ok(());
        }
        Err(uid
            .blame(format_args!("the tile set {:?} has no image", definition.text("identifier"))))
    }

    /// Adds a set in which each of a layer's values is the tile with that index, and its identifier the class.
    pub(super) fn add_values(&mut self, definition: &Element<'_>, side: u32) -> Result<u16> {
        let mut set = TileSet::new(definition.text("identifier"), UVec2::splat(side), None);
        for value in definition.list("intGridValues") {
            let tile = set.tile_mut(value.required("value")?);
            tile.class = value.text("identifier");
            tile.colour = value.optional("color")?;

            let is_its_group = |group: &Element<'_>| group.text("uid") == value.text("groupUid");
            let group = definition.list("intGridValuesGroups").find(is_its_group);
            if let Some(name) = group.and_then(|group| group.given("identifier")) {
                tile.properties.set(name.text, true);
            }
        }
        self.map.add_tile_set(set).map_err(|cause| definition.blame(cause))
    }
}

/// Each enum tag is a property that is true.
fn add_notes(set: &mut TileSet, definition: &Element<'_>) -> Result {
    for tag in definition.list("enumTags") {
        for index in tag.get("tileIds").iter().flat_map(Scalar::comma_separated) {
            set.tile_mut(index.parse()?).properties.set(tag.text("enumValueId"), true);
        }
    }
    for note in definition.list("customData") {
        add_custom_data(&mut set.tile_mut(note.required("tileId")?).properties, &note.text("data"));
    }
    Ok(())
}

/// Custom data is free text, which is kept as `data`. People write it as JSON, or as lines such as
/// `cost = 5`, and those are properties too.
fn add_custom_data(properties: &mut Properties, data: &str) {
    let as_json = |text: &str| {
        let source = SourceText::from_bytes(text.as_bytes(), "").ok()?;
        Datum::of_json(source.json().ok()?, 0)
    };
    properties.set("data", data);
    if let Some(Datum::Class(members)) = as_json(data) {
        for (name, value) in &members {
            value.add_to(properties, name);
        }
        return;
    }
    for line in data.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let (name, value) = line.split_once(['=', ':']).unwrap_or((line, "true"));
        as_json(value)
            .unwrap_or_else(|| Datum::Text(value.trim().to_owned()))
            .add_to(properties, name.trim());
    }
}

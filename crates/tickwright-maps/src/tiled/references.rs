//! Finding the files that one of Tiled's names.

use super::layers::layers_of;
use crate::Result;
use crate::element::{Element, Scalar};
use crate::files::{Reference, References};

/// `element` is a map, a layer, a tile set, a tile or a template.
pub fn gather(element: &Element<'_>, named: &mut References, depth: usize) -> Result {
    element.check_depth(depth)?;
    if let Some(image) = image_of(element)? {
        named.images.push(Reference::of(&image)?);
    }
    // A template in JSON has one set, and no list.
    let sole_set = element.child("tileset").filter(Element::is_json);
    for set in element.each("tileset").chain(sole_set).filter(|set| !is_built_in(set)) {
        match set.given("source") {
            Some(source) => named.texts.push(Reference::of(&source)?),
            None => gather(&set, named, depth + 1)?,
        }
    }
    for template in element.each("object").filter_map(|object| object.given("template")) {
        named.texts.push(Reference::of(&template)?);
    }
    element
        .each("tile")
        .chain(layers_of(element))
        .try_for_each(|inner| gather(&inner, named, depth + 1))
}

/// Whether a tile set is one of the editor's own, as that for the rules of Automapping is.
pub fn is_built_in(set: &Element<'_>) -> bool {
    set.text("source").starts_with(":/")
}

/// The path of the image of a tile set, a tile or an image layer, as it is written.
pub fn image_of<'a>(element: &Element<'a>) -> Result<Option<Scalar<'a>>> {
    if element.is_json() {
        return Ok(element.given("image"));
    }
    let Some(image) = element.child("image") else { return Ok(None) };
    if image.child("data").is_some() {
        return Err(
            image.blame("an image that is inside the file is not supported; save it as a PNG")
        );
    }
    Ok(image.given("source"))
}

/// The colour of that image's pixels that are to be clear.
pub fn colour_key_of(element: &Element<'_>) -> Result<Option<[u8; 3]>> {
    let key: Option<[u8; 4]> = match element.child("image") {
        Some(image) if !image.is_json() => image.optional("trans")?,
        _ => element.optional("transparentcolor")?,
    };
    Ok(key.map(|[red, green, blue, _]| [red, green, blue]))
}

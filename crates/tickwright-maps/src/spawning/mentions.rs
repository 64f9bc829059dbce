//! Where a map names the sheets and the animations of its sprites, for whoever checks those.

use tickwright_files::Mention;
use tickwright_tiles::is_same_name;

use super::fitting::split;
use crate::property::{CustomProperty, Datum};

/// The text that a property gives the field `key` of a sprite, if it does.
pub fn of_sprite<'a>(property: &'a CustomProperty, key: &str) -> Option<Mention<'a>> {
    let (first, rest) = split(&property.name);
    if !is_same_name(first, "sprite") {
        return None;
    }
    let value = match &rest[..] {
        [] => member(&property.value, key)?,
        [own] if is_same_name(own, key) => &property.value,
        _ => return None,
    };
    match value {
        Datum::Text(text) | Datum::Choice(text) | Datum::File(text) => {
            Some(property.place.mention(text))
        }
        _ => None,
    }
}

fn member<'a>(class: &'a Datum, key: &str) -> Option<&'a Datum> {
    match class {
        Datum::Class(members) => {
            members.iter().find(|(own, _)| is_same_name(own, key)).map(|(_, member)| member)
        }
        // A path that goes up is not yet one from the asset root.
        Datum::Untyped(class) => member(class, key)
            .filter(|own| !matches!(own, Datum::Text(path) if path.starts_with("../"))),
        _ => None,
    }
}

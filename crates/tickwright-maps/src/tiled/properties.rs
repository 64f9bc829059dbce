//! Custom properties.

use tickwright_tiles::Rgba;

use crate::Result;
use crate::element::{Element, FromScalar, Scalar};
use crate::property::{CustomProperty, Datum, gather};

pub fn read(owner: &Element<'_>) -> Result<Vec<CustomProperty>> {
    let property = |element: Element<'_>| {
        Ok(CustomProperty::new(element.text("name"), value(&element, 0)?, element.place()))
    };
    // Before Tiled 1.2, JSON had an object of them, with no types.
    let list = owner.child("properties");
    let untyped = list.iter().flat_map(Element::entries).map(|(name, element)| {
        Ok(CustomProperty::new(name.to_owned(), untyped(&element)?, element.place()))
    });
    gather(owner.list("properties").map(property).chain(untyped))
}

/// The value of a property, or of an item of one that is a list.
fn value(property: &Element<'_>, depth: usize) -> Result<Datum> {
    property.check_depth(depth)?;
    let kind = property.text("type");
    match kind.as_str() {
        "class" if property.is_json() => {
            let Some(members) = property.child("value") else { return Ok(Datum::Null) };
            Ok(Datum::Untyped(Box::new(with_colours(untyped(&members)?))))
        }
        "class" => {
            let member =
                |member: Element<'_>| Ok((member.text("name"), value(&member, depth + 1)?));
            Ok(Datum::Class(property.list("properties").map(member).collect::<Result<_>>()?))
        }
        "list" => {
            let list = if property.is_json() {
                property.required_child("value")?
            } else {
                property.clone()
            };
            Ok(Datum::List(
                list.items().map(|item| value(&item, depth + 1)).collect::<Result<_>>()?,
            ))
        }
        _ => {
            // Text of many lines is the element's content.
            let content = || property.content().filter(|_| !property.is_json());
            let is_enum = property.given("propertytype").is_some();
            match property.get("value").or_else(content) {
                Some(written) => scalar(&written, &kind, is_enum),
                None => Ok(Datum::Text(String::new())),
            }
        }
    }
}

fn scalar(written: &Scalar<'_>, kind: &str, is_enum: bool) -> Result<Datum> {
    let text = &*written.text;
    Ok(match kind {
        "" | "string" if is_enum => Datum::Choice(text.to_owned()),
        "" | "string" => Datum::Text(text.to_owned()),
        _ if text.is_empty() => Datum::Null,
        "bool" => Datum::Bool(written.parse()?),
        "int" => Datum::Integer(written.parse()?),
        "float" => {
            let number = text.parse().ok().filter(|number: &f64| !number.is_nan());
            Datum::Float(number.ok_or_else(|| written.blame("expected a number"))?)
        }
        "color" => Datum::of_colour(written.parse()?),
        // Tiled writes the map's own folder for a file that has been cleared.
        "file" if text == "." => Datum::Null,
        "file" => Datum::of_file(&written.file_path(), text),
        "object" => match written.parse::<u32>()? {
            0 => Datum::Null,
            id => Datum::Object(id.to_string()),
        },
        _ => {
            return Err(
                written.blame(format_args!("a property of the type {kind:?} is not supported"))
            );
        }
    })
}

/// A colour among the members of a class in JSON is told by its look, which is `#aarrggbb`.
fn with_colours(members: Datum) -> Datum {
    members.replacing(&|datum| match datum {
        Datum::Text(text) if text.starts_with('#') => Rgba::from_text(text).map(Datum::of_colour),
        _ => None,
    })
}

fn untyped(element: &Element<'_>) -> Result<Datum> {
    element
        .json()
        .and_then(|json| Datum::of_json(json, 0))
        .ok_or_else(|| element.blame("it nests too deep"))
}

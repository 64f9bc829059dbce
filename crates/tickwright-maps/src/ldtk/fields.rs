//! The fields of entities and levels.

use tickwright_core::math::DVec2;

use super::Frame;
use super::project::Project;
use crate::Result;
use crate::element::Element;
use crate::property::{CustomProperty, Datum, gather};

/// What gives a field's value its meaning.
pub struct Context<'r, 'a> {
    pub project: &'r Project<'a>,
    /// The iid of the level.
    pub level: &'r str,
    pub frame: Frame,
    /// The cell size and the offset of the layer that points are in, in pixels.
    pub grid_pixels: u32,
    pub offset: DVec2,
}

pub fn read(owner: &Element<'_>, context: &Context<'_, '_>) -> Result<Vec<CustomProperty>> {
    let field = |field: Element<'_>| {
        let kind = field.text("__type");
        let datum = match (field.child("__value"), kind.strip_prefix("Array<")) {
            (None, _) => Datum::Null,
            (Some(list), Some(kind)) => {
                let items =
                    list.items().map(|item| value(&item, kind.trim_end_matches('>'), context));
                Datum::List(items.collect::<Result<_>>()?)
            }
            (Some(sole), None) => value(&sole, &kind, context)?,
        };
        Ok(CustomProperty::new(field.text("__identifier"), datum, field.place()))
    };
    gather(owner.list("fieldInstances").map(field))
}

fn value(element: &Element<'_>, kind: &str, context: &Context<'_, '_>) -> Result<Datum> {
    let Some(written) = element.content() else { return Ok(Datum::Null) };
    Ok(match kind {
        "Color" => Datum::of_colour(written.parse()?),
        // Even in a level's own file, a path starts at the project's folder.
        "FilePath" => Datum::of_file(&context.project.root.file_path(), &written.text),
        "Point" => {
            let middle = element.vector(["cx", "cy"], 0.0)? + 0.5;
            Datum::Point(
                context.frame.point(context.offset + middle * f64::from(context.grid_pixels)),
            )
        }
        "EntityRef" => {
            let entity = element.text("entityIid");
            let level = element.text("levelIid");
            if level == context.level {
                return Ok(Datum::Object(entity));
            }
            let missing = || element.blame("it refers to a level that the project lacks");
            let level = context.project.find_level(&level).ok_or_else(missing)?;
            Datum::Elsewhere { level: level.path.clone(), entity }
        }
        // The rest are as JSON has them: numbers, flags, texts, enums' values and rectangles of tiles.
        _ => element
            .json()
            .and_then(|json| Datum::of_json(json, 0))
            .ok_or_else(|| element.blame("it nests too deep"))?,
    })
}

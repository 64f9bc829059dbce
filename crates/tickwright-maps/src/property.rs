//! A custom property of Tiled's, or a field of LDtk's, before it is known what type it is for.

use tickwright_core::Value;
use tickwright_core::document::{Form, Tree};
use tickwright_core::math::DVec2;
use tickwright_files::json::Json;
use tickwright_scene::Assets;
use tickwright_tiles::{Properties, Rgba};

use crate::Result;
use crate::element::{MOST_DEPTH, Place};

/// The most properties of one map, layer, tile or object.
const MOST_PROPERTIES: usize = 1024;

#[derive(Clone)]
pub struct CustomProperty {
    pub name: String,
    pub value: Datum,
    pub place: Place,
    pub source: Source,
}

/// What has given an object a property. Only its own have to fit its class.
#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    /// It, or its template.
    Own,
    /// Its tile, whose properties may be meant for its other uses.
    Tile,
    /// It is the words of a text object.
    Words,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Datum {
    Null,
    Bool(bool),
    Integer(i64),
    Float(f64),
    Text(String),
    /// A value of one of Tiled's enums, or several with commas between them.
    Choice(String),
    /// A path from the asset root.
    File(String),
    /// A path as it is written, which leads outside the assets. It is a mistake only in a class's state.
    StrayFile(String),
    /// A place in the world.
    Point(DVec2),
    /// An object of the same map, by its key.
    Object(String),
    /// An entity of another level of an LDtk project.
    Elsewhere {
        level: String,
        entity: String,
    },
    List(Vec<Datum>),
    Class(Vec<(String, Datum)>),
    /// A class from Tiled's JSON, where a member that is a file, an object or flags is a bare text or number.
    Untyped(Box<Datum>),
}

impl CustomProperty {
    pub fn new(name: String, value: Datum, place: Place) -> Self {
        Self { name, value, place, source: Source::Own }
    }
}

impl Datum {
    pub fn of_colour([red, green, blue, alpha]: Rgba) -> Self {
        Self::Text(format!("#{red:02x}{green:02x}{blue:02x}{alpha:02x}"))
    }

    /// The file that the one at `base` names.
    pub fn of_file(base: &str, written: &str) -> Self {
        Assets::resolve(base, written)
            .map_or_else(|_| Self::StrayFile(written.to_owned()), Self::File)
    }

    /// JSON that says nothing of its types. It is `None` if it nests too deep.
    pub fn of_json(json: Json<'_>, depth: usize) -> Option<Self> {
        if depth > MOST_DEPTH {
            return None;
        }
        let inner = |json| Self::of_json(json, depth + 1);
        Some(match (json.form(), json.scalar().as_deref()) {
            (Form::List, _) => Self::List(json.items().map(inner).collect::<Option<_>>()?),
            (Form::Map, _) => {
                let members =
                    json.entries().map(|(name, value)| Some((name.into_owned(), inner(value)?)));
                Self::Class(members.collect::<Option<_>>()?)
            }
            (_, Some(Value::Bool(flag))) => Self::Bool(*flag),
            (_, Some(Value::Integer(whole))) => {
                i64::try_from(*whole).map_or(Self::Float(*whole as f64), Self::Integer)
            }
            (_, Some(Value::Float(number))) => Self::Float(*number),
            (_, Some(Value::Text(text))) => Self::Text(text.clone()),
            _ => Self::Null,
        })
    }

    /// Calls `visit` with it, and with all that is in it.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        match self {
            Self::List(items) => items.iter().for_each(|item| item.walk(visit)),
            Self::Class(members) => members.iter().for_each(|(_, member)| member.walk(visit)),
            Self::Untyped(class) => class.walk(visit),
            _ => {}
        }
    }

    /// A copy in which each part is what `replace` gives for it, if anything.
    pub fn replacing(&self, replace: &impl Fn(&Self) -> Option<Self>) -> Self {
        replace(self).unwrap_or_else(|| match self {
            Self::List(items) => {
                Self::List(items.iter().map(|item| item.replacing(replace)).collect())
            }
            Self::Class(members) => Self::Class(
                members
                    .iter()
                    .map(|(name, member)| (name.clone(), member.replacing(replace)))
                    .collect(),
            ),
            Self::Untyped(class) => Self::Untyped(Box::new(class.replacing(replace))),
            other => other.clone(),
        })
    }

    /// Adds it to some properties, with a dotted name for each of its parts.
    pub fn add_to(&self, properties: &mut Properties, name: &str) {
        match self {
            Self::Null => {}
            Self::Untyped(class) => class.add_to(properties, name),
            Self::Bool(flag) => properties.set(name, *flag),
            Self::Integer(whole) => properties.set(name, *whole),
            Self::Float(number) => properties.set(name, *number),
            Self::Text(text)
            | Self::Choice(text)
            | Self::File(text)
            | Self::StrayFile(text)
            | Self::Object(text) => {
                properties.set(name, text.as_str());
            }
            Self::Elsewhere { entity, .. } => properties.set(name, entity.as_str()),
            Self::Point(point) => {
                properties.set(format!("{name}.x"), point.x);
                properties.set(format!("{name}.y"), point.y);
            }
            Self::List(items) => {
                for (index, item) in items.iter().enumerate() {
                    item.add_to(properties, &format!("{name}.{index}"));
                }
            }
            Self::Class(members) => {
                for (member, value) in members {
                    value.add_to(properties, &format!("{name}.{member}"));
                }
            }
        }
    }
}

/// `base` with these over it, as rules read them.
pub fn flatten(mut base: Properties, custom: &[CustomProperty]) -> Properties {
    for property in custom {
        property.value.add_to(&mut base, &property.name);
    }
    base
}

/// Gathers the properties of one thing, if they are within the limit.
pub fn gather(
    properties: impl Iterator<Item = Result<CustomProperty>>,
) -> Result<Vec<CustomProperty>> {
    let properties = properties.take(MOST_PROPERTIES + 1).collect::<Result<Vec<_>>>()?;
    match properties.get(MOST_PROPERTIES) {
        Some(extra) => Err(extra
            .place
            .blame(format_args!("it is over the limit of {MOST_PROPERTIES} properties"))),
        None => Ok(properties),
    }
}

//! Fitting an editor's names and values to the types of a class.

use tickwright_core::document::{DataType, Expected};
use tickwright_core::math::{DVec2, Transform};
use tickwright_core::{ClassField, Result, State, Value};
use tickwright_scene::Sprite;
use tickwright_tiles::is_same_name;

use super::ids::Ids;
use crate::property::{CustomProperty, Datum, Source};

/// A part of a component, whose type may not be known.
#[derive(Clone)]
pub struct Target<'a> {
    data_type: Option<DataType<'a>>,
    /// The component's name, and the keys that lead into it.
    component: String,
    keys: Vec<String>,
}

impl<'a> Target<'a> {
    /// What a property sets, if it is in the class: a field by its own name or its type's, or else the one part
    /// of a field that has the name.
    pub fn in_class(fields: &[ClassField<'a>], property: &CustomProperty) -> Option<Self> {
        let (first, rest) = split(&property.name);
        let by_name = fields.iter().find(|field| is_same_name(field.name, first));
        let by_type =
            || fields.iter().find(|field| field.component.rsplit("::").next() == Some(first));
        if let Some(field) = by_name.or_else(by_type) {
            return Some(rest.iter().fold(Self::of_field(field), |target, key| target.inside(key)));
        }
        // A tile's properties were named with no class in mind, and nor is `speed` or `size` meant for a sprite.
        if property.source == Source::Tile {
            return None;
        }
        let needs_its_name = [Sprite::name(), Transform::name()];
        let has_it = |field: &&ClassField<'_>| {
            !needs_its_name.iter().any(|own| own == field.component)
                && field.data_type.fields_at(&[]).iter().any(|own| is_same_name(own, first))
        };
        match Vec::from_iter(fields.iter().filter(has_it))[..] {
            [field] => Some(
                rest.iter()
                    .fold(Self::of_field(field).inside(first), |target, key| target.inside(key)),
            ),
            _ => None,
        }
    }

    /// Any component or resource, as it is written.
    pub fn as_written(name: &str) -> Self {
        let (first, rest) = split(name);
        Self {
            data_type: None,
            component: first.to_owned(),
            keys: rest.into_iter().map(str::to_owned).collect(),
        }
    }

    fn of_field(field: &ClassField<'a>) -> Self {
        Self {
            data_type: Some(field.data_type),
            component: field.name.to_owned(),
            keys: Vec::new(),
        }
    }

    /// Its names, with dots between them.
    pub fn dotted(&self) -> String {
        self.keys.iter().fold(self.component.clone(), |dotted, key| dotted + "." + key)
    }

    fn inside(&self, key: &str) -> Self {
        let own = self.fields().into_iter().find(|own| is_same_name(own, key));
        let mut inner = self.clone();
        inner.keys.push(own.unwrap_or(key).to_owned());
        inner
    }

    /// Those of the struct that it is, or that it is a list of.
    fn fields(&self) -> Vec<&'a str> {
        let keys = Vec::from_iter(self.keys.iter().map(String::as_str));
        self.data_type.map(|data_type| data_type.fields_at(&keys)).unwrap_or_default()
    }

    fn expected(&self) -> Option<Expected> {
        let keys = Vec::from_iter(self.keys.iter().map(String::as_str));
        self.data_type?.expected_at(&keys).ok()
    }

    fn is_exit(&self) -> bool {
        self.fields().starts_with(&["level", "entrance"])
    }

    /// A value in which each [untyped](Datum::Untyped) member is what its type says. `file` is the one it is in.
    pub fn typed(&self, datum: &Datum, file: &str) -> Datum {
        datum.replacing(&|part| match part {
            Datum::Untyped(class) => Some(self.typed_member(class, file)),
            _ => None,
        })
    }

    fn typed_member(&self, member: &Datum, file: &str) -> Datum {
        match (member, self.expected()) {
            (Datum::Class(members), _) => {
                let typed = |(name, member): &(String, Datum)| {
                    let is_level = self.is_exit() && is_same_name(name, "level");
                    let target = if is_level { self.clone() } else { self.inside(name) };
                    (name.clone(), target.typed_member(member, file))
                };
                Datum::Class(members.iter().map(typed).collect())
            }
            // An entity is written as a text, which is its id.
            (Datum::Integer(0), Some(Expected::Text)) => Datum::Null,
            (Datum::Integer(id), Some(Expected::Text)) => Datum::Object(id.to_string()),
            (Datum::Text(path), _) if self.is_exit() && path.is_empty() => Datum::Null,
            (Datum::Text(path), _) if self.is_exit() || path.starts_with("../") => {
                Datum::of_file(file, path)
            }
            (Datum::Text(name), Some(Expected::Variant | Expected::Parts))
                if !name.starts_with('#') =>
            {
                Datum::Choice(name.clone())
            }
            _ => member.clone(),
        }
    }

    /// The variant that is meant by a name such as `Health_potion`, which is how LDtk writes `HealthPotion`.
    fn variant(&self, written: &str) -> Option<String> {
        let data_type = self.data_type.filter(|_| self.expected() == Some(Expected::Variant))?;
        let capitalised = |word: &str| {
            let mut word = word.to_owned();
            word.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
            word
        };
        let joined = |name: &str| name.split([' ', '_', '-']).map(capitalised).collect();
        let spellings =
            [written.to_owned(), joined(written), joined(&written.to_ascii_lowercase())];
        spellings.into_iter().find(|name| {
            let keys = Vec::from_iter(self.keys.iter().chain([name]).map(String::as_str));
            data_type.expected_at(&keys).is_ok()
        })
    }

    /// A value in the form that this part takes. One that cannot fit is left for the level's own error.
    pub fn fit(&self, datum: &Datum, ids: &Ids<'_>) -> Result<Value> {
        let text = |text: &str| Value::Text(text.to_owned());
        Ok(match datum {
            Datum::Null => Value::None,
            Datum::Bool(flag) => Value::Bool(*flag),
            Datum::Integer(whole) => Value::Integer((*whole).into()),
            Datum::Float(number) => Value::Float(*number),
            Datum::Point(point) => self.fit_point(*point),
            Datum::Object(key) => text(
                ids.of_key(key).ok_or_else(|| format!("there is no object with the id {key}"))?,
            ),
            Datum::StrayFile(path) => {
                return Err(format!("{path:?} is outside the asset root").into());
            }
            Datum::Text(path) | Datum::File(path) if self.is_exit() => {
                Value::map([("level", text(path))])
            }
            Datum::Elsewhere { level, entity } if self.is_exit() => {
                Value::map([("level", text(level)), ("entrance", text(entity))])
            }
            Datum::Choice(flags) if self.expected() == Some(Expected::Parts) => {
                Value::List(flags.split_terminator(',').map(text).collect())
            }
            Datum::Text(name) | Datum::Choice(name)
                if self.expected() == Some(Expected::Variant) =>
            {
                Value::Text(self.variant(name).unwrap_or_else(|| name.clone()))
            }
            Datum::Text(written) => self.parse(written).unwrap_or_else(|| text(written)),
            Datum::Choice(name) | Datum::File(name) | Datum::Elsewhere { entity: name, .. } => {
                text(name)
            }
            Datum::List(items) => {
                Value::List(items.iter().map(|item| self.fit(item, ids)).collect::<Result<_>>()?)
            }
            Datum::Class(members) => self.fit_members(members, ids)?,
            Datum::Untyped(class) => self.fit(class, ids)?,
        })
    }

    fn fit_members(&self, members: &[(String, Datum)], ids: &Ids<'_>) -> Result<Value> {
        let mut entries = Vec::new();
        for (name, member) in members.iter().filter(|(_, member)| *member != Datum::Null) {
            let mut inner = self.inside(name);
            let value = inner.fit(member, ids)?;
            entries.extend(inner.keys.pop().map(|key| (key, value)));
        }
        Ok(Value::Map(entries))
    }

    /// A property is text in Tiled until someone picks another type.
    fn parse(&self, written: &str) -> Option<Value> {
        match self.expected()? {
            Expected::Bool => written.parse().ok().map(Value::Bool),
            Expected::Integer => written.parse().ok().map(Value::Integer),
            Expected::Float => {
                written.parse().ok().filter(|number: &f64| !number.is_nan()).map(Value::Float)
            }
            _ => None,
        }
    }

    /// A vector of whole numbers is given the cell that the point is in.
    fn fit_point(&self, point: DVec2) -> Value {
        let is_cell = self.inside("x").expected() == Some(Expected::Integer);
        let point = if is_cell { point.floor() } else { point };
        let length = if self.fields().contains(&"z") { 3 } else { 2 };
        Value::List(
            [point.x, point.y, 0.0][..length].iter().map(|part| Value::Float(*part)).collect(),
        )
    }
}

/// The first name, and those inside it. LDtk allows no dots in a name, so two underscores do as well.
pub fn split(name: &str) -> (&str, Vec<&str>) {
    let mut names = name.split('.').flat_map(|name| name.split("__"));
    (names.next().unwrap_or_default(), names.collect())
}

//! The spawn that one object stands for.

use std::fmt::Display;

use tickwright_core::math::Transform;
use tickwright_core::{ClassField, Error, ErrorKind, SpawnData, State, Value};
use tickwright_files::{FileError, add_custom_property, undot};
use tickwright_scene::{Colour, Sprite};
use tickwright_tiles::{Properties, is_same_name};

use super::classes::Classes;
use super::fitting::Target;
use super::ids::Ids;
use super::look::{COLLIDER, collider_shape, is_hidden, sprite};
use crate::object::Object;
use crate::property::{CustomProperty, Datum, Source, flatten};
use crate::{Area, MapFile, Result};

pub struct Spawner<'a> {
    pub file: &'a MapFile,
    pub objects: &'a [Object],
    pub classes: Classes<'a>,
    pub ids: &'a Ids<'a>,
}

pub struct Spawned<'a> {
    spawn: SpawnData,
    origin: Origin<'a>,
}

/// Where a spawn and its parts are written.
pub struct Origin<'a> {
    object: &'a Object,
    /// Each with the dotted name of what it sets.
    properties: Vec<(String, &'a CustomProperty)>,
}

impl<'a> Spawner<'a> {
    /// The spawn of an object whose class is one of the rules', or a prefab of the level's.
    pub fn of_class(&self, index: usize) -> Result<Spawned<'a>> {
        let object = &self.objects[index];
        let blame = |cause: Error| object.place.blame(cause);
        let prefabs = self.classes.prefabs(&object.class);
        let spawn = if prefabs.is_empty() {
            SpawnData::new(&object.class)
        } else {
            SpawnData::of_prefab(&object.class)
        };
        let fields = self.classes.fields(&object.class).map_err(|cause| {
            object.place.blame(format_args!("{cause} (`Maps::ignore` passes over a class)"))
        })?;

        let mut spawned = self.placed(index, spawn, &fields).map_err(blame)?;
        let sets_sprite = |prefab: &&SpawnData| {
            ["sprite", "Sprite"].iter().any(|key| prefab.state.get(key).is_some())
        };
        if !prefabs.iter().any(sets_sprite) {
            let sprite = sprite(self.file, object, field_of::<Sprite>(&fields));
            sprite.iter().try_for_each(|sprite| spawned.set(sprite)).map_err(blame)?;
        } else if is_hidden(self.file, object) {
            spawned.hide().map_err(blame)?;
        }
        for (index, property) in object.properties.iter().enumerate() {
            // The members of a class are laid over those that a template or a tile gave.
            let is_replaced =
                object.properties[index + 1..].iter().any(|later| later.name == property.name);
            if !is_replaced || matches!(property.value, Datum::Class(_)) {
                let added = self.add_property(&mut spawned, property, &fields);
                added.map_err(|cause| blame_property(property, cause))?;
            }
        }
        Ok(spawned)
    }

    /// The spawn of a [`MapObject`](crate::MapObject).
    pub fn plain(&self, index: usize) -> Result<Spawned<'a>> {
        const CLASS: &str = "MapObject";

        let object = &self.objects[index];
        let blame = |cause: Error| object.place.blame(cause);
        let fields = self.classes.rules.class_fields(CLASS).map_err(blame)?;
        let mut spawned = self.placed(index, SpawnData::new(CLASS), &fields).map_err(blame)?;
        for property in
            object.properties.iter().filter(|property| is_same_name(&property.name, "tags"))
        {
            self.add_property(&mut spawned, property, &[])
                .map_err(|cause| blame_property(property, cause))?;
        }
        Ok(spawned)
    }

    /// A spawn with all that does not come from single properties, but for its sprite.
    fn placed(
        &self,
        index: usize,
        mut spawn: SpawnData,
        fields: &[ClassField<'_>],
    ) -> tickwright_core::Result<Spawned<'a>> {
        let object = &self.objects[index];
        spawn.id = self.ids.of_index(index).cloned();
        spawn.tags.clone_from(&object.tags);
        spawn.tags.extend(self.ids.tags(index).map(str::to_owned));

        // The class keeps its own scale, and its own Z.
        let position =
            Value::map([("x", object.position.x.into()), ("y", object.position.y.into())]);
        let transform =
            Value::map([("translation", position), ("rotation", Value::of(&object.rotation())?)]);
        let transform = match field_of::<Transform>(fields) {
            Some(_) => transform,
            None => Value::of(&Transform {
                rotation: object.rotation(),
                ..Transform::at(object.position.extend(0.0))
            })?,
        };
        spawn.state = Value::map([(Transform::name(), transform)]);

        let mut spawned = Spawned { spawn, origin: Origin { object, properties: Vec::new() } };
        if field_of::<Area>(fields).is_some() {
            spawned.set(&object.area)?;
        }
        if field_of::<Properties>(fields).is_some() {
            spawned.set(&self.ids.flatten(object))?;
        }
        Ok(spawned)
    }

    fn add_property(
        &self,
        spawned: &mut Spawned<'a>,
        property: &'a CustomProperty,
        fields: &[ClassField<'_>],
    ) -> tickwright_core::Result {
        let CustomProperty { name, value, .. } = property;
        let is_id = is_same_name(name, "id") && matches!(value, Datum::Text(_));
        let in_class = Target::in_class(fields, property);
        if (is_id && in_class.is_none()) || *value == Datum::Null {
            return Ok(());
        }
        if is_same_name(name, "tags") {
            let tags = Target::as_written(name).fit(value, self.ids)?;
            return add_custom_property(&mut spawned.spawn, "tags", tags);
        }

        let has_collider = fields.iter().any(|field| field.component == COLLIDER);
        if in_class.is_none() && has_collider && is_same_name(name, "solid") {
            if flatten(Properties::default(), std::slice::from_ref(property)).flag(name)
                == Some(true)
            {
                let shape = collider_shape(self.file, spawned.origin.object)?;
                spawned.add(format!("{COLLIDER}.shape"), shape, property);
            }
            return Ok(());
        }

        let can_go_unused =
            property.source != Source::Own || field_of::<Properties>(fields).is_some();
        let target = match in_class {
            Some(target) => target,
            None if can_go_unused => return Ok(()),
            None => Target::as_written(name),
        };
        spawned.add(target.dotted(), target.fit(value, self.ids)?, property);
        Ok(())
    }
}

fn blame_property(property: &CustomProperty, cause: impl Display) -> FileError {
    property.place.blame(format_args!("the property `{}`: {cause}", property.name))
}

fn field_of<'f, 'a, T: State>(fields: &'f [ClassField<'a>]) -> Option<&'f ClassField<'a>> {
    let name = T::name();
    fields.iter().find(|field| field.component == name)
}

impl<'a> Spawned<'a> {
    fn set<T: State>(&mut self, component: &T) -> tickwright_core::Result {
        add_custom_property(&mut self.spawn, &T::name(), Value::of(component)?)
    }

    /// Makes clear the sprite that its prefab gives it.
    fn hide(&mut self) -> tickwright_core::Result {
        let clear = Value::of(&Colour::WHITE.with_alpha(0))?;
        add_custom_property(&mut self.spawn, &format!("{}.colour", Sprite::name()), clear)
    }

    fn add(&mut self, dotted: String, value: Value, property: &'a CustomProperty) {
        // Not as a custom property, since a field of the class may be named `id`.
        if let Value::Map(state) = &mut self.spawn.state {
            state.push(undot(&dotted, value));
        }
        self.origin.properties.push((dotted, property));
    }

    pub fn split(self) -> (SpawnData, Origin<'a>) {
        (self.spawn, self.origin)
    }
}

impl Origin<'_> {
    /// Points an error at the property that it is about, or else at the object. `keys` lead into the spawn.
    pub fn blame(&self, keys: &[String], error: &Error) -> FileError {
        let cause = match error.system() {
            Some(hook) => format!("`{hook}`: {}", error.message()),
            None => error.message().to_owned(),
        };
        let in_state = keys
            .split_first()
            .filter(|(first, _)| *first == "state")
            .map_or(&[][..], |(_, rest)| rest);
        let leads_there = |dotted: &str| {
            !in_state.is_empty() && dotted.split('.').zip(in_state).all(|(own, key)| own == key)
        };
        let Some((_, property)) =
            self.properties.iter().rev().find(|(dotted, _)| leads_there(dotted))
        else {
            return self.object.place.blame(cause);
        };

        let mut is_elsewhere = false;
        property.value.walk(&mut |datum| is_elsewhere |= matches!(datum, Datum::Elsewhere { .. }));
        if is_elsewhere && error.kind() == ErrorKind::UnknownName && cause.starts_with("unknown id")
        {
            return property.place.blame(
                "it refers to an entity of another level, which only an `Exit` or a text can hold",
            );
        }
        blame_property(property, cause)
    }
}

//! The ids that objects' entities get.

use std::collections::{BTreeMap, BTreeSet};

use tickwright_core::{Population, SpawnData};
use tickwright_tiles::is_same_name;

use crate::map_file::Contents;
use crate::object::Object;
use crate::property::{CustomProperty, Datum};

/// The most bytes in an id.
const LONGEST: usize = 256;

pub struct Ids<'a> {
    objects: &'a [Object],
    indexes_by_key: BTreeMap<&'a str, usize>,
    ids: Vec<Option<String>>,
}

impl<'a> Ids<'a> {
    /// An object's id is its `id` property, or else its name if nothing else has that. One that has neither,
    /// and that a property refers to, is `object` and its number in the editor.
    pub fn new(contents: &'a Contents, level: &str, population: &Population) -> Self {
        let objects = &contents.objects[..];
        let indexes_by_key = BTreeMap::from_iter(
            objects.iter().enumerate().map(|(index, object)| (&*object.key, index)),
        );

        let mut uses = BTreeMap::<&str, usize>::new();
        let of_objects = objects.iter().map(|object| written_id(object).unwrap_or(&object.name));
        for id in of_objects.chain(level_ids(&population.spawns)) {
            *uses.entry(id).or_default() += 1;
        }

        let properties =
            objects.iter().flat_map(|object| &object.properties).chain(&contents.properties);
        let referred_to = BTreeSet::from_iter(properties.flat_map(references));

        let id_of = |object: &Object| {
            let name = Some(&*object.name)
                .filter(|name| uses.get(name) == Some(&1) && can_be_id(name, level));
            let numbered =
                || referred_to.contains(&*object.key).then(|| format!("object {}", object.key));
            written_id(object).or(name).map(str::to_owned).or_else(numbered)
        };
        Self { objects, indexes_by_key, ids: objects.iter().map(id_of).collect() }
    }

    pub fn of_index(&self, index: usize) -> Option<&String> {
        self.ids[index].as_ref()
    }

    pub fn of_key(&self, key: &str) -> Option<&String> {
        self.of_index(*self.indexes_by_key.get(key)?)
    }

    /// Whether anything could look for this object's entity.
    pub fn is_wanted(&self, index: usize) -> bool {
        self.ids[index].is_some() || !self.objects[index].name.is_empty()
    }
}

fn written_id(object: &Object) -> Option<&str> {
    let property =
        object.properties.iter().rev().find(|property| is_same_name(&property.name, "id"))?;
    match &property.value {
        Datum::Text(id) if !id.is_empty() => Some(id),
        _ => None,
    }
}

/// An entity with no id reads as its level's name and a number, so no id may.
fn can_be_id(name: &str, level: &str) -> bool {
    let number = name.strip_prefix(level).and_then(|rest| rest.strip_prefix('-'));
    (1..=LONGEST).contains(&name.len())
        && number.is_none_or(|number| number.parse::<u64>().is_err())
}

fn level_ids(spawns: &[SpawnData]) -> Vec<&str> {
    spawns
        .iter()
        .flat_map(|spawn| spawn.id.as_deref().into_iter().chain(level_ids(&spawn.children)))
        .collect()
}

fn references(property: &CustomProperty) -> Vec<&str> {
    let mut keys = Vec::new();
    property.value.walk(&mut |datum| {
        if let Datum::Object(key) = datum {
            keys.push(key.as_str());
        }
    });
    keys
}

//! The ids that objects' entities get.

use std::collections::{BTreeMap, BTreeSet};

use tickwright_core::{Population, SpawnData};
use tickwright_tiles::{Properties, is_same_name};

use crate::object::Object;
use crate::property::{CustomProperty, Datum, Source};

/// The most bytes in an id.
const LONGEST: usize = 256;

pub struct Ids<'a> {
    objects: &'a [Object],
    indexes_by_key: BTreeMap<&'a str, usize>,
    ids: Vec<Option<String>>,
}

impl<'a> Ids<'a> {
    /// An object's id is its `id` property, or else its name, if nothing else has that. One that has neither,
    /// and that a property refers to, is `object` and its number in the editor.
    pub fn new(
        objects: &'a [Object],
        of_map: &[CustomProperty],
        level: &str,
        population: &Population,
    ) -> Self {
        let indexes_by_key = BTreeMap::from_iter(
            objects.iter().enumerate().map(|(index, object)| (&*object.key, index)),
        );

        let mut uses = BTreeMap::<&str, usize>::new();
        let of_objects = objects.iter().map(|object| written_id(object).unwrap_or(&object.name));
        for id in of_objects.chain(level_ids(&population.spawns)) {
            *uses.entry(id).or_default() += 1;
        }

        let properties = objects.iter().flat_map(|object| &object.properties).chain(of_map);
        let referred_to = BTreeSet::from_iter(properties.flat_map(references));

        let id_of = |object: &Object| {
            let is_unique = |id: &&str| uses.get(id) == Some(&1);
            let name = || Some(&*object.name).filter(|name| can_be_id(name, level));
            let numbered =
                || referred_to.contains(&*object.key).then(|| format!("object {}", object.key));
            written_id(object).or_else(name).filter(is_unique).map(str::to_owned).or_else(numbered)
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
        self.ids[index].is_some() || self.tags(index).next().is_some()
    }

    /// Its name and its `id` property, unless they are its id. An exit's entrance can be a tag, so they still find it.
    pub fn tags(&self, index: usize) -> impl Iterator<Item = &'a str> {
        let (object, id) = (&self.objects[index], self.ids[index].as_deref());
        let written = written_id(object).filter(|written| *written != object.name);
        written
            .into_iter()
            .chain([&*object.name])
            .filter(move |name| !name.is_empty() && id != Some(name))
    }

    /// An object's properties as rules read them, in which one that refers to another has that one's id.
    pub fn flatten(&self, object: &Object) -> Properties {
        let as_id = |datum: &Datum| match datum {
            Datum::Object(key) => self.of_key(key).cloned().map(Datum::Text),
            _ => None,
        };
        let mut properties = Properties::default();
        for property in &object.properties {
            property.value.replacing(&as_id).add_to(&mut properties, &property.name);
        }
        properties
    }
}

fn written_id(object: &Object) -> Option<&str> {
    let mut own = object.properties.iter().filter(|property| property.source == Source::Own);
    let property = own.rfind(|property| is_same_name(&property.name, "id"))?;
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

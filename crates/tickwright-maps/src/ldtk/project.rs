//! What a project has besides the level that is read.

use std::collections::BTreeMap;

use tickwright_core::Error;

use crate::Result;
use crate::element::{Element, Scalar};

pub struct Project<'a> {
    pub root: Element<'a>,
    levels: Vec<Listed<'a>>,
    /// The place in that list of the first level with each name, identifier or iid.
    level_indexes: BTreeMap<String, usize>,
    /// Definitions, by uid.
    tile_sets: BTreeMap<i64, Element<'a>>,
    layers: BTreeMap<i64, Element<'a>>,
    entities: BTreeMap<i64, Element<'a>>,
}

/// A level as its project lists it. One that has a file of its own has no layers here.
pub struct Listed<'a> {
    pub element: Element<'a>,
    /// Its identifier, after that of its world if the project has several.
    name: String,
    /// What a game knows it by.
    pub path: String,
}

impl<'a> Project<'a> {
    pub fn new(root: Element<'a>) -> Result<Self> {
        let Some(definitions) = root.child("defs").filter(Element::is_json) else {
            return Err(root.blame("this is not a project from LDtk"));
        };
        let by_uid = |key| {
            let entry = |definition: Element<'a>| Ok((definition.required("uid")?, definition));
            definitions.list(key).map(entry).collect::<Result<BTreeMap<_, _>>>()
        };

        let worlds = Vec::from_iter(root.list("worlds"));
        let mut levels = Vec::new();
        let mut level_indexes = BTreeMap::new();
        for world in worlds.iter().chain([&root]) {
            // The one world of a project has this name until it is given another.
            let world_name = world.given("identifier").map_or("World".into(), |name| name.text);
            for element in world.list("levels") {
                let identifier = element.text("identifier");
                let full_name = format!("{world_name}/{identifier}");
                for key in [full_name.clone(), identifier.clone(), element.text("iid")] {
                    level_indexes.entry(key).or_insert(levels.len());
                }
                let name = if worlds.len() > 1 { full_name } else { identifier };
                levels.push(Listed { path: format!("{}#{name}", root.file_path()), name, element });
            }
        }
        Ok(Self {
            levels,
            level_indexes,
            tile_sets: by_uid("tilesets")?,
            layers: by_uid("layers")?,
            entities: by_uid("entities")?,
            root,
        })
    }

    /// The level with this name, identifier or iid, or with none the first.
    pub fn level(&self, name: Option<&str>) -> Result<&Listed<'a>> {
        let Some(name) = name else {
            return self.levels.first().ok_or_else(|| self.root.blame("the project has no levels"));
        };
        self.find_level(name).ok_or_else(|| {
            self.root.blame(Error::unknown_name(
                "level",
                name,
                self.levels.iter().map(|level| &level.name),
            ))
        })
    }

    pub fn find_level(&self, name: &str) -> Option<&Listed<'a>> {
        self.level_indexes.get(name).map(|index| &self.levels[*index])
    }

    pub fn level_paths(&self) -> Vec<String> {
        self.levels.iter().map(|level| level.path.clone()).collect()
    }

    pub fn tile_set(&self, uid: &Scalar<'_>) -> Result<&Element<'a>> {
        find(&self.tile_sets, uid, "tile set")
    }

    pub fn layer(&self, uid: &Scalar<'_>) -> Result<&Element<'a>> {
        find(&self.layers, uid, "layer")
    }

    pub fn entity(&self, uid: &Scalar<'_>) -> Result<&Element<'a>> {
        find(&self.entities, uid, "entity")
    }
}

fn find<'d, 'a>(
    definitions: &'d BTreeMap<i64, Element<'a>>,
    uid: &Scalar<'_>,
    noun: &str,
) -> Result<&'d Element<'a>> {
    let missing =
        || uid.blame(format_args!("the project defines no {noun} with the uid {}", uid.text));
    definitions.get(&uid.parse()?).ok_or_else(missing)
}

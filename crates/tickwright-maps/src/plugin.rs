//! Adding maps to the rules.

use std::collections::BTreeSet;

use tickwright_core::math::Transform;
use tickwright_core::{Class, Plugin, Rules};
use tickwright_scene::Sprite;
use tickwright_tiles::{Footing, Properties, Tiles};

use crate::Area;

/// The plugin that rules need for levels that are maps, or that have one as their scene.
///
/// ```
/// # use tickwright_core::Rules;
/// # use tickwright_maps::Maps;
/// let rules = Rules::new().plugin(Maps::new().solid("stone").cost("water", 5).ignore("Note"));
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Maps {
    footing: Footing,
    ignored: Ignored,
}

/// The classes whose objects are taken to have none.
#[derive(Clone, Debug, Default)]
struct Ignored {
    classes: BTreeSet<String>,
    is_all: bool,
}

/// What an object spawns if it has no class, but has a name or is named by another.
#[derive(Class, Default)]
pub struct MapObject {
    /// Where it is.
    pub transform: Transform,
    /// Its shape.
    pub area: Area,
    /// Its properties.
    pub properties: Properties,
}

impl Maps {
    /// Maps as they say themselves.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes what has this name stop bodies and paths. It is that of a layer, a class of tiles, an IntGrid
    /// value or a tag. This and the next three make the [`Footing`] that a level starts with.
    pub fn solid(mut self, name: &str) -> Self {
        self.footing.solid.push(name.into());
        self
    }

    /// Makes it stop only bodies that come down on it.
    pub fn one_way(mut self, name: &str) -> Self {
        self.footing.one_way.push(name.into());
        self
    }

    /// Makes it stop nothing.
    pub fn open(mut self, name: &str) -> Self {
        self.footing.open.push(name.into());
        self
    }

    /// Makes it cost so many times as much to cross as open ground. At 0, paths keep off it.
    pub fn cost(mut self, name: &str, cost: u8) -> Self {
        self.footing.costs.insert(name.into(), cost);
        self
    }

    /// Takes the objects of this class to have none, so that the rules need not have it.
    pub fn ignore(mut self, class: &str) -> Self {
        self.ignored.classes.insert(class.into());
        self
    }

    /// For a tool that has none of the game's code. No object spawns anything, each that has a tile is
    /// a decoration, and the map sets no resources.
    pub fn without_classes(mut self) -> Self {
        self.ignored.is_all = true;
        self
    }
}

impl Plugin for Maps {
    fn add_to(self, rules: Rules) -> Rules {
        rules
            .plugin(Tiles::plugin)
            .resource(self.footing.clone())
            .class::<MapObject>()
            .component::<Sprite>()
            .with_plugin_data(|maps: &mut Option<Self>| *maps = Some(self))
    }
}

impl Maps {
    pub(crate) fn has_no_classes(&self) -> bool {
        self.ignored.is_all
    }

    pub(crate) fn ignores(&self, class: &str) -> bool {
        self.ignored.is_all || self.ignored.classes.contains(class)
    }

    pub(crate) fn footing(&self) -> &Footing {
        &self.footing
    }
}

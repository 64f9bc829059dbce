//! Building a simulation of a map, once the rules are known.

mod classes;
mod fitting;
mod ids;
mod look;
mod mentions;
mod resources;
mod spawn;

use std::sync::{Arc, OnceLock};

use tickwright_core::{Error, Population, Setup, Simulation};
use tickwright_files::{FileError, Mention, SceneContent};
use tickwright_tiles::{LayerId, MapData};

use crate::object::Object;
use crate::{MapFile, Maps, Result};
use classes::Classes;
use ids::Ids;
use resources::Resources;
use spawn::{Spawned, Spawner};

impl SceneContent for MapFile {
    fn build(
        &self,
        name: &str,
        setup: Setup,
        mut population: Population,
    ) -> Result<tickwright_core::Result<Simulation>> {
        let contents = &*self.contents;
        let rules = setup.rules().clone();
        let plugin = rules.plugin_data::<Option<Maps>>();
        let Some(maps) = &*plugin else {
            return Err(contents
                .place
                .blame("a level with a map needs `.plugin(Maps::new())` in the rules"));
        };

        let prefabs = population.prefabs.clone();
        let classes = Classes { rules: &rules, prefabs: &prefabs };
        let objects = classes.typed(&contents.objects);
        let ids = Ids::new(&objects, &contents.properties, name, &population);
        let custom = if maps.has_no_classes() { &[][..] } else { &contents.properties };
        let resources = Resources::add(custom, &ids, &mut population)?;
        let footing = resources::footing_of(&population);

        let spawner = Spawner { file: self, objects: &objects, classes, ids: &ids };
        let mut map = contents.map.clone();
        let spawned = place_objects(&spawner, maps, &footing, &mut map)?;
        let first_spawn = population.spawns.len();
        let (spawns, origins): (Vec<_>, Vec<_>) = spawned.into_iter().map(Spawned::split).unzip();
        population.spawns.extend(spawns);

        // What is solid has to be known before the map is installed, and the map has to be there for create hooks.
        let setup = setup.population(footing);
        let failure = Arc::new(OnceLock::new());
        let noted = failure.clone();
        let install = move |world: &mut _| {
            map.install(world).inspect_err(|cause| _ = noted.set(cause.clone()))
        };
        let built = setup.fill(install).population(population).build(name);
        if let Some(cause) = failure.get() {
            return Err(contents.place.blame(cause));
        }

        let explain = |error: &Error| -> Option<FileError> {
            let [list, step, keys @ ..] = error.path() else { return None };
            match list.as_str() {
                "spawn" => Some(
                    origins
                        .get(step.parse::<usize>().ok()?.checked_sub(first_spawn)?)?
                        .blame(keys, error),
                ),
                "resources" => resources.blame(step, error),
                _ => None,
            }
        };
        match built.as_ref().err().and_then(explain) {
            Some(own_mistake) => Err(own_mistake),
            None => Ok(built),
        }
    }

    fn mentions(&self, key: &str) -> Vec<Mention<'_>> {
        let with_classes = self.contents.objects.iter().filter(|object| !object.class.is_empty());
        let properties = with_classes.flat_map(|object| &object.properties);
        properties.filter_map(|property| mentions::of_sprite(property, key)).collect()
    }
}

/// Gives the objects' spawns, and adds to the map what spawns no class. `footing` is the level's.
fn place_objects<'a>(
    spawner: &Spawner<'a>,
    maps: &Maps,
    footing: &Population,
    map: &mut MapData,
) -> Result<Vec<Spawned<'a>>> {
    // A class such as `wall` says what is solid, unless the game has one of that name.
    let is_footing = |class: &str| {
        let is_known = maps.footing().knows(class) || resources::footing_has(footing, class);
        is_known && spawner.classes.fields(class).is_err()
    };
    let mut spawned = Vec::new();
    for (index, object) in spawner.objects.iter().enumerate() {
        let class = &object.class;
        if !class.is_empty() && !maps.ignores(class) && !is_footing(class) {
            spawned.push(spawner.of_class(index)?);
            continue;
        }
        leave_in_map(map, object, maps)?;
        if spawner.ids.is_wanted(index) && !maps.has_no_classes() {
            spawned.push(spawner.plain(index)?);
        }
    }
    Ok(spawned)
}

/// Keeps the picture and the shape of an object that spawns no class.
fn leave_in_map(map: &mut MapData, object: &Object, maps: &Maps) -> Result {
    // LDtk shows an entity that has no picture as a box of colour, which is for tools alone.
    let is_box =
        object.tile_info(map).is_some_and(|info| info.picture.is_none() && info.colour.is_some());
    if let Some(decoration) = object.decoration(map).filter(|_| !is_box || maps.has_no_classes()) {
        map.add_decoration(decoration).map_err(|cause| object.place.blame(cause))?;
    }
    if let Some(zone) = object.zone(map) {
        map.add_zone(zone);
    }
    Ok(())
}

fn layer_of(map: &MapData, id: LayerId) -> &tickwright_tiles::Layer {
    &map.layers()[usize::from(id.0)]
}

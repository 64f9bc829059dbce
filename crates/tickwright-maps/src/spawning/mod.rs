//! Building a simulation of a map, once the rules are known.

mod fitting;
mod ids;
mod look;
mod resources;
mod spawn;

use std::sync::{Arc, OnceLock};

use tickwright_core::{Error, Population, Setup, Simulation};
use tickwright_files::{FileError, SceneContent};
use tickwright_tiles::{LayerId, MapData};

use crate::object::Object;
use crate::plugin::Ignored;
use crate::{MapFile, Result};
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
        let plugin = rules.plugin_data::<Option<Ignored>>();
        let Some(ignored) = &*plugin else {
            return Err(contents
                .place
                .blame("a level with a map needs `.plugin(Maps::new())` in the rules"));
        };

        let ids = Ids::new(contents, name, &population);
        let prefabs = population.prefabs.clone();
        let spawner = Spawner { file: self, rules: &rules, prefabs: &prefabs, ids: &ids };
        let mut map = contents.map.clone();
        let mut spawned = Vec::new();
        for (index, object) in contents.objects.iter().enumerate() {
            if !object.class.is_empty() && !ignored.contains(&object.class) {
                spawned.push(spawner.of_class(index)?);
                continue;
            }
            leave_in_map(&mut map, object)?;
            if ids.is_wanted(index) && !ignored.is_all() {
                spawned.push(spawner.plain(index)?);
            }
        }

        let first_spawn = population.spawns.len();
        let (spawns, origins): (Vec<_>, Vec<_>) = spawned.into_iter().map(Spawned::split).unzip();
        population.spawns.extend(spawns);
        let custom = if ignored.is_all() { &[][..] } else { &contents.properties };
        let resources = Resources::add(custom, &ids, &mut population)?;

        // What is solid has to be known before the map is installed, and the map has to be there for create hooks.
        let setup = setup.population(resources::footing_of(&population));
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
}

/// Keeps the picture and the shape of an object that spawns no class.
fn leave_in_map(map: &mut MapData, object: &Object) -> Result {
    if let Some(decoration) = object.decoration(map) {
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

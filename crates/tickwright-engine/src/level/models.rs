//! Checking the models that a level names. A scene only logs one that it cannot load, and a run with
//! no scene would never try.

use std::collections::BTreeSet;

use tickwright_core::{Bus, Result, Value};
use tickwright_files::Level;
use tickwright_scene::{Asset, Assets};

/// Loads each model that a level gives to a `Visual`. They stay loaded while the result is kept.
///
/// [`read_level`](crate::read_level) does this itself. Call it for a level that came from
/// [`Level::parse`] or [`Level::read`], so that a missing or damaged model is an error before the run
/// starts, even in a run that draws nothing.
pub async fn load_models(assets: &Assets, level: &Level) -> Result<Vec<Asset>> {
    let paths = named_by(level);
    assets.preload(paths, &Bus::new()).await
}

fn named_by(level: &Level) -> BTreeSet<&str> {
    let mut paths = BTreeSet::new();
    let population = level.population();
    let resources = population.resources.iter().map(|(_, value)| value);
    let spawns = population.spawns.iter().map(|spawn| &spawn.state);
    let mut waiting: Vec<_> = resources.chain(spawns).collect();
    while let Some(value) = waiting.pop() {
        match value {
            Value::List(items) => waiting.extend(items),
            Value::Map(entries) => {
                for (key, value) in entries {
                    match value {
                        Value::Text(path) if key == "Asset" && is_model(path) => {
                            paths.insert(path.as_str());
                        }
                        _ => waiting.push(value),
                    }
                }
            }
            _ => {}
        }
    }
    paths
}

/// Whether it ends as a model's does, or within one slip of that. Any other path is for a supplier of
/// the game's own to make sense of.
fn is_model(path: &str) -> bool {
    let path = path.to_ascii_lowercase();
    let mut endings = path.split('#').filter_map(|file| Some(file.rsplit_once('.')?.1));
    endings.any(|ending| ["glb", "gltf"].iter().any(|own| strsim::osa_distance(ending, own) <= 1))
}

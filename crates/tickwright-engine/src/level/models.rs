//! Checking the models that a level or a data file names. A scene only logs one that it cannot load, and a run with
//! no scene would never try.

use std::any::Any;
use std::collections::BTreeSet;

use tickwright_core::{Bus, Error, Result, Rules, Value};
use tickwright_files::{DataFile, Level, Mention};
use tickwright_scene::{Asset, Assets};

/// The variant of a `Visual`'s form that has a path.
const ASSET: &str = "Asset";

/// Loads each model that a level or its data gives to a `Visual`. They stay loaded while the result is kept.
///
/// [`read_level`](crate::read_level) does this itself. Call it for a level that came from
/// [`Level::parse`] or [`Level::read`], so that a missing or damaged model is an error before the run
/// starts, even in a run that draws nothing.
pub async fn load_models(assets: &Assets, level: &Level) -> Result<Vec<Asset>> {
    load(assets, named_by(level), level.mentions(ASSET)).await
}

/// The same for the data files that the rules' own [tables](Rules::table_from) and constants are from.
/// An engine does this with each level that it loads.
pub async fn load_data_models(assets: &Assets, rules: &Rules) -> Result<Vec<Asset>> {
    let files = rules.data_sources().filter_map(|source| (source as &dyn Any).downcast_ref());
    let mentions = files.flat_map(|file: &DataFile| file.mentions(ASSET)).collect();
    load(assets, BTreeSet::new(), mentions).await
}

/// `paths` has those with no place in a text, as a marker's have none.
async fn load(
    assets: &Assets,
    paths: BTreeSet<&str>,
    mut mentions: Vec<Mention<'_>>,
) -> Result<Vec<Asset>> {
    mentions.retain(|mention| is_model(mention.text()));
    let mentioned: BTreeSet<_> = mentions.iter().map(Mention::text).collect();
    let loading = assets.preload(&paths | &mentioned, &Bus::new());
    match loading.await {
        Ok(models) => Ok(models),
        Err(error) => Err(place(assets, error, mentions, "").await),
    }
}

/// Points the error of a preload at the first mention whose file fails. Their paths start at `folder`.
pub async fn place(
    assets: &Assets,
    error: Error,
    mentions: Vec<Mention<'_>>,
    folder: &str,
) -> Error {
    let mut tried = BTreeSet::new();
    for mention in &mentions {
        let path = format!("{folder}{}", mention.text());
        if tried.insert(mention.text()) && assets.load(&path).await.is_err() {
            return Error::new(error.kind(), mention.blame(&error));
        }
    }
    error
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
                        Value::Text(path) if key == ASSET && is_model(path) => {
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

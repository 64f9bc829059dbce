//! What the loaders of scenes and maps have in common.

use std::fmt::Debug;

use tickwright_core::{Population, Result, Setup, Simulation, SpawnData, Value};

use crate::{FileError, Mention};

/// A scene that needs the rules to say what it spawns, or that is state itself, as a tile map is.
/// [`Level::add_scene_content`](crate::Level::add_scene_content) takes one.
pub trait SceneContent: Debug + Send + Sync {
    /// Builds the simulation of this name, with its own content after the level's population.
    ///
    /// The outer error is a mistake in the scene's file. The inner is any other, which the level explains.
    fn build(
        &self,
        name: &str,
        setup: Setup,
        population: Population,
    ) -> Result<Result<Simulation>, FileError>;

    /// What it adds to [`Level::mentions`](crate::Level::mentions).
    fn mentions(&self, key: &str) -> Vec<Mention<'_>>;
}

/// Gives a spawn one of the custom properties that an editor has for it.
///
/// `id` is its id, and `tags` a list, or words with spaces between them. Any other is a field of its
/// state, in which a name with dots, such as `health.points`, reaches inside one.
pub fn add_custom_property(spawn: &mut SpawnData, name: &str, value: Value) -> Result {
    match (name, value) {
        ("id", Value::Text(id)) => spawn.id = Some(id),
        ("tags", Value::Text(tags)) => spawn.tags.extend(tags.split_whitespace().map(Into::into)),
        ("tags", tags) => spawn.tags.extend(tags.to::<Vec<String>>()?),
        (_, value) => {
            if let Value::Map(state) = &mut spawn.state {
                state.push(undot(name, value));
            }
        }
    }
    Ok(())
}

/// An editor's properties are flat, so `health.points` stands for a table. This gives the first name,
/// and the value inside a table for each of the others.
pub fn undot(name: &str, value: Value) -> (String, Value) {
    const MOST_NAMES: usize = 64;

    let Some((first, rest)) = name.split_once('.') else { return (name.to_owned(), value) };
    let inside_out = rest.rsplit('.').take(MOST_NAMES);
    (first.to_owned(), inside_out.fold(value, |value, key| Value::map([(key, value)])))
}

//! Reading a level with its scene.

mod markers;
mod models;

use tickwright_core::math::Transform;
use tickwright_core::{Bus, Result, Rules, State};
use tickwright_files::Level;
use tickwright_scene::{Assets, Visual};

use crate::error::error;
pub use markers::is_marker;
pub use models::load_models;

/// A resource with the files of the level that a world began as. So a save, a replay and a server all
/// bring their scene along, and an engine shows whichever its simulation names.
#[derive(State, Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Scenery {
    /// The model that is the level's scene, from the asset root.
    pub scene: Option<String>,
    /// What else is kept loaded for as long as the level is.
    pub assets: Vec<String>,
}

impl Scenery {
    /// What rules need for levels that have a scene or assets: `.plugin(Scenery::plugin)`.
    pub fn plugin(rules: Rules) -> Rules {
        rules.resource(Self::default()).component::<Transform>().component::<Visual>()
    }

    pub(crate) fn paths(&self) -> impl Iterator<Item = &String> {
        self.scene.iter().chain(&self.assets)
    }
}

/// Reads a level, with the entities of its scene's markers, for a server or a test that has no
/// [engine](crate::Engine::load_level). The path is that of a level's TOML, or of a scene alone.
///
/// It is an error if an asset or a model that the level names does not load.
pub async fn read_level(assets: &Assets, path: &str) -> Result<Level> {
    let (level, scenery) = open(assets, path).await?;
    // They are held to the end, so that no file is read twice.
    let _preloaded = assets.preload(scenery.paths(), &Bus::new()).await?;
    let level = complete(assets, level, &scenery).await?;
    load_models(assets, &level).await?;
    Ok(level)
}

/// The level's own file.
pub async fn open(assets: &Assets, path: &str) -> Result<(Level, Scenery)> {
    let (folder, file) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
    let level = match file.rsplit_once('.') {
        Some((name, kind)) if ["glb", "gltf"].contains(&&*kind.to_ascii_lowercase()) => {
            Level::of_scene(name, file)
        }
        _ => Level::from_bytes(&assets.bytes(path).await?, path)?,
    };
    let scenery = Scenery {
        scene: level.scene().map(|scene| format!("{folder}{scene}")),
        assets: level.assets().iter().map(|asset| format!("{folder}{asset}")).collect(),
    };
    Ok((level, scenery))
}

pub async fn complete(assets: &Assets, mut level: Level, scenery: &Scenery) -> Result<Level> {
    if let Some(path) = &scenery.scene {
        let asset = assets.load(path).await?;
        let model =
            asset.model().ok_or_else(|| error!(Data, "{path}: a level's scene must be glTF"))?;
        for (node_name, spawn) in markers::spawns(model)? {
            level.add_marker(node_name, spawn);
        }
    }
    if *scenery != Scenery::default() {
        level.add_scenery(scenery)?;
    }
    Ok(level)
}

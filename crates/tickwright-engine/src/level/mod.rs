//! Reading a level with its scene.

mod exits;
mod maps;
mod markers;
mod models;
#[cfg(feature = "sprites")]
mod sheets;

use tickwright_core::math::Transform;
use tickwright_core::{Bus, Error, Result, Rules, State};
use tickwright_files::Level;
use tickwright_scene::{Asset, Assets, Visual};

use crate::error::error;
pub use exits::check_exits;
pub use maps::{full_path, is_map};
pub use markers::is_marker;
pub use models::{load_data_models, load_models};
#[cfg(feature = "sprites")]
pub use sheets::load_sheets;

/// A resource with the files of the level that a world began as. So a save, a replay and a server all
/// bring their scene along, and an engine shows whichever its simulation names.
#[derive(State, Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Scenery {
    /// The model that is the level's scene, from the asset root. A tile map is state, and is not named here.
    pub scene: Option<String>,
    /// What else is kept loaded for as long as the level is.
    pub assets: Vec<String>,
}

impl Scenery {
    /// What rules need for levels that have a scene or assets: `.plugin(Scenery::plugin)`.
    pub fn plugin(rules: Rules) -> Rules {
        rules.resource(Self::default()).component::<Transform>().component::<Visual>()
    }

    /// That of a level which is at this path among the assets.
    pub(crate) fn of(level: &Level, path: &str) -> Self {
        let (folder, _) = split_folder(path);
        let model = level.scene().filter(|scene| !is_map(scene));
        Self {
            scene: model.map(|scene| format!("{folder}{scene}")),
            assets: level.assets().iter().map(|asset| format!("{folder}{asset}")).collect(),
        }
    }

    pub(crate) fn paths(&self) -> impl Iterator<Item = &String> {
        self.scene.iter().chain(&self.assets)
    }
}

/// Reads a level, with the entities of its scene's markers, for a server or a test that has no
/// [engine](crate::Engine::load_level). The path is that of a level's TOML, or of a scene or a map alone.
///
/// It is an error if an asset or a model that the level names does not load.
pub async fn read_level(assets: &Assets, path: &str) -> Result<Level> {
    load_scenery(assets, open(assets, path).await?, path).await
}

/// A level with its includes and its data, and without its scene, which is all that a save needs of it.
pub async fn read_level_data(assets: &Assets, path: &str) -> Result<Level> {
    let mut level = Level::from_bytes(&assets.bytes(path).await?, path)?;
    while let Some(missing) = level.missing_file() {
        let bytes = assets.bytes(&missing.to_string_lossy()).await;
        level.supply_file(bytes.as_deref().map_err(Error::to_string))?;
    }
    Ok(level)
}

/// The rest of [`read_level`], for a level that has been read in another way, such as by [`Level::read`].
/// The paths of its scene and assets start at the folder of `path`, which is its own among the assets.
pub async fn load_scenery(assets: &Assets, level: Level, path: &str) -> Result<Level> {
    let scenery = Scenery::of(&level, path);
    let preloaded = assets.preload(scenery.paths(), &Bus::new()).await;
    // They are held to the end, so that no file is read twice.
    let _preloaded = match preloaded {
        Ok(preloaded) => preloaded,
        Err(error) => return Err(with_place(assets, &level, path, error).await),
    };
    let (level, _images) = complete(assets, level, path, &scenery).await?;
    load_models(assets, &level).await?;
    Ok(level)
}

/// Adds where the level names it to the error of a scene or an asset that did not load.
pub async fn with_place(assets: &Assets, level: &Level, path: &str, error: Error) -> Error {
    let (folder, _) = split_folder(path);
    models::place(assets, error, level.asset_mentions(), folder).await
}

/// The level's own files.
pub async fn open(assets: &Assets, path: &str) -> Result<Level> {
    let (_, file) = split_folder(path);
    if is_map(path) {
        // It has its name once the map has been read.
        return Ok(Level::of_scene(file, file));
    }
    match file.rsplit_once('.') {
        Some((name, kind)) if ["glb", "gltf"].contains(&&*kind.to_ascii_lowercase()) => {
            Ok(Level::of_scene(name, file))
        }
        _ => read_level_data(assets, path).await,
    }
}

/// The folder has its last `/`, if it is not the root.
fn split_folder(path: &str) -> (&str, &str) {
    // The name of an LDtk level can have its world's before it, and a `/`.
    let file_end = path.to_ascii_lowercase().rfind(".ldtk#").unwrap_or(path.len());
    path.split_at(path[..file_end].rfind('/').map_or(0, |slash| slash + 1))
}

/// Adds what its scene has to a level that is at this path. With that come the images of any map.
pub async fn complete(
    assets: &Assets,
    mut level: Level,
    path: &str,
    scenery: &Scenery,
) -> Result<(Level, Vec<Asset>)> {
    let mut images = Vec::new();
    let (folder, _) = split_folder(path);
    if let Some(map) =
        level.scene().map(|scene| format!("{folder}{scene}")).filter(|scene| is_map(scene))
    {
        images = maps::add(assets, &mut level, path, &map).await?;
    }
    if let Some(path) = &scenery.scene {
        let asset = assets.load(path).await?;
        let model = asset.model().ok_or_else(|| {
            error!(Data, "{path}: a level's scene must be glTF, or a map from Tiled or LDtk")
        })?;
        for (node_name, spawn) in markers::spawns(model)? {
            level.add_marker(node_name, spawn);
        }
    }
    if *scenery != Scenery::default() {
        level.add_scenery(scenery)?;
    }
    Ok((level, images))
}

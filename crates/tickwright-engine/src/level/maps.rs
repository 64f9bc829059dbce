//! Tile maps as levels, and as their scenes.

use tickwright_core::Result;
use tickwright_files::Level;
#[cfg(feature = "maps")]
use tickwright_maps::MapFile;
use tickwright_scene::{Asset, Assets};

/// Whether a path ends as that of a map from Tiled or LDtk does, with or without a level's name.
pub fn is_map(path: &str) -> bool {
    let path = path.to_ascii_lowercase();
    let endings = [".tmx", ".tmj", ".json", ".ldtk", ".ldtkl"];
    endings.iter().any(|ending| path.ends_with(ending)) || path.contains(".ldtk#")
}

/// The one path by which exits know a level that was read from this one. An LDtk project's first level has
/// two, and this is the one with its name.
pub fn full_path(level: &Level, path: &str) -> String {
    let part = level.scene().and_then(|scene| scene.rsplit_once('#'));
    match part.filter(|_| path.to_ascii_lowercase().ends_with(".ldtk")) {
        Some((_, name)) => format!("{path}#{name}"),
        None => path.to_owned(),
    }
}

/// Reads the map that is a level's scene, and gives its images. `path` is the level's own, which may be
/// that map itself.
#[cfg(feature = "maps")]
pub async fn add(
    assets: &Assets,
    level: &mut Level,
    path: &str,
    scene: &str,
) -> Result<Vec<Asset>> {
    // What is wrong inside the map has a place there, and a map that is missing has one in the level.
    if let Some(mention) =
        level.asset_mentions().iter().find(|mention| Some(mention.text()) == level.scene())
    {
        check_exists(assets, scene).await.map_err(|cause| mention.blame(cause))?;
    }
    let map = MapFile::load(assets, scene).await?;
    if is_map(path) {
        *level = map.to_level();
    } else {
        map.add_to(level);
    }
    Ok(map.images().to_vec())
}

#[cfg(feature = "maps")]
pub async fn check_exists(assets: &Assets, path: &str) -> Result {
    MapFile::check_exists(assets, path).await
}

#[cfg(not(feature = "maps"))]
pub async fn add(assets: &Assets, _: &mut Level, _: &str, scene: &str) -> Result<Vec<Asset>> {
    check_exists(assets, scene).await.map(|()| Vec::new())
}

#[cfg(not(feature = "maps"))]
pub async fn check_exists(_: &Assets, path: &str) -> Result {
    Err(crate::error::error!(
        Missing,
        "{path}: it is a map, and this build lacks the feature `maps`"
    ))
}

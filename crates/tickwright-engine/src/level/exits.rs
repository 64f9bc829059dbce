//! Checking the levels that a level's exits name, which otherwise nobody would until a player got there.

use std::collections::BTreeSet;

use tickwright_core::{Error, Result, World};
use tickwright_files::Level;
use tickwright_scene::Assets;

use super::maps::{self, is_map};

/// The field of an `Exit` that has a path.
const LEVEL: &str = "level";

/// Checks that each [`Exit`](tickwright_core::Exit) of a level leads to a file among the assets. `world` is
/// the level newly built. An engine and a `Game` do this with each level of a campaign.
pub async fn check_exits(assets: &Assets, level: &Level, world: &World) -> Result {
    let Some(exits) = world.find_exits()? else { return Ok(()) };
    let mentions = level.mentions(LEVEL);

    // An exit that names nothing is a default, for the game to fill in.
    let built = exits.iter().map(|exit| exit.level.as_str()).filter(|path| !path.is_empty());
    // Those of tables and of unused prefabs are not in the world, and are told by their endings.
    let written = mentions.iter().map(|mention| mention.text()).filter(|text| is_level(text));
    let paths: BTreeSet<_> = built.chain(written).collect();

    for path in paths {
        let found = if is_map(path) {
            maps::check_exists(assets, path).await
        } else {
            assets.bytes(path).await.map(drop)
        };
        let Err(cause) = found else { continue };
        let message = match mentions.iter().find(|mention| mention.text() == path) {
            Some(mention) => mention.blame(&cause).to_string(),
            None => format!("an exit of the level `{}` leads nowhere: {cause}", level.name()),
        };
        return Err(Error::new(cause.kind(), message));
    }
    Ok(())
}

fn is_level(path: &str) -> bool {
    // JSON may as well be any other file of the game's.
    if is_map(path) && !path.ends_with(".json") {
        return true;
    }
    let Some((_, ending)) = path.rsplit_once('.') else { return false };
    ["toml", "glb", "gltf"].iter().any(|own| ending.eq_ignore_ascii_case(own))
}

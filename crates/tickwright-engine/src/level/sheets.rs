//! Checking a level's sprites. A scene only logs a sheet that it cannot load, and a run with no scene would
//! never try.

use std::collections::BTreeMap;
use std::fmt::Display;

use tickwright_core::{Entity, Error, Result, World};
use tickwright_files::Level;
use tickwright_scene::{Asset, Assets, Sheet, Sprite};

/// The fields of a `Sprite` that have names.
const SHEET: &str = "sheet";
const ANIMATION: &str = "animation";

/// Loads the sheet of each [`Sprite`] of a level, and checks that it has the sprite's animation or frame.
/// `world` is the level newly built. The sheets stay loaded while the result is kept.
///
/// An engine and a `Game` do this with each level.
pub async fn load_sheets(assets: &Assets, level: &Level, world: &World) -> Result<Vec<Asset>> {
    let Some(sprites) = different_sprites(world) else { return Ok(Vec::new()) };
    let mentions = level.mentions(SHEET);
    // Those of tables and of unused prefabs are not in the world, and are told by their endings.
    let written = mentions.iter().map(|mention| mention.text()).filter(|text| Sheet::is_path(text));
    let paths = sprites.iter().map(|(_, sprite)| &*sprite.sheet).chain(written);
    // All the loads start here, and are waited for in turn.
    let mut loads = BTreeMap::new();
    for path in paths {
        loads.entry(path).or_insert_with(|| assets.load_sheet(path));
    }

    let mut sheets = Vec::new();
    for (path, load) in loads {
        let users = || sprites.iter().filter(|(_, sprite)| sprite.sheet == path);
        let first_user = users().next().map(|(entity, _)| *entity);
        let blame = Blame { level, world, key: SHEET, text: path, entity: first_user };
        let asset = load.await.map_err(|cause| blame.error(&cause, &cause))?;
        for (entity, sprite) in users() {
            let Some(Err(cause)) = asset.sheet().map(|sheet| sprite.check(sheet)) else { continue };
            let blame =
                Blame { key: ANIMATION, text: &sprite.animation, entity: Some(*entity), ..blame };
            return Err(blame.error(&cause, format_args!("{}: {cause}", path.escape_debug())));
        }
        sheets.push(asset);
    }
    Ok(sheets)
}

/// The first of each kind that has a sheet, unless the rules have no sprites.
fn different_sprites(world: &World) -> Option<Vec<(Entity, Sprite)>> {
    let mut different = BTreeMap::new();
    world.query::<&Sprite, ()>().ok()?.each(|entity, sprite| {
        if !sprite.sheet.is_empty() {
            let kind = (sprite.sheet.to_string(), sprite.animation.to_string(), sprite.frame);
            different.entry(kind).or_insert_with(|| (entity, sprite.clone()));
        }
    });
    Some(different.into_values().collect())
}

/// What to point an error at: a text in the level's files, or else the entity that has it from its class.
#[derive(Clone, Copy)]
struct Blame<'a> {
    level: &'a Level,
    world: &'a World,
    key: &'a str,
    text: &'a str,
    entity: Option<Entity>,
}

impl Blame<'_> {
    fn error(self, cause: &Error, message: impl Display) -> Error {
        let mentions = self.level.mentions(self.key);
        if let Some(mention) = mentions.iter().find(|mention| mention.text() == self.text) {
            return Error::new(cause.kind(), mention.blame(message));
        }
        let id = self.entity.map(|entity| self.world.id(entity)).unwrap_or_default();
        let class = self.entity.and_then(|entity| self.world.class_of(entity)).unwrap_or("entity");
        let level = self.level.name();
        Error::new(
            cause.kind(),
            format_args!("the sprite of the {class} `{id}` in the level `{level}`: {message}"),
        )
    }
}

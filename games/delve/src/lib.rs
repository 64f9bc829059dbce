//! Delve: up to four heroes go down through three floors of monsters, to slay the Bone King.
//!
//! | Module | Shows |
//! |---|---|
//! | [`heroes`] | inputs, a top-down character, a sprite's animation, travellers |
//! | [`weapons`] | tables, predicted spawns, neighbours, hit boxes |
//! | [`loot`] | an inventory, and items from a table |
//! | [`monsters`] | agents by the thousand, waves from a level's table |
//! | [`furniture`] | classes and prefabs for a map's objects, bodies that sleep |
//! | [`quest`] | a lobby, editing a map in play, going to the next level |
//! | [`online`] | prediction, precision and interest management |
//! | [`controls`] | actions for keys, a gamepad and a touch screen |
//! | [`words`] | the line for a summary and a save |
//! | [`bot`] | a player with only a person's inputs, on a flow field |
//! | `front` | a 2D camera, sprites from queries, particles, bars, a HUD, sound |
//!
//! The first six are the rules.

pub mod bot;
pub mod controls;
#[cfg(feature = "window")]
pub mod front;
pub mod furniture;
pub mod heroes;
pub mod loot;
pub mod monsters;
pub mod online;
pub mod quest;
pub mod weapons;
pub mod words;

use tickwright::engine::Scenery;
use tickwright::maps::Maps;
use tickwright::navigation::{Agents, GridLayout, Tile};
use tickwright::physics2d::Physics;
use tickwright::prelude::*;
use tickwright::scene::Assets;

/// The most players.
pub const SEATS: u16 = 4;
/// The lobby.
pub const FIRST_LEVEL: &str = "camp.toml";

/// The whole game.
pub fn rules() -> Rules {
    let campaign = Campaign::new().one_way().class::<heroes::Adventurer>();
    Rules::new()
        .game("delve")
        .plugin(Scenery::plugin)
        .plugin(Maps::new())
        .plugin(Physics::new().gravity(Vec2::ZERO))
        .plugin(Agents::on_grid::<Tile>(GridLayout::XY).steer_every(6))
        .plugin(campaign.on_arrival(heroes::rest))
        .plugin(data)
        .plugin(heroes::plugin)
        .plugin(weapons::plugin)
        .unpredicted(monsters::plugin)
        .plugin(loot::plugin)
        .unpredicted(furniture::plugin)
        .plugin(quest::plugin)
        .plugin(online::sharing)
}

fn data(rules: Rules) -> Rules {
    let file = DataFile::new;
    rules
        .table_from::<weapons::Weapon>(file(include_str!("../data/weapons.csv"), "weapons.csv"))
        .table_from::<loot::Item>(file(include_str!("../data/items.csv"), "items.csv"))
        .table_from::<monsters::Breed>(file(include_str!("../data/breeds.csv"), "breeds.csv"))
        .empty_table::<monsters::Wave>()
}

/// The levels, maps, pictures and sounds, which the program carries. `workshop` makes the last three.
pub fn assets() -> Assets {
    Assets::embedded(tickwright::embed_folder!("../assets"))
}

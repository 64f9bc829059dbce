//! Delve: up to four heroes go down through three floors of monsters, to slay the Bone King.
//!
//! | Module | Shows |
//! |---|---|
//! | [`heroes`] | inputs, a top-down character, a sprite's animation, travellers |
//! | [`weapons`] | tables, predicted spawns, neighbours, hit boxes |
//! | [`loot`] | an inventory, and items from a table |
//! | [`monsters`] | agents by the thousand, waves from a level's table, interest management |
//! | [`furniture`] | classes and prefabs for a map's objects, bodies that sleep |
//! | [`quest`] | a lobby, editing a map in play, going to the next level |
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
pub mod quest;
pub mod weapons;
pub mod words;

use tickwright::engine::Scenery;
use tickwright::maps::Maps;
use tickwright::navigation::{Agent, Agents, GridLayout, Route, Stride, Tile};
use tickwright::net::Hosting;
use tickwright::physics2d::{Physics, TopDown, Velocity};
use tickwright::prelude::*;
use tickwright::scene::Assets;

/// The most players.
pub const SEATS: u16 = 4;
/// The lobby.
pub const FIRST_LEVEL: &str = "camp.toml";

/// The whole game.
pub fn rules() -> Rules {
    Rules::new()
        .game("delve")
        .plugin(Scenery::plugin)
        .plugin(Maps::new())
        .plugin(Physics::new().gravity(Vec2::ZERO))
        .plugin(Agents::on_grid::<Tile>(GridLayout::XY).steer_every(4))
        .plugin(Campaign::new().one_way().class::<heroes::Adventurer>())
        .plugin(data)
        .plugin(heroes::plugin)
        .plugin(weapons::plugin)
        .plugin(monsters::plugin)
        .plugin(loot::plugin)
        .plugin(furniture::plugin)
        .plugin(quest::plugin)
        .plugin(sharing)
}

fn data(rules: Rules) -> Rules {
    let file = DataFile::new;
    rules
        .table_from::<weapons::Weapon>(file(include_str!("../data/weapons.csv"), "weapons.csv"))
        .table_from::<loot::Item>(file(include_str!("../data/items.csv"), "items.csv"))
        .table_from::<monsters::Breed>(file(include_str!("../data/breeds.csv"), "breeds.csv"))
        .empty_table::<monsters::Wave>()
}

/// What a client is sent in state sync, and what it predicts.
fn sharing(rules: Rules) -> Rules {
    rules
        .owned_by(|hero: &heroes::Hero| hero.seat)
        .owned_by(|shooter: &weapons::FiredBy| shooter.0)
        .predict_owned()
        .transform_precision(0.06, 0.05)
        .precision::<Velocity>(0.5)
        .precision::<TopDown>(0.5)
        .server_only::<Agent>()
        .server_only::<Route>()
        .server_only::<Stride>()
        .visible_if(monsters::is_in_view)
}

/// How it is hosted.
pub fn hosting(hosting: Hosting) -> Hosting {
    // Far monsters are left out to save bytes. They are no secret, so input sync will do too.
    hosting.seats(SEATS).stand_in_after(3.0).send_every(3).bandwidth(64_000).waive_hiding()
}

/// The levels, maps, pictures and sounds, which the program carries. `workshop` makes the last three.
pub fn assets() -> Assets {
    Assets::embedded(tickwright::embed_folder!("../assets"))
}

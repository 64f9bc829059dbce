//! Plays `skirmish`.

use std::process::ExitCode;

use tickwright::Game;

fn main() -> ExitCode {
    Game::new("skirmish", skirmish::rules(), include_str!("../levels/battle.toml"))
        .about("A fleet battle")
        .bots(skirmish::bots)
        .outcome(skirmish::outcome)
        .run()
}

//! Plays `skirmish`.

use std::process::ExitCode;

use tickwright::Game;

fn main() -> ExitCode {
    Game::new("skirmish", skirmish::rules(), include_str!("../levels/battle.toml"))
        .about("A fleet battle")
        .bots(skirmish::bots)
        // In input sync there is no fog. A ranked server would not let just anyone watch.
        .hosting(|hosting| hosting.waive_hiding().spectators_see_all())
        .outcome(skirmish::outcome)
        .run()
}

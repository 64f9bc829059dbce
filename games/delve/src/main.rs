//! Plays `delve`.

use std::process::ExitCode;

use delve::{bot, online, words};
use tickwright::Game;

fn main() -> ExitCode {
    let game = Game::with_assets("delve", delve::rules(), delve::assets(), delve::FIRST_LEVEL)
        .about("Light the braziers, and slay the Bone King")
        .bots(bot::bots)
        .hosting(online::hosting)
        .outcome(words::outcome);
    #[cfg(feature = "window")]
    let game = game.front::<delve::front::Lantern>();
    game.run()
}

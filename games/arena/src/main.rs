//! Plays `arena`.

use std::process::ExitCode;

use arena::{bot, score};
use tickwright::Game;

fn main() -> ExitCode {
    let game = Game::with_assets("arena", arena::rules(), arena::assets(), arena::FIRST_LEVEL)
        .about("A ball game with crates")
        .bots(bot::bots)
        .engine(score::expose)
        .hosting(|hosting| hosting.seats(arena::SEATS).stand_in_after(3.0))
        .next_level(score::next_level)
        .outcome(score::outcome);
    #[cfg(feature = "window")]
    let game = game.front::<arena::front::Pitchside>();
    game.run()
}

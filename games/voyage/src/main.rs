//! Plays `voyage`.

#[cfg(not(target_family = "wasm"))]
mod almanac;

use std::process::ExitCode;

use tickwright::Game;
use tickwright::scene::Assets;
use voyage::{LEVELS, autopilot, crew};

fn main() -> ExitCode {
    let game = Game::with_assets("voyage", voyage::rules(), Assets::embedded(&LEVELS), LEVELS[0].0)
        .about("From the Earth to the Moon, and on to the stars")
        .bots(autopilot::bots)
        .hosting(|hosting| hosting.seats(voyage::SEATS).mode(tickwright::net::Mode::Inputs))
        .outcome(crew::outcome);
    #[cfg(not(target_family = "wasm"))]
    let game = game
        .subcommand("orbit", "Move the two-body cases of a JSON file on in time", almanac::orbit)
        .subcommand("where", "Say where a planet or the Moon is", almanac::whereabouts);
    #[cfg(feature = "window")]
    let game = game.front::<voyage::front::Cockpit>();
    game.run()
}

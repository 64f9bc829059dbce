//! Plays `skirmish`.

use std::process::ExitCode;

use tickwright::Game;
use tickwright::scene::Assets;

fn main() -> ExitCode {
    let levels = Assets::embedded(&[
        ("battle.toml", include_bytes!("../levels/battle.toml")),
        ("duel.toml", include_bytes!("../levels/duel.toml")),
        ("frontier.toml", include_bytes!("../levels/frontier.toml")),
        ("armada.toml", include_bytes!("../levels/armada.toml")),
    ]);
    let game = Game::with_assets("skirmish", skirmish::rules(), levels, "battle.toml")
        .about("A fleet battle")
        .bots(skirmish::bots)
        // Only a host who asks for input sync gives up the fog.
        .hosting(|hosting| hosting.waive_hiding())
        .outcome(skirmish::outcome);
    #[cfg(feature = "window")]
    let game = game.front::<skirmish::front::Bridge>();
    game.run()
}

//! `--save` runs a game's before-save hooks. A game reads the arguments of its process, so this
//! program starts itself again as one.

#![expect(clippy::disallowed_methods, reason = "variables set the tests up")]

#[cfg(unix)]
#[path = "save_hooks/signals.rs"]
mod signals;

use std::process::{Command, ExitCode, Stdio};

use tickwright::engine::Engine;
use tickwright::{Game, Result, Rules, Save};

/// Makes this the game, and says what its hook does.
const HOOK: &str = "SAVE_HOOK";

fn add_hook(engine: &Engine) -> Result {
    engine.before_save(async |_, custom| match std::env::var(HOOK).as_deref() {
        Ok("fails") => Err("the ink ran out".into()),
        Ok("panics") => panic!("the ink ran out"),
        _ => Ok(_ = custom.insert("chapter".into(), "two".into())),
    });
    engine.on_teardown(async |engine| engine.with_simulation(|_| ()));
    Ok(())
}

fn main() -> std::io::Result<ExitCode> {
    #[cfg(unix)]
    if let Ok(pace) = std::env::var(signals::PACE) {
        return Ok(signals::game(&pace));
    }
    let game = Game::new("hooked", Rules::new(), "name = 'one'").engine(add_hook);
    match std::env::var(HOOK).as_deref() {
        Ok("has no console") => return Ok(game.without_console().run()),
        Ok(_) => return Ok(game.run()),
        Err(_) => {}
    }
    let mut game = Command::new(std::env::current_exe()?);
    let refused = game.args(["--headless", "--console"]).env(HOOK, "has no console").output()?;
    assert!(String::from_utf8_lossy(&refused.stderr).contains("no console"), "{refused:?}");

    for venue in [
        &["--headless"][..],
        &["--headless", "--console"],
        &["--screenshot=seen.png", "--size=64x64"],
    ] {
        for (hook, chapter) in [("works", Some("two")), ("fails", None), ("panics", None)] {
            let folder = tempfile::tempdir()?;
            let mut game = Command::new(std::env::current_exe()?);
            game.args(venue).args(["--ticks=2", "--save=end.save"]).env(HOOK, hook);
            let output = game.current_dir(&folder).stdin(Stdio::null()).output()?;
            let said = String::from_utf8_lossy(&output.stderr);
            assert_eq!(output.status.success(), chapter.is_some(), "{venue:?}: {said}");
            assert_eq!(said.contains("the ink ran out"), chapter.is_none(), "{venue:?}: {said}");

            // A hook that fails does not cost the player the match.
            let save = Save::read(folder.path().join("end.save")).expect("the save is written");
            assert_eq!(
                save.header().custom.get("chapter").map(String::as_str),
                chapter,
                "{venue:?}"
            );
        }
    }
    #[cfg(unix)]
    {
        signals::a_signal_stops_a_run_at_a_tick_and_its_files_are_written();
        signals::a_run_under_nohup_outlasts_a_hang_up();
        signals::a_replay_or_a_check_that_is_interrupted_has_not_passed();
    }
    Ok(ExitCode::SUCCESS)
}

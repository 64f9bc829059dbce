//! A level's data through a game's command line. A game reads the arguments of its process, so this
//! program starts itself again as one.

#![expect(clippy::disallowed_methods, reason = "the environment makes it the game")]

use std::path::Path;
use std::process::{Command as Process, ExitCode};

use tickwright::prelude::*;
use tickwright::scene::Assets;

/// Makes this the game. It is the wage that this build's own table has, or `text` for a build whose
/// level is a text with a wage of 5.
const BUILD: &str = "DATA_BUILD";
const LEVEL: &str = "name = 'farm'\ntables.Wage = '../data/wages.csv'";

#[derive(State, Clone)]
struct Wage(u32);

#[derive(State, Clone)]
struct Purse(u32);

fn pay(mut purse: ResMut<Purse>, wages: &Table<Wage>) {
    purse.0 += wages[Row::named("reaper")].0;
}

fn wages(wage: &str) -> String {
    format!("name;value\nreaper;{wage}\n")
}

/// Its own table has a wage of 1, which a level need not change.
fn game_with_own_wages(level: &'static str) -> Game {
    let own = DataFile::new(&wages("1"), "wages.csv");
    let rules = Rules::new().table_from::<Wage>(own).resource(Purse(0)).system(pay);
    let assets = Assets::embedded(&[("farm.toml", level.as_bytes())]);
    Game::with_assets("farm", rules, assets, "farm.toml")
}

fn game(build: &str) -> Game {
    let rules = Rules::new().empty_table::<Wage>().resource(Purse(0)).system(pay);
    let files = [
        ("levels/farm.toml", LEVEL.as_bytes()),
        ("data/wages.csv", wages(build).leak().as_bytes()),
    ];
    let game = match build {
        "text" => Game::new("farm", rules, "name = 'farm'\ntables.Wage.reaper = 5"),
        "plain" => game_with_own_wages("name = 'farm'"),
        "raised" => game_with_own_wages("name = 'farm'\ntables.Wage.reaper = 7"),
        _ => Game::with_assets("farm", rules, Assets::embedded(&files), "levels/farm.toml"),
    };
    game.outcome(|world| format!("<{} coins>", world.resource::<Purse>().map_or(0, |own| own.0)))
}

#[track_caller]
fn assert_says(folder: &Path, build: &str, line: &str, exit: i32, words: &str) {
    let mut game = Process::new(std::env::current_exe().unwrap());
    let output = game.args(line.split(' ')).env(BUILD, build).current_dir(folder).output().unwrap();
    let said = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(exit) && said.contains(words), "{line}: {said}");
}

fn main() -> ExitCode {
    if let Ok(build) = std::env::var(BUILD) {
        return game(&build).run();
    }
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let pays =
        |build, line, coins| assert_says(folder, build, line, 0, &format!("<{coins} coins>"));

    // A later build's wages reach a save and a checkpoint, and leave a replay as it was.
    pays("1", "--headless --ticks 10 --save own.save --record own.replay", 10);
    pays("100", "--headless --ticks 2 --load own.save", 210);
    pays("100", "replay own.replay --headless", 10);
    pays("1", "serve --listen 127.0.0.1:0 --ticks 3 --checkpoint own.checkpoint", 3);
    pays("100", "--headless --ticks 1 --load own.checkpoint", 103);
    assert_says(folder, "1", "check --ticks 3", 0, "");
    pays("text", "--headless --ticks 1 --save text.save", 5);
    pays("text", "--headless --ticks 1 --load text.save", 10);

    // A level on disk, at the very path that the game's own has among its assets.
    for name in ["levels", "data"] {
        std::fs::create_dir(folder.join(name)).unwrap();
    }
    std::fs::write(folder.join("levels/farm.toml"), LEVEL).unwrap();
    let set_wage = |wage| std::fs::write(folder.join("data/wages.csv"), wages(wage)).unwrap();
    set_wage("2");
    pays("1", "--headless --ticks 10 --level levels/farm.toml --save disk.save", 20);
    set_wage("30");
    pays("1", "--headless --ticks 1 --load disk.save", 50);
    pays("1", "--headless --ticks 1 --load own.save", 11);
    set_wage("lots");
    assert_says(folder, "1", "--headless --load disk.save", 2, "wages.csv:2:8: expected a whole");

    // A table that a level gains reaches the saves from before it had any.
    pays("plain", "--headless --ticks 2 --save plain.save", 2);
    pays("raised", "--headless --ticks 1 --load plain.save", 9);
    pays("plain", "serve --listen 127.0.0.1:0 --ticks 3 --checkpoint plain.checkpoint", 3);
    pays("raised", "--headless --ticks 1 --load plain.checkpoint", 10);
    let field = folder.join("field.toml");
    std::fs::write(&field, "name = 'field'").unwrap();
    pays("plain", "--headless --ticks 2 --level field.toml --save field.save", 2);
    pays("plain", "--headless --ticks 1 --load field.save --save field.save", 3);
    std::fs::write(&field, "name = 'field'\ntables.Wage.reaper = 20").unwrap();
    pays("plain", "--headless --ticks 1 --load field.save", 23);
    // Such a save does not need its level.
    std::fs::remove_file(&field).unwrap();
    pays("plain", "--headless --ticks 1 --load field.save", 4);
    ExitCode::SUCCESS
}

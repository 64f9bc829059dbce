//! A campaign through a game's command line. A game reads the arguments of its process, so this
//! program starts itself again as one.

#![expect(clippy::disallowed_methods, reason = "the environment makes it the game")]

use std::path::Path;
use std::process::{Command as Process, ExitCode};

use tickwright::prelude::*;
use tickwright::scene::Assets;

/// Makes this the game. If it is `broken`, the vault is not among its assets.
const BUILD: &str = "CAMPAIGN_BUILD";

/// The levels that the party has yet to go to, one after each ten ticks, and where it has been.
#[derive(State, Clone)]
struct Route {
    ahead: Vec<String>,
    behind: Vec<String>,
}

#[derive(State, Clone)]
struct Hero;

#[derive(State, Clone, Default)]
struct Way(Exit);

#[derive(State, Clone)]
struct Playing;

impl Phase for Playing {
    fn command(&mut self, world: &mut World, command: &Command) -> Result<Next> {
        if command.joined().is_some() {
            world.spawn(Hero)?;
        }
        Ok(Next::stay())
    }

    fn tick(&mut self, world: &mut World) -> Result<Next> {
        let tick = world.tick().number();
        if tick % 10 < 9 {
            return Ok(Next::stay());
        }
        let stage = format!("{}@{tick}x{}", world.name(), world.entity_count());
        let route = world.resource_mut::<Route>()?;
        route.behind.push(stage);
        match route.ahead.pop() {
            Some(level) => world.go_to(Exit::to(level)).map(|()| Next::stay()),
            None => Ok(Next::done()),
        }
    }
}

fn idle(_: &mut Controls<'_>) -> Result {
    Ok(())
}

fn game(build: &str) -> Game {
    let ahead =
        ["town", "crypt", "vault", "crypt"].map(|name| format!("levels/{name}.toml")).into();
    let rules = Rules::new().first_phase(Playing).join_data::<Hero>().resource(Way::default());
    let rules = rules.resource(Route { ahead, behind: Vec::new() });
    let rules = rules.plugin(Campaign::new().entities_with::<Hero>().resource::<Route>());
    let levels: [(&str, &[u8]); 3] = [
        ("levels/town.toml", b"name = 'town'"),
        ("levels/crypt.toml", b"name = 'crypt'"),
        ("levels/vault.toml", b"name = 'vault'"),
    ];
    let assets = Assets::embedded(if build == "broken" { &levels[..2] } else { &levels });
    Game::with_assets("stairs", rules, assets, "levels/town.toml")
        .bots(|_| [Seat(0), Seat(1)].map(|seat| (seat, idle.joins_as(Hero))).into())
        .outcome(|world| {
            world.resource::<Route>().map_or(String::new(), |own| own.behind.join(" "))
        })
}

/// Gives the exit code, and all that was printed.
fn run(folder: &Path, build: &str, line: &str) -> (Option<i32>, String) {
    let mut game = Process::new(std::env::current_exe().unwrap());
    let output = game.args(line.split(' ')).env(BUILD, build).current_dir(folder).output().unwrap();
    let said = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
    (output.status.code(), said.into_owned())
}

fn main() -> ExitCode {
    if let Ok(build) = std::env::var(BUILD) {
        return game(&build).run();
    }
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let assert_completes = |line: &str| {
        let (exit, said) = run(folder, "whole", line);
        let route = "town@9x2 crypt@9x2 vault@9x2 crypt@19x2 town@19x2";
        assert!(exit == Some(0) && said.contains(route), "{line}: {said}");
    };

    assert_completes("--headless --json --record alone.replay");
    assert_completes("replay alone.replay --headless --json");
    assert_eq!(run(folder, "whole", "--headless --ticks 25 --save vault.save").0, Some(0));
    assert_completes("--headless --json --load vault.save");

    assert_completes("serve --listen 127.0.0.1:0 --json --record served.replay");
    assert_completes("replay served.replay --headless --json");
    assert_completes("serve --listen 127.0.0.1:0 --json --load vault.save --sync inputs");
    assert_completes("serve --listen 127.0.0.1:0 --json --matches 2 --ticks 100");
    assert_completes("host --headless --listen 127.0.0.1:0 --json --wait-for 1");

    // A run that cannot go on says why, and still saves the level that it has got to.
    let (exit, said) = run(folder, "broken", "--headless --save stuck.save");
    assert!(exit == Some(2) && said.contains("vault.toml"), "{said}");
    assert_completes("--headless --json --load stuck.save");
    let (exit, said) =
        run(folder, "broken", "serve --listen 127.0.0.1:0 --checkpoint stuck.checkpoint");
    assert!(exit == Some(2) && said.contains("vault.toml"), "{said}");
    assert_completes("serve --listen 127.0.0.1:0 --json --checkpoint stuck.checkpoint");
    play_edited_levels(folder);
    ExitCode::SUCCESS
}

fn play_edited_levels(folder: &Path) {
    let assert_says = |line: &str, exit: i32, words: &[&str]| {
        let (code, said) = run(folder, "whole", line);
        let has_all = words.iter().all(|words| said.contains(words));
        assert!(code == Some(exit) && has_all, "{line}: {said}");
    };
    let write = |path: String, text: &str| std::fs::write(folder.join(path), text).unwrap();

    // The crypt is edited, and the vault is not.
    let route = "town@9x2 tomb@9x2 vault@9x2 tomb@19x2 town@19x2";
    let notice = "levels/vault.toml is not beside";
    for (root, levels) in [("a", "a/levels"), ("b", "b"), ("c/levels", "c/levels")] {
        std::fs::create_dir_all(folder.join(levels)).unwrap();
        write(format!("{root}/town.toml"), "name = 'town'");
        write(format!("{levels}/crypt.toml"), "name = 'tomb'");
        let start = format!("--headless --json --level {root}/town.toml");
        assert_says(&start, 0, &[route, notice]);

        assert_says(&format!("{start} --ticks 5 --save early.save"), 0, &[]);
        assert_says("--headless --load early.save --ticks 20 --save late.save", 0, &[notice]);
        assert_says("--headless --json --load late.save", 0, &[route]);
        assert_says("serve --listen 127.0.0.1:0 --json --load late.save", 0, &[route]);
    }

    let start = "--headless --level b/town.toml";
    write("b/crypt.toml".into(), "name = 'town'");
    assert_says(start, 2, &["both named `town`"]);
    write("b/town.toml".into(), "name = 'town'\nresources.Way = { level = 'levels/cript.toml' }");
    assert_says(start, 2, &["town.toml:2:", "cript.toml"]);
}

//! Installs the last commit as a user would, outside the checkout, and makes a game with it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::process::{Outcome, cargo, root, run, target_folder};

const GAMES: [&str; 4] = ["skirmish", "arena", "voyage", "delve"];

pub fn check() -> Outcome {
    let home = std::env::temp_dir().join(format!("tickwright-outside-{}", std::process::id()));
    let outcome = User::new(home.join("git"))
        .and_then(|user| user.install_from_git())
        .and_then(|()| User::new(home.join("archives"))?.install_from_archives());
    match outcome {
        Ok(()) => fs::remove_dir_all(home).map_err(|cause| cause.to_string()),
        Err(cause) => Err(format!("{cause}\nWhat was made is left in {}", home.display())),
    }
}

/// One who has an empty folder.
struct User(PathBuf);

impl User {
    fn new(home: PathBuf) -> Outcome<Self> {
        let made = fs::create_dir_all(home.join(".cargo"));
        made.map_err(|cause| format!("cannot make {}: {cause}", home.display()))?;
        Ok(Self(home))
    }

    fn install_from_git(&self) -> Outcome {
        let url = format!("file://{}", root().display());
        run(self.install().args(["--locked", "--git", &url, "tickwright-cli"]).args(GAMES))?;
        let play = |game| run(self.program(game).args(["--headless", "--ticks=60"]));
        GAMES.into_iter().try_for_each(play)?;
        self.make_games("git = ")
    }

    /// The unpacked archives stand in for a registry.
    fn install_from_archives(&self) -> Outcome {
        let crates = fs::read_dir(root().join("crates")).map_err(|cause| cause.to_string())?;
        let crates =
            Vec::from_iter(crates.filter_map(|each| each.ok()?.file_name().into_string().ok()));
        let packages = crates.iter().map(|name| format!("--package={name}"));
        run(cargo().args(["package", "--no-verify"]).args(packages))?;

        let unpacked = |name: &str| format!("{name}-{}", env!("CARGO_PKG_VERSION"));
        let mut patches = String::from("[patch.crates-io]\n");
        for name in &crates {
            let archive = target_folder().join("package").join(unpacked(name) + ".crate");
            run(Command::new("tar").arg("-xzf").arg(archive).current_dir(&self.0))?;
            if name != "tickwright-cli" {
                patches += &format!("{name}.path = \"{}\"\n", unpacked(name));
            }
        }
        fs::write(self.0.join(".cargo/config.toml"), patches).map_err(|cause| cause.to_string())?;
        run(self.install().args(["--path", &unpacked("tickwright-cli")]))?;
        self.make_games("version = ")
    }

    /// Their dependency on the library has to start with `source`.
    fn make_games(&self, source: &str) -> Outcome {
        run(self.program("tickwright").args(["new", "race"]))?;
        run(self.program("tickwright").args(["new", "--2d", "hop"]))?;
        ["race", "hop"].into_iter().try_for_each(|name| self.try_game(name, source))
    }

    fn try_game(&self, name: &str, source: &str) -> Outcome {
        let game = self.0.join(name);
        let wanted = format!("[dependencies.tickwright]\n{source}");
        if !fs::read_to_string(game.join("Cargo.toml")).is_ok_and(|text| text.contains(&wanted)) {
            return Err("the new game does not take the library from where the tool came".into());
        }
        [
            "fmt --check",
            "run -- --headless --record first.replay",
            "run -- replay first.replay --headless",
            "run -- check",
            "test",
        ]
        .into_iter()
        .try_for_each(|line| run(self.cargo(&game).args(line.split(' '))))
    }

    fn install(&self) -> Command {
        let mut install = self.cargo(&self.0);
        install.args(["install", "--debug", "--root"]).arg(&self.0);
        install
    }

    /// All of its builds share the libraries that are not ours.
    fn cargo(&self, folder: &Path) -> Command {
        let mut cargo = cargo();
        cargo.current_dir(folder).env("CARGO_TARGET_DIR", target_folder().join("outside"));
        cargo.env("CARGO_PROFILE_DEV_DEBUG", "false");
        cargo
    }

    fn program(&self, name: &str) -> Command {
        let mut program = Command::new(self.0.join("bin").join(name));
        program.current_dir(&self.0);
        program
    }
}

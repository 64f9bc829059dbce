//! The games in a real window and a real browser, and the manual's pictures of them.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::Command;

use crate::process::{Outcome, cargo, root, run, target_folder};
use crate::{golden, install, tests};

/// Each picture's name, and the program and the arguments that take it.
const PICTURES: [(&str, &str); 7] = [
    ("skirmish", "skirmish --ticks 170"),
    ("arena", "arena --ticks 130"),
    ("inspector", "arena --level ramps.toml --ticks 100 --inspect ball"),
    ("voyage-pad", "voyage --ticks 100"),
    ("voyage-orbit", "voyage --ticks 36000"),
    ("voyage-map", "voyage --ticks 700000"),
    ("voyage-moon", "voyage --ticks 16000000"),
];

pub fn install() -> Outcome {
    install::graphics()?;
    install::program("node", &["nodejs"])?;
    install::program("npm", &["npm"])?;
    install::program("xdotool", &["xdotool"])?;
    install::program("Xvfb", &["xvfb"])?;
    match std::env::var_os("CHROMIUM") {
        Some(_) => Ok(()),
        None => install::program("chromium", &["chromium"]),
    }
}

pub fn test() -> Outcome {
    if !cfg!(target_os = "linux") {
        println!("e2e: SKIPPED, since it needs Linux; see docs/testing.md");
        return Ok(());
    }
    install()?;
    let (programs, folder) = (tests::programs()?, root().join("e2e"));
    run(Command::new("npm").args(["ci", "--no-audit", "--no-fund"]).current_dir(&folder))?;

    let for_the_web = |program: PathBuf| {
        let mut command = Command::new(program);
        golden::wasm_cargo().map(|cargo| {
            command.envs(cargo.get_envs().filter_map(|(name, value)| Some((name, value?))));
            command
        })
    };
    // First by itself, so that no test has to wait for the compiler.
    let mut build = for_the_web(programs.join("tickwright"))?;
    run(build.args(["web", "--no-serve"]).current_dir(root().join("games/arena")))?;
    // One after the other, since each takes all the cores to draw.
    ["window.test.mjs", "browser.test.mjs"].into_iter().try_for_each(|file| {
        let mut node = for_the_web("node".into())?;
        run(node.args(["--test", file]).env("TICKWRIGHT_PROGRAMS", &programs).current_dir(&folder))
    })
}

pub fn soak(minutes: &OsStr) -> Outcome {
    install::program("node", &["nodejs"])?;
    let games = ["--package=arena", "--package=skirmish", "--package=voyage"];
    run(cargo().args(["build", "--release", "--locked"]).args(games))?;
    let mut node = Command::new("node");
    node.env("TICKWRIGHT_PROGRAMS", target_folder().join("release"));
    node.env("TICKWRIGHT_MINUTES", minutes);
    run(node.args(["--test", "soak.test.mjs"]).current_dir(root().join("e2e")))
}

/// Clippy, on the code that only a browser's build has.
pub fn lint() -> Outcome {
    let packages =
        ["--package=arena", "--package=skirmish", "--package=voyage", "--target", golden::WASM];
    run(golden::wasm_cargo()?
        .args(["clippy", "--locked"])
        .args(packages)
        .args(["--", "-D", "warnings"]))
}

pub fn take_pictures() -> Outcome {
    install::graphics()?;
    let programs = tests::programs()?;
    PICTURES.into_iter().try_for_each(|(name, line)| {
        let (program, arguments) = line.split_once(' ').expect("it has arguments");
        let mut command = Command::new(programs.join(program));
        run(command
            .args(arguments.split(' '))
            .arg("--screenshot")
            .arg(root().join(format!("docs/images/{name}.png"))))
    })
}

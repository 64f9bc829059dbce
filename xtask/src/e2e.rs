//! The games in a real window and a real browser, and the manual's pictures of them.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::process::{Outcome, cargo, root, run, target_folder};
use crate::{golden, install, tests};

/// Each picture's name, and the program and the arguments that take it.
const PICTURES: [(&str, &str); 8] = [
    ("skirmish", "skirmish --ticks 170"),
    ("arena", "arena --ticks 130"),
    ("delve", "delve --level throne --ticks 1900"),
    ("inspector", "arena --level ramps.toml --ticks 100 --inspect ball"),
    ("voyage-pad", "voyage --ticks 100"),
    ("voyage-orbit", "voyage --ticks 36000"),
    ("voyage-map", "voyage --ticks 700000"),
    ("voyage-moon", "voyage --ticks 16000000"),
];

const TESTS: [&str; 6] = [
    "window.test.mjs",
    "browser.test.mjs",
    "touch.test.mjs",
    "clients.test.mjs",
    "rooms.test.mjs",
    "nat.test.mjs",
];

const GAMES: [&str; 4] =
    ["--package=arena", "--package=delve", "--package=skirmish", "--package=voyage"];

pub fn install() -> Outcome {
    install::graphics()?;
    install::program("node", &["nodejs"])?;
    install::program("npm", &["npm"])?;
    install::program("xdotool", &["xdotool"])?;
    install::program("Xvfb", &["xvfb"])?;
    install::system_program("ip", "iproute2")?;
    install::system_program("nft", "nftables")?;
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
    drive(&TESTS, &[])
}

/// It is in real time, so it takes about half an hour.
pub fn playthrough() -> Outcome {
    let without_window = ["--package=delve", "--no-default-features", "--features=program"];
    run(cargo().args(["build", "--release", "--locked"]).args(without_window))?;
    let delve = target_folder().join("release/delve");
    drive(&["playthrough.test.mjs"], &[("TICKWRIGHT_DELVE", &delve)])
}

/// Runs some files of tests, with more variables than they all have.
fn drive(files: &[&str], variables: &[(&str, &Path)]) -> Outcome {
    install()?;
    let (programs, folder) = (tests::programs()?, root().join("e2e"));
    run(Command::new("npm").args(["ci", "--no-audit", "--no-fund"]).current_dir(&folder))?;

    let modules = web_modules()?;
    // One after the other, since each takes all the cores to draw.
    files.iter().try_for_each(|file| {
        let mut node = Command::new("node");
        node.env("TICKWRIGHT_PROGRAMS", &programs).env("TICKWRIGHT_MODULES", &modules);
        run(node.envs(variables.iter().copied()).args(["--test", file]).current_dir(&folder))
    })
}

/// Builds the games for the web, and gives the folder of their modules. They are built together so
/// that all have the same features, and no crate is compiled twice.
fn web_modules() -> Outcome<PathBuf> {
    let build = ["build", "--locked", "--profile=foreign", "--target", golden::WASM];
    run(golden::wasm_cargo()?.args(build).args(GAMES))?;
    Ok(target_folder().join("golden").join(golden::WASM).join(golden::WASM).join("foreign"))
}

pub fn soak(minutes: &OsStr) -> Outcome {
    install::program("node", &["nodejs"])?;
    run(cargo().args(["build", "--release", "--locked"]).args(GAMES))?;
    let mut node = Command::new("node");
    node.env("TICKWRIGHT_PROGRAMS", target_folder().join("release"));
    node.env("TICKWRIGHT_MINUTES", minutes);
    run(node.args(["--test", "soak.test.mjs"]).current_dir(root().join("e2e")))
}

/// Clippy, on the code that only a browser's build has.
pub fn lint() -> Outcome {
    run(golden::wasm_cargo()?
        .args(["clippy", "--locked", "--target", golden::WASM])
        .args(GAMES)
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

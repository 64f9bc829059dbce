//! The project's tasks: `cargo xtask help` lists them.

#![expect(clippy::disallowed_methods, reason = "no task runs a tick")]

mod chart;
mod e2e;
mod features;
mod golden;
mod install;
mod outside;
mod process;
mod release;
mod tests;

use std::ffi::OsString;
use std::process::{Command, ExitCode};

use golden::Depth;
use process::{Outcome, cargo, run, target_folder};

const USAGE: &str = "\
usage: cargo xtask test [FILTER]            install what the tests need, and run them
       cargo xtask install                  only install what they need
       cargo xtask release                  run the slower checks: golden, features, web-size, embedding and outside
       cargo xtask golden [--quick]         compare the golden hashes on every target, or only here and on wasm32
       cargo xtask golden --update          write the hashes that this machine gives
       cargo xtask e2e                      only drive the games in a window and a browser
       cargo xtask soak [MINUTES]           serve each game for 20 minutes to bots that come and go
       cargo xtask playthrough              have four clients, one a browser, finish delve in each kind of sync
       cargo xtask lint-web                 run clippy on what is built for a browser
       cargo xtask features                 run clippy on each feature alone, and check a server's crates
       cargo xtask web-size                 check that an optimised web build is small enough
       cargo xtask embedding                run the tests of the game in Bevy
       cargo xtask outside                  install the last commit from git and from archives, and try it
       cargo xtask screenshots              take the pictures in docs/images again
       cargo xtask bench [NAME...] [--json] measure Tickwright beside its peers
       cargo xtask load [relay|matches] [N] measure what a hub and a server of many matches carry
       cargo xtask chart                    draw the table in docs/benchmarks.md again";

fn main() -> ExitCode {
    let mut arguments = std::env::args_os().skip(1);
    let (task, rest) = (arguments.next().unwrap_or_default(), Vec::from_iter(arguments));
    if tests::is_compiler(&task) {
        return tests::compile(&task, &rest);
    }
    let outcome = match (task.to_str(), &rest[..]) {
        (Some("test"), _) => tests::run_all(&rest),
        (Some("install"), []) => tests::install_all(),
        (Some("release"), []) => release::check(),
        (Some("web-size"), []) => release::check_web_size(),
        (Some("embedding"), []) => release::check_embedding(),
        (Some("golden"), []) => golden::compare(Depth::Full),
        (Some("golden"), [flag]) if flag == "--quick" => golden::compare(Depth::Quick),
        (Some("golden"), [flag]) if flag == "--update" => golden::update(),
        (Some("e2e"), []) => e2e::test(),
        (Some("soak"), []) => e2e::soak("20".as_ref()),
        (Some("soak"), [minutes]) => e2e::soak(minutes),
        (Some("playthrough"), []) => e2e::playthrough(),
        (Some("lint-web"), []) => e2e::lint(),
        (Some("features"), []) => features::check(),
        (Some("outside"), []) => outside::check(),
        (Some("screenshots"), []) => e2e::take_pictures(),
        (Some("bench"), _) => bench(&rest),
        (Some("load"), _) => load(&rest),
        (Some("chart"), []) => chart::write(),
        (Some("help" | "--help" | "-h"), _) => {
            println!("{USAGE}");
            Ok(())
        }
        _ => {
            eprintln!("{USAGE}");
            return ExitCode::from(2);
        }
    };
    let Err(cause) = outcome else { return ExitCode::SUCCESS };
    eprintln!("error: {cause}");
    ExitCode::FAILURE
}

fn bench(arguments: &[OsString]) -> Outcome {
    let run_benches =
        ["run", "--release", "--locked", "--manifest-path", "benches/Cargo.toml", "--"];
    run(cargo().args(run_benches).args(arguments))
}

fn load(arguments: &[OsString]) -> Outcome {
    let packages = ["--package=arena", "--package=load", "--no-default-features"];
    run(cargo().args(["build", "--release", "--locked"]).args(packages))?;
    run(Command::new(target_folder().join("release/load")).args(arguments))
}

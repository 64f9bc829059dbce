//! The project's tasks: `cargo xtask help` lists them.

mod chart;
mod e2e;
mod features;
mod golden;
mod install;
mod outside;
mod process;

use std::ffi::OsString;
use std::process::{Command, ExitCode};

use process::{Outcome, cargo, root, run, succeeds};

const USAGE: &str = "\
usage: cargo xtask test [FILTER]            install what the tests need, and run them
       cargo xtask golden [--update]        only compare the golden hashes on every target
       cargo xtask e2e                      only drive the games in a window and a browser
       cargo xtask soak [MINUTES]           serve each game for 20 minutes to bots that come and go
       cargo xtask lint-web                 run clippy on what is built for a browser
       cargo xtask features                 run clippy on each feature alone, and check a server's crates
       cargo xtask outside                  install the last commit from git and from archives, and try it
       cargo xtask screenshots              take the pictures in docs/images again
       cargo xtask bench [NAME...] [--json] measure Tickwright beside its peers
       cargo xtask chart                    draw the table in docs/benchmarks.md again";

const TEST: [&str; 4] = ["test", "--workspace", "--locked", "--no-fail-fast"];

fn main() -> ExitCode {
    let mut arguments = std::env::args_os().skip(1);
    let (task, rest) = (arguments.next().unwrap_or_default(), Vec::from_iter(arguments));
    let outcome = match (task.to_str(), &rest[..]) {
        (Some("test"), _) => test(&rest),
        (Some("golden"), []) => golden::compare(),
        (Some("golden"), [flag]) if flag == "--update" => golden::update(),
        (Some("e2e"), []) => e2e::test(),
        (Some("soak"), []) => e2e::soak("20".as_ref()),
        (Some("soak"), [minutes]) => e2e::soak(minutes),
        (Some("lint-web"), []) => e2e::lint(),
        (Some("features"), []) => features::check(),
        (Some("outside"), []) => outside::check(),
        (Some("screenshots"), []) => e2e::take_pictures(),
        (Some("bench"), _) => bench(&rest),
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

/// With a filter it runs only the tests that match, and neither the golden scenarios nor the games.
fn test(arguments: &[OsString]) -> Outcome {
    // One test runs clippy, to see that the determinism lints catch what they should.
    if !succeeds(cargo().args(["clippy", "--version"])) {
        run(Command::new("rustup").args(["component", "add", "clippy"]))?;
    }
    // No test uses a device, but `.ci/run` goes on to lint the code that does.
    install::device_headers()?;
    install::graphics()?;
    let own = run(cargo().args(TEST).args(arguments));
    let tests = own.and(test_shared(arguments));
    if arguments.is_empty() { golden::compare().and(e2e::test()).and(tests) } else { tests }
}

/// The tests named `shared`, which read public data that is kept outside the project.
fn test_shared(arguments: &[OsString]) -> Outcome {
    let named = std::env::var_os("TICKWRIGHT_SHARED");
    let folder = root().join(named.as_deref().unwrap_or("../shared".as_ref()));
    if folder.is_dir() {
        return run(cargo().args(TEST).args(["--test", "shared"]).args(arguments));
    }
    if named.is_some() {
        return Err(format!("TICKWRIGHT_SHARED names {}, which is not a folder", folder.display()));
    }
    println!("shared: SKIPPED, since there is no {}; see docs/testing.md", folder.display());
    Ok(())
}

fn bench(arguments: &[OsString]) -> Outcome {
    let run_benches =
        ["run", "--release", "--locked", "--manifest-path", "benches/Cargo.toml", "--"];
    run(cargo().args(run_benches).args(arguments))
}

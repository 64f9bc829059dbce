//! Building the tests and running them.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use crate::process::{Outcome, aside, cargo, own_path, root, run, succeeds, target_folder};
use crate::{e2e, golden, install};

/// The test programs that gain more from being optimised than it costs.
const OPTIMISED: [&str; 3] = ["files", "memory", "net"];

/// With a filter it runs only the tests that match, and neither the golden scenarios nor the games.
pub fn run_all(filter: &[OsString]) -> Outcome {
    if !filter.is_empty() {
        install_basics()?;
        return run_matching(filter);
    }
    install_all()?;
    let golden = aside(&["golden", "--quick"])?;
    let (tests, games) = (run_matching(filter), e2e::test());
    golden.finish().and(games).and(tests)
}

pub fn install_all() -> Outcome {
    install_basics()?;
    golden::install()?;
    if cfg!(target_os = "linux") { e2e::install() } else { Ok(()) }
}

fn install_basics() -> Outcome {
    // One test runs clippy, to see that the determinism lints catch what they should.
    if !succeeds(cargo().args(["clippy", "--version"])) {
        run(Command::new("rustup").args(["component", "add", "clippy"]))?;
    }
    // No test uses a device, but `.ci/run` lints the code that does.
    install::device_headers()?;
    install::graphics()
}

fn run_matching(filter: &[OsString]) -> Outcome {
    let own = run(cargo_test()?.args(filter));
    own.and(run_shared(filter))
}

/// The tests named `shared`, which read public data that is kept outside the project.
fn run_shared(filter: &[OsString]) -> Outcome {
    let named = std::env::var_os("TICKWRIGHT_SHARED");
    let folder = root().join(named.as_deref().unwrap_or("../shared".as_ref()));
    if folder.is_dir() {
        return run(cargo_test()?.args(["--test", "shared"]).args(filter));
    }
    if named.is_some() {
        return Err(format!("TICKWRIGHT_SHARED names {}, which is not a folder", folder.display()));
    }
    println!("shared: SKIPPED, since there is no {}; see docs/testing.md", folder.display());
    Ok(())
}

/// The folder of the programs as the tests have them, which saves building them again.
pub fn programs() -> Outcome<PathBuf> {
    run(cargo_test()?.args(["--no-run", "--quiet"]))?;
    Ok(target_folder().join("debug"))
}

fn cargo_test() -> Outcome<Command> {
    let mut cargo = cargo();
    cargo.args(["test", "--workspace", "--locked", "--no-fail-fast", "--config"]);
    cargo.arg(format!("build.rustc-workspace-wrapper={:?}", own_path()?.to_string_lossy()));
    Ok(cargo)
}

/// Whether a first argument is no task, and cargo wants this program to [`compile`].
pub fn is_compiler(argument: &OsStr) -> bool {
    Path::new(argument).file_stem().is_some_and(|name| name == "rustc")
}

/// Runs the compiler, with no optimisation for a test program. Optimising one takes six times as
/// long, and it spends its time in the libraries. A profile cannot tell the two apart.
pub fn compile(rustc: &OsStr, arguments: &[OsString]) -> ExitCode {
    let is_named = |name| arguments.windows(2).any(|pair| pair == ["--crate-name", name]);
    let is_plain = arguments.contains(&"--test".into()) && !OPTIMISED.into_iter().any(is_named);
    match Command::new(rustc).args(arguments).args(is_plain.then_some("-Copt-level=0")).status() {
        Ok(status) if status.success() => ExitCode::SUCCESS,
        Ok(_) => ExitCode::FAILURE,
        Err(cause) => {
            eprintln!("error: cannot run {}: {cause}", rustc.display());
            ExitCode::FAILURE
        }
    }
}

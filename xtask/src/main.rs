//! The project's tasks: `cargo xtask test` and `cargo xtask bench`.

use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, ExitCode};

const USAGE: &str = "\
usage: cargo xtask test [FILTER]            install what the tests need, and run them
       cargo xtask bench [NAME...] [--json] measure Tickwright beside its peers";

fn main() -> ExitCode {
    let mut arguments = std::env::args_os().skip(1);
    let (task, rest) = (arguments.next().unwrap_or_default(), Vec::from_iter(arguments));
    let outcome = match task.to_str() {
        Some("test") => test(&rest),
        Some("bench") => bench(&rest),
        Some("help" | "--help" | "-h") => {
            println!("{USAGE}");
            Ok(())
        }
        _ => {
            eprintln!("{USAGE}");
            Err(ExitCode::from(2))
        }
    };
    outcome.err().unwrap_or(ExitCode::SUCCESS)
}

fn test(arguments: &[OsString]) -> Result<(), ExitCode> {
    // One test runs clippy, to see that the determinism lints catch what they should.
    let has_clippy =
        cargo().args(["clippy", "--version"]).output().is_ok_and(|o| o.status.success());
    if !has_clippy {
        run(Command::new("rustup").args(["component", "add", "clippy"]))?;
    }
    run(cargo().args(["test", "--workspace", "--locked", "--no-fail-fast"]).args(arguments))
}

fn bench(arguments: &[OsString]) -> Result<(), ExitCode> {
    let run_benches =
        ["run", "--release", "--locked", "--manifest-path", "benches/Cargo.toml", "--"];
    run(cargo().args(run_benches).args(arguments))
}

/// The cargo that is running this, at the root of the project.
fn cargo() -> Command {
    let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(".."));
    cargo
}

/// The error is the command's own exit code.
fn run(command: &mut Command) -> Result<(), ExitCode> {
    match command.status() {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => {
            Err(status.code().and_then(|code| u8::try_from(code).ok()).unwrap_or(1).into())
        }
        Err(cause) => {
            eprintln!("error: cannot run {}: {cause}", command.get_program().display());
            Err(ExitCode::FAILURE)
        }
    }
}

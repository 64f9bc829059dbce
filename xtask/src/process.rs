//! Running other programs.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::thread::{self, JoinHandle};

/// The error says what went wrong.
pub type Outcome<T = ()> = Result<T, String>;

/// The root of the project.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("this crate is inside the project")
}

/// Where builds go.
pub fn target_folder() -> PathBuf {
    root().join(std::env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()))
}

pub fn own_path() -> Outcome<PathBuf> {
    std::env::current_exe().map_err(|cause| format!("cannot find this program: {cause}"))
}

/// The cargo that is running this, at the root of the project.
pub fn cargo() -> Command {
    let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.current_dir(root());
    // These describe this program. ring's build script watches them, and would run again, with
    // all that depends on it, whenever a task took turns with a plain `cargo`.
    let is_own = |name: &str| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_");
    for (name, _) in std::env::vars_os().filter(|(name, _)| name.to_str().is_some_and(is_own)) {
        cargo.env_remove(name);
    }
    cargo
}

pub fn run(command: &mut Command) -> Outcome {
    match command.status() {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(failed(command, status)),
        Err(cause) => Err(failed(command, cause)),
    }
}

/// Runs it quietly.
pub fn succeeds(command: &mut Command) -> bool {
    command.output().is_ok_and(|output| output.status.success())
}

/// What it prints. It has to read all of its input before it prints much.
pub fn output(command: &mut Command, input: &[u8]) -> Outcome<Vec<u8>> {
    let finished =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().and_then(|mut child| {
            child.stdin.take().map_or(Ok(()), |mut stdin| stdin.write_all(input))?;
            child.wait_with_output()
        });
    match finished {
        Ok(output) if output.status.success() => Ok(output.stdout),
        Ok(output) => Err(failed(command, output.status)),
        Err(cause) => Err(failed(command, cause)),
    }
}

/// A task that runs in the processor time which the others leave.
pub struct Aside {
    command: Command,
    child: Child,
    printed: JoinHandle<Vec<u8>>,
}

pub fn aside(task: &[&str]) -> Outcome<Aside> {
    let mut command = Command::new(if cfg!(unix) { "nice".into() } else { own_path()? });
    command.args(cfg!(unix).then_some(own_path()?)).args(task);
    let started = io::pipe().and_then(|(reader, writer)| {
        Ok((reader, command.stdout(writer.try_clone()?).stderr(writer).spawn()?))
    });
    // The pipe ends only once no copy of this end is left.
    command.stdout(Stdio::null()).stderr(Stdio::null());
    let (mut reader, child) = started.map_err(|cause| failed(&command, cause))?;
    let printed = thread::spawn(move || {
        let mut printed = Vec::new();
        _ = reader.read_to_end(&mut printed);
        printed
    });
    Ok(Aside { command, child, printed })
}

impl Aside {
    /// Waits for it, and shows what it printed.
    pub fn finish(mut self) -> Outcome {
        print!("{}", String::from_utf8_lossy(&self.printed.join().unwrap_or_default()));
        match self.child.wait() {
            Ok(status) if status.success() => Ok(()),
            Ok(status) => Err(failed(&self.command, status)),
            Err(cause) => Err(failed(&self.command, cause)),
        }
    }
}

fn failed(command: &Command, how: impl std::fmt::Display) -> String {
    let words = [command.get_program()].into_iter().chain(command.get_args());
    format!(
        "`{}` failed: {how}",
        words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ")
    )
}

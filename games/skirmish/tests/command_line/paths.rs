//! What the paths and names on a command line are taken to mean, and what they may replace.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Output, Stdio};

use serde_json::Value;

use crate::{json, paths, refusal};

fn program(folder: &Path, line: &str) -> Command {
    let mut program = Command::new(env!("CARGO_BIN_EXE_skirmish"));
    program.args(line.split(' ')).current_dir(folder).stdin(Stdio::null());
    program
}

#[track_caller]
fn run_in(folder: &Path, line: &str, code: i32) -> Output {
    let output = program(folder, line).output().unwrap();
    assert_eq!(output.status.code(), Some(code), "{line}: {output:?}");
    output
}

/// Dropping it kills it.
struct Server(Child);

impl Server {
    /// Waits until it has printed its address.
    fn start(folder: &Path, options: &str) -> Self {
        let line = format!("serve --listen 127.0.0.1:0 --wait-for 1 {options}");
        let mut server = Self(program(folder, &line).stdout(Stdio::piped()).spawn().unwrap());
        let mut first = String::new();
        BufReader::new(server.0.stdout.as_mut().unwrap()).read_line(&mut first).unwrap();
        assert!(first.starts_with("join"), "{first}");
        server
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

#[test]
fn an_output_over_a_file_of_another_kind_is_refused_before_the_run() {
    let (_folder, [level, replay]) = paths(["mine.toml", "a.replay"]);
    std::fs::write(&level, "name = 'mine'").unwrap();
    json(&["--ticks", "1", "--record", &replay]);
    let serve = ["serve", "--listen", "127.0.0.1:0", "--ticks", "1"];
    let commands: [&[&str]; 6] = [
        &["--headless", "--ticks", "1", "--save"],
        &["--headless", "--ticks", "1", "--record"],
        &["--ticks", "1", "--screenshot"],
        &["replay", &replay, "--headless", "--save"],
        &[&serve[..], &["--record"]].concat(),
        &[&serve[..], &["--checkpoint"]].concat(),
    ];
    for command in commands {
        // A refusal prints no summary, so there was no run.
        let log = refusal(&[command, &[&level]].concat());
        assert!(log.contains("mine.toml: the file there is not a"), "{command:?}: {log}");
        assert_eq!(std::fs::read(&level).unwrap(), b"name = 'mine'");
    }
}

#[test]
fn an_outputs_ending_gives_its_format_or_is_refused() {
    for (option, name, cause) in [
        ("--screenshot", "z.bmp", "ends in .png or .jpg"),
        ("--record", "match.mp4", "a replay is not a .mp4 file"),
        ("--record", "match.json", "a replay is not a .json file"),
        ("--save", "state.TOML", "a save is not a .toml file"),
    ] {
        assert!(refusal(&["--headless", "--ticks", "1", option, name]).contains(cause), "{name}");
    }
    let folder = tempfile::tempdir().unwrap();
    run_in(folder.path(), "--level duel.toml --ticks 0 --size 64x64 --screenshot z.jpg", 0);
    assert!(std::fs::read(folder.path().join("z.jpg")).unwrap().starts_with(b"\xff\xd8\xff"));
}

#[test]
fn a_level_needs_no_ending_and_a_misspelt_one_gets_the_nearest() {
    let folder = tempfile::tempdir().unwrap();
    let hash = |level: &str| {
        let line = format!("--headless --json --ticks 0 --level {level}");
        let output = run_in(folder.path(), &line, 0);
        serde_json::from_slice::<Value>(&output.stdout).unwrap()["hash"].take()
    };
    assert_eq!(hash("duel"), hash("duel.toml"));
    std::fs::write(folder.path().join("mine.toml"), "name = 'mine'").unwrap();
    assert_eq!(hash("mine"), hash("mine.toml"));
    for name in ["dual", "dual.toml"] {
        assert!(refusal(&["--level", name]).contains("did you mean `duel.toml`?"));
    }
}

#[test]
#[cfg(unix)]
fn a_file_that_never_ends_is_refused() {
    let serve = ["serve", "--listen", "127.0.0.1:0", "--ticks", "1"];
    for options in [&["--token-secret", "/dev/zero"][..], &["--level", "/dev/zero"]] {
        assert!(refusal(&[&serve, options].concat()).contains("16 MiB"), "{options:?}");
    }
}

#[test]
fn a_server_that_is_started_again_keeps_its_last_replay() {
    let folder = tempfile::tempdir().unwrap();
    let serve = "serve --listen 127.0.0.1:0 --level duel.toml --ticks 1 --record r";
    run_in(folder.path(), serve, 0);
    let first = std::fs::read(folder.path().join("r")).unwrap();
    run_in(folder.path(), serve, 0);
    assert_eq!(std::fs::read(folder.path().join("r-old")).unwrap(), first);
    run_in(folder.path(), "replay r --headless", 0);
}

#[test]
fn a_second_server_is_refused_the_files_of_the_first_even_after_a_kill_and_a_restart() {
    let folder = tempfile::tempdir().unwrap();
    let files = "--level duel.toml --checkpoint match.save --record match.replay";
    run_in(folder.path(), &format!("serve --listen 127.0.0.1:0 --ticks 1 {files}"), 0);
    for _ in 0..2 {
        let _first = Server::start(folder.path(), files);
        for second in [
            "serve --listen 127.0.0.1:0 --ticks 1 --checkpoint match.save",
            "serve --listen 127.0.0.1:0 --ticks 1 --record match.replay",
            "--headless --ticks 1 --save match.save",
        ] {
            let log = String::from_utf8(run_in(folder.path(), second, 2).stderr).unwrap();
            assert!(log.contains("a running server or recording is writing it"), "{log}");
        }
    }
    for name in ["match.replay", "match-2.replay", "match-3.replay"] {
        run_in(folder.path(), &format!("replay {name} --headless"), 0);
    }
}

#[test]
fn a_flag_or_else_a_variable_sets_the_logs_level() {
    let folder = tempfile::tempdir().unwrap();
    let log = |variable: &str, flag: &str| {
        let line = format!("--headless --console --level duel.toml --ticks 1{flag}");
        let output = program(folder.path(), &line).env("TICKWRIGHT_LOG", variable).output();
        String::from_utf8(output.unwrap().stderr).unwrap()
    };
    assert!(log("", "").contains("is booting"));
    assert!(!log("warn", "").contains("is booting"));
    assert!(!log("", " --log-level warn").contains("is booting"));
    assert!(log("none", " --log-level info").contains("is booting"));
    assert!(log("lound", "").contains("TICKWRIGHT_LOG: unknown log level `lound`"));
    run_in(folder.path(), "check --level duel.toml --ticks 0 --log-level none", 0);
}

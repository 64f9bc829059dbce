//! The program, as a person or a script runs it.

use std::process::{Command, Output};

use serde_json::Value;

fn level(name: &str) -> String {
    format!("{}/levels/{name}.toml", env!("CARGO_MANIFEST_DIR"))
}

/// Runs from a folder that has none of the game's files.
fn run(arguments: &[&str]) -> Output {
    let folder = tempfile::tempdir().unwrap();
    let mut program = Command::new(env!("CARGO_BIN_EXE_skirmish"));
    program.args(arguments).current_dir(&folder).output().unwrap()
}

fn json(arguments: &[&str]) -> Value {
    let output = run(&[arguments, &["--headless", "--json"]].concat());
    let (line, log) =
        (String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap());
    assert!(output.status.success() && log.is_empty(), "{log}");
    assert_eq!(line.lines().count(), 1);
    serde_json::from_str(&line).unwrap()
}

fn refusal(arguments: &[&str]) -> String {
    let output = run(arguments);
    let log = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(2), "{log}");
    assert!(output.stdout.is_empty() && !log.contains("panicked"), "{log}");
    log
}

#[test]
fn with_no_arguments_bots_play_the_default_battle() {
    let output = run(&[]);
    assert!(output.status.success());
    let text = String::from_utf8(output.stdout).unwrap();
    let hash = json(&["play", "--level", &level("battle")])["hash"].as_str().unwrap().to_owned();
    assert_eq!(hash.len(), 32);
    for part in [" wins at tick ", "tick      600\n", " ticks per second", &hash] {
        assert!(text.contains(part), "no {part:?} in:\n{text}");
    }
}

#[test]
fn the_armada_has_one_hash_for_every_thread_count_and_another_for_another_seed() {
    let armada = level("armada");
    // Long enough for launches and shots.
    let play = |more: &[&str]| json(&[&["--level", &armada, "--ticks", "70"], more].concat());
    let one = play(&["--threads", "1"]);
    assert_eq!(one["tick"], 70);
    assert!(one["entities"].as_u64().unwrap() > 100_000);
    for threads in ["2", "7"] {
        assert_eq!(play(&["--threads", threads])["hash"], one["hash"]);
    }
    assert_ne!(play(&["--seed", "another"])["hash"], one["hash"]);
}

#[test]
fn a_seed_on_the_command_line_replaces_the_levels() {
    let duel = level("duel");
    let play = |more: &[&str]| json(&[&["--level", &duel, "--ticks", "0"], more].concat());
    assert_eq!(play(&[])["hash"], play(&["--seed", "at dawn"])["hash"]);
    assert_ne!(play(&[])["hash"], play(&["--seed", "-1"])["hash"]);
    assert_eq!((&play(&[])["tick"], &play(&[])["entities"]), (&0.into(), &36.into()));
}

#[test]
fn a_bad_argument_exits_with_2_and_names_itself() {
    for [flag, value] in [
        ["--ticks", "-1"],
        ["--ticks", "many"],
        ["--threads", "0"],
        ["--threads", "999"],
        ["--seed", ""],
    ] {
        assert!(refusal(&[flag, value]).contains(flag));
    }
    assert!(refusal(&["--tick", "5"]).contains("--ticks"));
    assert!(refusal(&["paly"]).contains("paly"));
    assert!(refusal(&["--level", "nowhere.toml"]).contains("nowhere.toml: cannot read"));
    assert!(refusal(&["--level", "."]).contains("cannot read"));
}

#[test]
fn a_bad_level_exits_with_2_and_shows_the_place() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mine.toml");
    let mistakes = [
        (
            "state.model = \"frigat\"",
            "mine.toml:4:15: unknown `Design` `frigat`; did you mean `frigate`?",
        ),
        ("count = 9_000_000_000", "mine.toml:4:9: that makes 9000000000 entities"),
        ("count = 1_000_000", "mine.toml:4:9: that makes 21000000 entities"),
        ("state.muster.at = [nan, 0]", "mine.toml:2:1: `Muster`: ships must start within"),
        (
            "state.hangar.fighters = 200",
            "mine.toml:2:1: `Hangar`: a hangar holds 64 fighters, not 200",
        ),
    ];
    for (line, expected) in mistakes {
        std::fs::write(&path, format!("name = \"mine\"\n[[spawn]]\nclass = \"Carrier\"\n{line}\n"))
            .unwrap();
        let log = refusal(&["--level", path.to_str().unwrap()]);
        assert!(log.contains(expected), "{log}");
    }
}

#[test]
fn a_name_from_a_file_stays_text() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("odd.toml");
    std::fs::write(&path, r#"name = "a\"\n\u001b[2Jб""#).unwrap();
    let arguments = ["--level", path.to_str().unwrap()];
    assert_eq!(json(&arguments)["level"], "a\"\n\u{1b}[2Jб");
    let text = String::from_utf8(run(&arguments).stdout).unwrap();
    assert!(text.starts_with("level     a\"\\n\\u{1b}[2Jб\n"), "{text}");
}

//! The program, as a person or a script runs it.

#[path = "command_line/paths.rs"]
mod paths;

use std::process::{Command, Output};

use serde_json::Value;

fn level(name: &str) -> String {
    format!("{}/levels/{name}.toml", env!("CARGO_MANIFEST_DIR"))
}

/// Runs from a folder that has none of the game's files.
fn run(arguments: &[&str]) -> Output {
    let folder = tempfile::tempdir().unwrap();
    let mut program = Command::new(env!("CARGO_BIN_EXE_skirmish"));
    // With a display it would open a window, and wait for a person.
    program
        .env_remove("DISPLAY")
        .env_remove("WAYLAND_DISPLAY")
        .args(arguments)
        .current_dir(&folder)
        .output()
        .unwrap()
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
#[cfg(target_os = "linux")]
fn with_no_arguments_and_no_display_bots_play_the_default_battle() {
    let output = run(&[]);
    assert!(output.status.success());
    let text = String::from_utf8(output.stdout).unwrap();
    let hash = json(&["play", "--level", &level("battle")])["hash"].as_str().unwrap().to_owned();
    assert_eq!(hash.len(), 32);
    for part in [" wins; ", "tick      600\n", " ticks per second", &hash] {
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
        ("state.muster.at = [nan, 0]", "mine.toml:4:20: `nan` is not a number"),
        ("state.muster.at = [inf, 0]", "mine.toml:2:1: `Muster`: ships must start within"),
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

/// Paths in a folder that lasts as long as the first of the pair.
fn paths<const N: usize>(names: [&str; N]) -> (tempfile::TempDir, [String; N]) {
    let folder = tempfile::tempdir().unwrap();
    let paths = names.map(|name| folder.path().join(name).to_str().unwrap().to_owned());
    (folder, paths)
}

fn state(summary: Value) -> [Value; 3] {
    ["tick", "entities", "hash"].map(|key| summary[key].clone())
}

#[test]
fn three_hundred_ticks_a_save_a_load_and_three_hundred_more_are_six_hundred_and_so_are_their_replays()
 {
    let (_folder, [half, text, whole, rest]) =
        paths(["half.save", "half.json", "whole.replay", "rest.replay"]);
    let straight = state(json(&["--record", &whole]));
    assert_eq!(straight[0], 600);
    let halfway = state(json(&["--ticks", "300", "--save", &half]));
    assert_eq!(
        state(json(&["--load", &half, "--ticks", "300", "--record", &rest, "--threads", "1"])),
        straight
    );
    for replay in [&whole, &rest] {
        let summary = json(&["replay", replay]);
        assert!(summary["verified"] == true && summary["complete"] == true);
        assert_eq!(state(summary), straight);
    }
    assert_eq!(state(json(&["replay", &whole, "--to", "300", "--save", &text])), halfway);
    assert_eq!(state(json(&["--load", &text, "--ticks", "300", "--save", &text])), straight);
    assert_eq!(state(json(&["--load", &text, "--ticks", "0"])), straight);
}

#[test]
fn check_mode_passes_and_ends_where_a_plain_run_does() {
    let output = run(&["check", "--ticks", "200", "--seed", "3", "--json"]);
    let summary: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert!(output.status.success() && summary["passed"] == true);
    assert_eq!(state(summary), state(json(&["--ticks", "200", "--seed", "3"])));
}

#[test]
fn a_replay_that_is_cut_plays_and_one_that_is_damaged_is_bad_input() {
    let (_folder, [replay]) = paths(["a.replay"]);
    json(&["--level", &level("duel"), "--ticks", "200", "--record", &replay]);
    let mut bytes = std::fs::read(&replay).unwrap();
    let middle = bytes.len() / 2;
    bytes[middle] ^= 1;
    for (length, code, said) in
        [(middle, 0, "cut short"), (bytes.len(), 2, "a.replay: the file is damaged")]
    {
        std::fs::write(&replay, &bytes[..length]).unwrap();
        let output = run(&["replay", &replay, "--json"]);
        let summary: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert!(
            output.status.code() == Some(code)
                && String::from_utf8_lossy(&output.stderr).contains(said)
        );
        assert!(
            summary["complete"] == false && (1..200).contains(&summary["tick"].as_u64().unwrap())
        );
    }
}

#[test]
fn a_replay_from_other_rules_exits_with_1() {
    let (_folder, [replay]) = paths(["a.replay"]);
    let with_ids = skirmish::rules().id_allocator(|nth| format!("n{nth}"));
    for rules in [skirmish::rules().system(|| {}), with_ids] {
        let mut sim = tickwright::Level::read(level("duel")).unwrap().build(rules).unwrap();
        let recorder = tickwright::Recording::new().to_file(&replay, &mut sim).unwrap();
        sim.run_ticks(300).and_then(|_| recorder.finish(&mut sim)).unwrap();
        let output = run(&["replay", &replay, "--json"]);
        assert_eq!(output.status.code(), Some(1), "{output:?}");
        let other = serde_json::from_slice::<Value>(&output.stdout).unwrap();
        assert!(other["verified"] == false && other["same_rules"] == false && other["tick"] == 300);
    }
}

#[test]
fn files_that_cannot_be_read_or_written_are_refused_before_anything_is_lost() {
    let (_folder, [save, replay, missing]) = paths(["a.save", "a.replay", "no/such"]);
    json(&["--ticks", "5", "--save", &save, "--record", &replay]);
    let cases: [(&[&str], &str); 9] = [
        (&["--load", &missing], "cannot read the file"),
        (&["--load", &replay], "a replay, not a save"),
        (&["replay", &save], "a save, not a replay"),
        (&["replay", &replay, "--to", "6"], "the replay has ticks 0 to 5"),
        (&["--save", &missing], "its folder does not exist"),
        (&["--load", &save, "--record", &save], "another use for that file"),
        (&["replay", &replay, "--save", &replay], "another use for that file"),
        (&["--load", &save, "--seed", "1"], "cannot be used with"),
        (&["--record-changes"], "--record"),
    ];
    cases.iter().for_each(|(arguments, cause)| {
        assert!(refusal(arguments).contains(cause), "{arguments:?}");
    });
    assert_eq!(state(json(&["--load", &save, "--ticks", "0"])), state(json(&["replay", &replay])));
}

//! The program, from a folder that has none of the game's files.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Output, Stdio};

use serde_json::Value;

fn run(folder: &Path, arguments: &str, input: &str) -> Output {
    let mut program = Command::new(env!("CARGO_BIN_EXE_arena"));
    program.args(arguments.split(' ')).arg("--json").current_dir(folder);
    let mut child = program
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    child.wait_with_output().unwrap()
}

fn json(folder: &Path, arguments: &str) -> Value {
    let output = run(folder, arguments, "");
    // A run that goes from a level of the folder to one of the game's says so, and nothing else.
    let said = String::from_utf8_lossy(&output.stderr);
    let is_expected = |line: &str| line.contains("ramps.toml is not beside");
    assert!(output.status.success() && said.lines().all(is_expected), "{output:?}");
    serde_json::from_slice(&output.stdout).unwrap()
}

/// A folder with a level of its own, which lasts for three seconds and is followed by the game's.
fn with_a_short_level() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let terms = "playing_time = 2\nresult_time = 1\nnext_level = 'ramps.toml'";
    let level = format!("name = 'short'\nscene = 'court.glb'\n[resources.Terms]\n{terms}");
    std::fs::write(folder.path().join("short.toml"), level).unwrap();
    std::fs::write(folder.path().join("court.glb"), include_bytes!("../../assets/court.glb"))
        .unwrap();
    folder
}

#[test]
fn a_save_in_the_middle_and_a_replay_give_the_hash_of_a_straight_run_through_two_levels() {
    let folder = with_a_short_level();
    let json = |arguments| json(folder.path(), arguments);
    let straight = json("--headless --level short.toml --ticks 480 --record whole.replay");
    assert_eq!((&straight["level"], &straight["tick"]), (&"ramps".into(), &300.into()));
    json("--headless --level short.toml --ticks 150 --save half.save");
    assert_eq!(json("--headless --load half.save --ticks 330")["hash"], straight["hash"]);
    assert_eq!(json("replay whole.replay --headless")["hash"], straight["hash"]);
    assert_eq!(json("--headless --level ramps.toml --ticks 300")["hash"], straight["hash"]);
}

#[test]
fn check_mode_passes() {
    let folder = tempfile::tempdir().unwrap();
    assert_eq!(json(folder.path(), "check --ticks 240")["passed"], true);
}

#[test]
fn a_scene_alone_is_a_level_and_a_damaged_one_is_named() {
    let folder = with_a_short_level();
    assert_eq!(json(folder.path(), "--headless --level court.glb --ticks 1")["level"], "court");
    std::fs::write(
        folder.path().join("court.glb"),
        &include_bytes!("../../assets/court.glb")[..999],
    )
    .unwrap();
    let output = run(folder.path(), "--headless --level short.toml", "");
    assert!(
        output.status.code() == Some(2)
            && String::from_utf8_lossy(&output.stderr).contains("court.glb")
    );
}

#[test]
fn the_console_answers_on_the_terminal() {
    let folder = tempfile::tempdir().unwrap();
    let lines =
        "step 100\nset ball Transform.translation = [19.5, 1, 0]\nstep 5\nscore\nslow fast\nquit\n";
    let output = run(folder.path(), "--headless --console", lines);
    let (answers, summary) =
        (String::from_utf8(output.stderr).unwrap(), String::from_utf8(output.stdout).unwrap());
    assert!(
        answers.contains("{ red = 3, blue = 0 }")
            && answers.contains("error: expected a time scale"),
        "{answers}"
    );
    assert!(output.status.success() && summary.contains("Red has 3"), "{summary}");
}

#[test]
fn a_misspelt_model_stops_a_headless_run_and_one_of_the_games_own_does_not() {
    let folder = with_a_short_level();
    let ball = |path| format!("[[spawn]]\nclass = 'Ball'\nstate.Visual.form.Asset = '{path}'");
    for (level, code) in [
        ("assets = ['peices.glb']".into(), 2),
        (ball("peices.glb"), 2),
        ("assets = ['pieces.glb']".into(), 0),
        (ball("pieces.glb"), 0),
    ] {
        std::fs::write(folder.path().join("own.toml"), format!("name = 'own'\n{level}")).unwrap();
        let output = run(folder.path(), "--headless --level own.toml --ticks 1", "");
        let is_named = String::from_utf8_lossy(&output.stderr).contains("peices.glb");
        assert_eq!((output.status.code(), is_named), (Some(code), code == 2), "{output:?}");
    }
}

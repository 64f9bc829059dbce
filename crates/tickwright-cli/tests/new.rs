//! `tickwright new`. The games that it makes are built and tested as the examples `starter` and `starter-2d`.

use std::fs;
use std::path::Path;
use std::process::Command;

/// What it prints, on standard error if it exits with 2.
#[track_caller]
fn new(folder: &Path, arguments: &[&str], code: i32) -> String {
    let mut tool = Command::new(env!("CARGO_BIN_EXE_tickwright"));
    let output = tool.arg("new").args(arguments).current_dir(folder).output().unwrap();
    assert_eq!(output.status.code(), Some(code), "{output:?}");
    String::from_utf8(if code == 2 { output.stderr } else { output.stdout }).unwrap()
}

/// The game's package, as cargo reads it.
fn package(game: &Path) -> serde_json::Value {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["metadata", "--no-deps", "--offline", "--format-version=1"]).current_dir(game);
    let output = cargo.output().unwrap();
    assert!(output.status.success(), "{output:?}");
    serde_json::from_slice::<serde_json::Value>(&output.stdout).unwrap()["packages"][0].take()
}

fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap()
}

#[test]
fn a_new_game_is_short_and_has_our_lints_and_the_library_of_the_tool() {
    let home = tempfile::tempdir().unwrap();
    new(home.path(), &["my games/coin-race"], 0);
    let game = home.path().join("my games/coin-race");
    let read = |path| fs::read_to_string(path).unwrap();
    assert!(read(game.join("src/main.rs")).lines().count() < 150);
    assert_eq!(read(game.join("clippy.toml")), read(checkout().join("clippy.toml")));

    let package = package(&game);
    assert_eq!(package["name"], "coin-race");
    let library = package["dependencies"][0]["path"].as_str().unwrap();
    assert_eq!(Path::new(library), checkout().join("crates/tickwright"));
}

#[test]
fn a_new_game_in_2d_has_all_of_its_assets_and_a_map_that_reads() {
    let home = tempfile::tempdir().unwrap();
    new(home.path(), &["--2d", "hop"], 0);
    let game = home.path().join("hop");
    for asset in checkout().join("crates/tickwright-cli/template-2d/assets").read_dir().unwrap() {
        let asset = asset.unwrap();
        let copy = fs::read(game.join("assets").join(asset.file_name())).unwrap();
        assert!(copy == fs::read(asset.path()).unwrap(), "{asset:?}");
    }
    assert!(!fs::read_to_string(game.join("README.md")).unwrap().contains('{'));
    let dependencies = package(&game)["dependencies"].to_string();
    assert!(dependencies.contains("physics-2d"), "{dependencies}");

    let mut tool = Command::new(env!("CARGO_BIN_EXE_tickwright"));
    let output = tool.args(["inspect", "assets/hills.tmx"]).current_dir(game).output().unwrap();
    assert!(output.status.success(), "{output:?}");
}

#[test]
fn the_library_can_be_in_any_folder_or_repository() {
    let home = tempfile::tempdir().unwrap();
    let odd = if cfg!(windows) { "it's {name} ü" } else { "a \"b\" \\ {name} ü" };
    let library = home.path().join(odd).join("crates/tickwright");
    assert!(new(home.path(), &["near", "--path", odd], 2).contains("no checkout of Tickwright"));
    let manifest = "package.name = 'tickwright'\nlib.path = 'lib.rs'";
    fs::create_dir_all(&library).unwrap();
    fs::write(library.join("Cargo.toml"), manifest).unwrap();
    new(home.path(), &["near", "--path", odd], 0);
    let found = package(&home.path().join("near"))["dependencies"][0]["path"].take();
    let found = Path::new(found.as_str().unwrap());
    assert_eq!(found.canonicalize().unwrap(), library.canonicalize().unwrap());

    assert!(new(home.path(), &["far", "--git", "../somewhere"], 2).contains("`--path`"));
    new(home.path(), &["far", "--git", "file:///somewhere"], 0);
    let far = package(&home.path().join("far"));
    assert_eq!(far["dependencies"][0]["source"], "git+file:///somewhere");
}

#[test]
fn nothing_is_written_over() {
    let home = tempfile::tempdir().unwrap();
    let game = home.path().join("race");
    fs::create_dir(&game).and_then(|()| fs::write(game.join("yard.toml"), "mine")).unwrap();
    assert!(new(&game, &["."], 2).contains("yard.toml is there already"));
    assert_eq!(fs::read_dir(&game).unwrap().count(), 1);

    fs::rename(game.join("yard.toml"), game.join("notes.txt")).unwrap();
    new(&game, &["."], 0);
    assert_eq!(package(&game)["name"], "race");
    assert_eq!(fs::read_to_string(game.join("notes.txt")).unwrap(), "mine");
}

#[test]
fn a_folder_whose_name_is_none_for_a_package_needs_another() {
    let home = tempfile::tempdir().unwrap();
    for name in ["2048", "my game", "jeu-de-dés", "tickwright", "tickwright-core", "build"] {
        assert!(new(home.path(), &[name], 2).contains("`--name`"), "{name}");
        assert!(!home.path().join(name).exists());
        new(home.path(), &[name, "--name", "tiles"], 0);
        assert_eq!(package(&home.path().join(name))["name"], "tiles");
    }
}

#[test]
fn a_name_or_a_folder_that_cargo_cannot_use_is_refused() {
    let home = tempfile::tempdir().unwrap();
    let long = "a".repeat(65);
    let names = [
        "test",
        "std",
        "proc-macro",
        "fn",
        "match",
        "self",
        "nul",
        "COM1",
        "Build",
        "tickwright_core",
    ];
    for name in names.into_iter().chain([&*long]) {
        assert!(new(home.path(), &["game", "--name", name], 2).contains("`--name`"), "{name}");
    }
    if cfg!(unix) {
        assert!(new(home.path(), &["12:30/game"], 2).contains("cargo cannot build in"));
    }
    assert_eq!(fs::read_dir(&home).unwrap().count(), 0);
    for name in ["tests", "matches", "com10"] {
        new(home.path(), &[name], 0);
    }
}

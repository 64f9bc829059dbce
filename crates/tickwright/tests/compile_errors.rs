//! What must not compile, and what the compiler says of it.

use std::fs;
use std::path::Path;
use std::process::Command;

/// Checks a crate of one file against this one, with the project's lints, and gives what clippy
/// said of it.
fn complaints(name: &str, code: &str) -> String {
    complaints_with(name, "", code)
}

/// The same, with more lines of dependencies. They have to be ones that the project has fetched.
fn complaints_with(name: &str, dependencies: &str, code: &str) -> String {
    let engine = Path::new(env!("CARGO_MANIFEST_DIR"));
    let (root, scratch) = (engine.join("../.."), Path::new(env!("CARGO_TARGET_TMPDIR")));
    let folder = scratch.join(name);
    fs::create_dir_all(folder.join("src")).unwrap();
    let manifest = format!(
        "[package]\nname = {name:?}\nedition = \"2024\"\n[workspace]\n[dependencies]\n\
         tickwright = {{ path = {engine:?}, default-features = false }}\n{dependencies}"
    );
    fs::write(folder.join("Cargo.toml"), manifest).unwrap();
    fs::write(folder.join("src/lib.rs"), format!("use tickwright::prelude::*;\n{code}")).unwrap();
    for shared in ["Cargo.lock", "clippy.toml"] {
        fs::copy(root.join(shared), folder.join(shared)).unwrap();
    }
    let output = Command::new(env!("CARGO"))
        .args(["clippy", "--offline", "--quiet", "--color=never", "--target-dir"])
        .arg(scratch.join("target"))
        .args(["--", "-D", "warnings"])
        .current_dir(&folder)
        .output()
        .unwrap();
    let said = String::from_utf8_lossy(&output.stderr).into_owned();
    assert_eq!(output.status.success(), said.is_empty(), "{said}");
    said
}

fn assert_says(said: &str, expected: &[&str]) {
    expected.iter().for_each(|words| assert!(said.contains(words), "no {words:?} in:\n{said}"));
}

#[test]
fn a_correct_game_draws_no_complaint() {
    let code = "#[derive(State, Clone, Default)] pub struct Hull { pub points: u8 }
        #[derive(Class, Default)] pub struct Ship { pub hull: Hull }
        pub fn angle(x: f32) -> f32 { math::min(math::sin(x), x.sqrt()) }";
    assert_eq!(complaints("correct", code), "");
}

#[test]
fn a_field_that_is_not_deterministic_is_refused_with_what_to_use() {
    let fields = [
        ("std::collections::HashMap<u8, u8>", "HashMap<u8, u8>`", "use `BTreeMap`"),
        ("std::collections::HashSet<u8>", "HashSet<u8>`", "or `BTreeSet`"),
        ("std::time::Instant", "Instant`", "store a tick number"),
        ("Vec<usize>", "`usize`", "use `u32`, `u64`"),
        ("*const u8", "`*const u8`", "for a reference, pointer"),
        ("std::sync::Arc<u8>", "Arc<u8>`", "store the value, an `Entity` or a `Row`"),
        ("std::cell::Cell<u8>", "Cell<u8>`", "store the value itself"),
        ("std::path::PathBuf", "PathBuf`", "write an `Adapter`"),
    ];
    let types = fields.iter().enumerate().map(|(nth, (field, ..))| {
        format!("#[derive(State, Clone)] pub struct Bad{nth}({field});\n")
    });
    let said = complaints("fields", &types.collect::<String>());
    for (_, name, advice) in fields {
        assert_says(&said, &[&format!("{name} cannot be part of a simulation's state"), advice]);
    }
}

#[test]
fn a_typed_spawn_of_an_unknown_field_or_a_plain_type_is_refused() {
    let code = "#[derive(State, Clone, Default)] pub struct Hull(u8);
        #[derive(Class, Default)] pub struct Ship { hull: Hull }
        pub struct Plain;
        pub fn field(world: &mut World) { _ = world.spawn(Ship { hul: Hull(1) }); }
        pub fn plain(world: &mut World) { _ = world.spawn(Plain); }";
    let expected = ["has no field named `hul`", "`Plain` cannot be given to an entity"];
    assert_says(&complaints("spawns", code), &expected);
}

#[test]
fn what_cannot_be_blended_is_refused_with_what_to_do() {
    let code = "#[derive(Blend)] pub enum Door { Open, Shut }
        #[derive(Blend)] pub struct Hull { pub points: u8 }";
    let expected = [
        "`Blend` can be derived only for a struct",
        "`u8` cannot be blended between ticks",
        "should take the newer value `#[blend(skip)]`",
    ];
    assert_says(&complaints("blends", code), &expected);
}

#[test]
fn a_system_cannot_keep_anything_outside_the_world() {
    let code = "pub fn rules() -> Rules {
        let mut count = 0;
        Rules::new().system(move |_: Tick| count += 1)
    }";
    assert_says(&complaints("memory", code), &["error[E0", "count"]);
}

#[test]
fn the_lints_catch_everything_that_they_list() {
    let listed =
        fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../clippy.toml"));
    let listed = listed.unwrap();
    let (types, methods) = listed.split_once("disallowed-methods").unwrap();
    let types = paths_in(types);
    let methods = paths_in(methods);
    for required in ["std::time::Instant", "std::hash::DefaultHasher", "rustc_hash::FxHashMap"] {
        assert!(types.contains(&required), "{required}");
    }
    let required_methods = [
        "f32::sin",
        "f64::powf",
        "f32::min",
        "f64::to_bits",
        "slice::sort_unstable_by_key",
        "slice::select_nth_unstable",
        "std::env::var",
        "std::thread::available_parallelism",
    ];
    for required in required_methods {
        assert!(methods.contains(&required), "{required}");
    }

    let imports = types.iter().map(|path| format!("{{ use {path}; }}\n"));
    let body: String = imports.chain(methods.iter().map(|path| mention(path))).collect();
    let dependencies =
        "ahash = \"0.8\"\nhashbrown = \"0.16\"\nrand = \"0.10\"\nrustc-hash = \"2\"\n";
    let code = format!("use math::glam; pub fn tick(list: &mut [u8]) {{ {body} }}");
    let said = complaints_with("lints", dependencies, &code);
    for path in types {
        assert!(said.contains(&format!("disallowed type `{path}`")), "{path} passed:\n{said}");
    }
    for path in methods {
        assert!(said.contains(&format!("disallowed method `{path}`")), "{path} passed:\n{said}");
    }
}

fn paths_in(list: &str) -> Vec<&str> {
    list.split("path = \"").skip(1).filter_map(|rest| rest.split('"').next()).collect()
}

/// A statement that uses a method. One that is generic has to be called.
fn mention(path: &str) -> String {
    if let Some(name) = path.strip_prefix("slice::") {
        let index = if name.starts_with("select") { "0," } else { "" };
        let order = match name.rsplit('_').next() {
            Some("by") => "u8::cmp",
            Some("key") => "|item| *item",
            _ => "",
        };
        return format!("list.{name}({index} {order});\n");
    }
    match path {
        "std::env::var" | "std::env::var_os" => format!("let _ = {path}(\"A\");\n"),
        "rand::random" => format!("let _: u8 = {path}();\n"),
        "rand::random_range" => format!("let _: u8 = {path}(0..2);\n"),
        _ => format!("let _ = {path};\n"),
    }
}

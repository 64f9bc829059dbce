//! The core's modules are in layers, and each imports only from the layers below its own.
//!
//! This reads the sources, and follows every path that leads out of a top-level module: in a `use`,
//! or written out in the code. It cannot see a call to a method that a higher layer adds to a type.

use std::collections::BTreeMap;
use std::path::Path;

/// The layers, lowest first. Modules that share a layer do not import each other.
const LAYERS: &[&[&str]] = &[
    // Foundations.
    &["digest", "entity", "type_map"],
    &["error"],
    &["panics", "workers"],
    // What can be stored, its encoding, and the pages that hold it.
    &["state"],
    &["document", "store"],
    // Plain values.
    &["hash", "id", "math", "seat", "time"],
    &["random"],
    // Which types there are and which column each has, and what needs only that.
    &["registry"],
    &["events", "matching"],
    &["journal"],
    &["image"],
    &["migration"],
    // The world, with the rulebook that it holds.
    &["world"],
    // What a game's code is written with.
    &["players", "query"],
    &["rules"],
    // Running it.
    &["snapshot"],
    &["simulation"],
    &["driver"],
    // Tools, which nothing else in the core knows of.
    &["campaign", "check", "inbox", "inspect", "netcode", "replica", "sketch", "timeline"],
];

#[test]
fn modules_import_only_from_lower_layers() {
    let sources = sources();
    let exports = root_exports(&sources["lib.rs"]);
    let mut faults = Vec::new();
    for (file, source) in &sources {
        if file != "lib.rs" {
            faults.extend(faults_in(file, source, &exports));
        }
    }
    assert!(faults.is_empty(), "move the code, or change `LAYERS`:\n{}", faults.join("\n"));
}

#[test]
fn the_layers_list_every_module_once() {
    let sources = sources();
    let mut modules: Vec<_> = sources.keys().map(|file| module_path(file)[0]).collect();
    modules.retain(|module| *module != "lib");
    modules.sort();
    modules.dedup();
    let mut listed = LAYERS.concat();
    listed.sort();
    assert_eq!(listed, modules);
}

#[test]
fn an_import_from_above_is_found_however_it_is_written() {
    let exports = root_exports("pub use world::{Id, World};\npub use entity::Entity;");
    let count = |file, source| faults_in(file, source, &exports).len();

    assert_eq!(count("store/mask.rs", "use crate::world::World;"), 1);
    assert_eq!(count("store/mask.rs", "use crate::{Entity, World};"), 1);
    assert_eq!(
        count("store/mask.rs", "use crate::{\n    state::{Field, State},\n    rules::*,\n};"),
        1
    );
    assert_eq!(count("store/mask.rs", "fn f(world: &crate::World) {}"), 1);
    assert_eq!(count("store/mask.rs", "use super::super::world::World;"), 1);
    assert_eq!(count("store/mod.rs", "use super::world::World;"), 1);
    assert_eq!(count("store/mask.rs", "use crate::*;"), 1);
    assert_eq!(count("query/mod.rs", "use crate::players::Inputs;"), 1);

    assert_eq!(count("store/mask.rs", "use super::Shape;\nuse crate::{Entity, state::Field};"), 0);
    assert_eq!(count("store/mask.rs", "/// See [`World`](crate::World).\npub(crate) fn f() {}"), 0);
    assert_eq!(count("entity.rs", "#[cfg(test)]\nmod tests { use super::*; }"), 0);
}

/// The module that each name at the root of the crate comes from.
type Exports = BTreeMap<String, String>;

/// A line for each import of a file that is not from a lower layer.
fn faults_in(file: &str, source: &str, exports: &Exports) -> Vec<String> {
    let path = module_path(file);
    let importer = path[0];
    let Some(importer_layer) = layer_of(importer) else {
        return vec![format!("{file}: `{importer}` is in no layer")];
    };
    let mut faults = Vec::new();
    for name in names_from_root(&words(source), path.len()) {
        // Only a macro names this, and its output is compiled in other crates.
        if name == "__derive" {
            continue;
        }
        let imported = if layer_of(name).is_some() {
            Some(name)
        } else {
            exports.get(name).map(String::as_str)
        };
        let Some(imported) = imported else {
            faults.push(format!("{file}: cannot tell which module `crate::{name}` is from"));
            continue;
        };
        let is_below = layer_of(imported).is_some_and(|layer| layer < importer_layer);
        if !is_below && imported != importer {
            faults.push(format!(
                "{file}: `crate::{name}` is in `{imported}`, which is not below `{importer}`"
            ));
        }
    }
    faults
}

fn layer_of(module: &str) -> Option<usize> {
    LAYERS.iter().position(|layer| layer.contains(&module))
}

/// The first name of each path from the root of the crate, in a file that is `depth` modules down.
fn names_from_root<'a>(words: &[&'a str], depth: usize) -> Vec<&'a str> {
    let by_super = ["super", ":", ":"].repeat(depth);
    let mut names = Vec::new();
    for at in 0..words.len() {
        let rest = &words[at..];
        let after_root =
            rest.strip_prefix(&["crate", ":", ":"]).or(rest.strip_prefix(&by_super[..]));
        match after_root {
            Some(["{", group @ ..]) => names.extend(first_names_in_group(group)),
            Some([name, ..]) => names.push(*name),
            _ => {}
        }
    }
    names
}

/// The first name of each path in a group of a `use`, given the words after its `{`.
fn first_names_in_group<'a>(words: &[&'a str]) -> Vec<&'a str> {
    let mut names = Vec::new();
    let mut depth = 0;
    let mut starts_path = true;
    for &word in words {
        match word {
            "}" if depth == 0 => break,
            "}" => depth -= 1,
            "{" => depth += 1,
            _ if starts_path => names.push(word),
            _ => {}
        }
        starts_path = word == "," && depth == 0;
    }
    names
}

/// Reads the `pub use module::…;` lines of `lib.rs`.
fn root_exports(lib: &str) -> Exports {
    let mut exports = Exports::new();
    for statement in words(lib).split(|word| *word == ";") {
        if let ["pub", "use", module, names @ ..] = statement
            && layer_of(module).is_some()
        {
            for name in names.iter().filter(|word| word.starts_with(is_in_name)) {
                exports.insert((*name).to_owned(), (*module).to_owned());
            }
        }
    }
    exports
}

/// The names and the single marks of some code, without its comments and its unit tests.
fn words(source: &str) -> Vec<&str> {
    let before_tests = source.split("#[cfg(test)]\nmod ").next().unwrap_or_default();
    let mut words = Vec::new();
    for line in before_tests.lines() {
        let mut rest = line.split("//").next().unwrap_or_default().trim_start();
        while let Some(first) = rest.chars().next() {
            let name_length = rest.find(|c| !is_in_name(c)).unwrap_or(rest.len());
            let (word, after) = rest.split_at(name_length.max(first.len_utf8()));
            words.push(word);
            rest = after.trim_start();
        }
    }
    words
}

fn is_in_name(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// `["store", "mask"]` for `store/mask.rs`, and `["store"]` for `store/mod.rs`.
fn module_path(file: &str) -> Vec<&str> {
    file.trim_end_matches(".rs").split('/').filter(|part| *part != "mod").collect()
}

/// Every source file of the core, by its path from `src`.
fn sources() -> BTreeMap<String, String> {
    let src = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut sources = BTreeMap::new();
    let mut folders = vec![String::new()];
    while let Some(folder) = folders.pop() {
        for entry in std::fs::read_dir(src.join(&folder)).unwrap() {
            let entry = entry.unwrap();
            let name = format!("{folder}{}", entry.file_name().to_string_lossy());
            if entry.path().is_dir() {
                folders.push(format!("{name}/"));
            } else if name.ends_with(".rs") {
                let source = std::fs::read_to_string(entry.path()).unwrap();
                sources.insert(name, source.replace("\r\n", "\n"));
            }
        }
    }
    sources
}

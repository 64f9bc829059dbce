//! What the library's features bring in, and leave out.

use std::fs;

use crate::process::{Outcome, cargo, output, root, run};

/// Any graphics, window or audio crate comes with one of these.
const FRONT: [&str; 7] = ["wgpu", "naga", "winit", "egui", "kira", "cpal", "gilrs"];
/// The builds that have to do without those.
const SERVERS: [[&str; 2]; 2] = [
    ["--package=tickwright", "--features=cli,large-world,scalar-math,space"],
    ["--package=skirmish", "--features=program"],
];

pub fn check() -> Outcome {
    SERVERS.into_iter().try_for_each(check_server)?;
    let manifest = fs::read_to_string(root().join("crates/tickwright/Cargo.toml"));
    let manifest = manifest.map_err(|cause| format!("cannot read the manifest: {cause}"))?;
    let features = features(&manifest);
    if !features.contains(&"window") {
        return Err("cannot find the features in the manifest".into());
    }
    lint(["--package=tickwright", "--features="])?;
    features.into_iter().try_for_each(|feature| {
        println!("features: {feature}");
        lint(["--package=tickwright", &format!("--features={feature}")])
    })?;
    lint(SERVERS[1])
}

fn check_server(build: [&str; 2]) -> Outcome {
    let tree = ["tree", "--locked", "--no-default-features", "--edges=no-dev", "--prefix=none"];
    let tree = output(cargo().args(tree).args(build), &[])?;
    let tree = String::from_utf8_lossy(&tree);
    let mut names = tree.lines().filter_map(|line| line.split([' ', '-']).next());
    match names.find(|name| FRONT.contains(name)) {
        Some(name) => Err(format!("the server `{}` has {name} in it", build.join(" "))),
        None => Ok(()),
    }
}

/// All but `default`, which is only a choice among the others, and takes minutes.
fn features(manifest: &str) -> Vec<&str> {
    let table = manifest.lines().skip_while(|line| *line != "[features]").skip(1);
    let table = table.take_while(|line| !line.starts_with('['));
    let names = table.filter_map(|line| Some(line.split_once(" = [")?.0));
    names.filter(|name| *name != "default").collect()
}

fn lint(build: [&str; 2]) -> Outcome {
    let clippy = ["clippy", "--locked", "--no-default-features"];
    run(cargo().args(clippy).args(build).args(["--", "-D", "warnings"]))
}

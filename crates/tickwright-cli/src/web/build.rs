//! From a game's source to a folder that any web server can serve.

#![expect(clippy::disallowed_methods, reason = "building runs no tick")]

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{fs, io};

use flate2::write::GzEncoder;
use tickwright::Result;

use super::Web;
use super::function_order::sort_functions;

const TARGET: &str = "wasm32-unknown-unknown";
/// A release build, optimised for size, which is a third smaller.
const SMALL: [&str; 5] = [
    "--profile=web",
    "--config=profile.web.inherits='release'",
    "--config=profile.web.opt-level='s'",
    "--config=profile.web.codegen-units=1",
    "--config=profile.web.lto=true",
];
/// Packages that every window has, and that neither a tick nor the drawing of its world spends much time in.
/// They are optimised for size alone.
const COLD_PACKAGES: [&str; 29] = [
    "annotate-snippets",
    "egui",
    "epaint",
    "gltf",
    "gltf-json",
    "harfrust",
    "image",
    "kurbo",
    "naga",
    "read-fonts",
    "regex-lite",
    "serde_json",
    "skrifa",
    "symphonia-format-ogg",
    "symphonia-metadata",
    "tickwright",
    "tickwright-engine",
    "tickwright-files",
    "tickwright-inspector",
    "tickwright-session",
    "toml",
    "toml_parser",
    "vello_common",
    "vello_cpu",
    "wgpu",
    "wgpu-core",
    "wgpu-hal",
    "wgpu-types",
    "winit",
];
const PAGE: &str = include_str!("page.html");
/// What the page has, and a file of the same name must have to be written over.
const SIGNATURE: &str = r#"<meta name="generator" content="tickwright">"#;

pub struct Site {
    pub folder: PathBuf,
    /// Of the page, the script and the module.
    pub bytes: u64,
    pub compressed_bytes: u64,
}

struct Program {
    name: String,
    module: PathBuf,
    manifest: PathBuf,
}

pub fn build(Web { package, profile, module, out, .. }: &Web) -> Result<Site> {
    let Program { name, module, manifest } = match module {
        Some(module) => Program {
            name: module.file_stem().unwrap_or_default().to_string_lossy().into(),
            module: module.clone(),
            manifest: "Cargo.toml".into(),
        },
        None => compile(package.as_deref(), profile.as_deref())?,
    };
    let builds = module.ancestors().nth(3).unwrap_or(Path::new("target"));
    let folder = out.clone().unwrap_or(builds.join("sites").join(&name));
    let failed =
        |cause: io::Error| format!("cannot write the site into {}: {cause}", folder.display());

    let assets = manifest.with_file_name("assets");
    if let Some(file) = foreign_file(&folder, &assets) {
        let file = file.display();
        return Err(format!("{file} is not of a game's site; choose another folder").into());
    }

    let mut bindings = wasm_bindgen_cli_support::Bindgen::new();
    bindings.input_path(&module).out_name("game").typescript(false).omit_default_module_path(false);
    let bound = bindings.web(true).and_then(|bindings| bindings.generate(&folder));
    bound.map_err(|cause| {
        format!(
            "cannot bind {}, which needs tickwright's feature `window`: {cause:#}",
            module.display()
        )
    })?;
    let bound_module = folder.join("game_bg.wasm");
    let sorted = sort_functions(&fs::read(&bound_module).map_err(failed)?);
    let sorted =
        sorted.map_err(|cause| format!("cannot read {}: {cause}", bound_module.display()))?;
    fs::write(&bound_module, sorted).map_err(failed)?;

    let page = folder.join("index.html");
    let is_foreign =
        fs::read(&page).is_ok_and(|old| !String::from_utf8_lossy(&old).contains(SIGNATURE));
    if !is_foreign {
        let title = name.replace('&', "&amp;").replace('<', "&lt;");
        fs::write(&page, PAGE.replace("{title}", &title)).map_err(failed)?;
    }
    if assets.is_dir() && assets.canonicalize().ok() != folder.join("assets").canonicalize().ok() {
        copy_folder(&assets, &folder.join("assets"), &folder.canonicalize().map_err(failed)?)
            .map_err(failed)?;
    }

    let (mut bytes, mut compressed_bytes) = (0, 0);
    for file in ["index.html", "game.js", "game_bg.wasm"] {
        let (plain, mut packed) = (
            fs::read(folder.join(file)).map_err(failed)?,
            GzEncoder::new(Vec::new(), Default::default()),
        );
        packed.write_all(&plain).map_err(failed)?;
        bytes += plain.len() as u64;
        compressed_bytes += packed.finish().map_err(failed)?.len() as u64;
    }
    Ok(Site { folder, bytes, compressed_bytes })
}

fn compile(package: Option<&str>, profile: Option<&str>) -> Result<Program> {
    check_target()?;
    let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.args(["build", "--bins", "--message-format=json-render-diagnostics", "--target", TARGET]);
    match profile {
        Some(profile) => cargo.args(["--profile", profile]),
        None => cargo.args(SMALL).args(COLD_PACKAGES.map(smallest)),
    };
    cargo.args(package.iter().flat_map(|package| ["--package", package]));
    let output = cargo
        .stderr(Stdio::inherit())
        .output()
        .map_err(|cause| format!("cannot run cargo: {cause}"))?;
    if !output.status.success() {
        return Err("cargo could not build the game for the web".into());
    }
    let program = |line: &str| {
        let message: serde_json::Value = serde_json::from_str(line).ok()?;
        let (module, manifest) =
            (message["executable"].as_str()?.into(), message["manifest_path"].as_str()?.into());
        Some(Program { name: message["target"]["name"].as_str()?.into(), module, manifest })
    };
    let mut programs: Vec<_> =
        String::from_utf8_lossy(&output.stdout).lines().filter_map(program).collect();
    match programs.len() {
        1 => Ok(programs.remove(0)),
        count => Err(format!(
            "there are {count} programs here, and there has to be one; choose with `--package`"
        )
        .into()),
    }
}

/// The option that has cargo optimise one package for size alone.
fn smallest(package: &str) -> String {
    format!("--config=profile.web.package.{package}.opt-level='z'")
}

fn check_target() -> Result {
    let mut rustc = Command::new(std::env::var_os("RUSTC").unwrap_or("rustc".into()));
    let answer = rustc.args(["--print", "target-libdir", "--target", TARGET]).output();
    let answer = answer.map_err(|cause| format!("cannot run rustc: {cause}"))?;
    match Path::new(String::from_utf8_lossy(&answer.stdout).trim()).is_dir() {
        true => Ok(()),
        false => {
            Err(format!("Rust cannot build for the web yet; run `rustup target add {TARGET}`")
                .into())
        }
    }
}

/// A file that the site would replace, in a folder that is not a site yet.
fn foreign_file(folder: &Path, assets: &Path) -> Option<PathBuf> {
    if folder.join("game_bg.wasm").exists() {
        return None;
    }
    let script = Some(folder.join("game.js")).filter(|script| script.exists());
    script.or_else(|| first_clash(assets, &folder.join("assets")))
}

/// The first file that a copy of one folder into another would replace.
fn first_clash(from: &Path, to: &Path) -> Option<PathBuf> {
    if to.canonicalize().ok()? == from.canonicalize().ok()? {
        return None;
    }
    if !from.is_dir() {
        return Some(to.to_owned());
    }
    let mut entries = fs::read_dir(from).ok()?.flatten();
    entries.find_map(|entry| first_clash(&entry.path(), &to.join(entry.file_name())))
}

/// It passes over the site, which may have been asked for inside.
fn copy_folder(from: &Path, to: &Path, site: &Path) -> io::Result<()> {
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        let (from, to) = (entry.path(), to.join(entry.file_name()));
        match entry.file_type()?.is_dir() {
            true if from.canonicalize()? == site => {}
            true => copy_folder(&from, &to, site)?,
            false => _ = fs::copy(from, to)?,
        }
    }
    Ok(())
}

#[test]
fn a_site_replaces_only_an_earlier_site() -> io::Result<()> {
    let home = tempfile::tempdir()?;
    let [assets, site] = ["game/assets", "site"].map(|name| home.path().join(name));
    for folder in [assets.join("art"), site.join("assets/art")] {
        fs::create_dir_all(folder)?;
    }
    fs::write(assets.join("art/ball.glb"), "the game's")?;
    fs::write(site.join("assets/style.css"), "the page's")?;
    assert_eq!(foreign_file(&site, &assets), None);
    assert_eq!(foreign_file(&home.path().join("game"), &assets), None);
    for name in ["assets/art/ball.glb", "game.js"] {
        fs::write(site.join(name), "another's")?;
        assert_eq!(foreign_file(&site, &assets), Some(site.join(name)));
    }
    fs::write(site.join("game_bg.wasm"), "")?;
    assert_eq!(foreign_file(&site, &assets), None);
    Ok(())
}

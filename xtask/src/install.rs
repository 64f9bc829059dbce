//! Installing what it takes to build for other targets, and to run what is built.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::process::{Outcome, cargo, output, root, run, succeeds};

/// Installs these Debian packages, unless the program is there.
pub fn program(name: &str, packages: &[&str]) -> Outcome {
    // Not all of them know the option, but one that can say so is there.
    if Command::new(name).arg("--version").output().is_ok() {
        return Ok(());
    }
    from_debian(name, packages)
}

/// The same, for a program that may be where only root looks.
pub fn system_program(name: &str, package: &str) -> Outcome {
    if Path::new("/usr/sbin").join(name).exists() {
        return Ok(());
    }
    program(name, &[package])
}

/// Installs what the features `speakers` and `gamepads` need on Linux.
pub fn device_headers() -> Outcome {
    if !cfg!(target_os = "linux") || succeeds(Command::new("pkg-config").args(["alsa", "libudev"]))
    {
        return Ok(());
    }
    from_debian("alsa and libudev", &["pkg-config", "libasound2-dev", "libudev-dev"])
}

/// Installs Mesa's drivers, which need no GPU, the libraries that a window loads, and a font for
/// Japanese. On a system that is not like Debian they have to be there.
pub fn graphics() -> Outcome {
    const PACKAGES: [&str; 11] = [
        "fonts-droid-fallback",
        "libegl-mesa0",
        "libegl1",
        "libfontconfig1",
        "libgl1-mesa-dri",
        "libvulkan1",
        "libx11-xcb1",
        "libxcursor1",
        "libxi6",
        "libxkbcommon-x11-0",
        "mesa-vulkan-drivers",
    ];
    match Command::new("dpkg").arg("--status").args(PACKAGES).output() {
        Ok(listed) if !listed.status.success() => from_debian("drawing", &PACKAGES),
        _ => Ok(()),
    }
}

fn from_debian(name: &str, packages: &[&str]) -> Outcome {
    eprintln!("installing {} for `{name}`", packages.join(" and "));
    let is_root = output(Command::new("id").arg("-u"), &[]).is_ok_and(|id| id == b"0\n");
    let apt = |arguments: &[&str]| {
        let line = ["sudo", "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"];
        let line = &line[usize::from(is_root)..];
        run(Command::new(line[0]).args(&line[1..]).args(arguments))
    };
    let install = [&["install", "--yes", "--no-install-recommends"], packages].concat();
    (apt(&["update"]).and_then(|()| apt(&install)))
        .map_err(|cause| format!("the tests need `{name}`, and could not install it: {cause}"))
}

/// A cargo that can build for a target. Where rustup cannot add that, it is one from conda-forge,
/// which has a compiler and the target's library of this version.
pub fn cargo_for(target: &str, conda_version: &str) -> Outcome<Command> {
    let own = toolchains_folder().join(target);
    let rustc = own.join("bin/rustc");
    if !has_library(&rustc, target) {
        let add_target = || succeeds(Command::new("rustup").args(["target", "add", target]));
        if has_library(Path::new("rustc"), target) || add_target() {
            return Ok(cargo());
        }
        let conda = ["micromamba", "mamba", "conda"]
            .into_iter()
            .find(|name| succeeds(Command::new(name).arg("--version")));
        let conda = conda.ok_or(format!("the tests need Rust for {target}: let `rustup target add` fetch it, or install micromamba"))?;
        eprintln!("installing Rust {conda_version} for {target} in {}", own.display());
        let packages =
            [format!("rust={conda_version}"), format!("rust-std-{target}={conda_version}")];
        let create = [
            "create",
            "--yes",
            "--quiet",
            "--override-channels",
            "--channel",
            "conda-forge",
            "--prefix",
        ];
        run(Command::new(conda).args(create).arg(&own).args(packages))?;
    }
    let mut cargo = cargo();
    cargo.env("RUSTC", rustc);
    Ok(cargo)
}

/// CI keeps them in its cache, beside the builds.
fn toolchains_folder() -> PathBuf {
    let cache = std::env::var_os("TICKWRIGHT_CACHE").unwrap_or("target".into());
    root().join(cache).join("toolchains")
}

fn has_library(rustc: &Path, target: &str) -> bool {
    let mut ask = Command::new(rustc);
    let folder = ask.args(["--print", "target-libdir", "--target", target]).output();
    folder.is_ok_and(|folder| Path::new(String::from_utf8_lossy(&folder.stdout).trim()).is_dir())
}

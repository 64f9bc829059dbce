//! The checks that take too long for every change.

use std::process::Command;

use crate::golden::{self, Depth};
use crate::process::{Outcome, cargo, output, root, run, target_folder};
use crate::{features, install, outside, tests};

/// The most that a player's browser may have to download of `arena`, with gzip, before its assets.
const MOST_WEB_BYTES: u64 = 5_000_000;

/// Runs them all, whichever fail, since each takes minutes.
#[expect(clippy::disallowed_types, reason = "it says how long each took")]
pub fn check() -> Outcome {
    install::device_headers()?;
    let checks: [(&str, fn() -> Outcome); 5] = [
        ("features", features::check),
        ("golden", || golden::compare(Depth::Full)),
        ("web-size", check_web_size),
        ("outside", outside::check),
        ("embedding", check_embedding),
    ];
    let mut failures = Vec::new();
    for (name, check) in checks {
        let start = std::time::Instant::now();
        let outcome = check();
        let verdict = if outcome.is_ok() { "ok" } else { "FAILED" };
        println!("release: {name} ... {verdict}, in {} s", start.elapsed().as_secs());
        failures.extend(outcome.err().map(|cause| format!("{name}: {cause}")));
    }
    if failures.is_empty() { Ok(()) } else { Err(failures.join("\n")) }
}

/// Builds as `tickwright web` does by default, which the browser's test has no time for.
pub fn check_web_size() -> Outcome {
    let mut tool = Command::new(tests::programs()?.join("tickwright"));
    let wasm_cargo = golden::wasm_cargo()?;
    tool.envs(wasm_cargo.get_envs().filter_map(|(name, value)| Some((name, value?))));
    tool.args(["web", "--package=arena", "--no-serve", "--json"]).current_dir(root());
    let report = String::from_utf8_lossy(&output(&mut tool, &[])?).into_owned();

    let bytes = number_in(&report, "compressed_bytes");
    let bytes = bytes.ok_or(format!("there is no size in {report}"))?;
    println!("web-size: arena is {bytes} bytes with gzip");
    if bytes > MOST_WEB_BYTES {
        return Err(format!("arena is {bytes} bytes with gzip, and the most is {MOST_WEB_BYTES}"));
    }
    Ok(())
}

/// The whole number under a key of a flat JSON object.
fn number_in(json: &str, key: &str) -> Option<u64> {
    let (_, rest) = json.split_once(&format!("\"{key}\":"))?;
    rest.split([',', '}']).next()?.trim().parse().ok()
}

/// It is a workspace of its own, and building Bevy takes most of the time.
pub fn check_embedding() -> Outcome {
    let test = ["test", "--locked", "--manifest-path", "embedding/Cargo.toml"];
    run(cargo().args(test).env("CARGO_TARGET_DIR", target_folder().join("embedding")))
}

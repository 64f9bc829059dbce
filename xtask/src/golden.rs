//! Running the golden scenarios on every target, and passing files between them.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use crate::process::{Outcome, cargo, output, root, run, target_folder};
use crate::{install, tests};

const HASHES: &str = "golden/hashes.txt";
const AARCH64: &str = "aarch64-unknown-linux-gnu";
pub const WASM: &str = "wasm32-unknown-unknown";
const HAS_QEMU: bool = cfg!(all(target_os = "linux", target_arch = "x86_64"));
/// The scenarios that run a simulation. Each is a request, and the start of its lines' names.
const GAMES: [&str; 5] = ["battle", "physics", "voyage", "crowd", "delve"];
/// What one target writes and the others read: its noun, the two requests, and the line that it gives.
const FILES: [[&str; 4]; 9] = [
    ["save", "save", "carry-on", "battle-at-450 "],
    ["replay", "record", "verify", "battle-at-300 "],
    ["physics save", "save-physics", "carry-on-physics", "physics-at-200 "],
    ["large-world save", "save-physics-large", "carry-on-physics-large", "physics-large-at-200 "],
    ["2D physics save", "save-physics-2d", "carry-on-physics-2d", "physics-2d-at-200 "],
    ["voyage save", "save-voyage", "carry-on-voyage", "voyage-at-20000000 "],
    ["grid crowd's save", "save-crowd-grid", "carry-on-crowd-grid", "crowd-grid-at-300 "],
    ["mesh crowd's save", "save-crowd-mesh", "carry-on-crowd-mesh", "crowd-mesh-at-300 "],
    ["dungeon save", "save-delve", "carry-on-delve", "delve-at-700 "],
];

#[derive(Clone, Copy, PartialEq)]
pub enum Depth {
    /// The tests' own build and wasm32, which the browser's test needs anyway.
    Quick,
    /// Those, no optimisation, release and AArch64.
    Full,
}

#[derive(Clone, Copy, PartialEq)]
enum Target {
    /// This machine, with no optimisation.
    Debug,
    /// This machine, as the tests are built.
    Test,
    Release,
    Aarch64,
    Wasm,
}

impl Target {
    /// Otherwise it leaves out what takes minutes to build.
    fn has_all_games(self) -> bool {
        self != Self::Debug
    }

    fn games(self) -> &'static [&'static str] {
        if self.has_all_games() { &GAMES } else { &GAMES[..1] }
    }

    /// Cargo's profile, and the folder that it builds in.
    fn profile(self) -> [&'static str; 2] {
        match self {
            Self::Debug => ["dev", "debug"],
            Self::Test => ["test", "debug"],
            Self::Release => ["release"; 2],
            Self::Aarch64 | Self::Wasm => ["foreign"; 2],
        }
    }

    /// A cargo that builds for it, with all that it takes to run the result installed.
    fn cargo(self) -> Outcome<Command> {
        match self {
            Self::Debug | Self::Test | Self::Release => Ok(cargo()),
            Self::Aarch64 => {
                let linker = "aarch64-linux-gnu-gcc";
                install::program(linker, &["gcc-aarch64-linux-gnu", "libc6-dev-arm64-cross"])?;
                install::program("qemu-aarch64", &["qemu-user"])?;
                let mut cargo = install::cargo_for(AARCH64, "1.94.0")?;
                cargo.env("CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER", linker);
                Ok(cargo)
            }
            Self::Wasm => install::program("node", &["nodejs"]).and_then(|()| wasm_cargo()),
        }
    }
}

pub fn install() -> Outcome {
    targets(Depth::Quick).into_iter().try_for_each(|target| target.cargo().map(drop))
}

/// A cargo that builds for WebAssembly, in the folder of that target.
pub fn wasm_cargo() -> Outcome<Command> {
    let mut cargo = install::cargo_for(WASM, "1.96.0")?;
    cargo.env("CARGO_TARGET_DIR", target_folder().join("golden").join(WASM));
    Ok(cargo)
}

/// The golden program, built.
struct Build {
    name: String,
    target: Target,
    path: PathBuf,
}

impl Build {
    fn new(target: Target) -> Outcome<Self> {
        let (triple, file) = match target {
            Target::Aarch64 => (Some(AARCH64), "golden".into()),
            Target::Wasm => (Some(WASM), "golden.wasm".into()),
            _ => (None, format!("golden{}", std::env::consts::EXE_SUFFIX)),
        };
        let [profile, folder] = target.profile();
        let name = match triple.and_then(|triple| triple.split_once('-')) {
            Some((architecture, _)) => architecture.into(),
            None => format!("{} in {profile}", std::env::consts::ARCH),
        };
        eprintln!("golden: building for {name}");
        if target == Target::Test {
            return Ok(Self { name, target, path: tests::programs()?.join(file) });
        }
        // Each compiler has a folder, or they would take turns to build the macros again.
        let builds = target_folder().join("golden").join(triple.unwrap_or("native"));
        run(target
            .cargo()?
            .args(["build", "--quiet", "--locked", "--package", "golden", "--profile", profile])
            .args((!target.has_all_games()).then_some("--no-default-features"))
            .args(triple.iter().flat_map(|triple| ["--target", triple]))
            .arg("--target-dir")
            .arg(&builds))?;
        let path = builds.join(triple.unwrap_or_default()).join(folder).join(file);
        Ok(Self { name, target, path })
    }

    fn ask(&self, request: &str, file: &[u8]) -> Outcome<Vec<u8>> {
        let mut command = match self.target {
            Target::Debug | Target::Test | Target::Release => Command::new(&self.path),
            Target::Aarch64 => Command::new("qemu-aarch64"),
            Target::Wasm => Command::new("node"),
        };
        match self.target {
            Target::Debug | Target::Test | Target::Release => &mut command,
            Target::Aarch64 => command.args(["-L", "/usr/aarch64-linux-gnu"]).arg(&self.path),
            Target::Wasm => command.arg(root().join("golden/run.mjs")).arg(&self.path),
        };
        output(&mut command, &[request.as_bytes(), b"\n", file].concat())
    }

    fn hashes(&self, request: &str, file: &[u8]) -> Outcome<String> {
        self.ask(request, file).map(|lines| String::from_utf8_lossy(&lines).into())
    }
}

/// Writes the hashes that this machine gives. Do that only for a change that is meant to alter them.
pub fn update() -> Outcome {
    let build = Build::new(Target::Test)?;
    let mut hashes = build.hashes("arithmetic", &[])?;
    for game in GAMES {
        hashes += &build.hashes(game, &[])?;
    }
    fs::write(root().join(HASHES), hashes)
        .map_err(|cause| format!("cannot write {HASHES}: {cause}"))
}

pub fn compare(depth: Depth) -> Outcome {
    let committed = fs::read_to_string(root().join(HASHES))
        .map_err(|cause| format!("cannot read {HASHES}: {cause}"))?;
    let (played, arithmetic): (Vec<_>, Vec<_>) =
        committed.lines().partition(|line| GAMES.iter().any(|game| line.starts_with(game)));
    let mut failures = 0;
    let mut expect = |what: String, hashes: String, is_right: &dyn Fn(Vec<&str>) -> bool| {
        let passed = is_right(hashes.lines().collect());
        println!("golden: {what} ... {}", if passed { "ok" } else { "FAILED" });
        let unknown = hashes.lines().filter(|line| !committed.lines().any(|known| known == *line));
        unknown.for_each(|line| println!("    gave {line}"));
        failures += u32::from(!passed);
    };

    if depth == Depth::Full && !HAS_QEMU {
        println!("golden: SKIPPED emulated AArch64, which needs x86-64 Linux");
    }
    let mut players = Vec::new();
    for target in targets(depth) {
        let build = Build::new(target)?;
        expect(
            format!("arithmetic on {}", build.name),
            build.hashes("arithmetic", &[])?,
            &|lines| lines == arithmetic,
        );
        for game in target.games() {
            expect(format!("{game} on {}", build.name), build.hashes(game, &[])?, &|lines| {
                lines.iter().eq(played.iter().filter(|line| line.starts_with(game)))
            });
        }
        players.extend(target.has_all_games().then_some(build));
    }
    for writer in &players {
        for [noun, write, read, line] in FILES {
            let file = writer.ask(write, &[])?;
            for reader in players.iter().filter(|reader| reader.target != writer.target) {
                let what = format!("a {noun} from {} on {}", writer.name, reader.name);
                expect(
                    what,
                    reader.hashes(read, &file)?,
                    &|lines| matches!(lines[..], [only] if only.starts_with(line) && played.contains(&only)),
                );
            }
        }
    }
    match failures {
        0 => Ok(()),
        _ => Err(format!(
            "{failures} golden checks differ from {HASHES}. If every target gives the same new hashes, and \
             the change is meant to, run `cargo xtask golden --update`"
        )),
    }
}

/// The tests' own build is last, so that it is there by then.
fn targets(depth: Depth) -> Vec<Target> {
    if depth == Depth::Quick {
        return vec![Target::Wasm, Target::Test];
    }
    let all = [Target::Debug, Target::Release, Target::Aarch64, Target::Wasm, Target::Test];
    all.into_iter().filter(|target| HAS_QEMU || *target != Target::Aarch64).collect()
}

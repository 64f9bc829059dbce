//! Makes the game's pictures, maps and sounds: `cargo run --package delve --example delve-workshop`.

mod aseprite;
mod canvas;
mod creatures;
mod maps;
mod plans;
mod sounds;
mod things;
mod tiles;

use std::path::PathBuf;

/// Of the heroes' cloaks, by seat.
const CLOAKS: [u32; 4] = [0xf05858, 0x58a8f8, 0x70d860, 0xf8d048];

struct File {
    path: PathBuf,
    bytes: Vec<u8>,
}

fn files() -> Vec<File> {
    let folder = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("assets");
    let mut files = Vec::new();
    let mut add = |path: String, bytes| files.push(File { path: folder.join(path), bytes });

    let sheets = [
        ("monsters", creatures::monsters()),
        ("king", creatures::king()),
        ("items", things::items()),
        ("furniture", things::furniture()),
        ("shots", things::shots()),
        ("lights", things::lights()),
    ];
    for (name, sheet) in sheets {
        add(format!("sprites/{name}.aseprite"), sheet.to_bytes());
    }
    for (seat, cloak) in CLOAKS.into_iter().enumerate() {
        add(
            format!("sprites/hero-{seat}.aseprite"),
            creatures::hero(canvas::ink(cloak)).to_bytes(),
        );
    }
    for theme in [tiles::CRYPT, tiles::CISTERN, tiles::THRONE] {
        add(format!("tiles/{}.png", theme.name), canvas::png(&theme.picture()));
        add(format!("tiles/{}.tsx", theme.name), theme.tsx().into_bytes());
    }
    for plan in &plans::PLANS {
        add(format!("maps/{}.tmx", plan.name), maps::tmx(plan).into_bytes());
    }
    for (name, wav) in sounds::all() {
        add(format!("sounds/{name}.wav"), wav);
    }
    files
}

fn main() -> std::io::Result<()> {
    files().into_iter().try_for_each(|file| std::fs::write(file.path, file.bytes))
}

#[test]
fn the_assets_are_what_it_makes() {
    for File { path, bytes } in files() {
        assert!(std::fs::read(&path).unwrap() == bytes, "{} is out of date", path.display());
    }
}

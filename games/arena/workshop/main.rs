//! Makes the game's models, levels and sounds: `cargo run --package arena --example workshop`.

mod glb;
mod levels;
mod shapes;
mod sounds;

use std::path::PathBuf;

fn files() -> Vec<(PathBuf, Vec<u8>)> {
    let files = [
        ("pieces.glb", levels::pieces()),
        ("court.glb", levels::court()),
        ("ramps.glb", levels::ramps()),
        ("goal.wav", sounds::goal()),
        ("jump.wav", sounds::jump()),
        ("shot.wav", sounds::shot()),
        ("thud.wav", sounds::thud()),
    ];
    let folder = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("assets");
    files.into_iter().map(|(name, bytes)| (folder.join(name), bytes)).collect()
}

fn main() -> std::io::Result<()> {
    files().into_iter().try_for_each(|(path, bytes)| std::fs::write(path, bytes))
}

#[test]
fn the_assets_are_what_it_makes() {
    for (path, bytes) in files() {
        assert!(std::fs::read(&path).unwrap() == bytes, "{} is out of date", path.display());
    }
}

//! The sheets of a level's sprites are checked as it loads.

use tickwright_scene::{Assets, Sprite};

use crate::rig::*;

/// An image of 2 by 1 pixels.
const BAT: &[u8] = include_bytes!("bat.png");

#[derive(Class)]
struct Bat {
    sprite: Sprite,
}

impl Default for Bat {
    fn default() -> Self {
        Self { sprite: Sprite::new("bat.png#1x1").playing("0-1") }
    }
}

/// The error of loading a level that has a bat, with these lines after that.
fn mistake(lines: &str, has_image: bool) -> Option<String> {
    let level =
        format!("name = \"cave\"\n[[spawn]]\nclass = \"Bat\"\nid = \"bruce\"\n{lines}").leak();
    let files = [("cave.toml", level.as_bytes()), ("bat.png", BAT)];
    let assets = Assets::embedded(&files[..if has_image { 2 } else { 1 }]);
    let engine = Engine::boot(None, Rules::new().class::<Bat>(), options().assets(assets)).unwrap();
    block_on(engine.load_level("cave.toml")).err().map(|error| error.to_string())
}

#[test]
fn a_missing_sheet_animation_or_frame_is_an_error_with_its_place() {
    assert_eq!(mistake("", true), None);
    let cases = [
        ("state.sprite.sheet = \"bta.png\"", true, ["cave.toml:5", "bat.png"]),
        ("state.sprite.animation = \"fly\"", true, ["cave.toml:5", "fly"]),
        ("state.sprite = { animation = \"\", frame = 2 }", true, ["bat.png#1x1", "no frame 2"]),
        (
            "[prefabs.rat]\nclass = \"Bat\"\nstate.sprite.sheet = \"rat.png\"",
            true,
            ["cave.toml:7", "rat.png"],
        ),
        ("", false, ["the Bat `bruce` in the level `cave`", "bat.png"]),
    ];
    for (lines, has_image, parts) in cases {
        let error = mistake(lines, has_image).unwrap();
        assert!(parts.iter().all(|part| error.contains(part)), "{error}");
    }
}

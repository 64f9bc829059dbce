//! Plain images, and the atlases that tools export.

use super::*;

fn with_atlas(json: impl Into<Vec<u8>>) -> Assets {
    Memory::of([("art/a.json", json.into()), ("art/a.png", numbered_png(8, 8))]).assets()
}

/// Each pixel's column and row in the image, or `..`.
fn sources(assets: &Assets, sprite: Sprite, size: [u32; 2]) -> Vec<String> {
    sheet(assets, &sprite.sheet).unwrap();
    let source = |pixel: &Pixel| {
        if pixel[3] == 0 { "..".into() } else { format!("{}{}", pixel[0], pixel[1]) }
    };
    picture(assets, sprite, size)
        .iter()
        .map(|row| Vec::from_iter(row.iter().map(source)).join(" "))
        .collect()
}

#[test]
fn an_image_is_one_frame_or_is_cut_in_a_grid() -> Result {
    let assets = &with_atlas("");
    assert_eq!(sheet(assets, "art/a.png")?.frame_size(), UVec2::splat(8));
    assert_eq!(sheet(assets, "art/a.png#3x2")?.frame_count(), 8);
    let spaced = hung("art/a.png#2x1,margin=1,spacing=2").frame(3);
    assert_eq!(sources(assets, spaced, [3, 1]), ["54 64 .."]);
    assert_eq!(sources(assets, hung("art\\a.png#clear=010000"), [3, 1]), ["00 .. 20"]);

    let mut flipped = Sprite::new("art/a.png#2x2").anchored(Vec2::X);
    flipped.flip_x = true;
    flipped.flip_y = true;
    assert_eq!(sources(assets, flipped, [2, 2]), ["11 01", "10 00"]);

    let backwards = sheet(assets, "art/a.png#2x2")?.animation("7-5")?;
    assert_eq!([0.0, 0.1, 0.2, 0.3].map(|seconds| backwards.frame_at(seconds)), [7, 6, 5, 7]);
    assert_fails(sheet(assets, "art/a.png#2x2")?.animation("0-16"), &["no frame 16", "15"]);
    for bad in ["art/a.png#0x2", "art/a.png#2", "art/a.png#2x2,gap=1"] {
        assert_fails(sheet(assets, bad), &[bad, "#16x16"]);
    }
    assert_fails(sheet(assets, "art/a.png#9x1"), &["8 by 8"]);
    assert_fails(sheet(assets, "../a.png"), &["leaves the asset root"]);
    Ok(())
}

#[test]
fn a_table_of_frames_keeps_the_files_order_and_its_tags_however_it_is_saved() -> Result {
    let text = r#"{
        "frames": {
            "a 9.aseprite": { "frame": { "x": 4, "y": 0, "w": 1, "h": 1 }, "duration": 50 },
            "a 10.aseprite": { "frame": { "x": 5, "y": 0, "w": 1, "h": 1 }, "duration": 250 }
        },
        "meta": {
            "image": "C:\\Art\\a.png",
            "frameTags": [{ "name": "hit", "from": 0, "to": 1, "direction": "reverse", "repeat": "1" }],
            "slices": [{ "keys": [{ "frame": 0, "bounds": { "x": -2, "y": 0 }, "pivot": { "x": 1, "y": 0 } }] }]
        }
    }"#;
    let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let utf16: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for assets in &[with_atlas(text), with_atlas(marked), with_atlas(utf16)] {
        assert_eq!(sources(assets, Sprite::new("art/a.json"), [2, 1]), [".. 40"]);
        let hit = sheet(assets, "art/a.json")?.animation("hit")?;
        assert_eq!([0.24, 0.25, 0.3].map(|seconds| hit.frame_at(seconds)), [1, 0, 0]);
    }
    Ok(())
}

#[test]
fn a_trimmed_and_rotated_frame_is_put_back_and_numbered_frames_are_an_animation() -> Result {
    let turned = json!({
        "filename": "walk_10.png", "frame": { "x": 4, "y": 4, "w": 3, "h": 2 }, "rotated": true,
        "spriteSourceSize": { "x": 1, "y": 1, "w": 3, "h": 2 }, "sourceSize": { "w": 4, "h": 4 },
        "pivot": { "x": 0, "y": 0.25 },
    });
    let plain = json!({ "filename": "walk_2.png", "frame": { "x": 0, "y": 0, "w": 1, "h": 1 } });
    let mut atlas = json!({ "frames": [turned, plain], "meta": { "image": "a.png" } });
    let assets = &with_atlas(atlas.to_string());
    let sprite = Sprite::new("art/a.json").playing("walk_10");
    assert_eq!(sources(assets, sprite, [4, 2]), [".. 54 55 56", ".. 44 45 46"]);
    assert_eq!(sheet(assets, "art/a.json")?.animation("walk")?.frame_at(0.0), 1);

    atlas["animations"] = json!({ "limp": ["walk_2.png", "walk_2.png", "walk_10.png"] });
    let limp = sheet(&with_atlas(atlas.to_string()), "art/a.json")?.animation("limp")?;
    assert_eq!([0.1, 0.2].map(|seconds| limp.frame_at(seconds)), [1, 0]);
    Ok(())
}

#[test]
fn a_bad_atlas_is_an_error_that_names_the_file_and_the_place() {
    let fails = |atlas: Json, cause| {
        assert_fails(sheet(&with_atlas(atlas.to_string()), "art/a.json"), &["art/a.json", cause]);
    };
    let frames = |x| json!({ "one": { "frame": { "x": x, "y": 0, "w": 2, "h": 2 } } });
    fails(
        json!({ "frames": frames(7), "meta": { "image": "a.png" } }),
        "frame \"one\": it reaches outside",
    );
    fails(json!({ "frames": frames(0), "meta": { "image": "b.png" } }), "b.png: cannot read");
    fails(json!({ "frames": frames(0), "meta": { "image": "a.json" } }), "cannot be decoded");
    fails(
        json!({ "frames": frames(0), "meta": { "image": "../../a.png" } }),
        "leaves the asset root",
    );
    fails(json!({ "frames": [], "meta": { "image": "a.png" } }), "no frames");
    fails(json!({ "frames": frames(-1) }), "line 1 column");
}

#[test]
fn parts_of_an_image_are_frames_that_share_its_pixels() -> Result {
    let assets = &with_atlas("");
    assert_eq!(sources(assets, hung("art/a.png#part=2x1+3+4"), [3, 1]), ["34 44 .."]);
    assert_eq!(sources(assets, hung("art/a.png#clear=010000,part=2x1+1+0"), [2, 1]), [".. 20"]);
    let timed = sheet(assets, "art/a.png#part=1x1+0+0@50;2x2+6+6@300")?.animation("all")?;
    assert_eq!([0.0, 0.06, 0.34, 0.36].map(|seconds| timed.frame_at(seconds)), [0, 1, 1, 0]);

    let mut stage = Stage::new(assets);
    for left in 0..8 {
        let part = Sprite::new(format!("art/a.png#part=1x1+{left}+0"));
        stage.scene.draw_sprite(part, Transform::IDENTITY, None);
    }
    assert_eq!(stage.frame(&simulation()).len(), 8);
    // The other is the white pixel of plain sprites.
    assert_eq!(stage.preparation.quads().images().len(), 2);

    for bad in ["art/a.png#part=", "art/a.png#part=0x1+0+0", "art/a.png#part=1x1+0+0@"] {
        assert_fails(sheet(assets, bad), &[bad, "16x24+32+8"]);
    }
    assert_fails(sheet(assets, "art/a.png#part=2x2+7+4294967295"), &["8 by 8"]);
    Ok(())
}

#[test]
fn a_sheet_that_is_missing_behind_other_assets_is_said_to_be_once() {
    struct Through(Assets);

    impl AssetSource for Through {
        async fn read(&self, path: &str) -> std::io::Result<Vec<u8>> {
            self.0.bytes(path).await.map(|bytes| bytes.to_vec()).map_err(std::io::Error::other)
        }
    }

    let inner = Assets::embedded(&[]);
    let message = |assets: &Assets| sheet(assets, "no.png").unwrap_err().to_string();
    assert_eq!(message(&inner), message(&Assets::new(Through(inner.clone()))));
}

//! `view`, of the sample maps in the shared folder, which is `TICKWRIGHT_SHARED` or else `../shared`, both from
//! the root of the project. Each picture is compared with one that the test pastes together from the file.

#![expect(clippy::disallowed_methods, reason = "variables set the tests up")]

use std::path::{Path, PathBuf};
use std::process::Command;

use image::{RgbaImage, imageops};
use serde_json::Value;

fn shared(path: &str) -> PathBuf {
    let shared = std::env::var_os("TICKWRIGHT_SHARED").unwrap_or("../shared".into());
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(shared).join("maps").join(path)
}

fn open(path: &Path) -> RgbaImage {
    image::open(path).unwrap().into_rgba8()
}

fn view(map: &str, (width, height): (u32, u32)) -> RgbaImage {
    let folder = tempfile::tempdir().unwrap();
    let shot = folder.path().join("shot.png");
    let mut tool = Command::new(env!("CARGO_BIN_EXE_tickwright"));
    tool.arg("view").arg(shared(map)).arg("--screenshot").arg(&shot);
    let output = tool.args(["--size", &format!("{width}x{height}")]).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    open(&shot)
}

/// It leaves out what is not opaque in the picture that is expected, and most of the rest has to be exact.
fn assert_alike(drawn: &RgbaImage, expected: &RgbaImage, tolerance: u8) {
    let mut exact = 0;
    for (x, y, pixel) in expected.enumerate_pixels().filter(|(_, _, pixel)| pixel[3] > 250) {
        let is_near =
            (0..3).all(|channel| pixel[channel].abs_diff(drawn[(x, y)][channel]) <= tolerance);
        assert!(is_near, "at {x}, {y}: {:?} is not {pixel:?}", drawn[(x, y)]);
        exact += u32::from(*pixel == drawn[(x, y)]);
    }
    assert!(exact > expected.width() * expected.height() * 2 / 3, "{exact}");
}

#[test]
fn a_tiled_map_has_its_flips_pixel_for_pixel() {
    let tile = imageops::crop_imm(&open(&shared("tiled/tilesheet.png")), 64, 0, 32, 32).to_image();
    let transposed = imageops::flip_horizontal(&imageops::rotate90(&tile));
    let mut expected = RgbaImage::new(64, 64);
    imageops::overlay(&mut expected, &imageops::rotate180(&transposed), 0, 0);
    imageops::overlay(&mut expected, &imageops::flip_vertical(&tile), 32, 0);
    imageops::overlay(&mut expected, &imageops::flip_horizontal(&tile), 0, 32);
    imageops::overlay(&mut expected, &transposed, 32, 32);
    assert_alike(&view("tiled/tiled_flipped.tmx", (64, 64)), &expected, 0);
}

#[test]
fn each_encoding_of_a_tiled_map_looks_the_same() {
    let [csv, zlib, external] = ["csv", "base64_zlib", "base64_external"]
        .map(|name| view(&format!("tiled/tiled_{name}.tmx"), (200, 200)));
    assert!(csv == zlib && csv == external);
    assert_ne!(csv[(3, 0)], csv[(199, 199)]);
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

fn pair(value: &Value) -> [i64; 2] {
    [0, 1].map(|axis| value[axis].as_i64().unwrap())
}

/// LDtk lists layers from the front, and a layer's tiles from the back. Entities' places are left clear.
fn paste_ldtk(level: &Value, sheet: &RgbaImage) -> RgbaImage {
    let [width, height] = ["pxWid", "pxHei"].map(|key| level[key].as_u64().unwrap() as u32);
    let mut picture = RgbaImage::new(width, height);
    for layer in list(&level["layerInstances"]).iter().rev() {
        let side = layer["__gridSize"].as_u64().unwrap() as u32;
        let offset =
            ["__pxTotalOffsetX", "__pxTotalOffsetY"].map(|key| layer[key].as_i64().unwrap());
        for tile in list(&layer["autoLayerTiles"]).iter().chain(list(&layer["gridTiles"])) {
            let ([left, top], [x, y]) = (pair(&tile["src"]), pair(&tile["px"]));
            let mut piece =
                imageops::crop_imm(sheet, left as u32, top as u32, side, side).to_image();
            let opacity = tile["a"].as_f64().unwrap() * layer["__opacity"].as_f64().unwrap();
            piece.pixels_mut().for_each(|pixel| pixel[3] = (f64::from(pixel[3]) * opacity) as u8);
            let flips = tile["f"].as_u64().unwrap();
            if flips & 1 != 0 {
                imageops::flip_horizontal_in_place(&mut piece);
            }
            if flips & 2 != 0 {
                imageops::flip_vertical_in_place(&mut piece);
            }
            imageops::overlay(&mut picture, &piece, x + offset[0], y + offset[1]);
        }
        for entity in list(&layer["entityInstances"]) {
            let [width, height] = ["width", "height"].map(|key| entity[key].as_i64().unwrap());
            let [x, y] = pair(&entity["px"]);
            let around = RgbaImage::new(2 * width as u32, 2 * height as u32);
            imageops::replace(&mut picture, &around, x - width, y - height);
        }
    }
    picture
}

#[test]
fn each_level_of_an_ldtk_project_is_as_its_tiles_are_listed() {
    let project = "ldtk/Typical_TopDown_example.ldtk";
    let json: Value = serde_json::from_slice(&std::fs::read(shared(project)).unwrap()).unwrap();
    let sheet = open(&shared("ldtk/atlas/TopDown_by_deepnight.png"));
    assert_eq!(list(&json["levels"]).len(), 3);
    for level in list(&json["levels"]) {
        let expected = paste_ldtk(level, &sheet);
        let path = format!("{project}#{}", level["identifier"].as_str().unwrap());
        // Its shadows are translucent, and are blended in light here and in sRGB there.
        assert_alike(&view(&path, expected.dimensions()), &expected, 24);
    }
}

//! Aseprite's own files, which these tests write.

use super::*;

const RED: Pixel = [255, 0, 0, 255];
const GREEN: Pixel = [0, 255, 0, 255];
const BLUE: Pixel = [0, 0, 255, 255];

const VISIBLE: u16 = 1;
const BACKGROUND: u16 = 8;
const REFERENCE: u16 = 64;

fn words(values: &[u16]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

fn longs(values: &[u32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

fn text(text: &str) -> Vec<u8> {
    [words(&[text.len() as u16]), text.into()].concat()
}

/// A chunk or a frame.
fn block(kind: u16, parts: &[Vec<u8>]) -> Vec<u8> {
    let body = parts.concat();
    [longs(&[body.len() as u32 + 6]), words(&[kind]), body].concat()
}

/// A zlib stream of one block that is not compressed.
fn zlib(bytes: &[u8]) -> Vec<u8> {
    let (mut low, mut high) = (1, 0);
    for byte in bytes {
        low = (low + u32::from(*byte)) % 65521;
        high = (high + low) % 65521;
    }
    let length = bytes.len() as u16;
    [
        vec![0x78, 1, 1],
        words(&[length, !length]),
        bytes.into(),
        (high << 16 | low).to_be_bytes().into(),
    ]
    .concat()
}

/// One of 2 by 1 pixels.
fn file(bits: u16, frames: &[Vec<u8>]) -> Vec<u8> {
    let mut header =
        [longs(&[0]), words(&[0xa5e0, frames.len() as u16, 2, 1, bits]), longs(&[3])].concat();
    header.resize(128, 0);
    [header, frames.concat()].concat()
}

fn frame(milliseconds: u16, chunks: &[Vec<u8>]) -> Vec<u8> {
    block(0xf1fa, &[words(&[chunks.len() as u16, milliseconds, 0, 0, 0]), chunks.concat()])
}

#[derive(Clone, Copy, Default)]
struct Layer {
    flags: u16,
    kind: u16,
    level: u16,
    blend: u16,
    opacity: u8,
}

const PLAIN: Layer = Layer { flags: VISIBLE, kind: 0, level: 0, blend: 0, opacity: 255 };
const GROUP: Layer = Layer { kind: 1, ..PLAIN };

fn layer(name: &str, Layer { flags, kind, level, blend, opacity }: Layer) -> Vec<u8> {
    block(
        0x2004,
        &[
            words(&[flags, kind, level, 0, 0, blend]),
            vec![opacity, 0, 0, 0],
            text(name),
            longs(&[0]),
        ],
    )
}

#[derive(Clone, Copy)]
struct Cel {
    layer: u16,
    x: i16,
    opacity: u8,
    z: i16,
}

fn cel(layer: u16) -> Cel {
    Cel { layer, x: 0, opacity: 255, z: 0 }
}

impl Cel {
    fn chunk(self, kind: u16, content: &[Vec<u8>]) -> Vec<u8> {
        let place = words(&[self.layer, self.x as u16, 0]);
        block(
            0x2005,
            &[
                place,
                vec![self.opacity],
                words(&[kind, self.z as u16]),
                vec![0; 5],
                content.concat(),
            ],
        )
    }

    fn row<const N: usize>(self, pixels: &[[u8; N]]) -> Vec<u8> {
        self.chunk(2, &[words(&[pixels.len() as u16, 1]), zlib(pixels.as_flattened())])
    }
}

fn tags(tags: &[(&str, [u16; 2], u8, u16)]) -> Vec<u8> {
    let tag = |&(name, frames, direction, repeats): &(&str, [u16; 2], u8, u16)| {
        [words(&frames), vec![direction], words(&[repeats]), vec![0; 10], text(name)].concat()
    };
    block(0x2018, &[words(&[tags.len() as u16]), vec![0; 8], tags.iter().flat_map(tag).collect()])
}

fn palette(colours: &[Pixel]) -> Vec<u8> {
    let count = colours.len() as u32;
    let entries = colours.iter().flat_map(|colour| [&[0, 0], &colour[..]].concat()).collect();
    block(0x2019, &[longs(&[count, 0, count - 1, 0, 0]), entries])
}

fn assets(bytes: Vec<u8>) -> Assets {
    Memory::of([("a.aseprite", bytes)]).assets()
}

fn row(assets: &Assets, sprite: Sprite) -> Vec<Pixel> {
    sheet(assets, &sprite.sheet).unwrap();
    picture(assets, sprite, [2, 1]).remove(0)
}

fn first_row(bits: u16, chunks: &[Vec<u8>]) -> Vec<Pixel> {
    row(&assets(file(bits, &[frame(100, chunks)])), hung("a.aseprite"))
}

#[test]
fn tags_play_in_their_directions_for_their_frames_times_and_stop_after_their_repeats() -> Result {
    let all = tags(&[
        ("forward", [0, 2], 0, 0),
        ("reverse", [0, 2], 1, 0),
        ("pong", [0, 2], 2, 0),
        ("gnop", [0, 2], 3, 0),
        ("twice", [0, 1], 0, 2),
        ("there and back", [0, 2], 2, 2),
        ("still", [1, 1], 2, 3),
    ]);
    let frames = [frame(100, &[all]), frame(100, &[]), frame(200, &[])];
    let sheet = sheet(&assets(file(32, &frames)), "a.aseprite")?;
    let played = |name| {
        let animation = sheet.animation(name).unwrap();
        String::from_iter((0..9).map(|step| animation.frame_at(f64::from(step) / 10.0).to_string()))
    };
    assert_eq!(["forward", "reverse", "all"].map(played), ["012201220", "221022102", "012201220"]);
    assert_eq!(["pong", "gnop"].map(played), ["012210122", "221012210"]);
    assert_eq!(
        ["twice", "there and back", "still"].map(played),
        ["010111111", "012210000", "111111111"]
    );
    assert_eq!(sheet.animation("pong")?.duration(), 0.5);
    assert_fails(sheet.animation("froward"), &["froward", "forward"]);
    Ok(())
}

#[test]
fn hidden_groups_and_reference_layers_do_not_show_unless_they_are_chosen() {
    let chunks = [
        layer("body", PLAIN),
        layer("arms", Layer { flags: 0, ..GROUP }),
        layer("sword", Layer { level: 1, ..PLAIN }),
        layer("sketch", Layer { flags: VISIBLE | REFERENCE, ..PLAIN }),
        cel(0).row(&[RED]),
        Cel { x: 1, ..cel(2) }.row(&[GREEN]),
        cel(3).row(&[BLUE, BLUE]),
    ];
    let assets = &assets(file(32, &[frame(100, &chunks)]));
    assert_eq!(row(assets, hung("a.aseprite")), [RED, CLEAR]);
    assert_eq!(row(assets, hung("a.aseprite#arms")), [CLEAR, GREEN]);
    assert_eq!(row(assets, hung("./a.aseprite#body, sword")), [RED, GREEN]);
    assert_fails(sheet(assets, "a.aseprite#swrod"), &["a.aseprite", "swrod", "sword"]);
}

#[test]
fn opacities_multiply_and_blend_modes_and_z_indices_count() {
    let half = |layer| Layer { opacity: 128, ..layer };
    let faded = [layer("group", half(GROUP)), layer("in", half(Layer { level: 1, ..PLAIN }))];
    let cut_off = Cel { opacity: 128, x: -1, ..cel(1) }.row(&[BLUE, RED]);
    assert_eq!(first_row(32, &[faded.concat(), cut_off]), [[255, 0, 0, 32], CLEAR]);

    let layers = [layer("low", PLAIN), layer("multiply", Layer { blend: 1, ..PLAIN })].concat();
    let (yellow, cyan) = ([255, 255, 0, 255], [0, 255, 255, 255]);
    assert_eq!(
        first_row(32, &[layers.clone(), cel(0).row(&[yellow]), cel(1).row(&[cyan])])[0],
        GREEN
    );
    assert_eq!(
        first_row(32, &[layers, Cel { z: 1, ..cel(0) }.row(&[yellow]), cel(1).row(&[cyan])])[0],
        yellow
    );
}

#[test]
fn each_blend_mode_that_is_drawn_takes_any_colours() {
    let levels = [0, 1, 127, 128, 254, 255];
    for blend in (0..9).chain([10, 11, 16, 17, 18]) {
        for (back, front) in levels.iter().flat_map(|back| levels.map(|front| (*back, front))) {
            let layers = [layer("back", PLAIN), layer("front", Layer { blend, ..PLAIN })].concat();
            let (back, front) = ([back, front, back, 255], [front, front, 255 - front, back]);
            assert_eq!(
                first_row(32, &[layers, cel(0).row(&[back]), cel(1).row(&[front])])[0][3],
                255
            );
        }
    }
}

#[test]
fn indexed_and_grey_pixels_are_read_and_a_large_palette_is_no_obstacle() {
    let indexed = |flags| {
        first_row(
            8,
            &[palette(&[RED, BLUE]), layer("a", Layer { flags, ..PLAIN }), cel(0).row(&[[0], [1]])],
        )
    };
    assert_eq!(indexed(VISIBLE), [CLEAR, BLUE]);
    assert_eq!(indexed(VISIBLE | BACKGROUND), [RED, BLUE]);
    let old_palette = block(0x0004, &[words(&[1]), vec![1, 1, 0, 255, 0]]);
    assert_eq!(first_row(8, &[old_palette, layer("a", PLAIN), cel(0).row(&[[1]])])[0], GREEN);
    assert_eq!(first_row(16, &[layer("a", PLAIN), cel(0).row(&[[9, 255]])])[0], [9, 9, 9, 255]);
    assert_eq!(
        first_row(32, &[palette(&[RED; 300]), layer("a", PLAIN), cel(0).row(&[BLUE])])[0],
        BLUE
    );
}

#[test]
fn a_linked_cel_shows_its_original_and_a_slice_gives_the_pivot() {
    let key = |frame, x| longs(&[frame, x, 0, 1, 1, 0, 0]);
    let slice = block(0x2022, &[longs(&[2, 2, 0]), text("feet"), key(0, 0), key(1, 1)]);
    let first = frame(100, &[layer("a", PLAIN), slice, cel(0).row(&[RED, GREEN])]);
    let assets = &assets(file(32, &[first, frame(100, &[cel(0).chunk(1, &[words(&[0])])])]));
    assert_eq!(row(assets, Sprite::new("a.aseprite")), [RED, GREEN]);
    assert_eq!(row(assets, Sprite::new("a.aseprite").frame(1)), [GREEN, CLEAR]);
}

fn tile_map(tile: u32) -> [Vec<u8>; 3] {
    let tiles = zlib([CLEAR, CLEAR, RED, BLUE].as_flattened());
    let sizes = [longs(&[0, 2, 2]), words(&[2, 1, 1]), vec![0; 14]].concat();
    let masks = longs(&[0x1fff_ffff, 1 << 31, 1 << 30, 1 << 29]);
    [
        block(0x2023, &[sizes, text(""), longs(&[tiles.len() as u32]), tiles]),
        layer("map", Layer { kind: 2, ..PLAIN }),
        cel(0).chunk(3, &[words(&[1, 1, 32]), masks, vec![0; 10], zlib(&longs(&[tile]))]),
    ]
}

#[test]
fn a_tile_map_layer_is_flattened() {
    assert_eq!(first_row(32, &tile_map(1)), [RED, BLUE]);
    assert_eq!(first_row(32, &tile_map(1 | 1 << 31)), [BLUE, RED]);
}

#[test]
fn a_damaged_file_is_an_error_that_names_it_and_never_a_panic() {
    let fails = |chunks: &[Vec<u8>], cause| {
        assert_fails(
            sheet(&assets(file(32, &[frame(1, chunks)])), "a.aseprite"),
            &["a.aseprite", cause],
        );
    };
    fails(&[layer("a", PLAIN), cel(1).row(&[RED])], "layer 1");
    fails(
        &[layer("a", PLAIN), cel(0).chunk(1, &[words(&[0])])],
        "frame 0: layer \"a\": a cel is damaged",
    );
    fails(&[layer("a", PLAIN), cel(0).chunk(2, &[words(&[60_000, 60_000])])], "too many pixels");
    fails(&[tags(&[("run", [0, 4], 0, 0)])], "tag \"run\": there is no frame 4");
    fails(
        &[layer("tint", Layer { blend: 12, ..PLAIN }), cel(0).row(&[RED])],
        "layer \"tint\": the blend mode Hue",
    );
    fails(&tile_map(7), "tile 7");
    assert_fails(sheet(&assets(png(1, 1)), "a.aseprite"), &["not an Aseprite file"]);

    let more =
        [layer("b", Layer { blend: 2, ..PLAIN }), cel(1).row(&[RED]), tags(&[("t", [0, 0], 2, 1)])];
    let good = file(32, &[frame(1, &[tile_map(1).concat(), more.concat()])]);
    for at in 0..good.len() {
        assert_fails(sheet(&assets(good[..at].into()), "a.aseprite"), &["a.aseprite"]);
        for byte in [0, 3, 255] {
            let mut bad = good.clone();
            bad[at] = byte;
            let error = sheet(&assets(bad), "a.aseprite").err();
            assert_ne!(error.map(|own| own.kind()), Some(ErrorKind::Panic), "{byte} at {at}");
        }
    }
}

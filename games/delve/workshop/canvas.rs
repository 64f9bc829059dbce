//! Small pictures, and what can be done to them.

use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{Rgba, RgbaImage, imageops};

pub type Ink = Rgba<u8>;

pub const CLEAR: Ink = Rgba([0; 4]);
const OUTLINE: Ink = ink(0x181220);

/// An opaque colour, from `0xRRGGBB`.
pub const fn ink(colour: u32) -> Ink {
    let [_, red, green, blue] = colour.to_be_bytes();
    Rgba([red, green, blue, 255])
}

/// The same colour, at so many hundredths of its brightness.
pub fn shade(Rgba([red, green, blue, alpha]): Ink, percent: u32) -> Ink {
    let scale = |channel: u8| (u32::from(channel) * percent / 100).min(255) as u8;
    Rgba([scale(red), scale(green), scale(blue), alpha])
}

/// The colour that a letter of a drawing stands for. `a` is the accent, and `A` its shadow.
pub fn ink_of(letter: char, accent: Ink) -> Ink {
    match letter {
        '.' => CLEAR,
        'a' => accent,
        'A' => shade(accent, 62),
        'w' => ink(0xf4f0e6),
        'l' => ink(0xbcc2d0),
        'g' => ink(0x8288a0),
        'd' => ink(0x4a4e66),
        'K' => ink(0x221a2c),
        's' => ink(0xf2bc94),
        'S' => ink(0xc88464),
        'r' => ink(0xe84a4a),
        'R' => ink(0x982a3a),
        'o' => ink(0xfa9230),
        'y' => ink(0xffdc5c),
        'Y' => ink(0xc48c28),
        'e' => ink(0x78d054),
        'E' => ink(0x3a8448),
        'c' => ink(0x94f0f4),
        'b' => ink(0x4c98ec),
        'p' => ink(0xb070e0),
        'P' => ink(0x643c98),
        'n' => ink(0xa86e42),
        'N' => ink(0x643e30),
        other => panic!("no ink is called {other:?}"),
    }
}

/// A picture with a pixel for each letter, and a row for each word.
pub fn draw(drawing: &str, accent: Ink) -> RgbaImage {
    let rows = Vec::from_iter(drawing.split_whitespace().map(str::as_bytes));
    let width = rows[0].len();
    assert!(rows.iter().all(|row| row.len() == width), "its rows differ in length:{drawing}");
    let pixel = |x, y| ink_of(rows[y as usize][x as usize].into(), accent);
    RgbaImage::from_fn(width as u32, rows.len() as u32, pixel)
}

/// Lays a picture over another, with its top left corner at a place.
pub fn stamp(canvas: &mut RgbaImage, picture: &RgbaImage, x: u32, y: u32) {
    imageops::overlay(canvas, picture, x.into(), y.into());
}

/// A square frame in which a picture stands, so many pixels off the ground, with a dark line round it.
pub fn framed(picture: &RgbaImage, size: u32, lift: u32) -> RgbaImage {
    let mut frame = RgbaImage::new(size, size);
    stamp(&mut frame, picture, (size - picture.width()) / 2, size - 1 - lift - picture.height());
    outlined(&frame)
}

/// The same with the picture in the middle.
pub fn centred(picture: &RgbaImage, size: u32) -> RgbaImage {
    framed(picture, size, (size - 2 - picture.height()) / 2)
}

fn outlined(picture: &RgbaImage) -> RgbaImage {
    let is_drawn = |x, y| picture.get_pixel_checked(x, y).is_some_and(|pixel| *pixel != CLEAR);
    RgbaImage::from_fn(picture.width(), picture.height(), |x, y| {
        let around = [(x.wrapping_sub(1), y), (x + 1, y), (x, y.wrapping_sub(1)), (x, y + 1)];
        let is_edge = !is_drawn(x, y) && around.into_iter().any(|(x, y)| is_drawn(x, y));
        if is_edge { OUTLINE } else { *picture.get_pixel(x, y) }
    })
}

/// One picture on top of another, overlapping it by so many rows.
pub fn stacked(upper: &RgbaImage, lower: &RgbaImage, overlap: u32) -> RgbaImage {
    let width = upper.width().max(lower.width());
    let mut both = RgbaImage::new(width, upper.height() + lower.height() - overlap);
    stamp(&mut both, lower, (width - lower.width()) / 2, upper.height() - overlap);
    stamp(&mut both, upper, (width - upper.width()) / 2, 0);
    both
}

pub fn png(picture: &RgbaImage) -> Vec<u8> {
    let mut file = Vec::new();
    let encoder =
        PngEncoder::new_with_quality(&mut file, CompressionType::Best, FilterType::NoFilter);
    picture.write_with_encoder(encoder).expect("memory can be written");
    file
}

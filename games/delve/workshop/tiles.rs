//! The tile sets. All have the same tiles, each in its own colours.

use std::fmt::Write;

use image::{Rgba, RgbaImage};
use tickwright::Random;

use crate::canvas::{CLEAR, Ink, draw, ink, shade, stamp};

pub const SIZE: u32 = 16;
const COLUMNS: u32 = 8;

/// The first of four.
pub const FLOOR: u32 = 0;
/// The first of three things that lie on the floor.
pub const LITTER: u32 = 4;
pub const SHADOW: u32 = 7;
/// The first of two.
pub const WALL_FACE: u32 = 8;
pub const BANNER: u32 = 10;
/// The first of three frames.
pub const TORCH: u32 = 11;
pub const GATE: u32 = 14;
pub const CARPET: u32 = 15;
/// The first of sixteen. The bits of the rest say which sides have an edge: north, east, south, west.
pub const WALL_TOP: u32 = 16;
/// The first of four frames.
pub const POOL: u32 = 32;
/// The same, under its northern bank.
pub const BANK: u32 = 36;
const COUNT: u32 = 40;

const LITTER_DRAWINGS: [&str; 3] = [
    ".ggg...... gKgKg..... .ggg...g.g .g.g....g. .......g.g",
    "..a....... .aA...a... ......Aa.. ...a...... ..aAa....a",
    "K...... .K..... .KK..K. ...KK.. ....K.. .....KK",
];
const BANNER_DRAWING: &str = "
    YYYYYYYY .aaaaaA. .aayyaA. .ayaayA. .aayyaA. .aaaaaA. .aayyaA. .aaaaaA. .aa..aA. .a....A.";
const TORCH_FLAMES: [&str; 3] =
    [".o.. .oo. oyyo oywo .yy.", "..o. .oo. oyyo owyo .yy.", ".... o.o. oyoo oywo .yy."];
const SCONCE: &str = "gddg .nN. .nN. .dd.";

pub struct Theme {
    pub name: &'static str,
    floor: Ink,
    wall: Ink,
    /// Of what grows on the floor.
    moss: Ink,
    cloth: Ink,
    pool: Ink,
}

pub const CRYPT: Theme = Theme {
    name: "crypt",
    floor: ink(0x3c3a52),
    wall: ink(0x62648a),
    moss: ink(0x565a78),
    cloth: ink(0x8c2c44),
    pool: ink(0x2c4478),
};

pub const CISTERN: Theme = Theme {
    name: "cistern",
    floor: ink(0x2e4244),
    wall: ink(0x52766c),
    moss: ink(0x4c7c48),
    cloth: ink(0x305c94),
    pool: ink(0x1e5c70),
};

pub const THRONE: Theme = Theme {
    name: "throne",
    floor: ink(0x443238),
    wall: ink(0x845652),
    moss: ink(0x6c4840),
    cloth: ink(0x58307c),
    pool: ink(0x701c28),
};

/// What is behind the walls.
pub const DARKNESS: u32 = 0x120e1a;

impl Theme {
    pub fn picture(&self) -> RgbaImage {
        let mut sheet = RgbaImage::new(COLUMNS * SIZE, COUNT / COLUMNS * SIZE);
        for id in 0..COUNT {
            stamp(&mut sheet, &self.tile(id), id % COLUMNS * SIZE, id / COLUMNS * SIZE);
        }
        sheet
    }

    fn tile(&self, id: u32) -> RgbaImage {
        match id {
            FLOOR..LITTER => self.flagstone(id),
            LITTER..SHADOW => {
                let litter = draw(LITTER_DRAWINGS[(id - LITTER) as usize], self.moss);
                over(paint(|_, _| CLEAR), &litter, 5)
            }
            SHADOW => paint(|_, y| Rgba([8, 4, 16, 130_u32.saturating_sub(y / 2 * 36) as u8])),
            WALL_FACE..BANNER => self.bricks(id),
            BANNER => over(self.bricks(WALL_FACE), &draw(BANNER_DRAWING, self.cloth), 3),
            TORCH..GATE => {
                let wall = over(self.bricks(WALL_FACE), &draw(SCONCE, CLEAR), 8);
                over(wall, &draw(TORCH_FLAMES[(id - TORCH) as usize], CLEAR), 3)
            }
            GATE => paint(portcullis),
            CARPET => paint(|x, y| {
                let is_pattern = x.abs_diff(8) + y.abs_diff(8) == 6;
                shade(self.cloth, if is_pattern { 85 } else { 66 })
            }),
            WALL_TOP..POOL => self.wall_top(id - WALL_TOP),
            POOL..BANK => paint(|x, y| self.water(x, y, id - POOL)),
            BANK.. => paint(|x, y| match y {
                0..3 => shade(self.floor, 62),
                3 => shade(self.pool, 150),
                _ => self.water(x, y, id - BANK),
            }),
        }
    }

    fn flagstone(&self, variant: u32) -> RgbaImage {
        let mut grain = Random::new(variant);
        let stone = if variant == 3 { SIZE / 2 } else { SIZE };
        let tone = [100, 95, 104, 98][variant as usize];
        paint(|x, y| {
            let speck = if grain.word().is_multiple_of(14) { 8 } else { 0 };
            match (x % stone, y % stone) {
                (0, _) | (_, 0) => shade(self.floor, 78),
                (1, _) | (_, 1) => shade(self.floor, tone + 8),
                _ => shade(self.floor, tone - speck),
            }
        })
    }

    fn bricks(&self, variant: u32) -> RgbaImage {
        let mut kiln = Random::new(variant);
        let tones: [u32; 12] = std::array::from_fn(|_| 82 + kiln.word() % 20);
        paint(|x, y| {
            let course = y / 4;
            let along = x + course % 2 * 4;
            let is_mortar = y % 4 == 3 || along % 8 == 7;
            let tone = if is_mortar { 52 } else { tones[(course * 3 + along / 8 % 2) as usize] };
            let highlight = if y % 4 == 0 && !is_mortar { 12 } else { 0 };
            // It darkens towards the floor.
            shade(self.wall, tone + highlight - course * 6)
        })
    }

    fn wall_top(&self, edges: u32) -> RgbaImage {
        paint(|x, y| {
            let to_sides = [y, SIZE - 1 - x, SIZE - 1 - y, x];
            let to_edges = (0..4).filter(|side| edges >> side & 1 == 1).map(|side| to_sides[side]);
            match to_edges.min() {
                Some(0) => shade(self.wall, 128),
                Some(1 | 2) => shade(self.wall, 104),
                Some(3) => shade(self.wall, 48),
                _ => ink(DARKNESS),
            }
        })
    }

    fn water(&self, x: u32, y: u32, frame: u32) -> Ink {
        let drift = [0, 1, 2, 1][frame as usize];
        let is_ripple = y % 8 == 5 && (x + drift + y / 8 * 7) % SIZE < 4;
        shade(self.pool, if is_ripple { 140 } else { 100 })
    }

    /// The tile set, as Tiled keeps it.
    pub fn tsx(&self) -> String {
        let (name, width, height) = (self.name, COLUMNS * SIZE, COUNT / COLUMNS * SIZE);
        let mut tiles = String::new();
        let mut animate = |first: u32, class: &str, frames: u32, properties: &str| {
            let frame =
                |id| format!("   <frame tileid=\"{id}\" duration=\"{}\"/>\n", 30 * frames * frames);
            let frames = String::from_iter((first..first + frames).map(frame));
            _ = write!(
                tiles,
                " <tile id=\"{first}\" type=\"{class}\">\n{properties}  <animation>\n{frames}  </animation>\n </tile>\n"
            );
        };
        // Monsters go round a pool if that is not much further.
        let wading = "  <properties>\n   <property name=\"cost\" type=\"int\" value=\"2\"/>\n  </properties>\n";
        animate(TORCH, "torch", 3, "");
        animate(POOL, "pool", 4, wading);
        animate(BANK, "pool", 4, wading);
        format!(
            r#"<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.10" name="{name}" tilewidth="{SIZE}" tileheight="{SIZE}" tilecount="{COUNT}" columns="{COLUMNS}">
 <image source="{name}.png" width="{width}" height="{height}"/>
{tiles}</tileset>
"#
        )
    }
}

fn paint(pixel: impl FnMut(u32, u32) -> Ink) -> RgbaImage {
    RgbaImage::from_fn(SIZE, SIZE, pixel)
}

/// A tile with a picture in its middle, so far from its top.
fn over(mut tile: RgbaImage, picture: &RgbaImage, top: u32) -> RgbaImage {
    stamp(&mut tile, picture, (SIZE - picture.width()) / 2, top);
    tile
}

fn portcullis(x: u32, y: u32) -> Ink {
    let iron = ink(0xa8aec4);
    match (x % 4, y % 8) {
        (_, 1) | (1, _) => iron,
        (_, 2) | (2, _) => shade(iron, 55),
        _ => Rgba([8, 4, 16, 110]),
    }
}

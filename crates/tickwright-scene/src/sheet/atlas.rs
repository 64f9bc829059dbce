//! The JSON that Aseprite and TexturePacker export beside an image.

use std::collections::BTreeMap;
use std::fmt;

use serde::Deserialize;
use serde::de::value::SeqAccessDeserializer;
use serde::de::{Deserializer, MapAccess, SeqAccess, Visitor};
use tickwright_core::math::glam::Vec2Swizzles;
use tickwright_core::math::{IVec2, UVec2, Vec2};
use tickwright_core::{Error, Result};
use tickwright_files::user_files::DecodedText;

use super::{Direction, FRAME_MILLISECONDS, Frame, Sheet, SheetAnimation, check_frame_count};
use crate::Image;
use crate::assets::AnySource;
use crate::assets::path::resolve;
use crate::error::{error, within};
use crate::import::decode_image;

#[derive(Deserialize)]
struct Atlas {
    frames: Entries,
    meta: Meta,
    /// TexturePacker's, as the names of their frames.
    #[serde(default)]
    animations: BTreeMap<String, Vec<String>>,
}

/// A list, or a table by name. Tags count frames in the file's order, which a map would lose.
struct Entries(Vec<Entry>);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Entry {
    #[serde(default)]
    filename: String,
    frame: Rectangle,
    #[serde(default)]
    rotated: bool,
    sprite_source_size: Option<Point>,
    source_size: Option<Size>,
    /// In fractions of the untrimmed frame.
    #[serde(alias = "anchor")]
    pivot: Option<Point>,
    duration: Option<u32>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Meta {
    image: String,
    #[serde(default)]
    frame_tags: Vec<Tag>,
    #[serde(default)]
    slices: Vec<Slice>,
}

#[derive(Deserialize)]
struct Tag {
    name: String,
    from: u32,
    to: u32,
    direction: Option<String>,
    /// Aseprite writes this number as a text.
    #[serde(default)]
    repeat: serde_json::Value,
}

#[derive(Deserialize)]
struct Slice {
    keys: Vec<SliceKey>,
}

#[derive(Deserialize)]
struct SliceKey {
    frame: u32,
    bounds: Point,
    pivot: Option<Point>,
}

#[derive(Deserialize)]
struct Rectangle {
    x: u16,
    y: u16,
    w: u16,
    h: u16,
}

#[derive(Clone, Copy, Deserialize)]
struct Point {
    x: f32,
    y: f32,
}

#[derive(Clone, Copy, Deserialize)]
struct Size {
    w: u16,
    h: u16,
}

pub async fn read(source: &dyn AnySource, file: &str, bytes: &[u8]) -> Result<Sheet> {
    let atlas: Atlas = serde_json::from_str(&DecodedText::of(bytes).text).map_err(|cause| {
        error!(Data, "it is not an atlas as Aseprite or TexturePacker exports one, in the format JSON (Hash) or JSON (Array): {cause}")
    })?;
    let Entries(entries) = &atlas.frames;
    check_frame_count(entries.len())?;
    let image = read_image(source, file, &atlas.meta.image).await;
    let image = image.map_err(within(&atlas.meta.image))?;

    let mut frames = Vec::new();
    for entry in entries {
        let frame = entry.to_frame(&image);
        frames.push(frame.map_err(within(format_args!("frame {:?}", entry.filename)))?);
    }
    let mut sheet = Sheet::new(image, frames);
    let has_pivot = |slice: &&Slice| slice.keys.iter().any(|key| key.pivot.is_some());
    if let Some(slice) = atlas.meta.slices.iter().find(has_pivot) {
        let keys = slice
            .keys
            .iter()
            .filter_map(|key| Some((key.frame, Vec2::from(key.bounds) + Vec2::from(key.pivot?))));
        super::aseprite::set_pivots(&mut sheet.frames, keys.collect());
    }
    for tag in &atlas.meta.frame_tags {
        sheet.add_tag(&tag.name, [tag.from, tag.to], tag.direction()?, tag.repeats())?;
    }
    name_frames(&mut sheet, entries);
    for (name, frame_names) in &atlas.animations {
        let order = numbers_of(&sheet, frame_names);
        add_sequence(&mut sheet, name, order.map_err(within(format_args!("animation {name:?}")))?);
    }
    if sheet.animations.is_empty() {
        add_numbered_sequences(&mut sheet, entries);
    }
    Ok(sheet)
}

async fn read_image(source: &dyn AnySource, atlas: &str, image: &str) -> Result<Image> {
    // Aseprite has written the whole path on the artist's machine. The image is then beside the atlas.
    let is_absolute = image.starts_with(['/', '\\']) || image.contains(':');
    let image = if is_absolute { image.rsplit(['/', '\\']).next().unwrap_or(image) } else { image };
    decode_image(&source.fetch(&resolve(atlas, image)?).await?)
}

/// Each goes by its name, with and without the ending.
fn name_frames(sheet: &mut Sheet, entries: &[Entry]) {
    for (number, entry) in (0..).zip(entries) {
        sheet.named_frames.insert(entry.filename.clone(), number);
        sheet.named_frames.entry(entry.stem().to_owned()).or_insert(number);
    }
}

fn numbers_of(sheet: &Sheet, names: &[String]) -> Result<Vec<u32>> {
    check_frame_count(names.len())?;
    let number = |name: &String| {
        let unknown = || Error::unknown_name("frame", name, sheet.named_frames.keys());
        sheet.named_frames.get(name).copied().ok_or_else(unknown)
    };
    names.iter().map(number).collect()
}

fn add_sequence(sheet: &mut Sheet, name: &str, order: Vec<u32>) {
    let animation = SheetAnimation::new(&sheet.frames, order, Direction::Forward, None);
    sheet.animations.insert(name.to_owned(), animation);
}

/// Makes an animation `walk` of `walk_1.png`, `walk_2.png` and so on.
fn add_numbered_sequences(sheet: &mut Sheet, entries: &[Entry]) {
    let mut sequences = BTreeMap::<&str, BTreeMap<u32, u32>>::new();
    for (frame, entry) in (0..).zip(entries) {
        let stem = entry.stem();
        let prefix = stem.trim_end_matches(|letter: char| letter.is_ascii_digit());
        if let Ok(number) = stem[prefix.len()..].parse() {
            let name = prefix.trim_end_matches(['_', '-', ' ', '/', '.']);
            sequences.entry(name).or_default().insert(number, frame);
        }
    }
    for (name, frames) in sequences {
        if !name.is_empty() && !sheet.named_frames.contains_key(name) {
            add_sequence(sheet, name, frames.into_values().collect());
        }
    }
}

impl Entry {
    fn stem(&self) -> &str {
        match self.filename.rsplit_once('.') {
            Some((stem, ending)) if ending.parse::<u32>().is_err() => stem,
            _ => &self.filename,
        }
    }

    fn to_frame(&self, image: &Image) -> Result<Frame> {
        let Rectangle { x, y, w, h } = self.frame;
        let corner = UVec2::new(x.into(), y.into());
        // The file gives the size of a rotated frame as it is upright.
        let upright = UVec2::new(w.into(), h.into());
        let stored_size = if self.rotated { upright.yx() } else { upright };
        let Image { width, height, .. } = *image;
        if (corner + stored_size).cmpgt(UVec2::new(width, height)).any() {
            return Err(error!(Data, "it reaches outside the image, which is {width} by {height}"));
        }
        let size = self.source_size.map_or(upright, |Size { w, h }| UVec2::new(w.into(), h.into()));
        Ok(Frame {
            corner,
            stored_size,
            is_rotated: self.rotated,
            size: size.max(UVec2::ONE),
            trim: self.sprite_source_size.map_or(IVec2::ZERO, |trim| Vec2::from(trim).as_ivec2()),
            pivot: self.pivot.map(|pivot| Vec2::from(pivot) * size.as_vec2()),
            milliseconds: self.duration.unwrap_or(FRAME_MILLISECONDS),
        })
    }
}

impl Tag {
    fn direction(&self) -> Result<Direction> {
        match self.direction.as_deref() {
            None | Some("forward") => Ok(Direction::Forward),
            Some("reverse") => Ok(Direction::Reverse),
            Some("pingpong") => Ok(Direction::PingPong),
            Some("pingpong_reverse") => Ok(Direction::PingPongReverse),
            Some(other) => Err(error!(Data, "tag {:?}: {other:?} is no direction", self.name)),
        }
    }

    fn repeats(&self) -> u32 {
        let written = self.repeat.as_str().and_then(|text| text.parse().ok());
        let number = written.or(self.repeat.as_u64()).unwrap_or(0);
        u32::try_from(number).unwrap_or(u32::MAX)
    }
}

impl From<Point> for Vec2 {
    fn from(Point { x, y }: Point) -> Self {
        Self::new(x, y)
    }
}

impl<'de> Deserialize<'de> for Entries {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Entries {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list or a table of frames")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Self, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(list)).map(Self)
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut table: A) -> Result<Self, A::Error> {
        while let Some((filename, entry)) = table.next_entry()? {
            self.0.push(Entry { filename, ..entry });
        }
        Ok(self)
    }
}

//! The cells of a tile layer, in each of their encodings.

use std::io::Read;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use tickwright_core::math::{I64Vec2, UVec2};
use tickwright_tiles::MapData;

use super::layers::layers_of;
use super::tile_sets::ID_BITS;
use crate::Result;
use crate::element::{Element, Scalar};

/// The most bytes that Zstandard may keep to refer back to, which is the most that its encoder asks for.
const LARGEST_WINDOW: u64 = 128 << 20;

/// Counts the cells that a map says it has, before any is decoded.
#[derive(Default)]
pub struct CellBudget(u64);

impl CellBudget {
    pub fn spend(&mut self, element: &Element<'_>, size: UVec2) -> Result {
        // A size that has no cells must not hide a long side.
        self.0 = self.0.saturating_add(u64::from(size.x.max(1)) * u64::from(size.y.max(1)));
        if self.0 > MapData::MAX_CELLS as u64 {
            let (cells, most) = (self.0, MapData::MAX_CELLS);
            return Err(element.blame(format_args!(
                "that makes {cells} cells in the map's layers, and the limit is {most}"
            )));
        }
        Ok(())
    }
}

/// A cell that is not empty.
pub struct Painted {
    /// Tiled's column and row.
    pub at: I64Vec2,
    /// Its tile's global id, with its flips.
    pub gid: u32,
}

/// Calls `visit` with each cell of a layer. The text of its error is given the cell's place.
pub fn for_each(
    layer: &Element<'_>,
    is_infinite: bool,
    budget: &mut CellBudget,
    mut visit: impl FnMut(Painted) -> Unplaced,
) -> Result {
    let data = if layer.is_json() { Some(layer.clone()) } else { layer.child("data") };
    let Some(data) = data else { return Ok(()) };
    let format = Format::of(&data)?;

    let mut chunks = data.each("chunk").peekable();
    if chunks.peek().is_none() {
        let size = layer.size(["width", "height"])?;
        let block = Block { element: &data, first: I64Vec2::ZERO, size, format };
        // An empty layer of an infinite map has neither chunks nor cells.
        return if is_infinite && block.is_blank() {
            Ok(())
        } else {
            block.for_each(budget, &mut visit)
        };
    }
    chunks.try_for_each(|chunk| {
        let first = chunk.vector(["x", "y"], 0.0)?.as_i64vec2();
        let size = chunk.size(["width", "height"])?;
        Block { element: &chunk, first, size, format }.for_each(budget, &mut visit)
    })
}

/// A failure whose place is for the caller to add.
pub type Unplaced<T = ()> = std::result::Result<T, String>;

/// The lowest and the highest column and row that are painted in any layer.
pub fn painted_bounds(map: &Element<'_>) -> Result<Option<[I64Vec2; 2]>> {
    fn add(
        group: &Element<'_>,
        depth: usize,
        budget: &mut CellBudget,
        bounds: &mut Option<[I64Vec2; 2]>,
    ) -> Result {
        group.check_depth(depth)?;
        layers_of(group).try_for_each(|layer| match &*layer.kind() {
            "group" => add(&layer, depth + 1, budget, bounds),
            "layer" | "tilelayer" => for_each(&layer, true, budget, |Painted { at, .. }| {
                let [low, high] = bounds.unwrap_or([at; 2]);
                *bounds = Some([low.min(at), high.max(at)]);
                Ok(())
            }),
            _ => Ok(()),
        })
    }
    let mut bounds = None;
    add(map, 0, &mut CellBudget::default(), &mut bounds)?;
    Ok(bounds)
}

#[derive(Clone, Copy)]
enum Format {
    Elements,
    Csv,
    Base64(Compression),
}

#[derive(Clone, Copy)]
enum Compression {
    None,
    Zlib,
    Gzip,
    Zstd,
}

impl Format {
    fn of(data: &Element<'_>) -> Result<Self> {
        let unknown =
            |what| data.blame(format_args!("the {what} {:?} is not supported", data.text(what)));
        let compression = match &*data.text("compression") {
            "" => Compression::None,
            "zlib" => Compression::Zlib,
            "gzip" => Compression::Gzip,
            "zstd" => Compression::Zstd,
            _ => return Err(unknown("compression")),
        };
        match &*data.text("encoding") {
            "" if !data.is_json() => Ok(Self::Elements),
            "" | "csv" => Ok(Self::Csv),
            "base64" => Ok(Self::Base64(compression)),
            _ => Err(unknown("encoding")),
        }
    }
}

/// A rectangle of cells: a whole layer, or a chunk of an infinite one.
struct Block<'e, 'a> {
    element: &'e Element<'a>,
    first: I64Vec2,
    size: UVec2,
    format: Format,
}

impl<'a> Block<'_, 'a> {
    fn content(&self) -> Option<Scalar<'a>> {
        if self.element.is_json() { self.element.get("data") } else { self.element.content() }
    }

    fn is_blank(&self) -> bool {
        self.content().is_none_or(|content| content.text.trim().is_empty())
            && self.element.child("tile").is_none()
    }

    fn for_each(
        &self,
        budget: &mut CellBudget,
        visit: &mut impl FnMut(Painted) -> Unplaced,
    ) -> Result {
        budget.spend(self.element, self.size)?;
        let count = self.size.x as usize * self.size.y as usize;
        let mut found = 0;
        let mut take = |gid: u32| {
            let index = found as i64;
            found += 1;
            if gid & ID_BITS == 0 || found > count {
                return Ok(());
            }
            let width = i64::from(self.size.x);
            let at = self.first + I64Vec2::new(index % width, index / width);
            visit(Painted { at, gid })
                .map_err(|cause| format!("column {}, row {}: {cause}", at.x, at.y))
        };

        match (self.format, self.content()) {
            (Format::Elements, _) => {
                for tile in self.element.each("tile") {
                    take(tile.or("gid", 0)?).map_err(|cause| tile.blame(cause))?;
                }
            }
            (Format::Csv, Some(content)) => {
                for part in content.comma_separated() {
                    take(part.parse()?).map_err(|cause| part.blame(cause))?;
                }
            }
            (Format::Base64(compression), Some(content)) => {
                let bytes = unpack(&content.text, compression, count * 4)
                    .map_err(|cause| content.blame(cause))?;
                for gid in bytes.as_chunks().0 {
                    take(u32::from_le_bytes(*gid)).map_err(|cause| content.blame(cause))?;
                }
            }
            (_, None) => {}
        }
        if found != count {
            let UVec2 { x, y } = self.size;
            let found = if found > count { "more".to_owned() } else { found.to_string() };
            return Err(self
                .element
                .blame(format_args!("{x} by {y} is {count} cells, and there are {found}")));
        }
        Ok(())
    }
}

/// It stops one cell after the expected length, however far the data would go on.
fn unpack(text: &str, compression: Compression, expected: usize) -> Unplaced<Vec<u8>> {
    let digits = Vec::from_iter(text.bytes().filter(|byte| !byte.is_ascii_whitespace()));
    let packed = STANDARD.decode(digits).map_err(|cause| format!("this is not base64: {cause}"))?;
    let most = expected + 4;
    let mut bytes = Vec::new();
    let inflate =
        |decoder: &mut dyn Read, bytes| decoder.take(most as u64).read_to_end(bytes).map(drop);
    let unpacked = match compression {
        Compression::None => return Ok(packed),
        Compression::Zlib => inflate(&mut flate2::bufread::ZlibDecoder::new(&*packed), &mut bytes)
            .map_err(|cause| cause.to_string()),
        Compression::Gzip => inflate(&mut flate2::bufread::GzDecoder::new(&*packed), &mut bytes)
            .map_err(|cause| cause.to_string()),
        Compression::Zstd => unzstd(&packed, most, &mut bytes),
    };
    unpacked.map_err(|cause| format!("the cells cannot be decompressed: {cause}"))?;
    Ok(bytes)
}

fn unzstd(packed: &[u8], most: usize, bytes: &mut Vec<u8>) -> Unplaced {
    // The decoder holds back a whole window before it gives anything, and takes any size for one.
    let (frame, _) = ruzstd::frame::read_frame_header(packed).map_err(|cause| cause.to_string())?;
    if frame.header.window_size().map_err(|cause| cause.to_string())? > LARGEST_WINDOW {
        return Err("its window is over the limit of 128 MiB".into());
    }
    let mut decoder = ruzstd::StreamingDecoder::new(packed).map_err(|cause| cause.to_string())?;
    let mut buffer = [0; 4096];
    while bytes.len() < most {
        match ruzstd::io::Read::read(&mut decoder, &mut buffer)
            .map_err(|cause| cause.to_string())?
        {
            0 => break,
            length => bytes.extend(&buffer[..length]),
        }
    }
    Ok(())
}

//! The chunks of a file that drawing needs. The rest are not parsed, and so cannot be refused.

use aseprite_loader::binary::chunk::{Chunk, parse_chunk};
use aseprite_loader::binary::chunks::cel::CelChunk;
use aseprite_loader::binary::chunks::layer::LayerChunk;
use aseprite_loader::binary::chunks::slice::SliceChunk;
use aseprite_loader::binary::chunks::tags::Tag;
use aseprite_loader::binary::chunks::tileset::TilesetChunk;
use aseprite_loader::binary::color_depth::ColorDepth;
use aseprite_loader::binary::header::{Header, parse_header};
use tickwright_core::{Error, Result};

use crate::error::{error, within};

const OLD_PALETTE: u16 = 0x0004;
const LAYER: u16 = 0x2004;
const CEL: u16 = 0x2005;
const TAGS: u16 = 0x2018;
const PALETTE: u16 = 0x2019;
const SLICE: u16 = 0x2022;
const TILESET: u16 = 0x2023;

const FRAME_HEADER_BYTES: usize = 16;
const CHUNK_HEADER_BYTES: usize = 6;

pub struct Document<'a> {
    pub header: Header,
    /// From the bottom up, with each group before what is in it.
    pub layers: Vec<LayerChunk<'a>>,
    pub frames: Vec<Frame<'a>>,
    pub tags: Vec<Tag<'a>>,
    pub slices: Vec<SliceChunk<'a>>,
    pub tilesets: Vec<TilesetChunk<'a>>,
}

pub struct Frame<'a> {
    pub milliseconds: u16,
    pub cels: Vec<CelChunk<'a>>,
    /// The colours that change from this frame on, by index.
    pub palette: Vec<(u8, [u8; 4])>,
}

impl<'a> Document<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        let (mut rest, header) =
            parse_header(bytes).map_err(|_| error!(Data, "it is not an Aseprite file"))?;
        let mut document = Self {
            header,
            layers: Vec::new(),
            frames: Vec::new(),
            tags: Vec::new(),
            slices: Vec::new(),
            tilesets: Vec::new(),
        };
        for number in 0..header.frames {
            let frame = take_block(&mut rest, FRAME_HEADER_BYTES);
            let added = frame.and_then(|frame| document.add_frame(frame));
            added.map_err(within(format_args!("frame {number}")))?;
        }
        Ok(document)
    }

    fn add_frame(&mut self, bytes: &'a [u8]) -> Result {
        let milliseconds = u16::from_le_bytes([bytes[8], bytes[9]]);
        let mut frame = Frame { milliseconds, cels: Vec::new(), palette: Vec::new() };
        // A file may have both kinds, and then the newer counts.
        let mut old_palette = Vec::new();
        let mut rest = &bytes[FRAME_HEADER_BYTES..];
        while !rest.is_empty() {
            let chunk = take_block(&mut rest, CHUNK_HEADER_BYTES)?;
            let kind = u16::from_le_bytes([chunk[4], chunk[5]]);
            let is_needed = match kind {
                LAYER | CEL | TAGS | SLICE | TILESET => true,
                OLD_PALETTE | PALETTE => self.header.color_depth == ColorDepth::Indexed,
                _ => false,
            };
            if !is_needed {
                continue;
            }
            let damaged = |_| error!(Data, "a chunk of the type {kind:#06x} is damaged");
            match parse_chunk(chunk).map_err(damaged)?.1 {
                Chunk::Layer(layer) => self.layers.push(layer),
                Chunk::Cel(cel) => frame.cels.push(cel),
                Chunk::Tags(chunk) => self.tags.extend(chunk.tags),
                Chunk::Slice(slice) => self.slices.push(slice),
                Chunk::Tileset(tileset) => self.tilesets.push(tileset),
                Chunk::Palette(chunk) => {
                    let colours = chunk.entries.iter().map(|entry| entry.color);
                    let colours = colours.map(|own| [own.red, own.green, own.blue, own.alpha]);
                    frame.palette.extend(chunk.indices.zip(colours));
                }
                Chunk::Palette0004(chunk) => {
                    let mut indices = 0..=u8::MAX;
                    for packet in &chunk.packets {
                        let colours = packet.colors.iter();
                        let colours = colours.map(|own| [own.red, own.green, own.blue, u8::MAX]);
                        let indices = indices.by_ref().skip(packet.entries_to_skip.into());
                        old_palette.extend(colours.zip(indices).map(|(own, index)| (index, own)));
                    }
                }
                _ => {}
            }
        }
        if frame.palette.is_empty() {
            frame.palette = old_palette;
        }
        self.frames.push(frame);
        Ok(())
    }
}

/// A frame or a chunk, which starts with its own length.
fn take_block<'a>(rest: &mut &'a [u8], least: usize) -> Result<&'a [u8]> {
    let length = u32::from_le_bytes(*rest.first_chunk().ok_or_else(cut_short)?) as usize;
    rest.split_off(..length).filter(|block| block.len() >= least).ok_or_else(cut_short)
}

fn cut_short() -> Error {
    error!(Data, "the file is damaged or cut short")
}

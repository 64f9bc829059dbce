//! Flattening a frame's cels.

use aseprite_loader::binary::blend_mode::BlendMode;
use aseprite_loader::binary::chunks::cel::{CelChunk, CelContent};
use aseprite_loader::binary::chunks::layer::{LayerChunk, LayerFlags, LayerType};
use aseprite_loader::binary::color_depth::ColorDepth;
use aseprite_loader::binary::file::File;
use aseprite_loader::binary::header::Header;
use aseprite_loader::binary::image::Image;
use aseprite_loader::loader::{self, AsepriteFile, FrameCel, LayerSelection};
use tickwright_core::math::UVec2;
use tickwright_core::math::glam::Vec2Swizzles;
use tickwright_core::{Error, Result};

use super::MAX_PIXELS;
use super::document::Document;
use super::layers::multiply;
use crate::error::{error, within};

/// In all the cels of a file. A link of a few bytes can have a large one painted again.
const MAX_PAINTED_PIXELS: u64 = 1 << 28;

pub struct Painter<'a> {
    document: &'a Document<'a>,
    opacities: Vec<u8>,
    /// As of the frame that was last painted.
    palette: [[u8; 4]; 256],
    pixels_left: u64,
}

/// In rows from the top.
struct Pixels {
    size: UVec2,
    rgba: Vec<[u8; 4]>,
}

impl<'a> Painter<'a> {
    pub fn new(document: &'a Document<'a>, opacities: Vec<u8>) -> Self {
        Self { document, opacities, palette: [[0; 4]; 256], pixels_left: MAX_PAINTED_PIXELS }
    }

    /// Frames have to be painted in order.
    pub fn paint(&mut self, frame: usize, canvas: &mut [u8]) -> Result {
        let document = self.document;
        for (index, colour) in &document.frames[frame].palette {
            self.palette[usize::from(*index)] = *colour;
        }
        let mut cels = Vec::from_iter(&document.frames[frame].cels);
        cels.sort_by_key(|cel| (i32::from(cel.layer_index) + i32::from(cel.z_index), cel.z_index));
        for cel in cels {
            let index = usize::from(cel.layer_index);
            let Some(layer) = document.layers.get(index) else {
                return Err(error!(Data, "a cel is in layer {index}, and there is none"));
            };
            let opacity = multiply(self.opacities[index], cel.opacity);
            if opacity > 0 {
                let pixels = self.decode(cel, layer);
                let blended = pixels.and_then(|pixels| {
                    blend(canvas, document.header, &pixels, cel, layer.blend_mode, opacity)
                });
                blended.map_err(within(format_args!("layer {:?}", layer.name)))?;
            }
        }
        Ok(())
    }

    fn decode(&mut self, cel: &CelChunk<'_>, layer: &LayerChunk<'_>) -> Result<Pixels> {
        let original = match cel.content {
            CelContent::LinkedCel { frame_position } => {
                let frame = self.document.frames.get(usize::from(frame_position));
                let cels = frame.map_or(&[][..], |frame| &frame.cels);
                cels.iter().find(|own| own.layer_index == cel.layer_index)
            }
            _ => Some(cel),
        };
        match original.map(|cel| &cel.content) {
            Some(CelContent::Image(Image { width, height, data, compressed })) => {
                let size = UVec2::new((*width).into(), (*height).into());
                self.decode_pixels(size, data, *compressed, layer)
            }
            Some(&CelContent::CompressedTilemap {
                width, height, bits_per_tile: 32, data, ..
            }) => self.decode_tiles(UVec2::new(width.into(), height.into()), data, layer),
            _ => Err(damaged()),
        }
    }

    /// Takes the room for so many pixels, before they are allocated.
    fn spend(&mut self, size: UVec2) -> Result<usize> {
        let count = u64::from(size.x) * u64::from(size.y);
        if count > MAX_PIXELS || count > self.pixels_left {
            let most = format_args!("{MAX_PIXELS} in one, and {MAX_PAINTED_PIXELS} in all");
            return Err(error!(Limit, "the cels have too many pixels: the most is {most}"));
        }
        self.pixels_left -= count;
        Ok(count as usize)
    }

    fn decode_pixels(
        &mut self,
        size: UVec2,
        data: &[u8],
        is_compressed: bool,
        layer: &LayerChunk<'_>,
    ) -> Result<Pixels> {
        let Header { color_depth, transparent_index, .. } = self.document.header;
        let Some(pixel_bytes) = color_depth.pixel_size() else {
            return Err(error!(Data, "it has {} bits a pixel", color_depth.bpp()));
        };
        let length = self.spend(size)? * pixel_bytes;
        let bytes = if is_compressed {
            inflate(data, length)?
        } else {
            data.get(..length).ok_or_else(damaged)?.to_vec()
        };
        let is_background = layer.flags.contains(LayerFlags::BACKGROUND);
        let to_rgba = |pixel: &[u8]| match *pixel {
            [red, green, blue, alpha] => [red, green, blue, alpha],
            [grey, alpha] => [grey, grey, grey, alpha],
            [index] if index != transparent_index || is_background => {
                self.palette[usize::from(index)]
            }
            _ => [0; 4],
        };
        Ok(Pixels { size, rgba: bytes.chunks_exact(pixel_bytes).map(to_rgba).collect() })
    }

    /// A cel of a tile map layer, which is so many tiles wide and high.
    fn decode_tiles(
        &mut self,
        count: UVec2,
        data: &[u8],
        layer: &LayerChunk<'_>,
    ) -> Result<Pixels> {
        // Aseprite always writes these masks, two of which the library exchanges.
        const FLIP_X: u32 = 1 << 31;
        const FLIP_Y: u32 = 1 << 30;
        const FLIP_DIAGONAL: u32 = 1 << 29;

        let mut tilesets = self.document.tilesets.iter();
        let tileset =
            tilesets.find(|own| Some(own.id) == layer.tileset_index).ok_or_else(damaged)?;
        let Some(tiles) = &tileset.tiles else {
            return Err(error!(Data, "its tiles are in another file, which is not read"));
        };
        let tile_size = UVec2::new(tileset.width.into(), tileset.height.into()).max(UVec2::ONE);
        let strip_size = tile_size.saturating_mul(UVec2::new(1, tileset.number_of_tiles));
        let strip = self.decode_pixels(strip_size, tiles.data, true, layer)?;
        let size = count * tile_size;
        let mut rgba = Vec::with_capacity(self.spend(size)?);
        let cells = inflate(data, 4 * count.element_product() as usize)?;
        let cells = cells.as_chunks().0;
        for place in (0..size.y).flat_map(|y| (0..size.x).map(move |x| UVec2::new(x, y))) {
            let cell = place / tile_size;
            let tile = u32::from_le_bytes(cells[(cell.y * count.x + cell.x) as usize]);
            let mut within = place % tile_size;
            if tile & FLIP_X != 0 {
                within.x = tile_size.x - 1 - within.x;
            }
            if tile & FLIP_Y != 0 {
                within.y = tile_size.y - 1 - within.y;
            }
            if tile & FLIP_DIAGONAL != 0 {
                within = within.yx().min(tile_size - 1);
            }
            let number = tile & (FLIP_DIAGONAL - 1);
            if number >= tileset.number_of_tiles {
                return Err(error!(Data, "it has tile {number}, which its tile set lacks"));
            }
            let row = number * tile_size.y + within.y;
            rgba.push(strip.rgba[(row * tile_size.x + within.x) as usize]);
        }
        Ok(Pixels { size, rgba })
    }
}

fn inflate(data: &[u8], length: usize) -> Result<Vec<u8>> {
    let mut bytes = vec![0; length];
    loader::decompress(data, &mut bytes).map_err(|_| damaged())?;
    Ok(bytes)
}

/// The library's blend modes can be reached only by drawing a file, so this makes one of a single cel.
fn blend(
    canvas: &mut [u8],
    header: Header,
    pixels: &Pixels,
    cel: &CelChunk<'_>,
    blend_mode: BlendMode,
    opacity: u8,
) -> Result {
    let width = u16::try_from(pixels.size.x).map_err(|_| damaged())?;
    let height = u16::try_from(pixels.size.y).map_err(|_| damaged())?;
    // The library gives wrong colours for these, or panics.
    use BlendMode::{Color, Hue, Luminosity, Saturation, SoftLight, Unknown};
    if matches!(blend_mode, Hue | Saturation | Color | Luminosity | SoftLight | Unknown(_)) {
        return Err(error!(
            Data,
            "the blend mode {blend_mode:?} is not drawn; merge the layer down"
        ));
    }
    let file = File {
        header: Header { color_depth: ColorDepth::Rgba, ..header },
        palette: None,
        layers: Vec::new(),
        frames: Vec::new(),
        tags: Vec::new(),
        slices: Vec::new(),
    };
    let layer_type = LayerType::Normal;
    let layer =
        loader::Layer { name: String::new(), opacity, blend_mode, visible: true, layer_type };
    let cel =
        FrameCel { origin: (cel.x, cel.y), size: (width, height), layer_index: 0, image_index: 0 };
    let one_cel = AsepriteFile {
        file,
        layers: vec![layer],
        frames: vec![loader::Frame { duration: 0, origin: (0, 0), cels: vec![cel] }],
        tags: Vec::new(),
        images: vec![Image { width, height, data: pixels.rgba.as_flattened(), compressed: false }],
    };
    one_cel.render_frame(0, canvas, &LayerSelection::All).map_err(|_| damaged())
}

fn damaged() -> Error {
    error!(Data, "a cel is damaged")
}

//! Textures that are compressed with Basis Universal, in KTX2 files: `KHR_texture_basisu`.

use std::fmt::Debug;

use basisu::{DecodeFlags, SourceFormat, TargetFormat, Transcoder};
use ktx2::{Reader, SupercompressionScheme};
use tickwright_core::{Error, Result};

use super::Budget;
use super::extensions::guarded;
use super::images::make_room;
use crate::Image;
use crate::error::error;

/// The most that Zstandard's own decoder takes, unless it is told otherwise.
const MAX_WINDOW_BYTES: u64 = 1 << 27;

/// The largest of its mipmaps. The renderer makes the rest, as for any image.
pub fn decode(bytes: &[u8], budget: &mut Budget) -> Result<Image> {
    guarded("KTX2", || {
        check_sizes(bytes, budget)?;
        let texture = Transcoder::new(bytes).map_err(damaged)?;
        let format = texture.source_format();
        if !matches!(format, SourceFormat::Etc1s | SourceFormat::UastcLdr) {
            return Err(error!(Data, "it is {format:?}, where glTF allows ETC1S and UASTC"));
        }
        let (width, height) = texture.base_dimensions();
        let rgba =
            texture.transcode(0, TargetFormat::Rgba32, DecodeFlags::NONE).map_err(damaged)?;
        Ok(Image { width, height, rgba })
    })
}

/// The transcoder allocates whatever the headers claim, so the claims are checked first.
fn check_sizes(bytes: &[u8], budget: &mut Budget) -> Result {
    let file = Reader::new(bytes).map_err(damaged)?;
    let header = file.header();
    if header.format.is_some() {
        return Err(error!(
            Data,
            "it is KTX2, but not compressed with Basis Universal as glTF requires"
        ));
    }
    if header.layer_count > 1 || header.face_count > 1 || header.pixel_depth > 0 {
        return Err(error!(Data, "it is an array, a cube or a volume, where one image is needed"));
    }
    make_room(header.pixel_width, header.pixel_height, budget)?;
    if header.supercompression_scheme == Some(SupercompressionScheme::Zstandard)
        && let Some(largest) = file.levels().next()
    {
        budget.spend::<u8>(largest.uncompressed_byte_length)?;
        let (frame, _) = ruzstd::frame::read_frame_header(largest.data).map_err(damaged)?;
        if frame.header.window_size().map_err(damaged)? > MAX_WINDOW_BYTES {
            return Err(error!(Limit, "its compression needs a window of over 128 MiB"));
        }
    }
    Ok(())
}

/// The transcoder's errors have no other text.
fn damaged(cause: impl Debug) -> Error {
    error!(Data, "its KTX2 data is damaged: {cause:?}")
}

//! Decoding textures.

use std::collections::BTreeSet;
use std::io::Cursor;
use std::sync::Arc;

use gltf::json::{self, Index, Root};
use image::{DynamicImage, ImageDecoder, ImageReader};
use serde::Deserialize;
use tickwright_core::Result;

use super::extensions::{BASISU, WEBP};
use super::{Budget, Document, each};
use crate::Image;
use crate::error::{error, within};

/// What WebGPU promises that every device can hold.
const MAX_SIDE: u32 = 8192;

/// The images that some texture shows. The rest are fallbacks, or in formats that are not read.
pub fn used(json: &Root) -> Result<BTreeSet<usize>> {
    Ok(each(&json.textures, "texture", source)?.iter().map(Index::value).collect())
}

/// The image that a texture shows: an extension's if this build can decode that, or else its own.
pub fn source(texture: &json::Texture) -> Result<Index<json::Image>> {
    #[derive(Deserialize)]
    struct Alternative {
        source: Index<json::Image>,
    }
    let others = texture.extensions.as_ref().map(|all| &all.others);
    let alternative: Option<Alternative> = WEBP.on(others)?.or(BASISU.on(others)?);
    Ok(alternative.map_or(texture.source, |alternative| alternative.source))
}

/// Takes the room for an image's pixels, before they are decoded.
pub fn make_room(width: u32, height: u32, budget: &mut Budget) -> Result {
    if width > MAX_SIDE || height > MAX_SIDE {
        return Err(error!(Limit, "it is {width} by {height}, and the most is {MAX_SIDE}"));
    }
    budget.spend::<[u8; 4]>(u64::from(width * height)).map(drop)
}

impl Document<'_> {
    /// Each image, decoded if it is used.
    pub(super) fn images(&mut self) -> Result<Vec<Option<Arc<Image>>>> {
        let used = used(self.json)?;
        let mut images = Vec::new();
        for (index, json) in self.json.images.iter().enumerate() {
            let image = used.contains(&index).then(|| self.image(json)).transpose();
            images.push(image.map_err(within(format_args!("image {index}")))?);
        }
        Ok(images)
    }

    fn image(&mut self, json: &json::Image) -> Result<Arc<Image>> {
        let bytes = match (&json.uri, json.buffer_view) {
            (Some(uri), _) => self.files.get(uri),
            (None, Some(view)) => self.view(view)?.0,
            (None, None) => return Err(error!(Data, "it has neither a URI nor a buffer view")),
        };
        // Many images can be one long file with few pixels.
        self.budget.spend::<u8>(bytes.len() as u64)?;
        #[cfg(feature = "ktx2")]
        if bytes.starts_with(&ktx2::MAGIC) {
            return super::ktx::decode(bytes, &mut self.budget).map(Arc::new);
        }
        decode(bytes, &mut self.budget).map(Arc::new)
    }
}

/// An image that is a file of its own.
#[cfg(feature = "sprites")]
pub fn decode_image(bytes: &[u8]) -> Result<Image> {
    decode(bytes, &mut Budget::new())
}

fn decode(bytes: &[u8], budget: &mut Budget) -> Result<Image> {
    let undecodable = |cause| error!(Data, "it cannot be decoded as an image: {cause}");
    let format = image::guess_format(bytes).map_err(undecodable)?;
    let reader = ImageReader::with_format(Cursor::new(bytes), format);
    let decoder = reader.into_decoder().map_err(undecodable)?;
    let (width, height) = decoder.dimensions();
    make_room(width, height, budget)?;
    let pixels = DynamicImage::from_decoder(decoder).map_err(undecodable)?;
    Ok(Image { width, height, rgba: pixels.into_rgba8().into_raw() })
}

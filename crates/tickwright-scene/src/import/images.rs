//! Decoding textures.

use std::collections::BTreeSet;
use std::io::Cursor;
use std::sync::Arc;

use gltf::json::{self, Root};
use image::{DynamicImage, ImageDecoder, ImageReader};
use tickwright_core::Result;

use super::Document;
use crate::Image;
use crate::error::{error, within};

/// What WebGPU promises that every device can hold.
const MAX_SIDE: u32 = 8192;

/// The images that some texture shows. The rest may be in a format that an optional extension adds.
pub fn used(json: &Root) -> BTreeSet<usize> {
    json.textures.iter().map(|texture| texture.source.value()).collect()
}

impl Document<'_> {
    /// Each image, decoded if it is used.
    pub(super) fn images(&mut self) -> Result<Vec<Option<Arc<Image>>>> {
        let used = used(self.json);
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
        let undecodable = |cause| error!(Data, "it cannot be decoded as PNG or JPEG: {cause}");
        let format = image::guess_format(bytes).map_err(undecodable)?;
        let reader = ImageReader::with_format(Cursor::new(bytes), format);
        let decoder = reader.into_decoder().map_err(undecodable)?;
        let (width, height) = decoder.dimensions();
        if width > MAX_SIDE || height > MAX_SIDE {
            return Err(error!(Limit, "it is {width} by {height}, and the most is {MAX_SIDE}"));
        }
        self.budget.spend::<[u8; 4]>(u64::from(width * height))?;
        let pixels = DynamicImage::from_decoder(decoder).map_err(undecodable)?;
        Ok(Arc::new(Image { width, height, rgba: pixels.into_rgba8().into_raw() }))
    }
}

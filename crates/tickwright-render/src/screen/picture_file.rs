//! Writing a screenshot to a file.

use std::fmt::Display;
use std::path::Path;

use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::{CompressionType, PngEncoder};
use image::{ExtendedColorType, ImageEncoder, ImageFormat};
use tickwright_core::{Error, Result};
use tickwright_files::user_files::{FileKind, Readers};

use super::Screenshot;
use crate::error::error;

/// Out of 100. Below this the text of a user interface blurs.
const JPEG_QUALITY: u8 = 92;

const PICTURE: FileKind = FileKind::new("a PNG or a JPEG", Readers::Usual, |_, start| {
    matches!(image::guess_format(start), Ok(ImageFormat::Png | ImageFormat::Jpeg))
});

/// Files.
impl Screenshot {
    /// Writes it as a PNG, or as a JPEG if the name ends in `.jpg` or `.jpeg`. The file holds either
    /// what it did or all of that, whatever happens.
    ///
    /// # Errors
    /// It refuses a name with any other ending, and replaces no file that is not such a picture.
    pub fn save(&self, path: impl AsRef<Path>) -> Result {
        let path = path.as_ref();
        let rgb: Vec<_> = self.pixels.iter().flat_map(|pixel| &pixel[..3]).copied().collect();
        let [width, height] = self.size().to_array();
        let mut bytes = Vec::new();
        let encoded = if format_of(path)? == ImageFormat::Jpeg {
            let encoder = JpegEncoder::new_with_quality(&mut bytes, JPEG_QUALITY);
            encoder.write_image(&rgb, width, height, ExtendedColorType::Rgb8)
        } else {
            let encoder =
                PngEncoder::new_with_quality(&mut bytes, CompressionType::Best, Default::default());
            encoder.write_image(&rgb, width, height, ExtendedColorType::Rgb8)
        };
        encoded.map_err(|cause| cannot_write(path, cause))?;
        PICTURE.write(path, &bytes).map_err(|cause| cannot_write(path, cause))
    }

    /// Sees that [`save`](Self::save) would take a path, before the work of drawing is done.
    pub fn check_path(path: impl AsRef<Path>) -> Result {
        let path = path.as_ref();
        PICTURE.check(path).map_err(|cause| cannot_write(path, cause))?;
        format_of(path).map(drop)
    }
}

fn format_of(path: &Path) -> Result<ImageFormat> {
    match path.extension().map_or(Some(ImageFormat::Png), ImageFormat::from_extension) {
        Some(format @ (ImageFormat::Png | ImageFormat::Jpeg)) => Ok(format),
        _ => Err(error!(
            Argument,
            "cannot write {}: the name of a screenshot ends in .png or .jpg",
            path.display()
        )),
    }
}

fn cannot_write(path: &Path, cause: impl Display) -> Error {
    error!(Io, "cannot write {}: {cause}", path.display())
}

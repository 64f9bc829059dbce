//! The files that a map is made of. They are all loaded before it is read, so that its readers wait for nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use futures_util::{StreamExt, stream};
use tickwright_core::math::UVec2;
use tickwright_core::{Error, ErrorKind};
use tickwright_files::SourceText;
use tickwright_scene::{Asset, Assets};

use crate::Result;
use crate::element::{Place, Scalar};

/// The most text files and images that a map may name, and the most bytes of text in all.
const MOST_FILES: usize = 4096;
const MOST_BYTES: usize = 128 << 20;
/// The most pixels in all its images, which is as many as a scene can draw from.
const MOST_PIXELS: u64 = 1 << 28;
const IMAGES_AT_A_TIME: usize = 6;

/// A file that another names.
pub struct Reference {
    pub path: String,
    place: Place,
}

impl Reference {
    pub fn of(written: &Scalar<'_>) -> Result<Self> {
        Ok(Self { path: written.path()?, place: written.place() })
    }
}

/// What a file names.
#[derive(Default)]
pub struct References {
    pub texts: Vec<Reference>,
    pub images: Vec<Reference>,
}

#[derive(Default)]
pub struct Files {
    texts: BTreeMap<String, Arc<SourceText>>,
    bytes: usize,
    images: BTreeMap<String, (Asset, UVec2)>,
}

impl Files {
    pub async fn load_own(
        &mut self,
        assets: &Assets,
        path: &str,
    ) -> tickwright_core::Result<Arc<SourceText>> {
        let bytes = self.take_in(assets, path).await?;
        Ok(Arc::new(SourceText::from_bytes(&bytes, path)?))
    }

    /// Loads a text file, unless it has been already.
    pub async fn load_text(
        &mut self,
        assets: &Assets,
        file: &Reference,
    ) -> Result<Option<Arc<SourceText>>> {
        if self.texts.contains_key(&file.path) {
            return Ok(None);
        }
        check_count(self.texts.len(), file)?;
        let bytes =
            self.take_in(assets, &file.path).await.map_err(|cause| file.place.blame(cause))?;
        let text = Arc::new(SourceText::from_bytes(&bytes, &file.path)?);
        self.texts.insert(file.path.clone(), text.clone());
        Ok(Some(text))
    }

    async fn take_in(&mut self, assets: &Assets, path: &str) -> tickwright_core::Result<Arc<[u8]>> {
        let bytes = assets.bytes(path).await?;
        self.bytes += bytes.len();
        if self.bytes > MOST_BYTES {
            let most = MOST_BYTES >> 20;
            let message =
                format_args!("{path}: a map's files are over the limit of {most} MiB in all");
            return Err(Error::new(ErrorKind::Limit, message));
        }
        Ok(bytes)
    }

    /// Decodes each image, so that a damaged one is an error even in a run that draws nothing.
    pub async fn load_images(&mut self, assets: &Assets, mut images: Vec<Reference>) -> Result {
        let mut seen = BTreeSet::new();
        images.retain(|image| seen.insert(image.path.clone()));
        if let Some(last) = images.last() {
            check_count(self.texts.len() + images.len() - 1, last)?;
        }
        // Each load starts when it is asked for.
        let assets = assets.clone();
        let start = move |image: Reference| {
            let loading = assets.load_sheet(&image.path);
            async move { (image, loading.await) }
        };
        let mut loads = stream::iter(images).map(start).buffered(IMAGES_AT_A_TIME);
        let mut pixels = 0;
        while let Some((image, loaded)) = loads.next().await {
            let asset = loaded.map_err(|cause| image.place.blame(cause))?;
            let size = asset.sheet().map_or(UVec2::ZERO, |sheet| sheet.frame_size());
            let frames = asset.sheet().map_or(0, |sheet| sheet.frame_count());
            pixels += u64::from(size.x) * u64::from(size.y) * u64::from(frames);
            if pixels > MOST_PIXELS {
                let cause = format_args!(
                    "a map's images are over the limit of {MOST_PIXELS} pixels in all"
                );
                return Err(image.place.blame(cause));
            }
            self.images.insert(image.path, (asset, size));
        }
        Ok(())
    }

    pub fn text(&self, written: &Scalar<'_>) -> Result<&Arc<SourceText>> {
        self.texts.get(&written.path()?).ok_or_else(|| written.blame(MISPLACED))
    }

    /// An image's path from the asset root, and its size.
    pub fn image(&self, written: &Scalar<'_>) -> Result<(String, UVec2)> {
        let path = written.path()?;
        let (_, size) = self.images.get(&path).ok_or_else(|| written.blame(MISPLACED))?;
        Ok((path, *size))
    }

    pub fn into_images(self) -> Vec<Asset> {
        self.images.into_values().map(|(asset, _)| asset).collect()
    }
}

const MISPLACED: &str = "a file cannot be named here";

/// Checks that there is room for one more.
fn check_count(count: usize, next: &Reference) -> Result {
    if count >= MOST_FILES {
        return Err(next
            .place
            .blame(format_args!("a map is over the limit of {MOST_FILES} files and images")));
    }
    Ok(())
}

/// Checks that an image has a rectangle.
pub fn check_inside(written: &Scalar<'_>, image: UVec2, corner: UVec2, size: UVec2) -> Result {
    let end = corner.saturating_add(size);
    if end.cmple(image).all() {
        return Ok(());
    }
    Err(written.blame(format_args!(
        "the image has {} by {} pixels, and its tiles need {} by {}",
        image.x, image.y, end.x, end.y
    )))
}

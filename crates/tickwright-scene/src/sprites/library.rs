//! The sheets that a scene has asked for. Each is held as long as the scene.

use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use rustc_hash::FxHashMap;
use tickwright_core::{Result, math};

use super::clock::Clock;
use super::{Sprite, SpriteName, StoredImage};
use crate::scene::{Source, Stock, Supply};
use crate::sheet::Frame;
use crate::{Asset, AssetPath, Assets, Image, Sheet, SheetAnimation};

pub struct Library {
    stock: Stock<Sheets>,
    by_path: FxHashMap<SpriteName, Status>,
    /// The first is one white pixel, for sprites that have no sheet.
    sheets: Vec<LoadedSheet>,
    animations: Vec<SheetAnimation>,
    images: Vec<StoredImage>,
}

#[derive(Clone, Copy)]
enum Status {
    /// It is loading, or has failed.
    Absent,
    Loaded(u32),
}

pub struct LoadedSheet {
    pub sheet: Arc<Sheet>,
    pub first_texel: u32,
    /// The greatest [reach](Frame::reach) of its frames: in pixels, and in the lesser side of that frame.
    pub reach: f32,
    pub reach_in_frames: f32,
    /// Places in the library's list. An unknown name has none.
    animations: FxHashMap<SpriteName, Option<u32>>,
    has_logged_frame: bool,
}

/// A sprite's names, as places in the library's lists.
#[derive(Clone, Copy, PartialEq)]
pub struct Resolved {
    sheet: u32,
    animation: Option<u32>,
}

impl Resolved {
    const PLAIN: Self = Self { sheet: 0, animation: None };

    pub fn sheet_number(self) -> u32 {
        self.sheet
    }

    pub fn is_plain(self) -> bool {
        self == Self::PLAIN
    }
}

struct Sheets(Assets);

impl Source for Sheets {
    type Item = Asset;
    const PRODUCT: &str = "picture";

    fn ask(&self, path: &str) -> BoxFuture<'static, Result<Asset>> {
        self.0.load_sheet(path).boxed()
    }
}

impl Library {
    pub fn new(assets: &Assets) -> Self {
        let mut library = Self {
            stock: Stock::new(Sheets(assets.clone())),
            by_path: FxHashMap::default(),
            sheets: Vec::new(),
            animations: Vec::new(),
            images: Vec::new(),
        };
        let white = Image { width: 1, height: 1, rgba: vec![u8::MAX; 4] };
        library.add(Arc::new(Sheet::whole(white)));
        library
    }

    pub fn is_loading(&self) -> bool {
        self.stock.is_loading()
    }

    /// Call it once a frame. It says whether anything has finished loading.
    pub fn poll(&mut self) -> bool {
        if self.stock.poll().is_empty() {
            return false;
        }
        self.by_path.retain(|_, status| matches!(status, Status::Loaded(_)));
        true
    }

    /// A sprite's sheet and animation, once the sheet has loaded. A name or a frame that it lacks is logged
    /// once, and the sprite shows the first frame.
    #[inline]
    pub fn resolve(&mut self, sprite: &Sprite) -> Option<Resolved> {
        if sprite.sheet.is_empty() {
            return Some(Resolved::PLAIN);
        }
        let sheet = self.request(&sprite.sheet)?;
        let loaded = &mut self.sheets[sheet as usize];
        let log = |error| tracing::error!("{}: {error}", sprite.sheet.escape_debug());
        if sprite.animation.is_empty() {
            if !loaded.has_logged_frame {
                loaded.has_logged_frame = sprite.check(&loaded.sheet).map_err(log).is_err();
            }
            return Some(Resolved { sheet, animation: None });
        }
        let animation = *loaded.animations.entry(sprite.animation.clone()).or_insert_with(|| {
            self.animations.push(loaded.sheet.animation(&sprite.animation).map_err(log).ok()?);
            Some(self.animations.len() as u32 - 1)
        });
        Some(Resolved { sheet, animation })
    }

    /// A sheet for a map's tiles, once it has loaded.
    pub fn request_whole(&mut self, path: &SpriteName) -> Option<&LoadedSheet> {
        self.request(path).map(|sheet| &self.sheets[sheet as usize])
    }

    /// A sheet's place in the list, once it has loaded.
    fn request(&mut self, path: &SpriteName) -> Option<u32> {
        let status = self.by_path.get(path).copied().unwrap_or_else(|| {
            let sheet = match self.stock.get(&AssetPath::new(&**path)) {
                Supply::Ready(asset) => asset.sheet().cloned(),
                Supply::Pending | Supply::Failed => None,
            };
            let status = sheet.map_or(Status::Absent, |sheet| self.add(sheet));
            self.by_path.insert(path.clone(), status);
            status
        });
        match status {
            Status::Loaded(sheet) => Some(sheet),
            Status::Absent => None,
        }
    }

    fn add(&mut self, sheet: Arc<Sheet>) -> Status {
        let Some(first_texel) = self.store(&sheet.image) else {
            tracing::error!("a sheet is not drawn, since the scene's have 1 GiB of pixels already");
            return Status::Absent;
        };
        let in_frames = |frame: &Frame| frame.reach() / frame.size.min_element() as f32;
        self.sheets.push(LoadedSheet {
            first_texel,
            reach: sheet.frames.iter().map(Frame::reach).fold(0.0, math::max),
            reach_in_frames: sheet.frames.iter().map(in_frames).fold(0.0, math::max),
            sheet,
            animations: FxHashMap::default(),
            has_logged_frame: false,
        });
        Status::Loaded(self.sheets.len() as u32 - 1)
    }

    /// Where an image starts in the list that quads read, if there is room. Sheets may share one.
    fn store(&mut self, image: &Arc<Image>) -> Option<u32> {
        if let Some(known) = self.images.iter().find(|own| Arc::ptr_eq(&own.image, image)) {
            return Some(known.first_texel);
        }
        self.images.push(StoredImage::after(self.images.last(), image.clone())?);
        self.images.last().map(|stored| stored.first_texel)
    }

    pub fn images(&self) -> &[StoredImage] {
        &self.images
    }

    /// One of the list that quads read.
    pub fn texel(&self, number: u32) -> [u8; 4] {
        let stored = &self.images[self.images.partition_point(|own| own.first_texel <= number) - 1];
        stored.image.rgba.as_chunks().0[(number - stored.first_texel) as usize]
    }

    pub fn sheet(&self, resolved: Resolved) -> &LoadedSheet {
        &self.sheets[resolved.sheet as usize]
    }

    /// The frame that a sprite shows at this moment.
    pub fn frame(&self, sprite: &Sprite, resolved: Resolved, clock: &Clock) -> &Frame {
        &self.sheet(resolved).sheet.frames[self.frame_number(sprite, resolved, clock) as usize]
    }

    /// The number of that, which its sheet has.
    pub fn frame_number(&self, sprite: &Sprite, resolved: Resolved, clock: &Clock) -> u32 {
        let number = match resolved.animation.map(|index| &self.animations[index as usize]) {
            Some(animation) if sprite.once => {
                animation.frame_once_at(clock.animation_seconds(sprite))
            }
            Some(animation) => animation.frame_at(clock.animation_seconds(sprite)),
            None => sprite.frame,
        };
        if number < self.sheet(resolved).sheet.frame_count() { number } else { 0 }
    }
}

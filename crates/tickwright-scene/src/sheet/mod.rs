//! Sprite sheets: an image, its frames and its animations.

mod animation;
mod aseprite;
mod atlas;
mod grid;
pub(crate) mod parts;

use std::collections::BTreeMap;
use std::sync::Arc;

use tickwright_core::math::glam::Vec2Swizzles;
use tickwright_core::math::{IVec2, UVec2, Vec2};
use tickwright_core::{Error, Result};

use animation::Direction;
pub use animation::SheetAnimation;
pub(crate) use animation::whole_milliseconds;

use crate::Image;
use crate::assets::AnySource;
use crate::assets::path::normalise;
use crate::error::{error, within};
use crate::import::decode_image;

const MAX_FRAMES: usize = 1 << 16;
/// For a frame whose file does not say.
const FRAME_MILLISECONDS: u32 = 100;

/// An image that is cut into frames, with the animations that play them. Get one from
/// [`Assets::load_sheet`](crate::Assets::load_sheet).
#[derive(Debug)]
pub struct Sheet {
    pub(crate) image: Arc<Image>,
    /// There is at least one, and each lies inside the image.
    pub(crate) frames: Vec<Frame>,
    animations: BTreeMap<String, SheetAnimation>,
    /// Frames that a sprite can name as it would an animation.
    named_frames: BTreeMap<String, u32>,
}

/// Pixels here count from the top left corner, as files do.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Frame {
    /// Where its pixels are in the image, and how many, as they lie there.
    pub corner: UVec2,
    pub stored_size: UVec2,
    /// Whether they lie a quarter of a turn clockwise.
    pub is_rotated: bool,
    /// Its size before any clear edges were trimmed, and where in that the rest belongs.
    pub size: UVec2,
    pub trim: IVec2,
    pub pivot: Option<Vec2>,
    pub milliseconds: u32,
}

impl Frame {
    pub fn untrimmed(corner: UVec2, size: UVec2) -> Self {
        Self {
            corner,
            stored_size: size,
            is_rotated: false,
            size,
            trim: IVec2::ZERO,
            pivot: None,
            milliseconds: FRAME_MILLISECONDS,
        }
    }

    /// The size of its pixels as they are shown.
    pub fn trimmed_size(&self) -> UVec2 {
        if self.is_rotated { self.stored_size.yx() } else { self.stored_size }
    }

    /// How far any of its pixels can be from its pivot, or from any point in it, along one axis.
    pub fn reach(&self) -> f32 {
        let least = self.trim.as_vec2().min(self.pivot.unwrap_or_default()).min(Vec2::ZERO);
        let end = self.trim.as_vec2() + self.trimmed_size().as_vec2();
        let most = end.max(self.pivot.unwrap_or_default()).max(self.size.as_vec2());
        (most - least).max_element()
    }
}

impl Sheet {
    fn new(image: Image, frames: Vec<Frame>) -> Self {
        let image = Arc::new(image);
        Self { image, frames, animations: BTreeMap::new(), named_frames: BTreeMap::new() }
    }

    /// One of a single frame.
    pub(crate) fn whole(image: Image) -> Self {
        let frame = Frame::untrimmed(UVec2::ZERO, UVec2::new(image.width, image.height));
        Self::new(image, vec![frame])
    }

    /// Whether a path ends as a sheet's does.
    pub fn is_path(path: &str) -> bool {
        Format::of(split_options(path).0).is_some()
    }

    /// How many frames it has.
    pub fn frame_count(&self) -> u32 {
        self.frames.len() as u32
    }

    /// The width and the height of its largest frames, in pixels.
    pub fn frame_size(&self) -> UVec2 {
        self.frames.iter().fold(UVec2::ZERO, |most, frame| most.max(frame.size))
    }

    /// The names of its animations, in alphabetical order.
    pub fn animation_names(&self) -> impl Iterator<Item = &str> {
        self.animations.keys().map(String::as_str)
    }

    /// The animation that a [`Sprite`](crate::Sprite) means by a name: a tag, a frame of an atlas, some
    /// frames by number as in `"4-7"`, or `"all"`.
    pub fn animation(&self, name: &str) -> Result<SheetAnimation> {
        if let Some(animation) = self.animations.get(name) {
            return Ok(animation.clone());
        }
        let named = self.named_frames.get(name).map(|frame| [*frame; 2]);
        let all = (name == "all").then(|| [0, self.frame_count() - 1]);
        let Some([from, to]) = named.or(all).or_else(|| parse_range(name)) else {
            let names = self.animations.keys().chain(self.named_frames.keys());
            return Err(Error::unknown_name("animation", name, names));
        };
        let direction = if from <= to { Direction::Forward } else { Direction::Reverse };
        self.play([from.min(to), from.max(to)], direction, None)
    }

    /// It is an error if there is no frame of this number.
    pub(crate) fn check_frame(&self, frame: u32) -> Result {
        if frame >= self.frame_count() {
            let last = self.frame_count() - 1;
            return Err(error!(Missing, "there is no frame {frame}: the last is {last}"));
        }
        Ok(())
    }

    fn play(
        &self,
        [first, last]: [u32; 2],
        direction: Direction,
        passes: Option<u32>,
    ) -> Result<SheetAnimation> {
        self.check_frame(last)?;
        if first > last {
            return Err(error!(Data, "it goes from frame {first} back to frame {last}"));
        }
        Ok(SheetAnimation::new(&self.frames, (first..=last).collect(), direction, passes))
    }

    /// Adds a tag of Aseprite's. Of two with one name the first counts, as it does there.
    fn add_tag(
        &mut self,
        name: &str,
        frames: [u32; 2],
        direction: Direction,
        repeats: u32,
    ) -> Result {
        const MAX_TAGS: usize = 1024;
        if self.animations.len() >= MAX_TAGS {
            return Err(error!(Limit, "it has over {MAX_TAGS} tags"));
        }
        let animation = self.play(frames, direction, (repeats > 0).then_some(repeats));
        let animation = animation.map_err(within(format_args!("tag {name:?}")))?;
        self.animations.entry(name.to_owned()).or_insert(animation);
        Ok(())
    }

    /// Reads the sheet at a path that is [normalised](normalise_sheet).
    pub(crate) async fn read(source: &dyn AnySource, path: &str) -> Result<Self> {
        let (file, options) = split_options(path);
        let bytes = source.fetch(file).await?;
        match (Format::of(file), options) {
            (Some(Format::Aseprite), layers) => aseprite::read(&bytes, layers),
            (Some(Format::Atlas), None) => atlas::read(source, file, &bytes).await,
            (Some(Format::Atlas), Some(_)) => {
                Err(error!(Argument, "an atlas takes no `#`; name a frame as the animation"))
            }
            (Some(Format::Image) | None, cut) => grid::cut(decode_image(&bytes)?, cut),
        }
    }
}

enum Format {
    Aseprite,
    Atlas,
    Image,
}

impl Format {
    fn of(file: &str) -> Option<Self> {
        match file.rsplit_once('.')?.1.to_ascii_lowercase().as_str() {
            "ase" | "aseprite" => Some(Self::Aseprite),
            "json" => Some(Self::Atlas),
            "png" | "jpg" | "jpeg" | "webp" => Some(Self::Image),
            _ => None,
        }
    }
}

/// Parts `tiles.png#16x16`. Before the end of the file's name, `#` is a letter like any other.
fn split_options(path: &str) -> (&str, Option<&str>) {
    match path.match_indices('#').find(|(at, _)| Format::of(&path[..*at]).is_some()) {
        Some((at, _)) => (&path[..at], Some(&path[at + 1..])),
        None => (path, None),
    }
}

/// The one spelling of a sheet's path.
pub(crate) fn normalise_sheet(path: &str) -> Result<String> {
    match split_options(path) {
        (file, Some(options)) => Ok(format!("{}#{options}", normalise(file)?)),
        (file, None) => normalise(file),
    }
}

/// The path of the sheet that is an image with one colour made clear.
pub(crate) fn with_clear_colour(image: &str, colour: Option<[u8; 3]>) -> String {
    match (Format::of(image), colour) {
        (Some(Format::Image), Some([red, green, blue])) => {
            format!("{image}#clear={red:02x}{green:02x}{blue:02x}")
        }
        _ => image.to_owned(),
    }
}

fn parse_range(text: &str) -> Option<[u32; 2]> {
    let (from, to) = text.split_once('-').unwrap_or((text, text));
    Some([from.parse().ok()?, to.parse().ok()?])
}

fn check_frame_count(count: usize) -> Result {
    match count {
        0 => Err(error!(Data, "it has no frames")),
        1..=MAX_FRAMES => Ok(()),
        _ => Err(error!(Limit, "it has {count} frames, and the most is {MAX_FRAMES}")),
    }
}

//! Sounds, and how to play them.

use std::sync::Arc;

use kira::Frame;
use kira::sound::static_sound::StaticSoundData;
use tickwright_core::math::DVec3;
use tickwright_core::{Error, Result};
use tickwright_scene::Assets;

use super::decode::{MOST_FRAMES, decode};
use crate::error::error;

/// A decoded sound. Clones share its samples.
#[derive(Clone)]
pub struct Sound(pub(super) StaticSoundData);

impl Sound {
    /// Reads a WAV, Ogg Vorbis, MP3 or FLAC file, with one channel or two, and at most 2²⁷ frames.
    pub async fn load(assets: &Assets, path: &str) -> Result<Self> {
        let bytes = assets.bytes(path).await?;
        // The decoders have been known to panic on damaged files.
        let decoded = std::panic::catch_unwind(|| decode(&bytes, MOST_FRAMES));
        let (sample_rate, frames) = decoded
            .unwrap_or_else(|_| Err(error!(Data, "the sound is damaged")))
            .map_err(|cause| Error::new(cause.kind(), format_args!("{path}: {cause}")))?;
        Ok(Self::of(sample_rate, frames.into()))
    }

    /// A sound of the game's own making, with one channel of samples from -1 to 1.
    pub fn from_samples(sample_rate: u32, samples: impl IntoIterator<Item = f32>) -> Result<Self> {
        let frames: Arc<[_]> = samples.into_iter().map(Frame::from_mono).collect();
        if sample_rate == 0 || frames.is_empty() || !frames.iter().all(|own| own.left.is_finite()) {
            return Err(error!(
                Argument,
                "a sound needs a sample rate, and samples that are finite"
            ));
        }
        Ok(Self::of(sample_rate, frames))
    }

    fn of(sample_rate: u32, frames: Arc<[Frame]>) -> Self {
        Self(StaticSoundData { sample_rate, frames, settings: Default::default(), slice: None })
    }

    /// A cue to play it once in a channel, as loud as it is, in both ears alike.
    pub fn on(&self, channel: &str) -> Cue {
        let (sound, channel) = (self.clone(), channel.into());
        Cue { sound, channel, volume: 1.0, is_looped: false, fade_seconds: 0.0, place: None }
    }
}

/// A sound, and how to [play](crate::Audio::play) it.
#[derive(Clone)]
#[must_use]
pub struct Cue {
    pub(super) sound: Sound,
    pub(super) channel: String,
    pub(super) volume: f32,
    pub(super) is_looped: bool,
    pub(super) fade_seconds: f64,
    /// With the metres at which it is no longer heard.
    pub(super) place: Option<(DVec3, f32)>,
}

impl Cue {
    /// Multiplies its samples by this.
    pub fn volume(self, volume: f32) -> Self {
        Self { volume, ..self }
    }

    /// Plays it until it is [stopped](crate::Voice::stop).
    pub fn looped(self) -> Self {
        Self { is_looped: true, ..self }
    }

    /// Starts it from silence, over so many seconds.
    pub fn fade_in(self, seconds: f64) -> Self {
        Self { fade_seconds: seconds, ..self }
    }

    /// Puts it in space, where it grows fainter with its distance from the
    /// [listener](crate::Audio::set_listener). It has half its amplitude at half of `range`, and is
    /// silent from `range` metres on.
    pub fn at(self, place: DVec3, range: f32) -> Self {
        Self { place: Some((place, range)), ..self }
    }
}

//! Audio.

mod decode;
mod mixer;
mod output;
mod sound;

use std::sync::{Arc, Mutex, PoisonError, Weak};

use kira::sound::PlaybackState;
pub use sound::{Cue, Sound};
use tickwright_core::math::{self, DVec3, Transform};
use tickwright_core::{Bus, Event, Origin, Prediction, Result, State, Subscription};

use self::mixer::{Mixer, Playing, SMOOTHING_SECONDS, decibels, over};
use crate::error::error;

/// With no device, sounds are still mixed, as cheaply as can be, so that they end when they would.
const SILENT_SAMPLE_RATE: u32 = 1000;

/// Named channels under a master volume. Clones are the same, and can go to any thread.
///
/// A volume is what the samples are multiplied by. From a thousandth down it is silence.
#[derive(Clone)]
pub struct Audio(Arc<Shared>);

struct Shared {
    /// It is gone once the engine has stopped.
    mixer: Mutex<Option<Mixer>>,
    /// If there is no device: the frames that are due, and have yet to be thrown away.
    unheard: Option<Mutex<f64>>,
}

impl Audio {
    /// Audio that plays on no device, and mixes so many frames for each second that is
    /// [asked for](Self::render). It is for tests, and for making a video.
    pub fn in_memory(channels: &[&str], sample_rate: u32) -> Result<Self> {
        let channels: Vec<_> = channels.iter().map(|name| name.to_string()).collect();
        Mixer::check_channels(&channels)?;
        if sample_rate == 0 {
            return Err(error!(Argument, "a sample rate must be above zero"));
        }
        Ok(Self::of(Mixer::new(&channels, Some(sample_rate))?, false))
    }

    pub(crate) fn open(channels: &[String]) -> Result<Self> {
        Mixer::check_channels(channels)?;
        match Mixer::new(channels, None) {
            Ok(mixer) => Ok(Self::of(mixer, false)),
            Err(cause) => {
                tracing::warn!("the game runs silent: {cause}");
                Ok(Self::of(Mixer::new(channels, Some(SILENT_SAMPLE_RATE))?, true))
            }
        }
    }

    fn of(mixer: Mixer, is_silent: bool) -> Self {
        Self(Arc::new(Shared {
            mixer: Mutex::new(Some(mixer)),
            unheard: is_silent.then(Mutex::default),
        }))
    }

    /// Starts a sound.
    pub fn play(&self, cue: &Cue) -> Result<Voice> {
        let number = self.0.with(|mixer| mixer.play(cue))?;
        Ok(Voice { audio: Arc::downgrade(&self.0), number })
    }

    /// Plays a sound for each event that `cue` gives one for. It starts as soon as the event is
    /// predicted, plays once however often its tick is run again, and stops if the event is cancelled.
    pub fn play_on<E: State>(
        &self,
        bus: &Bus,
        mut cue: impl FnMut(&Event<E>) -> Option<Cue> + Send + 'static,
    ) -> Subscription {
        let audio = Arc::downgrade(&self.0);
        let mut voices: Vec<(Option<Origin>, Voice)> = Vec::new();
        bus.subscribe_predicted(move |event: &Event<E>, prediction| {
            let Some(audio) = audio.upgrade().map(Self) else { return };
            voices.retain(|(_, voice)| voice.is_playing());
            if prediction == Prediction::Cancelled {
                let mut own = voices.iter().filter(|(origin, _)| *origin == event.origin);
                _ = own.try_for_each(|(_, voice)| voice.stop(SMOOTHING_SECONDS));
            } else if let Some(cue) = cue(event) {
                match audio.play(&cue) {
                    Ok(voice) => voices.push((event.origin, voice)),
                    Err(error) => tracing::warn!("a sound was not played: {error}"),
                }
            }
        })
    }

    /// Sets the volume that all channels are under. It starts at 1.
    pub fn set_master_volume(&self, volume: f32) -> Result {
        self.0.with(|mixer| mixer.set_master_volume(volume))
    }

    /// Sets a channel's volume, which starts at 1.
    pub fn set_volume(&self, channel: &str, volume: f32) -> Result {
        self.0.with(|mixer| mixer.channel(channel).and_then(|own| own.set(volume, own.is_muted)))
    }

    /// Silences a channel, or gives it its volume back.
    pub fn set_muted(&self, channel: &str, is_muted: bool) -> Result {
        self.0.with(|mixer| mixer.channel(channel).and_then(|own| own.set(own.volume, is_muted)))
    }

    /// Says where sounds in space are heard from. In each frame an engine puts this at its scene's ears, which are at the active camera.
    pub fn set_listener(&self, ears: &Transform) -> Result {
        if !(ears.translation.is_finite() && ears.rotation.is_finite()) {
            return Err(error!(Argument, "a listener cannot be at {ears:?}"));
        }
        self.0.with(|mixer| {
            mixer.set_listener(ears);
            Ok(())
        })
    }

    /// Mixes the next frames of audio that is [in memory](Self::in_memory): each a left and a right sample.
    pub fn render(&self, frames: &mut [[f32; 2]]) -> Result {
        self.0.with(|mixer| {
            mixer.render(frames.as_flattened_mut());
            Ok(())
        })
    }

    /// Lets time pass, if no device does.
    pub(crate) fn advance(&self, seconds: f64) -> Result {
        let Some(unheard) = &self.0.unheard else { return Ok(()) };
        let mut due = unheard.lock().unwrap_or_else(PoisonError::into_inner);
        *due += math::min(seconds, 10.0) * f64::from(SILENT_SAMPLE_RATE);
        let mut frames = vec![[0.0; 2]; *due as usize];
        *due = due.fract();
        self.render(&mut frames)
    }

    pub(crate) fn close(&self) {
        self.0.mixer.lock().unwrap_or_else(PoisonError::into_inner).take();
    }
}

impl Shared {
    fn with<T>(&self, work: impl FnOnce(&mut Mixer) -> Result<T>) -> Result<T> {
        let mut mixer = self.mixer.lock().unwrap_or_else(PoisonError::into_inner);
        work(
            mixer
                .as_mut()
                .ok_or_else(|| error!(Halted, "the engine has stopped, and its audio too"))?,
        )
    }
}

/// A sound that has been started. Dropping this lets it play on, and once it has ended these do nothing.
#[derive(Clone)]
pub struct Voice {
    audio: Weak<Shared>,
    number: u64,
}

impl Voice {
    /// Whether it has yet to end.
    pub fn is_playing(&self) -> bool {
        self.with(|voice| voice.sound.state() != PlaybackState::Stopped).unwrap_or(false)
    }

    /// Fades it out over so many seconds, and ends it.
    pub fn stop(&self, seconds: f64) -> Result {
        let tween = over(seconds)?;
        self.with(|voice| voice.sound.stop(tween));
        Ok(())
    }

    /// Goes to another volume over so many seconds.
    pub fn fade_to(&self, volume: f32, seconds: f64) -> Result {
        let (volume, tween) = (decibels(volume)?, over(seconds)?);
        self.with(|voice| voice.sound.set_volume(volume, tween));
        Ok(())
    }

    /// Moves a sound that is in space.
    pub fn move_to(&self, place: DVec3) -> Result {
        if !place.is_finite() {
            return Err(error!(Argument, "a sound cannot be at {place}"));
        }
        let Some(audio) = self.audio.upgrade() else { return Ok(()) };
        _ = audio.with(|mixer| {
            if let Some(Playing { emitter: Some(emitter), .. }) = mixer.voices.get_mut(&self.number)
            {
                emitter.place = place;
                mixer.place_emitters();
            }
            Ok(())
        });
        Ok(())
    }

    fn with<T>(&self, work: impl FnOnce(&mut Playing) -> T) -> Option<T> {
        self.audio.upgrade()?.with(|mixer| Ok(mixer.voices.get_mut(&self.number).map(work))).ok()?
    }
}

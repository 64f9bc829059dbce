//! Channels and voices, on `kira`.

use std::collections::BTreeMap;
use std::time::Duration;

use kira::listener::ListenerHandle;
use kira::sound::PlaybackState;
use kira::sound::static_sound::StaticSoundHandle;
use kira::track::{SpatialTrackBuilder, SpatialTrackHandle, TrackBuilder, TrackHandle};
use kira::{AudioManager, AudioManagerSettings, Decibels, Tween};
use tickwright_core::math::{self, DVec3, Quat, Transform, Vec3};
use tickwright_core::{Error, Result};

use super::Cue;
use super::output::Output;
use crate::error::{check_amount, error};

const MOST_CHANNELS: usize = 64;
/// In one channel.
const MOST_VOICES: usize = 128;
/// A change of volume takes this long, so that it does not click.
pub const SMOOTHING_SECONDS: f64 = 0.01;

pub struct Mixer {
    manager: AudioManager<Output>,
    /// It stays at the origin, and sounds are placed around it, so that far places lose no precision.
    listener: ListenerHandle,
    listener_place: DVec3,
    channels: Vec<Channel>,
    pub voices: BTreeMap<u64, Playing>,
    played: u64,
}

pub struct Channel {
    name: String,
    track: TrackHandle,
    pub volume: f32,
    pub is_muted: bool,
}

pub struct Playing {
    pub sound: StaticSoundHandle,
    pub emitter: Option<Emitter>,
}

/// Where in space a sound comes from.
pub struct Emitter {
    track: SpatialTrackHandle,
    pub place: DVec3,
    range: f32,
}

/// The amplitude falls evenly with distance. Kira's own attenuation is even in decibels, and leaves
/// almost nothing of a sound over most of its range.
fn attenuation(offset: Vec3, range: f32) -> Decibels {
    to_decibels(math::max(1.0 - offset.length() / range, 0.0))
}

fn to_decibels(amplitude: f32) -> Decibels {
    Decibels(math::max(20.0 * math::log10(amplitude), Decibels::SILENCE.0))
}

pub fn decibels(volume: f32) -> Result<Decibels> {
    check_amount("a volume", volume.into())?;
    Ok(to_decibels(volume))
}

pub fn over(seconds: f64) -> Result<Tween> {
    let duration = Duration::try_from_secs_f64(seconds);
    let duration =
        duration.map_err(|_| error!(Argument, "a sound cannot fade over {seconds} s"))?;
    Ok(Tween { duration, ..Tween::default() })
}

impl Mixer {
    pub fn check_channels(names: &[String]) -> Result {
        let repeated = names.iter().enumerate().find(|(at, name)| names[..*at].contains(name));
        match repeated {
            Some((_, name)) => Err(error!(Argument, "two audio channels are named {name:?}")),
            None if names.len() > MOST_CHANNELS || names.iter().any(String::is_empty) => Err(
                error!(Argument, "there can be {MOST_CHANNELS} audio channels, each with a name"),
            ),
            None => Ok(()),
        }
    }

    /// With no sample rate it plays on the speakers.
    pub fn new(names: &[String], sample_rate: Option<u32>) -> Result<Self> {
        let settings = AudioManagerSettings { backend_settings: sample_rate, ..Default::default() };
        let mut manager = AudioManager::<Output>::new(settings)?;
        let full = |cause| error!(Limit, "{cause}");
        let listener = manager.add_listener([0.0; 3], Quat::IDENTITY.to_array()).map_err(full)?;
        let mut channels = Vec::new();
        for name in names {
            let track =
                TrackBuilder::new().sound_capacity(MOST_VOICES).sub_track_capacity(MOST_VOICES);
            let track = manager.add_sub_track(track).map_err(full)?;
            channels.push(Channel { name: name.clone(), track, volume: 1.0, is_muted: false });
        }
        let (listener_place, voices) = (DVec3::ZERO, BTreeMap::new());
        Ok(Self { manager, listener, listener_place, channels, voices, played: 0 })
    }

    pub fn render(&mut self, samples: &mut [f32]) {
        self.manager.backend_mut().render(samples);
    }

    pub fn set_master_volume(&mut self, volume: f32) -> Result {
        self.manager.main_track().set_volume(decibels(volume)?, over(SMOOTHING_SECONDS)?);
        Ok(())
    }

    pub fn channel(&mut self, name: &str) -> Result<&mut Channel> {
        let names = || self.channels.iter().map(|channel| &channel.name);
        let at = names().position(|own| own == name);
        let at = at.ok_or_else(|| Error::unknown_name("audio channel", name, names()))?;
        Ok(&mut self.channels[at])
    }

    /// Gives the voice's number.
    pub fn play(&mut self, cue: &Cue) -> Result<u64> {
        self.voices.retain(|_, voice| voice.sound.state() != PlaybackState::Stopped);
        let fade = (cue.fade_seconds != 0.0).then(|| over(cue.fade_seconds)).transpose()?;
        let data = cue.sound.0.volume(decibels(cue.volume)?).fade_in_tween(fade);
        let data = if cue.is_looped { data.loop_region(..) } else { data };
        let full =
            || error!(Limit, "the channel {:?} has {MOST_VOICES} sounds already", cue.channel);

        let (listener, origin) = (self.listener.id(), self.listener_place);
        let track = &mut self.channel(&cue.channel)?.track;
        let playing = match cue.place {
            None => Playing { sound: track.play(data).map_err(|_| full())?, emitter: None },
            Some((place, range)) => {
                if !(place.is_finite() && range.is_finite() && range > 0.0) {
                    return Err(error!(
                        Argument,
                        "a sound cannot be at {place}, with a range of {range}"
                    ));
                }
                let offset = (place - origin).as_vec3();
                let builder = SpatialTrackBuilder::new()
                    .attenuation_function(None)
                    .volume(attenuation(offset, range))
                    .sound_capacity(1);
                let mut emitter = track
                    .add_spatial_sub_track(
                        listener,
                        offset.to_array(),
                        builder.sub_track_capacity(1),
                    )
                    .map_err(|_| full())?;
                Playing {
                    sound: emitter.play(data).map_err(|_| full())?,
                    emitter: Some(Emitter { track: emitter, place, range }),
                }
            }
        };
        self.played += 1;
        self.voices.insert(self.played, playing);
        Ok(self.played)
    }

    pub fn set_listener(&mut self, ears: &Transform) {
        self.listener_place = ears.translation;
        self.listener.set_orientation(ears.rotation.to_array(), Tween::default());
        self.place_emitters();
    }

    pub fn place_emitters(&mut self) {
        for emitter in self.voices.values_mut().filter_map(|voice| voice.emitter.as_mut()) {
            let offset = (emitter.place - self.listener_place).as_vec3();
            emitter.track.set_position(offset.to_array(), Tween::default());
            emitter.track.set_volume(attenuation(offset, emitter.range), Tween::default());
        }
    }
}

impl Channel {
    pub fn set(&mut self, volume: f32, is_muted: bool) -> Result {
        let loudness = decibels(volume)?;
        self.track.set_volume(
            if is_muted { Decibels::SILENCE } else { loudness },
            over(SMOOTHING_SECONDS)?,
        );
        self.volume = volume;
        self.is_muted = is_muted;
        Ok(())
    }
}

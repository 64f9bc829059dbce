//! From the bytes of a sound's file to its samples.

use std::io::Cursor;

use kira::Frame;
use symphonia::core::errors::Error as Fault;
use symphonia::core::formats::TrackType;
use symphonia::core::io::MediaSourceStream;
use tickwright_core::{Error, Result};

use crate::error::error;

/// A gibibyte of them. Silence packs so well that the size of a file says little of its length.
pub const MOST_FRAMES: usize = 1 << 27;

/// The sample rate, and at most so many frames.
pub fn decode(bytes: &[u8], most_frames: usize) -> Result<(u32, Vec<Frame>)> {
    let source = MediaSourceStream::new(Box::new(Cursor::new(bytes)), Default::default());
    let mut file = symphonia::default::get_probe()
        .probe(&Default::default(), source, Default::default(), Default::default())
        .map_err(foreign)?;
    let track = file.default_track(TrackType::Audio);
    let (track, codec, sample_rate) = track
        .and_then(|track| {
            let codec = track.codec_params.as_ref()?.audio()?;
            Some((track.id, codec, codec.sample_rate.filter(|rate| *rate > 0)?))
        })
        .ok_or_else(|| error!(Data, "the file has no sound with a sample rate"))?;
    let mut decoder = symphonia::default::get_codecs()
        .make_audio_decoder(codec, &Default::default())
        .map_err(foreign)?;

    let (mut frames, mut channels) = (Vec::new(), Vec::<Vec<f32>>::new());
    while let Some(packet) = file.next_packet().map_err(foreign)? {
        if packet.track_id != track {
            continue;
        }
        decoder.decode(&packet).map_err(foreign)?.copy_to_vecs_planar(&mut channels);
        let ([left @ right] | [left, right]) = &channels[..] else {
            return Err(error!(Data, "the sound has {} channels, not 1 or 2", channels.len()));
        };
        if frames.len() + left.len() > most_frames {
            return Err(error!(Limit, "the sound is over the limit of {most_frames} frames"));
        }
        frames.extend(left.iter().zip(right).map(|(left, right)| Frame::new(*left, *right)));
    }
    if frames.is_empty() {
        return Err(error!(Data, "the sound is empty"));
    }
    Ok((sample_rate, frames))
}

#[expect(clippy::needless_pass_by_value, reason = "it is given to `map_err`")]
fn foreign(fault: Fault) -> Error {
    let mp3 = if cfg!(feature = "mp3") { "MP3, " } else { "" };
    let flac = if cfg!(feature = "flac") { "FLAC, " } else { "" };
    error!(Data, "this is not a sound in {mp3}{flac}WAV or Ogg Vorbis: {fault}")
}

#[cfg(test)]
mod tests {
    use super::*;

    /// At 8,000 frames a second, with a byte for each sample.
    fn wav(channels: u8, samples: &[u8]) -> Vec<u8> {
        let size = |bytes: usize| (bytes as u32).to_le_bytes();
        let rates = [size(8000), size(8000 * usize::from(channels))].concat();
        let format = [&size(16)[..], &[1, 0, channels, 0], &rates, &[channels, 0, 8, 0]].concat();
        let header = [b"RIFF", &size(36 + samples.len())[..], b"WAVEfmt ", &format].concat();
        [&header[..], b"data", &size(samples.len()), samples].concat()
    }

    #[test]
    fn one_channel_goes_to_both_ears_and_two_to_their_own() -> Result {
        let (rate, mono) = decode(&wav(1, &[192, 64]), 2)?;
        assert_eq!((rate, mono), (8000, vec![Frame::from_mono(0.5), Frame::from_mono(-0.5)]));
        assert_eq!(decode(&wav(2, &[192, 64]), 2)?.1, [Frame::new(0.5, -0.5)]);
        assert!(decode(&wav(3, &[0; 6]), 2).unwrap_err().message().contains("3 channels"));
        Ok(())
    }

    #[test]
    fn a_sound_of_too_many_frames_is_refused() -> Result {
        let long = wav(1, &[128; 10_000]);
        assert_eq!(decode(&long, 10_000)?.1.len(), 10_000);
        let error = decode(&long, 9_999).unwrap_err();
        assert_eq!(error.kind(), tickwright_core::ErrorKind::Limit);
        assert!(error.message().contains("limit of 9999 frames"));
        Ok(())
    }
}

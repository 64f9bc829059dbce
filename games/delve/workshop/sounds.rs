//! The sounds and the music, from three plain waves.

use std::io::Cursor;

use tickwright::{Random, math};

const SAMPLE_RATE: u32 = 16_000;

#[derive(Clone, Copy)]
enum Wave {
    Square,
    Triangle,
    /// A new random level in each period, so that it has a pitch too.
    Noise,
}

/// A note that slides from one pitch to another, in hertz, as it dies away.
#[derive(Clone, Copy)]
struct Note {
    wave: Wave,
    pitch: f32,
    last_pitch: f32,
    seconds: f32,
    volume: f32,
}

impl Note {
    fn new(wave: Wave, pitch: f32, seconds: f32, volume: f32) -> Self {
        Self { wave, pitch, last_pitch: pitch, seconds, volume }
    }

    fn sliding_to(self, last_pitch: f32) -> Self {
        Self { last_pitch, ..self }
    }
}

/// Samples that notes are added to. What passes its end comes round to its start, so music loops cleanly.
struct Track(Vec<f32>);

impl Track {
    fn new(seconds: f32) -> Self {
        Self(vec![0.0; samples_in(seconds)])
    }

    fn play(&mut self, start: f32, note: Note) {
        /// A note swells for so many samples, or it would click.
        const ATTACK: f32 = 30.0;
        let (first, count, length) = (samples_in(start), samples_in(note.seconds), self.0.len());
        let mut noise = Random::new("noise");
        let mut level = 0.0;
        let mut phase = 0.0;
        for nth in 0..count {
            let along = nth as f32 / count as f32;
            phase += (note.pitch + (note.last_pitch - note.pitch) * along) / SAMPLE_RATE as f32;
            if phase >= 1.0 {
                phase %= 1.0;
                level = 2.0 * noise.float() as f32 - 1.0;
            }
            let sample = match note.wave {
                Wave::Square => math::copysign(0.5, 0.5 - phase),
                Wave::Triangle => 4.0 * (phase - 0.5).abs() - 1.0,
                Wave::Noise => level,
            };
            let envelope = math::min(nth as f32 / ATTACK, 1.0) * (1.0 - along) * (1.0 - along);
            self.0[(first + nth) % length] += sample * envelope * note.volume;
        }
    }

    fn to_wav(&self) -> hound::Result<Vec<u8>> {
        let format = hound::WavSpec {
            channels: 1,
            sample_rate: SAMPLE_RATE,
            bits_per_sample: 16,
            sample_format: hound::SampleFormat::Int,
        };
        let mut file = Cursor::new(Vec::new());
        let mut writer = hound::WavWriter::new(&mut file, format)?;
        for sample in &self.0 {
            writer.write_sample((sample * f32::from(i16::MAX)) as i16)?;
        }
        writer.finalize()?;
        Ok(file.into_inner())
    }
}

fn samples_in(seconds: f32) -> usize {
    (seconds * SAMPLE_RATE as f32) as usize
}

/// The pitch that is so many semitones above the A of 220 Hz.
fn pitch_of(semitones: i8) -> f32 {
    220.0 * math::exp(f32::from(semitones) / 12.0 * std::f32::consts::LN_2)
}

fn chord(notes: &[Note]) -> Track {
    let mut track = Track::new(notes.iter().map(|note| note.seconds).fold(0.0, math::max));
    notes.iter().for_each(|note| track.play(0.0, *note));
    track
}

fn tune(wave: Wave, beat: f32, semitones: &[i8]) -> Track {
    const RING: f32 = 3.0;
    let mut track = Track::new(beat * (semitones.len() as f32 + RING));
    for (nth, semitones) in semitones.iter().enumerate() {
        track.play(beat * nth as f32, Note::new(wave, pitch_of(*semitones), beat * RING, 0.3));
    }
    track
}

/// Eight bars in A minor: a bass, broken chords and a drum.
fn music() -> Track {
    const STEP: f32 = 0.22;
    const MINOR: [i8; 8] = [0, 7, 12, 15, 12, 7, 3, 7];
    const MAJOR: [i8; 8] = [0, 7, 12, 16, 19, 16, 12, 7];
    let bars = [
        (0, MINOR),
        (0, MINOR),
        (-4, MAJOR),
        (-2, MAJOR),
        (0, MINOR),
        (5, MINOR),
        (-4, MAJOR),
        (-5, MAJOR),
    ];
    let mut track = Track::new(STEP * 8.0 * bars.len() as f32);
    for (bar, (root, pattern)) in bars.into_iter().enumerate() {
        for (step, interval) in pattern.into_iter().enumerate() {
            let time = STEP * (8 * bar + step) as f32;
            track
                .play(time, Note::new(Wave::Triangle, pitch_of(root + interval), 3.0 * STEP, 0.13));
            if matches!(step, 0 | 3 | 6) {
                track.play(time, Note::new(Wave::Triangle, pitch_of(root - 24), 3.0 * STEP, 0.35));
            }
            let drum = match step % 4 {
                0 => Note::new(Wave::Triangle, 130.0, 0.12, 0.3).sliding_to(40.0),
                2 => Note::new(Wave::Noise, 5000.0, 0.08, 0.05),
                _ => continue,
            };
            track.play(time, drum);
        }
    }
    track
}

/// Each with the name of its file.
pub fn all() -> Vec<(&'static str, Vec<u8>)> {
    use Wave::{Noise, Square, Triangle};
    let slide =
        |wave, from, to, seconds, volume| Note::new(wave, from, seconds, volume).sliding_to(to);
    let tracks = [
        (
            "shot",
            chord(&[
                slide(Square, 760.0, 190.0, 0.09, 0.25),
                slide(Noise, 6000.0, 900.0, 0.06, 0.15),
            ]),
        ),
        ("slain", chord(&[slide(Noise, 1900.0, 300.0, 0.11, 0.3)])),
        (
            "blast",
            chord(&[
                slide(Noise, 1300.0, 80.0, 0.55, 0.5),
                slide(Triangle, 110.0, 30.0, 0.4, 0.45),
            ]),
        ),
        ("dash", chord(&[slide(Noise, 900.0, 7000.0, 0.2, 0.3)])),
        ("hurt", chord(&[slide(Square, 240.0, 70.0, 0.22, 0.6)])),
        ("coin", tune(Square, 0.04, &[22, 27])),
        ("loot", tune(Square, 0.06, &[12, 16, 19, 24])),
        ("fanfare", tune(Triangle, 0.12, &[3, 7, 10, 15, 10, 15, 19])),
        ("music", music()),
    ];
    tracks.map(|(name, track)| (name, track.to_wav().expect("memory can be written"))).into()
}

//! The sounds.

use std::f32::consts::TAU;

use tickwright::{Random, math};

const SAMPLE_RATE: u32 = 22_050;

/// A WAV file of a note that dies away. `voice` gives the pitch in hertz and the share of noise, at
/// each share of the way through.
fn note(seconds: f32, voice: impl Fn(f32) -> (f32, f32)) -> Vec<u8> {
    let (count, mut noise, mut phase) =
        ((seconds * SAMPLE_RATE as f32) as u32, Random::new("noise"), 0.0);
    let samples = (0..count).flat_map(|nth| {
        let along = nth as f32 / count as f32;
        let (pitch, hiss) = voice(along);
        phase = (phase + TAU * pitch / SAMPLE_RATE as f32) % TAU;
        let wave = (1.0 - hiss) * math::sin(phase) + hiss * (2.0 * noise.float() as f32 - 1.0);
        let swell = math::min(nth as f32 / 50.0, 1.0) * (1.0 - along) * (1.0 - along);
        ((wave * swell * 20_000.0) as i16).to_le_bytes()
    });
    let word = u32::to_le_bytes;
    let head = [
        *b"RIFF",
        word(36 + 2 * count),
        *b"WAVE",
        *b"fmt ",
        word(16),
        // Whole numbers in one channel, of 2 bytes and 16 bits each.
        [1, 0, 1, 0],
        word(SAMPLE_RATE),
        word(2 * SAMPLE_RATE),
        [2, 0, 16, 0],
        *b"data",
        word(2 * count),
    ];
    head.into_iter().flatten().chain(samples).collect()
}

pub fn goal() -> Vec<u8> {
    note(0.9, |along| ([523.0, 659.0, 784.0, 1047.0][((along * 7.0) as usize).min(3)], 0.0))
}

pub fn jump() -> Vec<u8> {
    note(0.15, |along| (220.0 + 400.0 * along, 0.05))
}

pub fn shot() -> Vec<u8> {
    note(0.25, |along| (1400.0 * math::exp(-5.0 * along), 0.4 * (1.0 - along)))
}

pub fn thud() -> Vec<u8> {
    note(0.12, |along| (120.0 - 60.0 * along, 0.15 * (1.0 - along)))
}

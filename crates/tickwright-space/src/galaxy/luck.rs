//! Numbers that depend on a seed and a place, and on nothing else.

use tickwright_core::math::{self, DVec3};

/// SplitMix64's finaliser, over two words.
#[inline]
pub fn mix(seed: u64, word: u64) -> u64 {
    let mut bits = (seed ^ word).wrapping_add(0x9e37_79b9_7f4a_7c15);
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}

pub fn mix_text(seed: u64, text: &str) -> u64 {
    text.bytes().fold(mix(seed, text.len() as u64), |seed, byte| mix(seed, byte.into()))
}

#[inline]
pub fn mix_cell(seed: u64, [x, y, z]: [i64; 3]) -> u64 {
    let spread = |own: i64, by: u64| (own as u64).wrapping_mul(by);
    let sum = spread(x, 0xd6e8_feb8_6659_fd93).wrapping_add(spread(y, 0xa076_1d64_78bd_642f));
    mix(seed, sum.wrapping_add(spread(z, 0xe703_7ed1_a0b4_28db)))
}

/// A run of numbers from a seed.
pub struct Luck(pub u64);

impl Luck {
    /// From 0 up to 1.
    #[inline]
    pub fn share(&mut self) -> f64 {
        self.0 = mix(self.0, 0);
        (self.0 >> 11) as f64 / (1u64 << 53) as f64
    }

    pub fn between(&mut self, least: f64, most: f64) -> f64 {
        least + (most - least) * self.share()
    }

    /// The same, with each doubling as likely as any other.
    pub fn scale(&mut self, least: f64, most: f64) -> f64 {
        least * math::pow(most / least, self.share())
    }

    /// In the cube from the origin to 1, 1, 1.
    #[inline]
    pub fn point(&mut self) -> DVec3 {
        DVec3::new(self.share(), self.share(), self.share())
    }
}

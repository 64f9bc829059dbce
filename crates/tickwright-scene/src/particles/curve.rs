//! Values that change over a particle's life.

use tickwright_core::math::{self, Vec4};

use crate::Colour;

const MOST_KEYS: usize = 4;

/// Values at even steps from a particle's birth to its death.
#[derive(Clone, Copy, Debug)]
pub struct Curve<T> {
    keys: [T; MOST_KEYS],
    /// The place of the last key that counts.
    last: u8,
}

impl<T: Copy> Curve<T> {
    pub const fn new<const N: usize>(given: [T; N]) -> Self {
        const { assert!(1 <= N && N <= MOST_KEYS, "a particle has one to four sizes or colours") };
        let mut keys = [given[0]; MOST_KEYS];
        keys.split_at_mut(N).0.copy_from_slice(&given);
        Self { keys, last: N as u8 - 1 }
    }

    /// The keys on either side of a share of the life, and how far between them it is.
    fn around(&self, share: f32) -> (T, T, f32) {
        let last = usize::from(self.last);
        let along = share * f32::from(self.last);
        let from = (along as usize).min(last);
        let to = (from + 1).min(last);
        (self.keys[from], self.keys[to], along - from as f32)
    }
}

impl Curve<f32> {
    pub fn at(&self, share: f32) -> f32 {
        let (from, to, fraction) = self.around(share);
        from + (to - from) * fraction
    }

    pub fn largest(&self) -> f32 {
        self.keys.into_iter().fold(0.0, math::max)
    }

    pub fn scaled(self, factor: f32) -> Self {
        Self { keys: self.keys.map(|key| key * factor), ..self }
    }
}

impl Curve<Colour> {
    /// It mixes them in sRGB, as a painting program's gradient does.
    pub fn at(&self, share: f32) -> Colour {
        let (from, to, fraction) = self.around(share);
        let [from, to] = [from, to].map(|colour| Vec4::from(colour.to_array().map(f32::from)));
        let mixed = from.lerp(to, fraction) + 0.5;
        let [red, green, blue, alpha] = mixed.to_array().map(|part| part as u8);
        Colour::rgb(red, green, blue).with_alpha(alpha)
    }
}

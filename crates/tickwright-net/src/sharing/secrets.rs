//! Random numbers that no client can foresee.
//!
//! [`Secrets`] is a ChaCha20 key and a count of the words that have been drawn. Each draw starts the
//! cipher's stream at that count, so the generator is plain state, which can be hashed, saved and
//! rewound. A game draws from the one in its world. A server has another, outside the world, for the
//! keys of its links and for its tickets.

use std::convert::Infallible;
use std::ops::RangeInclusive;

use chacha20::ChaCha20Rng;
use rand_core::{Rng, SeedableRng, TryRng};
use tickwright_core::{Result, State, World};

use crate::error::error;

/// A cryptographic generator, ChaCha20, for what players must not work out: a deck's order, or where
/// the mines are. The world's [`Random`](tickwright_core::Random) can be worked out from its draws.
///
/// [`Sharing::secrets`](crate::Sharing::secrets) adds it as a resource, which the operating system
/// seeds for each new world. It is state, so a replay has it and a rewind takes it back. For a run
/// that repeats, replace it by one with a [key](Self::with_key) of your own.
#[derive(State, Clone)]
#[state(name = "tickwright::Secrets")]
pub struct Secrets {
    key: [u8; 32],
    /// How many 32-bit words have been drawn.
    drawn: u64,
}

impl Secrets {
    /// A generator with this key.
    pub fn with_key(key: [u8; 32]) -> Self {
        Self { key, drawn: 0 }
    }

    /// A generator with a key from the operating system, or from the browser.
    pub(crate) fn from_entropy() -> Result<Self> {
        let mut key = [0; 32];
        #[cfg(not(target_family = "wasm"))]
        getrandom::fill(&mut key).map_err(|cause| error!(Io, "there is no entropy: {cause}"))?;
        // The core knows whether this is a page. Each of its generators has 32 bits from the browser.
        #[cfg(target_family = "wasm")]
        for word in key.as_chunks_mut().0 {
            *word = tickwright_core::Random::from_entropy()?.seed().to_le_bytes();
        }
        Ok(Self::with_key(key))
    }

    /// Bare WebAssembly has no entropy, and so cannot be a server. There the world's generator will do.
    pub(super) fn for_world(world: &mut World) -> Result<Self> {
        let drawn = Self::from_entropy();
        if drawn.is_ok() || !cfg!(target_family = "wasm") {
            return drawn;
        }
        let key = std::array::from_fn(|at| world.random().words()[at / 8] as u8 ^ at as u8);
        Ok(Self::with_key(key))
    }

    /// A whole number, with both ends included, each as likely as any other.
    pub fn whole(&mut self, range: RangeInclusive<u32>) -> Result<u32> {
        let (low, high) = range.into_inner();
        let span = high
            .checked_sub(low)
            .ok_or_else(|| error!(Argument, "cannot draw from {low} to {high}"))?;
        Ok(low + self.below(u64::from(span) + 1) as u32)
    }

    /// The items in a random order.
    #[must_use = "it gives a new list, and leaves the old one as it is"]
    pub fn shuffle<T: Clone>(&mut self, items: &[T]) -> Vec<T> {
        let mut shuffled = items.to_vec();
        // The Fisher-Yates shuffle.
        for last in (1..items.len()).rev() {
            let chosen = self.below(last as u64 + 1) as usize;
            shuffled.swap(last, chosen);
        }
        shuffled
    }

    pub(crate) fn next_u128(&mut self) -> u128 {
        let high = u128::from(self.next_u64());
        let low = u128::from(self.next_u64());
        (high << 64) | low
    }

    /// With so many bits to spare, no number is measurably favoured.
    fn below(&mut self, count: u64) -> u64 {
        (self.next_u128() % u128::from(count)) as u64
    }
}

impl TryRng for Secrets {
    type Error = Infallible;

    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        rand_core::utils::next_word_via_fill(self)
    }
    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        rand_core::utils::next_word_via_fill(self)
    }
    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        let mut stream = ChaCha20Rng::from_seed(self.key);
        stream.set_word_pos(self.drawn.into());
        stream.fill_bytes(bytes);
        self.drawn = self.drawn.wrapping_add(bytes.len().div_ceil(4) as u64);
        Ok(())
    }
}

impl rand_core::TryCryptoRng for Secrets {}

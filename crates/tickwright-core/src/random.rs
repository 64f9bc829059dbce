//! Random numbers that are the same on every machine.

use std::convert::Infallible;
use std::fmt;
use std::ops::{Range, RangeInclusive};

use crate::entity::Entity;
use crate::error::{Result, error};
use crate::state::{Decoder, Field, NodeId, Plain, SchemaBuilder, State, name_key, record};
use crate::{math, panics};

/// What a generator starts from: a number or a text.
#[derive(State, Clone, Debug, PartialEq, Eq)]
#[state(name = "tickwright::Seed")]
pub enum Seed {
    /// A number. One that fits in 32 bits is its own word.
    Number(u64),
    /// A text.
    Text(String),
}

impl Seed {
    /// A number if the text is one, in decimal digits, and else the text. This is for seeds that
    /// people type, so that `42` means the same everywhere.
    pub fn parse(text: &str) -> Self {
        let number = text.parse().ok().filter(|_| text.bytes().all(|byte| byte.is_ascii_digit()));
        number.map_or_else(|| text.into(), Self::Number)
    }

    /// The 32-bit word that it boils down to.
    pub fn word(&self) -> u32 {
        match self {
            Self::Number(number) => {
                u32::try_from(*number).unwrap_or_else(|_| fold(&number.to_le_bytes()))
            }
            Self::Text(text) => fold(text.as_bytes()),
        }
    }
}

#[cfg(any(feature = "browser", not(all(target_family = "wasm", target_os = "unknown"))))]
fn entropy() -> Result<u32> {
    getrandom::u32().map_err(|cause| error!(Limit, "there is no entropy: {cause}"))
}

#[cfg(all(not(feature = "browser"), target_family = "wasm", target_os = "unknown"))]
fn entropy() -> Result<u32> {
    Err(error!(Limit, "bare WebAssembly has no entropy; for a page, turn on the feature `browser`"))
}

fn fold(bytes: &[u8]) -> u32 {
    twox_hash::XxHash3_64::oneshot(bytes) as u32
}

impl fmt::Display for Seed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Text(text) => text.fmt(f),
        }
    }
}

macro_rules! seeds {
    ($($ty:ty => $variant:ident($convert:expr);)*) => {$(
        impl From<$ty> for Seed {
            fn from(seed: $ty) -> Self {
                Self::$variant($convert(seed))
            }
        }
    )*};
}
seeds! {
    u32 => Number(u64::from);
    u64 => Number(u64::from);
    i32 => Number(|seed: i32| seed.cast_unsigned().into());
    &str => Text(String::from);
    String => Text(String::from);
}

/// The generator: xoshiro128**.
///
/// The world's own is a resource: `ResMut<Random>` in a system, and [`World::random`](crate::World::random).
/// Every method draws a fixed number of times, one unless it says otherwise, so that a change of
/// argument never shifts later draws. A method that returns an error has drawn nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Random {
    seed: u32,
    words: [u32; 4],
}

impl Random {
    /// A generator whose four words are expanded from the seed's one by splitmix32.
    pub fn new(seed: impl Into<Seed>) -> Self {
        let seed = seed.into().word();
        let mut state = seed;
        Self { seed, words: std::array::from_fn(|_| splitmix32(&mut state)) }
    }

    /// A generator seeded by the operating system or the browser. It is an error to make one inside a
    /// tick.
    pub fn from_entropy() -> Result<Self> {
        if panics::is_in_tick() {
            return Err(error!(
                Argument,
                "a generator with no seed cannot be made in a tick; fork the world's"
            ));
        }
        entropy().map(Self::new)
    }

    /// The word that it was seeded with. `Random::new` of that is its twin, as it began.
    pub fn seed(&self) -> u32 {
        self.seed
    }

    /// Its state.
    pub fn words(&self) -> [u32; 4] {
        self.words
    }

    /// Sets its state to anything but four zeros, from which it would never leave.
    pub fn set_words(&mut self, words: [u32; 4]) -> Result {
        if words == [0; 4] {
            return Err(error!(Argument, "a generator's four words cannot all be zero"));
        }
        self.words = words;
        Ok(())
    }

    /// Any 32 bits.
    #[inline]
    pub fn word(&mut self) -> u32 {
        let [a, b, c, d] = self.words;
        let (c, d) = (c ^ a, d ^ b);
        self.words = [a ^ d, b ^ c, c ^ b << 9, d.rotate_left(11)];
        b.wrapping_mul(5).rotate_left(7).wrapping_mul(9)
    }

    /// A float from 0 up to but not including 1, in steps of 2⁻³².
    #[inline]
    pub fn float(&mut self) -> f64 {
        f64::from(self.word()) / WORDS
    }

    /// A float from the start up to but not including the end. Equal bounds give that value.
    #[inline]
    pub fn range<F: math::Float>(&mut self, Range { start, end }: Range<F>) -> Result<F> {
        let (low, high) = (start.into(), end.into());
        if !(low <= high && (high - low).is_finite()) {
            return Err(error!(Argument, "cannot draw from {low} to {high}"));
        }
        let drawn = F::narrow(low + self.float() * (high - low));
        // Rounding can land on the end.
        Ok(if drawn < end || start == end { drawn } else { end.before() })
    }

    /// A whole number, with both ends included. There may be at most 2³² to choose from.
    #[inline]
    pub fn whole<N>(&mut self, range: RangeInclusive<N>) -> Result<N>
    where
        N: Copy + Into<i128> + TryFrom<i128>,
    {
        let (low, high) = ((*range.start()).into(), (*range.end()).into());
        let count =
            high.checked_sub(low).filter(|span| (0..1 << 32).contains(span)).ok_or_else(|| {
                error!(
                    Argument,
                    "cannot draw from {low} to {high}: there must be 1 to 2^32 numbers"
                )
            })? + 1;
        Ok(N::try_from(low + self.below(count as u64) as i128).unwrap_or(*range.end()))
    }

    /// True with these odds, from 0 to 1.
    #[inline]
    pub fn chance(&mut self, odds: impl Into<f64>) -> Result<bool> {
        match odds.into() {
            odds @ 0.0..=1.0 => Ok(self.float() < odds),
            odds => Err(error!(Argument, "odds must be from 0 to 1, not {odds}")),
        }
    }

    /// One of the items.
    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> Result<&'a T> {
        if items.is_empty() {
            return Err(error!(Argument, "there is nothing to pick from"));
        }
        Ok(&items[self.below(items.len() as u64) as usize])
    }

    /// The items in a random order. It draws once less than there are items.
    #[must_use = "it gives a new list, and leaves the old one as it is"]
    pub fn shuffle<T: Clone>(&mut self, items: &[T]) -> Vec<T> {
        let mut shuffled = items.to_vec();
        for last in (1..shuffled.len()).rev() {
            shuffled.swap(last, self.below(last as u64 + 1) as usize);
        }
        shuffled
    }

    /// A normal deviate with mean 0 and deviation 1. It draws twice.
    pub fn standard_normal(&mut self) -> f64 {
        let (radius, turn) = (1.0 - self.float(), self.float());
        (-2.0 * math::ln(radius)).sqrt() * math::cos(std::f64::consts::TAU * turn)
    }

    /// A normal deviate. It draws twice.
    pub fn normal(&mut self, mean: f64, deviation: f64) -> Result<f64> {
        if !(mean.is_finite() && deviation.is_finite() && deviation >= 0.0) {
            return Err(error!(
                Argument,
                "cannot draw around {mean} with a deviation of {deviation}"
            ));
        }
        Ok(mean + deviation * self.standard_normal())
    }

    /// A new generator, seeded from this one.
    #[must_use]
    pub fn fork(&mut self) -> Self {
        Self::new(self.word())
    }

    /// An entity's own generator, which depends only on the entity and this one's state. It draws
    /// nothing, so threads can share a [`fork`](Self::fork) and still each get the same numbers.
    ///
    /// It has no seed word of its own: among 100,000 entities, some would share one.
    #[must_use]
    pub fn stream(&self, entity: Entity) -> Self {
        let [a, b, c, d] = self.words.map(u64::from);
        let (low, high) = (mix(a << 32 | b, entity.0), mix(c << 32 | d, entity.0));
        Self {
            seed: self.seed,
            words: [low as u32, (low >> 32) as u32, high as u32 | 1, (high >> 32) as u32],
        }
    }

    /// The float times `count`, rounded down, worked out exactly.
    #[inline]
    fn below(&mut self, count: u64) -> u64 {
        ((u128::from(self.word()) * u128::from(count)) >> 32) as u64
    }
}

/// How many words there are.
const WORDS: f64 = (1u64 << 32) as f64;

/// Folds a word into a key, by the finaliser of splitmix64.
#[inline]
pub(crate) fn mix(key: u64, word: u64) -> u64 {
    let mut z = key.wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_add(word).wrapping_add(1);
    z = (z ^ z >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    z = (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ z >> 31
}

fn splitmix32(state: &mut u32) -> u32 {
    *state = state.wrapping_add(0x9e37_79b9);
    let z = (*state ^ *state >> 16).wrapping_mul(0x21f0_aaad);
    let z = (z ^ z >> 15).wrapping_mul(0x735a_2d97);
    z ^ z >> 15
}

impl rand_core::TryRng for Random {
    type Error = Infallible;

    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        Ok(self.word())
    }
    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        rand_core::utils::next_u64_via_u32(self)
    }
    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        rand_core::utils::fill_bytes_via_next_word(bytes, || self.try_next_u32())
    }
}

impl State for Random {
    fn name() -> String {
        "Random".into()
    }
    fn key() -> u64 {
        const { name_key("Random") }
    }
}

/// By hand, since the derive would accept four zeros.
impl Field for Random {
    const PLAIN: Plain = <(u32, [u32; 4])>::PLAIN;

    fn describe(schema: &mut SchemaBuilder) -> NodeId {
        schema.structure::<Self>(|schema| {
            record("", &[("seed", u32::describe(schema)), ("words", <[u32; 4]>::describe(schema))])
        })
    }
    fn encode(&self, out: &mut Vec<u8>) {
        (self.seed, self.words).encode(out);
    }
    fn put_plain(&self, out: &mut &mut [u8], raw: bool) {
        (self.seed, self.words).put_plain(out, raw);
    }
    fn decode(input: &mut Decoder<'_>) -> Result<Self> {
        let (seed, words) = <(u32, _)>::decode(input)?;
        let mut random = Self::new(seed);
        random.set_words(words).map(|()| random)
    }
    fn same(&self, other: &Self) -> bool {
        self == other
    }
}

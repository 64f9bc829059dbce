//! The names of stars, planets and moons.

use std::fmt;
use std::str::FromStr;

use tickwright_core::{Adapter, Error, Result, State};

use crate::error::error;

const GALAXY: &str = "g:milky-way/s:";
const CODE_BYTES: usize = 12;

/// Says which star, planet or moon is meant. A star's is its system's too.
///
/// As text, which is how it is stored, the Sun is `g:milky-way/s:SOL`, its third planet
/// `g:milky-way/s:SOL/b:2`, and that planet's first moon `g:milky-way/s:SOL/b:2.0`. A star that is not
/// in the catalog goes by its cell and its number there, as in `g:milky-way/s:71_1291_125_4`.
#[derive(State, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[state(name = "space::Address")]
pub struct Address(#[state(with = AsText)] Parts);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Parts {
    star: Star,
    planet: Option<u8>,
    moon: Option<u8>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Star {
    /// Its code, with zeros after it.
    Listed([u8; CODE_BYTES]),
    Generated {
        cell: [i16; 3],
        number: u16,
    },
}

impl Address {
    /// The Sun, and its system.
    pub const SUN: Self = Self::of(Star::Listed(*b"SOL\0\0\0\0\0\0\0\0\0"));
    /// The Earth.
    pub const EARTH: Self = Self(Parts { planet: Some(2), ..Self::SUN.0 });
    /// The Moon.
    pub const MOON: Self = Self(Parts { moon: Some(0), ..Self::EARTH.0 });

    pub(crate) const fn of(star: Star) -> Self {
        Self(Parts { star, planet: None, moon: None })
    }

    /// That of the system that it is in.
    pub fn system(self) -> Self {
        Self::of(self.0.star)
    }

    /// That of the body that it goes around. A star has none.
    pub fn parent(self) -> Option<Self> {
        match self.0 {
            Parts { moon: Some(_), .. } => Some(Self(Parts { moon: None, ..self.0 })),
            Parts { planet, .. } => planet.map(|_| self.system()),
        }
    }

    /// That of one of its satellites, counted from 0. A moon has none.
    pub fn satellite(self, number: u8) -> Option<Self> {
        match self.0 {
            Parts { planet: None, .. } => Some(Self(Parts { planet: Some(number), ..self.0 })),
            Parts { moon: None, .. } => Some(Self(Parts { moon: Some(number), ..self.0 })),
            _ => None,
        }
    }

    pub(crate) fn star(self) -> Star {
        self.0.star
    }

    /// The numbers of the satellites that lead to it from its star.
    pub(crate) fn steps(self) -> impl Iterator<Item = u8> {
        self.0.planet.into_iter().chain(self.0.moon)
    }

    fn read(text: &str) -> Option<Self> {
        let rest = text.strip_prefix(GALAXY)?;
        let (star, steps) =
            rest.split_once("/b:").map_or((rest, None), |(star, own)| (star, Some(own)));
        let system = Self::of(Star::listed(star).or_else(|| Star::generated(star))?);
        let mut steps = steps.into_iter().flat_map(|steps| steps.split('.'));
        let address =
            steps.try_fold(system, |parent, number| parent.satellite(number.parse().ok()?))?;
        // One body has one address, so `+2` and `02` will not do.
        (address.to_string() == text).then_some(address)
    }
}

impl Star {
    /// A capital letter, and then up to eleven of those, digits and hyphens.
    pub fn listed(code: &str) -> Option<Self> {
        let is_allowed = |own: u8| own.is_ascii_uppercase() || own.is_ascii_digit() || own == b'-';
        let mut bytes = [0; CODE_BYTES];
        bytes.get_mut(..code.len())?.copy_from_slice(code.as_bytes());
        (bytes[0].is_ascii_uppercase() && code.bytes().all(is_allowed))
            .then_some(Self::Listed(bytes))
    }

    fn generated(text: &str) -> Option<Self> {
        let [x, y, z, number] = text.splitn(4, '_').collect::<Vec<_>>()[..] else { return None };
        let cell = [x.parse().ok()?, y.parse().ok()?, z.parse().ok()?];
        Some(Self::Generated { cell, number: number.parse().ok()? })
    }
}

impl fmt::Display for Star {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Listed(code) => {
                out.write_str(String::from_utf8_lossy(code).trim_end_matches('\0'))
            }
            Self::Generated { cell: [x, y, z], number } => write!(out, "{x}_{y}_{z}_{number}"),
        }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{GALAXY}{}", self.0.star)?;
        ["/b:", "."]
            .into_iter()
            .zip(self.steps())
            .try_for_each(|(mark, own)| write!(out, "{mark}{own}"))
    }
}

impl fmt::Debug for Address {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

impl FromStr for Address {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::read(text).ok_or_else(|| {
            let (text, like) = (text.escape_debug(), Self::MOON);
            error!(Argument, "`{text}` is not an address: one is like `{like}`, or a start of that")
        })
    }
}

struct AsText;

impl Adapter for AsText {
    type Foreign = Parts;
    type Stored = String;

    fn store(parts: &Parts) -> String {
        Address(*parts).to_string()
    }
    fn restore(text: String) -> Result<Parts> {
        Ok(text.parse::<Address>()?.0)
    }
    fn same(a: &Parts, b: &Parts) -> bool {
        a == b
    }
}

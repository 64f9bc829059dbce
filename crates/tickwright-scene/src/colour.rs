//! Colours, as people write them.

use std::fmt;
use std::str::FromStr;

use tickwright_core::__derive::{Decoder, NodeId, SchemaBuilder};
use tickwright_core::math::{self, Vec3, Vec4};
use tickwright_core::{Error, Field, Result};

use crate::error::error;

/// A colour in sRGB, with an opacity. In levels and tools it is `"#rrggbb"` or `"#rrggbbaa"`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Colour([u8; 4]);

impl Colour {
    /// As a tint, it changes nothing.
    pub const WHITE: Self = Self::rgb(255, 255, 255);
    /// No light.
    pub const BLACK: Self = Self::rgb(0, 0, 0);

    /// An opaque colour.
    pub const fn rgb(red: u8, green: u8, blue: u8) -> Self {
        Self([red, green, blue, 255])
    }

    /// The same colour with an opacity, from 0 for none to 255.
    #[must_use]
    pub const fn with_alpha(mut self, alpha: u8) -> Self {
        self.0[3] = alpha;
        self
    }

    /// Red, green, blue and alpha.
    pub const fn to_array(self) -> [u8; 4] {
        self.0
    }

    /// The same from 0 to 1, in proportion to light.
    pub fn linear(self) -> Vec4 {
        let encoded = Vec4::from(self.0.map(f32::from)) / 255.0;
        let decode = |x| match x <= 0.04045 {
            true => x / 12.92,
            false => math::pow((x + 0.055) / 1.055, 2.4),
        };
        encoded.truncate().map(decode).extend(encoded.w)
    }

    pub(crate) fn from_linear(linear: Vec3) -> Self {
        let encode = |x| match x <= 0.003_130_8 {
            true => x * 12.92,
            false => 1.055 * math::pow(x, 1.0 / 2.4) - 0.055,
        };
        let encoded = (linear.map(encode) * 255.0).round();
        Self::rgb(encoded.x as u8, encoded.y as u8, encoded.z as u8)
    }
}

impl Default for Colour {
    fn default() -> Self {
        Self::WHITE
    }
}

impl fmt::Display for Colour {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match u32::from_be_bytes(self.0) {
            rgba if self.0[3] == 255 => write!(f, "#{:06x}", rgba >> 8),
            rgba => write!(f, "#{rgba:08x}"),
        }
    }
}

impl fmt::Debug for Colour {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl FromStr for Colour {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let digits = text.strip_prefix('#').filter(|rest| !rest.starts_with('+')).unwrap_or("");
        match (digits.len(), u32::from_str_radix(digits, 16)) {
            (6, Ok(rgb)) => Ok(Self((rgb << 8 | 255).to_be_bytes())),
            (8, Ok(rgba)) => Ok(Self(rgba.to_be_bytes())),
            _ => Err(error!(Data, "expected a colour such as \"#ff8800\", found {text:.40?}")),
        }
    }
}

/// It is stored as its text. An `Adapter` would do that too, but would allocate to compare two.
impl Field for Colour {
    fn describe(schema: &mut SchemaBuilder) -> NodeId {
        String::describe(schema)
    }
    fn encode(&self, out: &mut Vec<u8>) {
        // Hashing a page of sprites encodes each one's colour, and `write!` would be most of that.
        let digit = |value: u8| b"0123456789abcdef"[usize::from(value)];
        let channels = if self.0[3] == 255 { &self.0[..3] } else { &self.0[..] };
        (1 + 2 * channels.len() as u64).encode(out);
        out.push(b'#');
        for channel in channels {
            out.extend([digit(channel >> 4), digit(channel & 15)]);
        }
    }
    fn decode(input: &mut Decoder<'_>) -> Result<Self> {
        String::decode(input)?.parse()
    }
    fn same(&self, other: &Self) -> bool {
        self == other
    }
}

//! One NaN for all. Machines differ in a NaN's sign and payload, so the encoding lets neither show.

/// A float whose bits are the same on every machine.
pub trait CanonicalBits {
    type Bits;

    /// The float's bits, with every NaN as the same one.
    fn canonical(self) -> Self::Bits;
}

impl CanonicalBits for f32 {
    type Bits = u32;

    #[inline]
    #[expect(clippy::disallowed_methods, reason = "this is the safe version")]
    fn canonical(self) -> u32 {
        if self.is_nan() { 0x7fc0_0000 } else { self.to_bits() }
    }
}

impl CanonicalBits for f64 {
    type Bits = u64;

    #[inline]
    #[expect(clippy::disallowed_methods, reason = "this is the safe version")]
    fn canonical(self) -> u64 {
        if self.is_nan() { 0x7ff8_0000_0000_0000 } else { self.to_bits() }
    }
}

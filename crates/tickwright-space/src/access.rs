//! Reaching space from a world.

use tickwright_core::{Result, World};

use crate::Chart;

/// Gives a world whose rules have [`Space`](crate::Space) its two ways in.
pub trait InSpace: sealed::Sealed {
    /// For reading.
    fn chart(&self) -> Result<Chart<'_>>;

    /// For changing.
    fn verbs(&mut self) -> Verbs<'_>;
}

mod sealed {
    pub trait Sealed {}
    impl Sealed for tickwright_core::World {}
}

impl InSpace for World {
    fn chart(&self) -> Result<Chart<'_>> {
        Chart::of(self)
    }

    fn verbs(&mut self) -> Verbs<'_> {
        Verbs { world: self }
    }
}

/// The only way to change what is in space. Each verb checks first, and one that is refused has changed
/// nothing.
///
/// They are for rules, tools and the host. A player sends a command, whose handler calls those that the
/// game allows.
pub struct Verbs<'w> {
    pub(crate) world: &'w mut World,
}

//! What one step changed.

use super::{Held, Snapshot};
use crate::error::{Result, error};
use crate::journal::{Journal, Patch};
use crate::state::State;

/// Every value that one tick, or one skip of many, changed. A [`Probe`](crate::Probe) can ask for
/// them.
#[derive(State, Clone, Debug, PartialEq)]
#[state(name = "tickwright::Delta")]
pub struct Delta {
    pub(crate) from: u64,
    pub(crate) to: u64,
    pub(crate) patch: Option<Patch>,
}

/// Deltas.
impl Snapshot {
    /// The next boundary, from the delta that leads there from this one. It needs none of the game's
    /// code, and has no opaque state.
    pub fn after(&self, Delta { from, to, patch }: &Delta) -> Result<Self> {
        if *from != self.tick() {
            return Err(error!(Argument, "the delta is from tick {from}, not {}", self.tick()));
        }
        let boundary = self.boundary()?;
        let mut image = match patch {
            Some(patch) => boundary.patched(patch)?,
            None => boundary.into_owned(),
        };
        image.head.tick = *to;
        Ok(Self::new(Held::Encoded(image), Journal::default()))
    }
}

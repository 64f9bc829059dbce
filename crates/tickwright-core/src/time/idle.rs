//! How long something has nothing to do, so that a run can skip those ticks.

/// How long a system, behaviour or phase has nothing to do, if nothing else happens meanwhile.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Idle {
    /// It may have work in the next tick.
    No,
    /// The first tick in which it may have work is the one with this number.
    Until(u64),
    /// Only something else can give it work.
    Always,
}

impl Idle {
    /// How many ticks are idle, from the one with this number on.
    pub fn ticks_from(self, tick: u64) -> u64 {
        match self {
            Self::No => 0,
            Self::Until(end) => end.saturating_sub(tick),
            Self::Always => u64::MAX - tick,
        }
    }
}

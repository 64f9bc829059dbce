//! The stages of a tick, which order its systems.

/// When in a tick a system runs. `docs/ticks.md` has the whole order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Stage {
    /// After commands are handled and inputs become readable.
    Global,
    /// After the global systems, and before behaviours update.
    PerEntity,
    /// After behaviours update, and before events drain.
    Physics,
    /// After the top phase ticks, when nothing else is left of the tick. Its events drain in the next.
    Last,
}

//! What check mode reports.

use std::fmt;

use crate::error::Error;
use crate::snapshot::Difference;

/// What check mode tried, and what a [`Finding`] therefore points to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Trial {
    /// It looked for NaNs in what was written.
    Nan,
    /// It rewound, and ran the tick again. A result that does not repeat is put down to this,
    /// whichever trial first showed it.
    Rewind,
    /// It ran a tick that the rules had called idle.
    Idle,
    /// It ran the tick with derived data built from nothing.
    Derived,
    /// It saved, loaded into a new simulation, and ran the tick there.
    Load,
    /// It ran the tick on other threads, with the pages in another order.
    Threads,
    /// It loaded a save in another process, which had run none of the ticks before, and went on
    /// there. See [`Checker::try_late_joins`](crate::Checker::try_late_joins).
    Process,
}

impl Trial {
    /// What usually causes such a finding.
    fn advice(self) -> &'static str {
        match self {
            Self::Nan => {
                "look for a division by zero, the root of a negative number, or a zero vector that is normalised"
            }
            Self::Rewind => {
                "the result depends on something outside the world: a static, a clock, an unordered map or I/O"
            }
            Self::Idle => "something says that it is idle when it has work",
            Self::Derived => {
                "derived data that was patched does not give the answers that it gives when built anew"
            }
            Self::Load => "something does not survive a save: look at adapters and opaque state",
            Self::Threads => {
                "a parallel query shares something between entities, or keeps it for each thread"
            }
            Self::Process => {
                "something outside the world remembers an earlier tick, or differs between processes: a `OnceLock` or another static, an unordered map, an address or the environment"
            }
        }
    }

    fn circumstance(self) -> &'static str {
        match self {
            Self::Nan => "wrote a NaN",
            Self::Rewind => "gave another result after a rewind",
            Self::Idle => "had work to do in an idle tick",
            Self::Derived => "gave another result with derived data rebuilt",
            Self::Load => "gave another result after a save and a load",
            Self::Threads => "gave another result on other threads",
            Self::Process => "gave another result in a fresh process",
        }
    }
}

/// The first fault that a [`Checker`](crate::Checker) found. It prints as a short report.
#[derive(Clone)]
#[non_exhaustive]
pub struct Finding {
    /// What showed it.
    pub trial: Trial,
    /// The number of the tick, from 0.
    pub tick: u64,
    /// The system, hook, handler or phase that wrote it. If several hooks wrote the field in one
    /// part of the tick they are all here, with ` or ` between. What no part of a tick wrote is put
    /// down to `the starting state` or `the save`.
    pub system: String,
    /// The first field that went wrong: on the left in the plain run, and on the right in the trial.
    /// For a NaN, they are before and after. There is none if the trial's tick failed.
    pub difference: Option<Difference>,
    /// How the trial's tick failed, if it did.
    pub failure: Option<Error>,
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { trial, tick, system, difference, failure } = self;
        writeln!(f, "tick {tick}: `{}` {}", system.escape_debug(), trial.circumstance())?;
        match difference {
            Some(nan) if *trial == Trial::Nan => writeln!(f, "  {}", nan.place())?,
            Some(difference) => writeln!(f, "  {difference}")?,
            None => {}
        }
        failure.iter().try_for_each(|failure| writeln!(f, "  it failed: {}", failure.message()))?;
        write!(f, "  hint: {}", trial.advice())
    }
}

/// The same as `Display`, so that a test which fails on one reads well.
impl fmt::Debug for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

//! Why a search found nothing.

use std::fmt;

use tickwright_core::{Error, ErrorKind, State};

/// Why there is no path.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
#[state(name = "navigation::NoPath")]
#[non_exhaustive]
pub enum NoPath {
    /// The grid has no tiles, or the mesh no polygons.
    EmptyMap,
    /// The start or the goal is NaN or infinite.
    NotFinite,
    /// The start is outside the map.
    StartOffMap,
    /// The start is in a wall, or too near one for an agent of this size.
    StartBlocked,
    /// The goal is outside the map.
    GoalOffMap,
    /// The goal is in a wall, or too near one for an agent of this size.
    GoalBlocked,
    /// The goal is an entity that has been despawned, or has no place.
    GoalGone,
    /// The agent is over 16 tiles wide.
    TooWide,
    /// Both are on open ground, but no way leads from one to the other.
    Unreachable,
}

impl fmt::Display for NoPath {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::EmptyMap => "there is no ground to walk on",
            Self::NotFinite => "the start or the goal is not a finite place",
            Self::StartOffMap => "the start is off the map",
            Self::StartBlocked => "the start is in a wall",
            Self::GoalOffMap => "the goal is off the map",
            Self::GoalBlocked => "the goal is in a wall",
            Self::GoalGone => "the goal is an entity that is gone, or has no place",
            Self::TooWide => "an agent can be at most 16 tiles wide",
            Self::Unreachable => "no way leads from the start to the goal",
        })
    }
}

impl From<NoPath> for Error {
    fn from(why: NoPath) -> Self {
        Self::new(ErrorKind::Argument, format_args!("there is no path: {why}"))
    }
}

impl NoPath {
    /// What is wrong with a goal, said of a start.
    #[cfg(feature = "mesh")]
    pub(crate) fn of_start(self) -> Self {
        match self {
            Self::GoalOffMap => Self::StartOffMap,
            Self::GoalBlocked => Self::StartBlocked,
            other => other,
        }
    }

    /// What is wrong with a start, said of a goal.
    pub(crate) fn of_goal(self) -> Self {
        match self {
            Self::StartOffMap => Self::GoalOffMap,
            Self::StartBlocked => Self::GoalBlocked,
            other => other,
        }
    }
}

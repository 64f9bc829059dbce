//! Where two runs part: a replay and its playing, or two recordings of one match.

use std::fmt;

use tickwright_core::{Diff, Error};

/// The first tick on which two runs disagree. It prints as a short report, which with `{:#}`
/// stops before the fields.
#[derive(Clone)]
#[non_exhaustive]
pub struct Desync {
    /// The index of the segment.
    pub segment: usize,
    /// The number of the first bad tick, from 0: the states agree after this many ticks, and not
    /// after one more.
    pub tick: u64,
    /// Whether the states differ already at `tick`, which is the first that two recordings share.
    pub is_from_the_start: bool,
    /// Whether two recordings have different edits, commands or inputs for the tick. If so, the rules
    /// are not at fault.
    pub has_other_input: bool,
    /// How the tick failed, if it did not run as it had when it was recorded.
    pub failure: Option<Error>,
    /// The fields that differ, and after how many ticks. That is straight after the bad tick if the
    /// recordings hold changes, and otherwise at the next keyframe, if there is one. The recording,
    /// or the first of two, is on the left.
    pub fields: Option<(u64, Diff)>,
}

impl Desync {
    /// A desync that a driver has found in a running match, by comparing hashes with a server or a
    /// peer. The arguments become the fields of the same names, and the segment is 0.
    pub fn new(tick: u64, failure: Option<Error>, fields: Option<(u64, Diff)>) -> Self {
        Self { failure, fields, ..Self::in_segment(0, tick) }
    }

    pub(super) fn in_segment(segment: usize, tick: u64) -> Self {
        Self {
            segment,
            tick,
            is_from_the_start: false,
            has_other_input: false,
            failure: None,
            fields: None,
        }
    }
}

impl fmt::Display for Desync {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { segment, tick, .. } = self;
        match self.is_from_the_start {
            true => write!(f, "the states differ from the start, at tick {tick}")?,
            false => write!(f, "the first bad tick is {tick}")?,
        }
        if *segment > 0 {
            write!(f, " of segment {segment}")?;
        }
        if self.has_other_input {
            f.write_str(", whose commands, inputs or edits are not the same in both")?;
        }
        match (&self.failure, &self.fields) {
            (Some(failure), _) => write!(f, ", which did not run: {failure}"),
            (_, Some((at, diff))) if diff.is_empty() => write!(
                f,
                "\nthe states agree again by the keyframe at tick {at}; record with changes to see the field"
            ),
            (_, Some((at, _))) if f.alternate() => {
                write!(f, "\nafter {at} ticks these fields differ:")
            }
            (_, Some((at, diff))) => write!(f, "\nafter {at} ticks these fields differ:\n{diff}"),
            (_, None) => f.write_str("\nthere is no later keyframe to compare fields at"),
        }
    }
}

/// The same as `Display`, so that a test which fails on one reads well.
impl fmt::Debug for Desync {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

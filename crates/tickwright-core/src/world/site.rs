//! Where in a tick an error comes from, and whether it ends the tick.

use crate::error::{Error, Result};

/// What happens when a system, an update hook or a phase returns an error.
///
/// A panic always halts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum OnError {
    /// The tick is undone, and the simulation stops until it is rewound or resumed.
    #[default]
    Halt,
    /// The error is logged through `tracing`, and the tick carries on with its writes kept.
    Log,
}

/// Where in a run something is, and so what its errors say and do.
pub struct Site<'a> {
    pub simulation: &'a str,
    pub tick: u64,
    pub system: &'a str,
    pub policy: OnError,
}

impl Site<'_> {
    /// Passes an error on if it is to end the tick, and logs it if not.
    #[inline]
    pub fn judge(&self, outcome: Result) -> Result {
        outcome.or_else(|error| self.fail(error))
    }

    #[cold]
    fn fail(&self, error: Error) -> Result {
        let error = error.by(self.system).during(self.simulation, self.tick);
        match self.policy {
            OnError::Halt => return Err(error),
            OnError::Log => tracing::error!("{error}"),
        }
        Ok(())
    }
}

//! What a client keeps in input sync, in case it desyncs.

use tickwright_core::{Error, Hash, Journal, Result, Simulation, Snapshot};
use tickwright_files::{Desync, Replay};

use super::DesyncReport;
use crate::protocol::Confirmed;

pub struct Evidence {
    /// A state that was right, and every tick since, with the server's hash.
    start: Snapshot,
    steps: Vec<(Journal, Hash)>,
    /// A later one, which becomes the start when there is one later still.
    relief: Option<Snapshot>,
    is_closed: bool,
    /// The first bad tick, and how it failed if it did.
    pub fault: Option<(u64, Option<Error>)>,
}

impl Evidence {
    /// A state is kept once in so many ticks, so a replay has up to twice that before the fault.
    pub const INTERVAL: u64 = 600;

    pub fn new(start: Snapshot) -> Self {
        Self { start, steps: Vec::new(), relief: None, is_closed: false, fault: None }
    }

    /// Adds a confirmed tick, and the state after it if that was kept.
    pub fn add(&mut self, Confirmed { leap, journal, hash }: Confirmed, state: Option<Snapshot>) {
        // A replay cannot hold a leap, so the evidence starts after one that was right, and ends at any other.
        if leap > 0 {
            return match state.filter(|_| self.fault.is_none()) {
                Some(state) => *self = Self::new(state),
                None => self.is_closed = true,
            };
        }
        if self.is_closed || self.steps.len() as u64 > 4 * Self::INTERVAL {
            return;
        }
        self.steps.push((journal, hash));
        if let Some(relief) =
            state.filter(|_| self.fault.is_none()).and_then(|state| self.relief.replace(state))
        {
            self.steps.drain(..(relief.tick() - self.start.tick()) as usize);
            self.start = relief;
        }
    }

    /// The report, if there was a fault. `own` is at the last confirmed boundary. The server's state
    /// is missing if the round ended before it came.
    pub fn report(
        &self,
        own: &mut Simulation,
        server: Option<&Snapshot>,
    ) -> Result<Option<DesyncReport>> {
        let Some((tick, failure)) = self.fault.clone() else { return Ok(None) };
        let fields = match server.filter(|server| server.tick() == own.tick()) {
            Some(server) => Some((server.tick(), server.diff(&own.snapshot())?)),
            None => None,
        };
        let replay = Replay::encode(own, &self.start, &self.steps, server)?;
        Ok(Some(DesyncReport { desync: Desync::new(tick, failure, fields), replay }))
    }
}

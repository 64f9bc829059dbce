//! Detecting a desync, and keeping what its report needs.
//!
//! Each confirmed tick's hash is compared with the server's, and the first that differs is the desync. The
//! client then asks for the server's state and plays on. Its report has a replay that leads up to the bad
//! tick, so the detector always keeps a snapshot that was right and every tick since. Now and then it moves
//! on to a later snapshot, so that the replay stays short.

use tickwright_core::{Error, Hash, Journal, Result, Simulation, Snapshot};
use tickwright_files::{Desync, Replay};

use super::TickResult;
use crate::client::DesyncReport;
use crate::protocol::ConfirmedTick;

pub struct DesyncDetector {
    /// A state that was right, and every tick since, with the server's hash.
    start: Snapshot,
    ticks: Vec<(Journal, Hash)>,
    /// A later state, which becomes the start when there is one later still.
    next_start: Option<Snapshot>,
    /// No more ticks are kept, since a run of empty ones has come between.
    is_closed: bool,
    fault: Option<Fault>,
}

struct Fault {
    tick: u64,
    /// How the tick failed, if it did not just give another hash.
    error: Option<Error>,
}

impl DesyncDetector {
    /// A replay has between one and two of these intervals before the fault.
    pub const SNAPSHOT_EVERY_TICKS: u64 = 600;
    /// After a fault the start stays where it is, so this is what bounds the ticks that are kept.
    const MOST_TICKS: u64 = 4 * Self::SNAPSHOT_EVERY_TICKS;

    pub fn new(start: Snapshot) -> Self {
        Self { start, ticks: Vec::new(), next_start: None, is_closed: false, fault: None }
    }

    pub fn first_bad_tick(&self) -> Option<u64> {
        self.fault.as_ref().map(|fault| fault.tick)
    }

    /// Compares what came of tick `number` here with the server's, and keeps the tick.
    pub(super) fn check(&mut self, number: u64, tick: ConfirmedTick, result: Result<TickResult>) {
        let mut right_state = None;
        if self.fault.is_none() {
            match result {
                Ok(result) if result.hash == tick.hash => right_state = result.snapshot,
                Ok(_) => self.fault = Some(Fault { tick: number, error: None }),
                Err(error) => self.fault = Some(Fault { tick: number, error: Some(error) }),
            }
        }
        self.keep(tick, right_state);
    }

    /// `right_state` is the state after the tick, if one was taken and there has been no fault.
    fn keep(&mut self, tick: ConfirmedTick, right_state: Option<Snapshot>) {
        // A replay cannot hold a run of empty ticks. So it starts after one that was right, and ends at any other.
        if tick.empty_ticks_before > 0 {
            match right_state {
                Some(state) => *self = Self::new(state),
                None => self.is_closed = true,
            }
            return;
        }
        if self.is_closed || self.ticks.len() as u64 > Self::MOST_TICKS {
            return;
        }
        self.ticks.push((tick.journal, tick.hash));
        if let Some(state) = right_state
            && let Some(start) = self.next_start.replace(state)
        {
            self.ticks.drain(..(start.tick() - self.start.tick()) as usize);
            self.start = start;
        }
    }

    /// The report, if there was a fault. `sim` is at the last confirmed tick. The server's state is missing
    /// if the epoch ended before it came.
    pub fn report(
        &self,
        sim: &mut Simulation,
        server_state: Option<&Snapshot>,
    ) -> Result<Option<DesyncReport>> {
        let Some(fault) = &self.fault else { return Ok(None) };
        let fields = match server_state {
            Some(server) if server.tick() == sim.tick() => {
                Some((server.tick(), server.diff(&sim.snapshot())?))
            }
            _ => None,
        };
        let replay = Replay::encode(sim, &self.start, &self.ticks, server_state)?;
        let desync = Desync::new(fault.tick, fault.error.clone(), fields);
        Ok(Some(DesyncReport { desync, replay }))
    }
}

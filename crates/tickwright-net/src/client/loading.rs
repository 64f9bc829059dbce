//! Loading the server's state: from the message that starts an epoch until there is something to show.
//!
//! In state sync that is the first update. In input sync it is a snapshot, which comes in chunks while the
//! server's later ticks queue up behind it. The game keeps its old simulation all the while, and that is
//! replaced in one step when the state is whole.
//!
//! A client loads for each new epoch, after each reconnection, and whenever the server sends the state again
//! within an epoch, as after a desync. In the last case it plays on meanwhile, and keeps its clock.

use tickwright_core::netcode::{Audience, PackedEvent};
use tickwright_core::{Result, Simulation, Snapshot};

use super::epoch::{Epoch, Syncing};
use super::input_sync::{InputSync, TickQueue};
use super::state_sync::StateSync;
use super::{Client, DesyncReport, Joining, News};
use crate::error::malformed;
use crate::protocol::{EpochStart, ServerTime};
use crate::{Mode, limits};

pub struct Loading {
    start: EpochStart,
    pub state: LoadingState,
    /// The latest to have come, for the clock to start from.
    pub server_time: Option<ServerTime>,
    /// In input sync: the events of the ticks that the client was away for.
    missed_events: Vec<PackedEvent>,
}

#[expect(clippy::large_enum_variant, reason = "a client has only one")]
pub enum LoadingState {
    /// State sync, with the empty simulation that the first update will be written into.
    Updates { sync: Box<StateSync>, blank: Box<Simulation> },
    /// Input sync, with the bytes so far, and the ticks that follow them.
    Snapshot { bytes: Vec<u8>, ticks: TickQueue },
}

impl Loading {
    fn new(joining: &Joining, start: EpochStart, is_seated: bool) -> Result<Self> {
        if start.window_ticks > limits::WINDOW_TICKS || !(1e-4..1e4).contains(&start.tick_seconds) {
            return Err(malformed("the server's window or tick rate makes no sense"));
        }
        let state = if start.mode == Mode::State {
            let sync = StateSync::new(joining, &start, is_seated)?;
            // One tick of history is enough to undo an edit.
            let blank = joining.setup_for(&start, 1)?.build(&start.level)?;
            LoadingState::Updates { sync: Box::new(sync), blank: Box::new(blank) }
        } else {
            LoadingState::Snapshot { bytes: Vec::new(), ticks: TickQueue::default() }
        };
        Ok(Self { start, state, server_time: None, missed_events: Vec::new() })
    }

    pub fn is_of_a_snapshot(&self) -> bool {
        matches!(self.state, LoadingState::Snapshot { .. })
    }

    pub fn add_missed_events(&mut self, events: Vec<PackedEvent>) -> Result {
        self.missed_events.extend(events);
        if self.missed_events.len() > limits::CLIENT_QUEUE {
            return Err(malformed("more events were missed than a server keeps"));
        }
        Ok(())
    }

    pub fn add_chunk(&mut self, chunk: &[u8]) -> Result {
        /// As for a save.
        const MOST_BYTES: usize = 2000 << 20;
        match &mut self.state {
            LoadingState::Snapshot { bytes, .. } if bytes.len() + chunk.len() <= MOST_BYTES => {
                bytes.extend_from_slice(chunk);
                Ok(())
            }
            _ => Err(malformed("a piece of the state is out of place, or one too many")),
        }
    }

    /// Replaces the simulation by the server's. `old` is the epoch that it was of, which has been finished.
    /// If that had desynced, its report is made here, while both states are at hand.
    fn into_epoch(
        self,
        joining: &Joining,
        sim: &mut Simulation,
        old: Option<&Epoch>,
    ) -> Result<(Epoch, Option<DesyncReport>)> {
        let start = self.start;
        let mut report = None;
        let sync = match self.state {
            LoadingState::Updates { sync, blank } => {
                sim.replace(*blank)?;
                Syncing::State(sync)
            }
            LoadingState::Snapshot { bytes, ticks } => {
                let mut state = Snapshot::from_bytes(&bytes)?;
                // What was pending on the server comes in the first tick's journal.
                state.drop_pending();
                if let Some(old) = old {
                    let is_same_epoch = old.start.epoch == start.epoch;
                    report = old.desync_report(sim, is_same_epoch.then_some(&state))?;
                }
                // History has to reach back over all that is predicted.
                sim.replace(joining.setup_for(&start, start.window_ticks + 2)?.restore(&state)?)?;
                let sync = InputSync::new(sim, &start, joining.smooths_corrections(), ticks)?;
                Syncing::Inputs(Box::new(sync))
            }
        };
        for event in &self.missed_events {
            sim.publish_event(event, Audience::All);
        }
        Ok((Epoch::new(joining, start, sync), report))
    }
}

impl Client {
    pub(super) fn begin_loading(&mut self, mut start: EpochStart) -> Result {
        self.last_journal = std::mem::take(&mut start.last_journal);
        if self.latest_epoch != Some(start.epoch) {
            self.latest_epoch = Some(start.epoch);
            self.has_game_loaded = self.joining.loads_by_itself;
            self.news.post(News::Loading(start.level.clone()));
        }
        if self.epoch.as_ref().is_none_or(|shown| shown.start.epoch != start.epoch) {
            self.is_current = false;
        }
        self.loading = Some(Loading::new(&self.joining, start, !self.seats.is_empty())?);
        Ok(())
    }

    /// Replaces the game's simulation by the one that has come, if one was being loaded.
    pub(super) fn complete_loading(&mut self, sim: &mut Simulation) -> Result {
        let Some(loading) = self.loading.take() else { return Ok(()) };
        let mut old = self.epoch.take();
        if let Some(old) = &mut old {
            old.finish(sim, &mut self.unacked)?;
            self.earlier_stats.add_epoch(old);
        }
        // Only now has the last of what the old host said been acknowledged.
        if let Some(handled) = self.admission.handled.take() {
            for command in self.unacked.commands.take_back_after(handled) {
                let why = "it was undone when the host changed, and too many others were waiting";
                self.news.post(News::Rejected { command, why: why.into() });
            }
        }
        if let Some(migration) = &mut self.migration {
            migration.note_loaded();
        }
        let server_time = loading.server_time;
        let (mut epoch, report) = loading.into_epoch(&self.joining, sim, old.as_ref())?;

        if let Some(old) = old
            && self.is_current
        {
            // Only the state is new, so the clock and the inputs go on.
            epoch.carry_on_from(old);
        } else {
            self.unacked.inputs.clear();
            if let Some(time) = server_time
                && let Some(link) = &self.connection.link
            {
                epoch.sync_clock(time, link.quality());
            }
        }
        self.epoch = Some(epoch);
        self.is_current = true;
        self.is_interrupted = false;
        self.earlier_stats.starts += 1;
        self.news.post(News::Started);
        if let Some(report) = report {
            self.news.post(News::Desync(Box::new(report)));
        }
        Ok(())
    }
}

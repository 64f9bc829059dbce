//! Reading what the server sends, and passing each message to the part of the client that it is for.
//!
//! Messages of the state go to what is being loaded, if anything is, and otherwise to the epoch that is being
//! played. Reliable messages come in order, so one that makes no sense where it comes is malformed, and ends
//! the client. An unreliable one may just be late, so one from another epoch is dropped.

use tickwright_core::netcode::{Audience, PackedEvent};
use tickwright_core::{Error, Result, Simulation};

use super::connection::ConnectionEvent;
use super::epoch::{Epoch, Syncing};
use super::loading::{Loading, LoadingState};
use super::state_sync::StateSync;
use super::{Client, News};
use crate::error::malformed;
use crate::protocol::{InputBatch, ServerTime, ToClient, Unreliable};
use crate::replication::Shard;
use crate::{Farewell, limits};

fn out_of_place() -> Error {
    malformed("a message is out of place")
}

impl Client {
    /// Takes in all that has come. An error ends the client.
    pub(super) fn receive(&mut self, sim: &mut Simulation) -> Result<(), Farewell> {
        let mut events = Vec::new();
        for _ in 0..limits::DATAGRAMS_AT_ONCE {
            let has_come = self.connection.receive(self.now, &mut events)?;
            for event in events.drain(..) {
                self.handle(sim, event)?;
            }
            if !has_come {
                break;
            }
        }
        Ok(())
    }

    fn handle(&mut self, sim: &mut Simulation, event: ConnectionEvent) -> Result<(), Farewell> {
        match event {
            ConnectionEvent::Opened { match_id } => self.say_hello(match_id),
            ConnectionEvent::Lost => self.lose_link(),
            ConnectionEvent::Unreliable { bytes, is_latest } => {
                self.read_unreliable(sim, &bytes, is_latest).map_err(Farewell::of_bytes)?;
            }
            ConnectionEvent::Reliable(bytes) => {
                let message = ToClient::decode(&bytes).map_err(Farewell::of_bytes)?;
                if let ToClient::Goodbye(farewell) = message {
                    return Err(farewell);
                }
                self.read_reliable(sim, message).map_err(Farewell::of_bytes)?;
            }
        }
        Ok(())
    }

    fn read_reliable(&mut self, sim: &mut Simulation, message: ToClient) -> Result {
        if !self.admission.is_welcome {
            let ToClient::Welcome { ticket, seats, timeout_seconds, handled } = message else {
                return Err(out_of_place());
            };
            self.accept_welcome(ticket, seats, timeout_seconds, handled);
            return Ok(());
        }
        match message {
            ToClient::EpochStart(start) => self.begin_loading(start)?,
            ToClient::SnapshotChunk(chunk) => {
                self.loading.as_mut().ok_or_else(out_of_place)?.add_chunk(&chunk)?;
            }
            ToClient::SnapshotEnd
                if self.loading.as_ref().is_some_and(Loading::is_of_a_snapshot) =>
            {
                self.complete_loading(sim)?;
            }
            ToClient::Tick(bytes) => self.read_tick(&bytes)?,
            ToClient::CommandsAcked(number) => self.commands_acked = number,
            ToClient::Update(bytes) => self.read_update(sim, &bytes)?,
            ToClient::Events { tick, events } => self.read_events(sim, tick, events)?,
            ToClient::HostEvent { number, event } => {
                self.last_rejection = number;
                event.check(sim.world())?;
                sim.publish_event(&event, Audience::All);
            }
            ToClient::Rejected { number, command, why } => {
                self.last_rejection = number;
                self.news.post(News::Rejected { command, why });
            }
            ToClient::Waiting(waiting) => self.holdups.of_the_server = waiting,
            ToClient::Lobby(lobby) => self.lobby.replace(lobby),
            ToClient::Chat(line) => {
                let line = self.lobby.hear(&line);
                self.news.post(News::Chat(line));
            }
            ToClient::Inheritance { change, is_with_next_tick } => {
                self.receiving_heir()
                    .ok_or_else(out_of_place)?
                    .receive(change, is_with_next_tick)?;
            }
            ToClient::Quorum { number, votes } => self.read_quorum(number, votes),
            ToClient::Welcome { .. } | ToClient::SnapshotEnd | ToClient::Goodbye(_) => {
                return Err(out_of_place());
            }
        }
        Ok(())
    }

    fn read_tick(&mut self, bytes: &[u8]) -> Result {
        let (last_journal, commands_acked) = (&mut self.last_journal, self.commands_acked);
        match (&mut self.loading, &mut self.epoch) {
            (Some(Loading { state: LoadingState::Snapshot { ticks, .. }, .. }), _) => {
                ticks.push(bytes, last_journal, commands_acked)
            }
            (None, Some(Epoch { sync: Syncing::Inputs(sync), clock, .. })) if self.is_current => {
                sync.receive_tick(clock, bytes, last_journal, commands_acked)
            }
            _ => Err(out_of_place()),
        }
    }

    fn read_update(&mut self, sim: &mut Simulation, bytes: &[u8]) -> Result {
        let (sync, clock) = match (&mut self.loading, &mut self.epoch) {
            (Some(Loading { state: LoadingState::Updates { sync, .. }, .. }), _) => (sync, None),
            (None, Some(Epoch { sync: Syncing::State(sync), clock, .. })) if self.is_current => {
                (sync, Some(&*clock))
            }
            _ => return Err(malformed("an update is out of place")),
        };
        sync.receive_update(bytes, clock, &mut self.unacked)?;
        self.owes_ack = true;
        self.unpolled_state = sync.latest_tick;
        if sync.latest_tick.is_some() {
            self.complete_loading(sim)?;
        }
        Ok(())
    }

    fn read_events(&mut self, sim: &Simulation, tick: u64, events: Vec<PackedEvent>) -> Result {
        for event in &events {
            event.check(sim.world())?;
        }
        if let Some(sync) = self.receiving_state_sync() {
            return sync.events.receive(tick, events);
        }
        self.loading.as_mut().ok_or_else(out_of_place)?.add_missed_events(events)
    }

    fn read_unreliable(&mut self, sim: &mut Simulation, bytes: &[u8], is_latest: bool) -> Result {
        let is_of_this_epoch = self.latest_epoch == Some(Unreliable::epoch_of(bytes)?);
        // After a reconnection, messages can overtake the one that starts the epoch again.
        let has_started = self.is_current || self.loading.is_some();
        if !is_of_this_epoch || !has_started {
            return Ok(());
        }
        match Unreliable::decode(bytes)? {
            // A time that has been overtaken would set the clock back.
            Unreliable::ServerTime(time) if is_latest => self.read_server_time(time),
            Unreliable::Inputs(batch) => self.read_hints(sim, batch)?,
            Unreliable::Shard(shard) => self.read_shard(sim, shard)?,
            Unreliable::ServerTime(_) | Unreliable::Ack { .. } => {}
        }
        Ok(())
    }

    fn read_server_time(&mut self, time: ServerTime) {
        // The server may be holding back its updates until it hears of the last.
        self.owes_ack = true;
        if let Some(loading) = &mut self.loading {
            loading.server_time = Some(time);
        }
        if self.is_current
            && let Some(epoch) = &mut self.epoch
            && let Some(link) = &self.connection.link
        {
            epoch.sync_clock(time, link.quality());
        }
    }

    fn read_hints(&mut self, sim: &Simulation, batch: InputBatch) -> Result {
        for (_, input) in batch.ticks.iter().flatten() {
            input.check_as_input(sim.world())?;
        }
        if self.is_current
            && let Some(Epoch { sync: Syncing::Inputs(sync), .. }) = &mut self.epoch
        {
            sync.receive_hints(batch);
        }
        Ok(())
    }

    fn read_shard(&mut self, sim: &mut Simulation, shard: Shard<'_>) -> Result {
        self.owes_ack = true;
        let Some(sync) = self.receiving_state_sync() else {
            return Err(malformed("an update came in input sync"));
        };
        if let Some(update) = sync.receive_shard(shard)? {
            self.read_update(sim, &update)?;
        }
        Ok(())
    }

    /// The state sync that what comes now is for, if that is the kind of sync.
    pub(super) fn receiving_state_sync(&mut self) -> Option<&mut StateSync> {
        match (&mut self.loading, &mut self.epoch) {
            (Some(Loading { state: LoadingState::Updates { sync, .. }, .. }), _) => Some(sync),
            (None, Some(Epoch { sync: Syncing::State(sync), .. })) if self.is_current => Some(sync),
            _ => None,
        }
    }
}

//! What a client sends at the end of each frame.
//!
//! Commands go once, reliably, as do the reports that it has loaded or has desynced. Inputs go unreliably,
//! so each message repeats the last few ticks'. In state sync an acknowledgement goes too, whenever anything
//! has come. All of this only queues messages on the link, which the frame then flushes.

use tickwright_core::Field;

use super::Client;
use super::epoch::Epoch;
use crate::Mode;
use crate::link::Link;
use crate::protocol::ToServer;

/// How many ticks' inputs are sent each time, at most. An older one would be too late to count.
const REPEATED_TICKS: u64 = 8;

impl Client {
    /// `has_new_inputs` is whether any tick has come due since the last call.
    pub(super) fn send(&mut self, has_new_inputs: bool) {
        let owes_ack = std::mem::take(&mut self.owes_ack);
        let ack = self.receiving_state_sync().filter(|_| owes_ack).map(|sync| sync.ack());
        if !self.is_current {
            return;
        }
        let (Some(link), Some(epoch)) = (&mut self.connection.link, &mut self.epoch) else {
            return;
        };
        if let Some(ack) = ack {
            link.send_unreliable(ack.encode(epoch.start.epoch, link.room()));
        }
        self.unacked.commands.send_new(link);
        send_reports(link, epoch, self.has_game_loaded);
        self.send_inputs(has_new_inputs);
    }

    fn send_inputs(&mut self, has_new_inputs: bool) {
        let (Some(link), Some(epoch)) = (&mut self.connection.link, &self.epoch) else { return };
        let Epoch { start, clock, .. } = epoch;

        // In fair mode the server waits for word of each tick, even one with no input. So that is repeated
        // until the server has run the tick, and even while the clock stands waiting for the server.
        let is_awaited = start.mode == Mode::Fair && !self.seats.is_empty();
        let is_time_to_repeat = is_awaited && self.now - link.sent_at() > start.tick_seconds;
        if !has_new_inputs && !is_time_to_repeat {
            return;
        }
        let mut first_tick = clock.server_time.tick;
        if !is_awaited {
            first_tick = first_tick.max(clock.next_tick.saturating_sub(REPEATED_TICKS));
        }
        let batch = self.unacked.inputs.batch(first_tick..clock.next_tick);
        if !is_awaited && batch.ticks.iter().all(Vec::is_empty) {
            return;
        }
        for message in batch.to_messages(start.epoch, link.room()) {
            link.send_unreliable(message);
        }
    }
}

fn send_reports(link: &mut Link, epoch: &mut Epoch, has_game_loaded: bool) {
    let number = epoch.start.epoch;
    if has_game_loaded && !epoch.reported.has_loaded {
        epoch.reported.has_loaded = true;
        link.send_reliable(&ToServer::Loaded { epoch: number }.to_bytes());
    }
    if let Some(tick) = epoch.desync_tick()
        && !epoch.reported.has_desynced
    {
        epoch.reported.has_desynced = true;
        link.send_reliable(&ToServer::Desynced { epoch: number, tick }.to_bytes());
    }
}

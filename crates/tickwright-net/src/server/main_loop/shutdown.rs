//! Shutting down gracefully.
//!
//! A server that closes runs no more ticks and admits nobody, and finishes its files at once. It goes on
//! making passes, so that every client gets to see the last tick. A client that is up to date is sent a
//! goodbye, and is disconnected when that has arrived. Any that are left at the deadline are disconnected
//! as they are.

use tickwright_core::{Result, math};

use crate::protocol::ToClient;
use crate::{Farewell, Reason, Server};

/// How long a server that is closing waits for its clients to hear so.
const CLOSING_SECONDS: f64 = 5.0;

pub struct Shutdown {
    farewell: Farewell,
    /// When the server gives up on telling the clients, on its clock.
    deadline: f64,
}

impl Shutdown {
    /// Why the server is closing.
    pub fn farewell(&self) -> &Farewell {
        &self.farewell
    }
}

/// Closing.
impl Server {
    /// Runs no more ticks, ends its replay, writes its checkpoint, and starts telling its clients.
    /// Go on advancing it until it [is closed](Self::is_closed), which takes at most five seconds.
    /// At the end of a match it first waits for [delayed](crate::Hosting::spectator_delay) spectators to
    /// see it.
    pub fn close(&mut self) -> Result {
        let farewell = if self.simulation.is_over() {
            Farewell::new(Reason::Over, "the game is over")
        } else {
            Farewell::new(Reason::Stopped, "the server has stopped")
        };
        self.close_with(farewell)
    }

    /// Whether it has been closed, and its clients have gone.
    pub fn is_closed(&self) -> bool {
        self.shutdown.is_some() && !self.roster.has_connections()
    }

    /// Closes it, and does not wait for delayed spectators.
    pub(in crate::server) fn stop(&mut self) -> Result {
        let closed = self.close();
        if let Some(shutdown) = &mut self.shutdown {
            shutdown.deadline = math::min(shutdown.deadline, self.clock.now() + CLOSING_SECONDS);
        }
        closed
    }

    pub(crate) fn close_with(&mut self, farewell: Farewell) -> Result {
        if self.shutdown.is_some() {
            return Ok(());
        }
        let unseen_seconds =
            if self.is_finished() { self.hosting.spectator_delay_seconds } else { 0.0 };
        let deadline = self.clock.now() + unseen_seconds + CLOSING_SECONDS;
        self.shutdown = Some(Shutdown { farewell, deadline });

        // The checkpoint is written even if the recording cannot be finished.
        let recorded = self.files.finish_recording(&mut self.simulation);
        if self.files.keeps_checkpoints() {
            let save = self.checkpoint();
            self.files.write_last_checkpoint(&save)?;
        }
        recorded
    }

    /// While the server is closing: says goodbye to each client that has had everything, and lets it go
    /// once that has arrived.
    pub(super) fn say_goodbyes(&mut self) {
        let Some(shutdown) = &self.shutdown else { return };
        let farewell = shutdown.farewell.clone();
        let is_out_of_time = self.clock.now() > shutdown.deadline;
        let connected: Vec<_> = self.roster.peers().collect();
        for (peer, id) in connected {
            let Some(link) = self.endpoint.link_mut(peer) else { continue };
            let Some(connection) = self.roster.client_mut(id).connection_mut() else { continue };
            if !connection.was_told_goodbye && self.sync.is_up_to_date(id, self.simulation.tick()) {
                connection.was_told_goodbye = true;
                link.send_reliable(&ToClient::Goodbye(farewell.clone()).encode());
            }
            let has_heard = connection.was_told_goodbye && link.is_delivered();
            if has_heard || is_out_of_time {
                self.disconnect(peer, farewell.clone());
            }
        }
    }
}

//! Ending a match.

use tickwright_core::{Result, Simulation};
use tickwright_net::{Client, Room, Server};

use crate::Session;
use crate::session::Running;

/// The end.
impl Session {
    /// Whether the rules have ended the game. If this machine has the server that is the server's word,
    /// since a player's simulation may only have predicted it.
    pub fn is_over(&self) -> bool {
        self.server().map_or(self.simulation(), Server::simulation).is_over()
    }

    /// Whether nothing more will happen in it: its game is over, its replay has ended, or its
    /// connection has.
    pub fn is_finished(&self) -> bool {
        if let Some(playback) = self.playback() {
            playback.is_finished()
        } else if self.client().is_some() || self.server().is_some() {
            self.is_closed()
        } else {
            self.is_over() || self.is_closed()
        }
    }

    /// Leaves the match at once, and finishes any recording. The simulation stays, as the server last
    /// had it if there is one. A host's match ends for everyone, unless its room [migrates](Room::migrates).
    ///
    /// Go on advancing it until it [is closed](Self::is_closed), so that a host's guests are told.
    pub fn leave(&mut self) -> Result {
        self.has_left = true;
        let left = match &mut self.running {
            Running::Driven { simulation, driver } => driver.as_erased().leave(simulation),
            Running::Dedicated(_) => self.close_server(),
        };
        // This is done whether or not that has failed.
        let recorded = self.finish_recording();
        left.and(recorded)
    }

    /// Ends the match for everyone, if this machine has the server. Unlike one who
    /// [leaves](Self::leave), the player here stays to see the last tick, and is told as the others are.
    pub fn close_server(&mut self) -> Result {
        let Some(server) = self.server_mut() else { return Ok(()) };
        let closed = server.close();
        // The word goes out now, in case the program ends before its next frame.
        let told = self.advance(0.0);
        closed.and(told.map(drop))
    }

    /// Whether it has been left or its connections have ended, and no other machine is still to be
    /// told. A server takes up to five seconds for that, after any delay of its spectators.
    pub fn is_closed(&self) -> bool {
        if let Some(server) = self.server() {
            return server.is_closed();
        }
        let Running::Driven { driver, .. } = &self.running else { return true };
        let has_ended = self.has_left || self.farewell().is_some();
        has_ended && !driver.as_driver().is_lingering()
    }

    /// Drops a guest's connection, or that of anyone in a room, without leaving, so that the server keeps its seats for its
    /// [ticket](Self::ticket). Any other match is left.
    pub fn suspend(mut self) -> Result {
        if let Some(client) = self.driver_mut().and_then(|driver| driver.take::<Client>()) {
            client.suspend();
        } else if let Some(room) = self.driver_mut().and_then(|driver| driver.take::<Room>()) {
            room.suspend();
        } else {
            self.leave()?;
        }
        Ok(())
    }

    /// [Leaves](Self::leave), drops the driver, and gives the simulation. A dedicated server's goes with
    /// the server. To learn whether leaving fails, do that first: here a failure is only logged.
    pub fn into_simulation(mut self) -> Option<Simulation> {
        if !self.has_left
            && let Err(error) = self.leave()
        {
            tracing::error!("leaving the match failed: {error}");
        }
        match self.running {
            Running::Driven { simulation, .. } => Some(*simulation),
            Running::Dedicated(_) => None,
        }
    }
}

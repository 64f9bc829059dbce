//! Ending a match.

use tickwright_core::{Result, Simulation};
use tickwright_net::{Client, Server};

use crate::Session;
use crate::driver::Kind;
use crate::session::Running;

/// The end.
impl Session {
    /// Whether the rules have ended the game. If this machine has the server that is the server's word,
    /// since a player's simulation may only have predicted it.
    pub fn is_over(&self) -> bool {
        self.server().map_or(self.simulation(), Server::simulation).is_over()
    }

    /// Leaves the match at once, and finishes any recording. The simulation stays, as the server last
    /// had it if there is one. A host's match ends for everyone.
    ///
    /// Go on advancing a host until it [is closed](Self::is_closed), so that its guests are told.
    pub fn leave(&mut self) -> Result {
        let left = match self.driven() {
            Some((simulation, Kind::Host(host))) => host.client().leave(simulation),
            Some((simulation, Kind::Guest(client))) => client.leave(simulation),
            Some((simulation, Kind::Custom(driver))) => driver.leave(simulation),
            _ => Ok(()),
        };
        // Each step is taken whether or not the one before has failed.
        let closed = self.close_server();
        let recorded = self.finish_recording();
        left.and(closed).and(recorded)
    }

    /// Ends the match for everyone, if this machine has the server. Unlike one who
    /// [leaves](Self::leave), the player here stays to see the last tick, and is told as the others are.
    pub fn close_server(&mut self) -> Result {
        let Some(server) = self.server_mut() else { return Ok(()) };
        let closed = server.close();
        // The word goes out now, in case the program ends before its next frame.
        let told = server.advance(0.0);
        closed.and(told.map(drop))
    }

    /// Whether it can be dropped with no other machine left waiting. A server takes up to five seconds
    /// to tell its clients.
    pub fn is_closed(&self) -> bool {
        match self.server() {
            Some(server) => server.is_closed(),
            None => self.client().is_none_or(|client| client.farewell().is_some()),
        }
    }

    /// Drops a guest's connection without leaving, so that the server keeps its seats for its
    /// [ticket](Self::ticket). Any other match is left.
    pub fn suspend(mut self) -> Result {
        match self.driver_mut().and_then(|driver| driver.take::<Client>()) {
            Some(client) => {
                client.suspend();
                Ok(())
            }
            None => self.leave(),
        }
    }

    /// Finishes any recording, drops the driver, and gives the simulation. A dedicated server's goes
    /// with the server.
    pub fn into_simulation(mut self) -> Option<Simulation> {
        if let Err(error) = self.finish_recording() {
            tracing::error!("the recording is unfinished: {error}");
        }
        match self.running {
            Running::Driven { simulation, .. } => Some(*simulation),
            Running::Dedicated(_) => None,
        }
    }
}

//! A player who hosts: a server and that player's client, as one driver.
//!
//! The two share nothing but a transport, so the host's player is a client like any other. In each frame
//! the client goes first, so that the input which it sends is there for the server's ticks of the same
//! frame. The host's pause and time scale are passed to the server, and so are everyone's. A
//! [`Room`](crate::Room) moves its own two on in the same way, while it has a server.

use tickwright_core::{Driver, Result, Seat, Simulation};

use crate::{Client, Server, Waiting};

/// The [`Driver`] of a listen server. It moves a server on, and with it the client of the player who
/// hosts, who has no advantage but a short way to it.
pub struct Host {
    server: Server,
    client: Client,
}

impl Host {
    /// For a server, and a client that is connecting to it. Drive that client's simulation.
    pub fn new(server: Server, mut client: Client) -> Self {
        client.is_hosting = true;
        Self { server, client }
    }

    /// The server.
    pub fn server(&mut self) -> &mut Server {
        &mut self.server
    }

    /// The client.
    pub fn client(&mut self) -> &mut Client {
        &mut self.client
    }

    /// What keeps the match from going on as it should, if anything does.
    pub fn waiting(&self) -> Option<Waiting> {
        self.server.waiting().or_else(|| self.client.waiting())
    }
}

/// What a server does for the player who hosts it.
impl Server {
    /// Runs a frame of its own player's client, and then one of its own.
    pub(crate) fn advance_with(
        &mut self,
        client: &mut Client,
        simulation: &mut Simulation,
        seconds: f64,
    ) -> Result<u64> {
        self.set_host_paused(false);
        let played = client.advance(simulation, seconds);
        self.set_own_player(client.ticket());
        self.advance_in_frame(seconds).and(played)
    }

    /// The same while that player is paused, which is for everyone.
    pub(crate) fn wait_with(
        &mut self,
        client: &mut Client,
        simulation: &mut Simulation,
        seconds: f64,
    ) -> Result {
        self.set_host_paused(true);
        let waited = client.wait(simulation, seconds);
        self.set_own_player(client.ticket());
        self.advance(seconds).and(waited)
    }

    /// Has its own player leave, and closes.
    pub(crate) fn leave_with(
        &mut self,
        client: &mut Client,
        simulation: &mut Simulation,
    ) -> Result {
        let left = client.leave(simulation);
        let closed = self.close_for_host_leaving();
        // The word goes out now, in case the program ends before its next frame.
        let told = self.advance(0.0);
        left.and(closed).and(told.map(drop))
    }
}

impl Driver for Host {
    fn advance(&mut self, simulation: &mut Simulation, seconds: f64) -> Result<u64> {
        self.server.advance_with(&mut self.client, simulation, seconds)
    }

    /// The match is paused for everyone, until it is next advanced.
    fn wait(&mut self, simulation: &mut Simulation, seconds: f64) -> Result {
        self.server.wait_with(&mut self.client, simulation, seconds)
    }

    /// The scale, within 1/16 to 8, multiplies everyone's [speed](Server::set_speed).
    fn scale_time(&mut self, scale: f64) -> f64 {
        self.server.scale_time(scale);
        1.0
    }

    fn local_seats(&self) -> Vec<Seat> {
        self.client.local_seats()
    }

    /// The match ends for everyone.
    fn leave(&mut self, simulation: &mut Simulation) -> Result {
        self.server.leave_with(&mut self.client, simulation)
    }

    fn is_lingering(&self) -> bool {
        !self.server.is_closed()
    }
}

impl AsRef<Server> for Host {
    fn as_ref(&self) -> &Server {
        &self.server
    }
}

impl AsRef<Client> for Host {
    fn as_ref(&self) -> &Client {
        &self.client
    }
}

//! Playing by room code: the player's side of a hub.
//!
//! A [`Room`] is a client, and for as long as its machine is the host, a server too. Those two know only their
//! transports. The room finds the way between players, and when the hub names another host, it points its client
//! there, or makes a server of what its client has.
//!
//! | File | Job |
//! |---|---|
//! | this one | The room as a driver, and the order of a frame |
//! | `options.rs` | Opening a room, or joining one |
//! | `membership.rs` | Entering the room at the hub, and following its changes of host |
//! | `duties.rs` | What a host and a guest have to tell the hub |
//! | `peers.rs` | The connections to other players, and the transports over them |
//! | `hub_connection.rs`, `network.rs` | The socket to the hub, and what is needed of the machine |
//! | `matchmaker.rs` | The list of public rooms, and quick matching |
//! | `server_listing.rs` | A dedicated server's offer of its seats |

mod duties;
mod hub_connection;
mod matchmaker;
mod membership;
pub mod network;
mod options;
mod peers;
mod server_listing;

pub use hub_connection::HubConnection;
pub use matchmaker::{Found, Matchmaker};
pub use network::Path;
pub use options::RoomOptions;
pub use server_listing::ServerListing;
use tickwright_core::netcode::Identity;
use tickwright_core::{Driver, Result, Seat, Simulation};

use self::duties::Duties;
use self::hub_connection::Event;
use self::peers::SharedPeers;
use crate::error::error;
use crate::hub::protocol::{Entry, HostMessage, HostState, MemberId, MemberKey, Membership, ToHub};
use crate::{Client, Farewell, Hosting, PlayerId, RoomCode, Server, Waiting};

/// The [`Driver`] of a match that players find by its code, through a hub. [`RoomOptions`] makes one.
///
/// It hosts or is a guest, and in input sync that can change: when the host leaves or is lost, the others go on
/// from the last confirmed tick, in their seats and under the same code.
///
/// ```
/// # use tickwright_core::*;
/// use tickwright_net::{Joining, RoomOptions, SimulatedHub};
///
/// let hub = SimulatedHub::new("a seed");
/// let options = || RoomOptions::new(Joining::new(Rules::new()));
/// let yard = Simulation::new("yard", TickRate::hz(20), Rules::new())?;
/// let (mut host, mut hosts_view) = options().host(hub.machine().connect(), yard)?;
/// while host.code().is_none() {
///     hub.advance(0.05);
///     host.advance(&mut hosts_view, 0.05)?;
/// }
/// let (mut guest, mut guests_view) = options().join(hub.machine().connect(), host.code().unwrap())?;
/// for frame in 0..100 {
///     if frame == 50 {
///         host.leave(&mut hosts_view)?;
///     }
///     hub.advance(0.05);
///     host.advance(&mut hosts_view, 0.05)?;
///     guest.advance(&mut guests_view, 0.05)?;
/// }
/// assert!(guest.server().is_some());
/// # Ok::<(), Error>(())
/// ```
pub struct Room {
    client: Client,
    server: Option<Server>,
    peers: SharedPeers,
    adjust_hosting: Box<dyn Fn(Hosting) -> Hosting + Send>,

    member: MemberKey,
    game: Identity,
    /// What the room is listed as while it is hosted here.
    title: String,
    /// A guest has only the code, until the hub has let it in.
    entry: Entry,
    /// Whether the hub has it in the room, on the present socket.
    is_inside: bool,
    /// When to try again, after the hub has refused to have it back.
    enter_again_at: Option<f64>,
    host_state: HostState,
    duties: Duties,
    /// Why the hub says that the room is no more. The host's last ticks may still be on their way.
    ending: Option<Farewell>,
    /// It is false once taking over has failed here.
    can_host: bool,
}

impl Room {
    /// What others can join it by, once the hub has answered.
    pub fn code(&self) -> Option<RoomCode> {
        self.membership()?.code
    }

    /// The client of the player here.
    pub fn client(&self) -> &Client {
        &self.client
    }

    /// The same, to change it.
    pub fn client_mut(&mut self) -> &mut Client {
        &mut self.client
    }

    /// The server, while this machine is the host.
    pub fn server(&self) -> Option<&Server> {
        self.server.as_ref()
    }

    /// The same, to change it.
    pub fn server_mut(&mut self) -> Option<&mut Server> {
        self.server.as_mut()
    }

    /// How a guest reaches its host, or last did.
    pub fn path(&self) -> Option<Path> {
        self.peers.lock().path
    }

    /// Whether the match goes on when its host leaves.
    pub fn migrates(&self) -> bool {
        self.membership().is_some_and(|membership| membership.migrates)
    }

    /// How many times the room has changed its host.
    pub fn migrations(&self) -> u32 {
        self.membership().map_or(0, |membership| membership.term)
    }

    /// [Kicks](Server::kick) a player, and has the hub keep them out.
    pub fn kick(&mut self, player: PlayerId) -> Result {
        let server =
            self.server.as_mut().ok_or_else(|| error!(Argument, "only the host can kick"))?;
        let peer = server.peer_of(player);
        server.kick(player)?;
        if let Some(member) = peer.map(|peer| MemberId(peer.0)) {
            let mut peers = self.peers.lock();
            peers.bar(member);
            peers.hub.tell(&ToHub::FromHost(HostMessage::Expel(member)));
        }
        Ok(())
    }

    /// What keeps the match from going on as it should, if anything does.
    pub fn waiting(&self) -> Option<Waiting> {
        if self.client.farewell().is_some() {
            return None;
        }
        if self.code().is_none() {
            return Some(Waiting::Hub);
        }
        if let Some(server) = &self.server {
            return server.waiting().or_else(|| self.client.waiting());
        }
        let is_host_gone = self.client.has_host_left() || self.duties.has_voted();
        if self.migrates() && is_host_gone {
            return Some(Waiting::NewHost);
        }
        self.client.waiting()
    }

    /// Ends it without a word, as a crash would. The match keeps its player's seats for their
    /// [ticket](Client::ticket).
    pub fn suspend(mut self) {
        self.client.abandon_link();
    }

    fn membership(&self) -> Option<Membership> {
        match self.entry {
            Entry::Code(_) => None,
            Entry::Key(membership) => Some(membership),
        }
    }

    /// Runs a frame, with `play` for the part of its client and its server.
    fn run_frame<T>(
        &mut self,
        simulation: &mut Simulation,
        seconds: f64,
        play: impl FnOnce(&mut Self, &mut Simulation) -> Result<T>,
    ) -> Result<T> {
        let from_hub = self.receive(seconds);
        let played = play(self, simulation);
        // Only now does the client know how long its host has been silent, and have all that the host sent.
        let followed = self.follow_hub(simulation, from_hub);
        played.and_then(|value| followed.map(|()| value))
    }

    /// Gives the transports their datagrams, and returns what has come from the hub.
    fn receive(&mut self, seconds: f64) -> Vec<Event> {
        let mut peers = self.peers.lock();
        // A time that makes no sense is the client's to refuse.
        if seconds.is_finite() && seconds >= 0.0 {
            peers.hub.advance(seconds);
        }
        let mut from_hub = Vec::new();
        while let Some(event) = peers.hub.poll() {
            match event {
                Event::Peer(event) => peers.handle(event),
                event => from_hub.push(event),
            }
        }
        from_hub
    }
}

impl Driver for Room {
    /// As a [`Host`](crate::Host) does, or a [`Client`].
    fn advance(&mut self, simulation: &mut Simulation, seconds: f64) -> Result<u64> {
        self.run_frame(simulation, seconds, |room, simulation| match &mut room.server {
            Some(server) => server.advance_with(&mut room.client, simulation, seconds),
            None => room.client.advance(simulation, seconds),
        })
    }

    fn wait(&mut self, simulation: &mut Simulation, seconds: f64) -> Result {
        self.run_frame(simulation, seconds, |room, simulation| match &mut room.server {
            Some(server) => server.wait_with(&mut room.client, simulation, seconds),
            None => room.client.wait(simulation, seconds),
        })
    }

    fn scale_time(&mut self, scale: f64) -> f64 {
        if let Some(server) = &mut self.server {
            server.scale_time(scale);
        }
        1.0
    }

    fn local_seats(&self) -> Vec<Seat> {
        self.client.local_seats()
    }

    /// If the room [migrates](Self::migrates), a host's guests go on without it.
    fn leave(&mut self, simulation: &mut Simulation) -> Result {
        let left = match &mut self.server {
            Some(server) => server.leave_with(&mut self.client, simulation),
            None => self.client.leave(simulation),
        };
        left.and(self.follow_hub(simulation, Vec::new()))
    }

    fn is_lingering(&self) -> bool {
        self.server.as_ref().is_some_and(|server| !server.is_closed())
    }
}

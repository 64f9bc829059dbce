//! The options for opening a room or joining one.

use tickwright_core::{Result, Simulation};
use tickwright_files::Save;

use super::peers::{ClientEnd, Peers, ServerEnd, SharedPeers};
use super::{Duties, HubConnection, Room};
use crate::hub::protocol::{Entry, HostState, MemberKey, Membership, RoomKey};
use crate::sharing::Policy;
use crate::{Hosting, Joining, Mode, RoomCode};

/// How to play in a [`Room`].
#[must_use]
pub struct RoomOptions {
    joining: Joining,
    hosting: Box<dyn Fn(Hosting) -> Hosting + Send>,
    is_public: bool,
    migrates: bool,
    /// What the first host's choices are made on top of.
    first_hosting: Hosting,
}

impl RoomOptions {
    /// A private room, in which the player here joins so.
    pub fn new(joining: Joining) -> Self {
        Self {
            joining,
            hosting: Box::new(|hosting| hosting),
            is_public: false,
            migrates: true,
            first_hosting: Hosting::new(),
        }
    }

    /// Says how this machine hosts the match, whether from the start or in another's place. So a guest
    /// gives it too, with the game's bots and seats.
    ///
    /// The mode is [`Mode::Inputs`], in which the match can outlast its host, unless the rules hide something or
    /// this sets another. A guest that takes over keeps the first host's mode, window and last tick.
    pub fn hosting(self, hosting: impl Fn(Hosting) -> Hosting + Send + 'static) -> Self {
        Self { hosting: Box::new(hosting), ..self }
    }

    /// Has the hub list the room, and send it players who want a quick match.
    pub fn public(self) -> Self {
        Self { is_public: true, ..self }
    }

    /// Ends the match when its host goes, even in input sync.
    pub fn without_migration(self) -> Self {
        Self { migrates: false, ..self }
    }

    /// Keeps their seats for the players of a [saved](crate::Server::checkpoint) match. Host the simulation
    /// from the same save.
    pub fn resume(self, save: &Save) -> Self {
        Self { first_hosting: Hosting::new().resume(save), ..self }
    }

    /// Opens a room, and serves a simulation in it. It gives the simulation of the player here, for the room
    /// to drive. The [code](Room::code) comes in a moment.
    pub fn host(
        mut self,
        mut hub: HubConnection,
        served: Simulation,
    ) -> Result<(Room, Simulation)> {
        let member = MemberKey(hub.secrets.next_u128());
        let membership = Membership {
            key: RoomKey(hub.secrets.next_u128()),
            code: None,
            term: 0,
            host: member.id(),
            is_public: self.is_public,
            migrates: self.migrates,
        };
        let hosting = std::mem::take(&mut self.first_hosting);
        let (mut room, simulation) = self.enter(hub, member, Entry::Key(membership))?;
        let hides_anything = Policy::of(&served.rules()).hides_anything();
        let mode = if hides_anything { Mode::State } else { Mode::Inputs };
        let mut server = (room.adjust_hosting)(hosting.mode(mode))
            .start(served, ServerEnd(room.peers.clone()))?;
        let migrates = membership.migrates && server.allow_migration();
        room.entry = Entry::Key(Membership { migrates, ..membership });
        room.follow(member.id(), 0, Some(server));
        Ok((room, simulation))
    }

    /// Joins the room that has a code. The simulation is empty until the host's state comes.
    pub fn join(self, mut hub: HubConnection, code: RoomCode) -> Result<(Room, Simulation)> {
        let member = MemberKey(hub.secrets.next_u128());
        self.enter(hub, member, Entry::Code(code))
    }

    fn enter(
        self,
        hub: HubConnection,
        member: MemberKey,
        entry: Entry,
    ) -> Result<(Room, Simulation)> {
        let game = self.joining.identity();
        let title = self.joining.name.clone();
        let peers = SharedPeers::new(Peers::new(hub, member.id()));
        let (client, simulation) = self.joining.connect(ClientEnd(peers.clone()))?;
        let room = Room {
            client,
            server: None,
            peers,
            adjust_hosting: self.hosting,
            member,
            game,
            title,
            entry,
            is_inside: false,
            enter_again_at: None,
            host_state: HostState::Absent,
            duties: Duties::default(),
            ending: None,
            can_host: true,
        };
        Ok((room, simulation))
    }
}

//! Opening a room, entering it and leaving it.
//!
//! A room lasts for as long as any member is connected. One that is entered by a key which the hub does not know
//! is made on the spot, whether it is new or the hub has restarted.

use tickwright_core::netcode::Identity;

use super::election::{Election, Outcome};
use super::room::{Member, Room};
use super::{Directory, Output, Place, SocketId};
use crate::hub::RoomCode;
use crate::hub::protocol::{Entry, FromHub, MemberId, Membership, RoomKey, Status};
use crate::subnet::Subnet;
use crate::{Farewell, Reason};

impl Directory {
    pub(super) fn enter(
        &mut self,
        id: SocketId,
        subnet: Subnet,
        member: MemberId,
        game: Identity,
        entry: Entry,
    ) -> Result<(), Farewell> {
        self.leave_room(id);
        let key = match &entry {
            Entry::Code(code) => self.find_by_code(*code, subnet)?,
            Entry::Key(remembered) if self.rooms.contains_key(&remembered.key) => remembered.key,
            Entry::Key(remembered) => self.open_room(*remembered, game.clone(), subnet)?,
        };
        let room = self.rooms.get_mut(&key).expect("the room has just been found");
        room.check_may_enter(&game, member, subnet)?;
        if let Entry::Key(remembered) = entry {
            room.recall(remembered, self.now);
        }
        if member == room.membership.host {
            room.has_host_hung_up = false;
            room.election.note_answered(self.now);
            // Whatever was on its way to its last socket is lost, so the guests have to call again.
            room.announced = None;
        }
        room.election.withdraw(member);
        // A member can be back before the hub has found that their last socket is dead.
        if let Some(replaced) = room.members.insert(member, Member { socket: id, subnet }) {
            self.set_place(replaced.socket, None);
            self.close(replaced.socket);
        }
        self.set_place(id, Some(Place { room: key, member }));
        if !self.update_room(key)
            && let Some(status) = self.status_of(key)
        {
            self.send(id, &status);
        }
        Ok(())
    }

    fn find_by_code(&mut self, code: RoomCode, subnet: Subnet) -> Result<RoomKey, Farewell> {
        let key = self.codes.get(&code).copied();
        // A public room's code is no secret.
        if let Some(key) = key.filter(|key| self.rooms[key].membership.is_public) {
            return Ok(key);
        }
        self.addresses.check_may_guess(subnet, self.now)?;
        key.ok_or_else(|| {
            self.addresses.charge_wrong_code(subnet, self.now);
            Farewell::new(Reason::NotFound, format_args!("no room has the code {code}"))
        })
    }

    fn open_room(
        &mut self,
        remembered: Membership,
        game: Identity,
        subnet: Subnet,
    ) -> Result<RoomKey, Farewell> {
        self.addresses.add_room(subnet, self.now)?;
        let mut code = remembered.code.filter(|code| code.is_drawn());
        let code = loop {
            match code {
                Some(code) if !self.codes.contains_key(&code) => break code,
                _ => code = Some(RoomCode::draw(&mut self.secrets, self.rooms.len())),
            }
        };
        self.codes.insert(code, remembered.key);
        self.rooms.insert(remembered.key, Room::new(game, remembered, code, subnet, self.now));
        Ok(remembered.key)
    }

    pub(super) fn leave_room(&mut self, id: SocketId) {
        let Some(place) = self.sockets.get(&id).and_then(|socket| socket.place) else { return };
        self.set_place(id, None);
        let room = self.rooms.get_mut(&place.room).expect("a socket's room is there");
        room.members.remove(&place.member);
        room.election.withdraw(place.member);
        if room.members.is_empty() {
            self.remove_room(place.room);
        } else {
            self.update_room(place.room);
        }
    }

    fn set_place(&mut self, id: SocketId, place: Option<Place>) {
        let Some(socket) = self.sockets.get_mut(&id) else { return };
        socket.call = None;
        if std::mem::replace(&mut socket.place, place).is_some() {
            self.outputs.push_back(Output::CloseRoutes(id));
        }
    }

    /// Tells a room's members that it is no more.
    pub(super) fn end_room(&mut self, key: RoomKey, farewell: Farewell) {
        let message = FromHub::Ended(farewell);
        for member in self.remove_room(key).members.into_values() {
            self.set_place(member.socket, None);
            self.send(member.socket, &message);
        }
    }

    fn remove_room(&mut self, key: RoomKey) -> Room {
        let room = self.rooms.remove(&key).expect("the room is there");
        self.codes.remove(&room.code);
        self.watched.remove(&key);
        self.matchmaking.update_room(&room.game, room.code, None);
        self.addresses.remove_room(room.opened_by);
        room
    }

    /// Brings a room's election up to date, and its members and its listing if that has changed anything. It says
    /// whether the members have been told anything.
    pub(super) fn update_room(&mut self, key: RoomKey) -> bool {
        let Some(room) = self.rooms.get_mut(&key) else { return false };
        match room.election.update(room.host_socket().is_some(), room.guest_count(), self.now) {
            Outcome::Undecided => {}
            Outcome::Elected(winner) => {
                let term = room.membership.term.saturating_add(1);
                room.change_host(winner, term, Election::new(self.now));
                room.recalled_at = None;
                self.counts.migrations += 1;
            }
            Outcome::Nobody => {
                let why = "the host has left, and no other player could take over";
                self.end_room(key, Farewell::new(Reason::HostGone, why));
                return true;
            }
        }
        if room.election.is_watched() {
            self.watched.insert(key);
        } else {
            self.watched.remove(&key);
        }
        if room.announced == Some(room.host_state()) {
            return false;
        }
        room.announced = Some(room.host_state());
        self.matchmaking.update_room(&room.game, room.code, room.listing());
        let sockets: Vec<_> = room.members.values().map(|member| member.socket).collect();
        let status = self.status_of(key).expect("the room is there");
        for socket in sockets {
            self.send(socket, &status);
        }
        true
    }

    fn status_of(&self, key: RoomKey) -> Option<FromHub> {
        let room = self.rooms.get(&key)?;
        Some(FromHub::Status(Status {
            membership: room.membership,
            host: room.host_state(),
            relay_ips: self.settings.relay_ips.iter().map(ToString::to_string).collect(),
        }))
    }
}

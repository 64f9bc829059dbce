//! What a room's members say: signals to each other, and to the hub their leases and votes.
//!
//! A message that its sender is in no position to send is ignored, since it may only be late: the host may have
//! changed while it was on its way.

use super::election::Vote;
use super::room::Room;
use super::{Call, Directory, Introduction, Output, Party, Place, SocketId};
use crate::hub::protocol::{
    Advert, ConnectionId, FromHub, GuestMessage, HostMessage, IceCredentials, MemberId, Signal,
    TITLE_CHARS,
};
use crate::text::plain_line;
use crate::{Farewell, Reason};

impl Directory {
    fn place_of(&self, id: SocketId) -> Option<Place> {
        self.sockets.get(&id)?.place
    }

    pub(super) fn room_hosted_by(&mut self, id: SocketId) -> Option<&mut Room> {
        let place = self.place_of(id)?;
        self.rooms.get_mut(&place.room).filter(|room| room.membership.host == place.member)
    }

    /// Only a host and one of its own guests can be introduced, and the relay carries nothing else.
    pub(super) fn pass_signal(
        &mut self,
        id: SocketId,
        to: MemberId,
        connection: ConnectionId,
        signal: Signal,
    ) {
        let Some(Place { room, member: from }) = self.place_of(id) else { return };
        let room = &self.rooms[&room];
        let Some(receiver) = room.members.get(&to).map(|member| member.socket) else { return };
        let is_from_host = from == room.membership.host;
        let is_to_host = to == room.membership.host;
        if is_from_host == is_to_host || !signal.is_well_formed() {
            return;
        }
        if let Signal::Description(description) = &signal {
            let ice = description.ice.clone();
            if is_from_host {
                self.open_route(id, receiver, connection, ice);
            } else if let Some(guest) = self.sockets.get_mut(&id) {
                guest.call = Some(Call { connection, ice });
            }
        }
        self.send(receiver, &FromHub::Signal { from, connection, signal });
    }

    fn open_route(
        &mut self,
        host: SocketId,
        guest: SocketId,
        connection: ConnectionId,
        ice: IceCredentials,
    ) {
        let host = Party { socket: host, subnet: self.sockets[&host].subnet, ice };
        let caller = self.sockets.get_mut(&guest).expect("a member has a socket");
        if let Some(call) = caller.call.take_if(|call| call.connection == connection) {
            let guest = Party { socket: guest, subnet: caller.subnet, ice: call.ice };
            self.outputs.push_back(Output::OpenRoute(Introduction { connection, guest, host }));
        }
    }

    pub(super) fn hear_host(&mut self, id: SocketId, message: HostMessage) {
        let now = self.now;
        let Some(room) = self.room_hosted_by(id) else { return };
        let key = room.membership.key;
        room.election.note_answered(now);
        match message {
            HostMessage::Advertise(advert) => {
                let title = plain_line(&advert.title, TITLE_CHARS);
                let level = plain_line(&advert.level, TITLE_CHARS);
                room.advert = Some(Advert { title, level, ..advert });
                let room = &self.rooms[&key];
                self.matchmaking.update_room(&room.game, room.code, room.listing());
            }
            HostMessage::Alive => {}
            HostMessage::Renew { asked_at, is_in_power } => {
                let answer = if room.election.renew(is_in_power, now) {
                    FromHub::Lease { term: room.membership.term, asked_at }
                } else {
                    FromHub::KeepAlive
                };
                self.send(id, &answer);
            }
            HostMessage::Expel(member) if member != room.membership.host => {
                room.expel(member);
                if let Some(socket) = room.members.get(&member).map(|member| member.socket) {
                    self.leave_room(socket);
                    self.refuse(socket, Farewell::new(Reason::Refused, "the host has removed you"));
                }
            }
            HostMessage::Expel(_) => {}
            HostMessage::Resign => room.election.resign(),
            HostMessage::End(farewell) => {
                let detail = plain_line(&farewell.detail, usize::MAX);
                self.end_room(key, Farewell::new(farewell.reason, detail));
            }
        }
        self.update_room(key);
    }

    pub(super) fn hear_guest(&mut self, id: SocketId, message: GuestMessage) {
        let Some(Place { room: key, member }) = self.place_of(id) else { return };
        let room = self.rooms.get_mut(&key).expect("a socket's room is there");
        if member == room.membership.host {
            return;
        }
        match message {
            GuestMessage::HostIsSilent => {
                if room.election.suspect(self.now)
                    && let Some(host) = room.host_socket()
                {
                    self.outputs.push_back(Output::Ping(host));
                    self.send(host, &FromHub::Probe);
                }
                self.send(id, &FromHub::KeepAlive);
            }
            GuestMessage::Vote { round, ballot, is_browser } => {
                let ballot = ballot.filter(|_| room.membership.migrates);
                room.election.vote(member, round, Vote { ballot, is_browser });
            }
        }
        self.update_room(key);
    }
}
